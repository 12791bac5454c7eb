/*
 * From control flow to an ETMv4 or ETE byte stream.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <sys/param.h>

#include "protocol/etm-address.h"
#include "protocol/etm-atoms.h"
#include "protocol/etm-flow.h"

enum {
    /* Owed before the next P0 element: */
    OWE_SYNC = 1 << 0,
    OWE_TRACE_ON = 1 << 1,
    OWE_ADDRESS = 1 << 2,
    OWE_CONTEXT = 1 << 3,
    OWE_EXCEPTION_RETURN = 1 << 4,
    OWE_BEFORE_P0 = (1 << 5) - 1,
    /* In the next context: */
    OWE_CONTEXT_ID = 1 << 5,
    OWE_VMID = 1 << 6,
    /* After the next P0 element: */
    OWE_TIMESTAMP = 1 << 7,
    /* After TIMESTAMP_SPACING P0 elements since the last timestamp: */
    OWE_TIMESTAMP_SOON = 1 << 8,
};

/*
 * The architecture lets timestamp requests be delayed and merged. Linux makes
 * one every second cycle, so serving them all would drown the trace.
 */
#define TIMESTAMP_SPACING 32
#define STEADY_TIMESTAMP_SPACING 1024

/* One full format 6 packet. More would not shorten the stream much. */
#define MAX_WAITING_ATOMS 24

#define RETURN_MASK ETM_RETURN_STACK_DEPTH

void etm_flow_init(EtmFlow *f, const EtmFlowConfig *config)
{
    memset(f, 0, offsetof(EtmFlow, buffer));
    f->config = *config;
    f->writer.out = f->buffer;
    f->owed = OWE_SYNC;
    f->cycles = config->cycle_limit + 1ULL;
}

void etm_flow_flush(EtmFlow *f)
{
    etm_write_atoms(&f->writer, f->atoms, f->atom_count);
    f->atom_count = 0;
}

const uint8_t *etm_flow_take(EtmFlow *f, size_t *size)
{
    *size = etm_flow_size(f);
    f->sync_offset -= *size;
    f->writer.out = f->buffer;
    return f->buffer;
}

static void owe_timestamp(EtmFlow *f)
{
    if (f->config.timestamps) {
        f->owed |= OWE_TIMESTAMP;
    }
}

void etm_flow_request_timestamp(EtmFlow *f)
{
    if (f->config.timestamps) {
        f->owed |= OWE_TIMESTAMP_SOON;
    }
}

static bool cycles_known(const EtmFlow *f)
{
    return f->config.cycle_threshold && f->cycles <= f->config.cycle_limit;
}

static void write_timestamp(EtmFlow *f)
{
    etm_flow_flush(f);
    etm_write_timestamp(&f->writer, f->config.now(f->config.opaque),
                        cycles_known(f) ? f->cycles : ETM_CYCLES_UNKNOWN);
    f->owed &= ~(OWE_TIMESTAMP | OWE_TIMESTAMP_SOON);
    f->elements_since_timestamp = 0;
}

/* A timestamp gives the time of an element, so one must precede it. */
static inline bool timestamp_is_due(const EtmFlow *f)
{
    uint32_t elements = f->elements_since_timestamp;

    return f->config.timestamps &&
           (((f->owed & OWE_TIMESTAMP) && elements) ||
            ((f->owed & OWE_TIMESTAMP_SOON) && elements >= TIMESTAMP_SPACING) ||
            (f->config.steady_timestamps &&
             elements >= STEADY_TIMESTAMP_SPACING));
}

static inline void pay_timestamp(EtmFlow *f)
{
    if (timestamp_is_due(f)) {
        write_timestamp(f);
    }
}

static inline void pay_cycle_count(EtmFlow *f)
{
    uint32_t threshold = f->config.cycle_threshold;

    if (threshold && f->cycles >= threshold) {
        etm_flow_flush(f);
        etm_write_cycle_count(&f->writer, cycles_known(f)
                                              ? f->cycles - threshold
                                              : ETM_CYCLES_UNKNOWN);
        f->cycles = 0;
    }
}

static void pay_exception_return(EtmFlow *f)
{
    if (f->owed & OWE_EXCEPTION_RETURN) {
        etm_flow_flush(f);
        etm_write_exception_return(&f->writer);
        f->owed &= ~OWE_EXCEPTION_RETURN;
    }
}

static bool sync_is_due(const EtmFlow *f)
{
    return (f->owed & OWE_SYNC) ||
           (f->config.sync_period &&
            (int64_t)etm_flow_size(f) >= f->sync_offset);
}

static void write_sync(EtmFlow *f)
{
    f->sync_offset = etm_flow_size(f) + f->config.sync_period;
    etm_write_sync(&f->writer, f->config.cycle_threshold);
    f->return_count = 0;
    f->owed &= ~OWE_SYNC;
    f->owed |= OWE_ADDRESS | OWE_CONTEXT | OWE_CONTEXT_ID | OWE_VMID;
    owe_timestamp(f);
}

static void write_context(EtmFlow *f)
{
    EtmIdSizes ids = {
        .context_id = f->owed & OWE_CONTEXT_ID ? f->config.ids.context_id : 0,
        .vmid = f->owed & OWE_VMID ? f->config.ids.vmid : 0,
    };

    if (f->owed & OWE_ADDRESS) {
        etm_write_address_with_context(&f->writer, f->target, &f->context, ids);
    } else {
        etm_write_context(&f->writer, &f->context, ids);
    }
    f->owed &= ~(OWE_CONTEXT_ID | OWE_VMID);
    /* perf holds back what follows a context until it has seen the time. */
    owe_timestamp(f);
}

static void write_owed(EtmFlow *f)
{
    etm_flow_flush(f);
    if (f->owed & OWE_SYNC) {
        pay_exception_return(f);
        write_sync(f);
    }
    if (f->owed & OWE_TRACE_ON) {
        etm_write_trace_on(&f->writer);
        f->return_count = 0;
    }
    if (f->owed & OWE_CONTEXT) {
        write_context(f);
    } else if (f->owed & OWE_ADDRESS) {
        etm_write_address(&f->writer, f->target);
    }
    pay_exception_return(f);
    f->owed &= ~OWE_BEFORE_P0;
}

static inline void pay_before_p0(EtmFlow *f)
{
    if (f->owed & OWE_BEFORE_P0) {
        write_owed(f);
    }
}

static inline void pay_after_p0(EtmFlow *f)
{
    pay_cycle_count(f);
    pay_timestamp(f);
    /* Only here is it known what address a sync must be followed by. */
    if (sync_is_due(f)) {
        f->owed |= OWE_SYNC;
    }
}

void etm_flow_start(EtmFlow *f, uint64_t address)
{
    if (!f->on) {
        f->on = true;
        f->target = address;
        f->owed |= OWE_TRACE_ON | OWE_ADDRESS | OWE_CONTEXT;
    }
}

void etm_flow_stop(EtmFlow *f)
{
    if (f->on) {
        f->on = false;
        pay_exception_return(f);
        pay_timestamp(f);
    }
}

void etm_flow_restart(EtmFlow *f)
{
    owe_timestamp(f);
    etm_flow_stop(f);
    etm_flow_flush(f);
    f->owed |= OWE_SYNC;
}

void etm_flow_set_context(EtmFlow *f, const EtmContext *context)
{
    const EtmContext *old = &f->context;

    if (context->el != old->el || context->aarch64 != old->aarch64 ||
        context->non_secure != old->non_secure) {
        f->owed |= OWE_CONTEXT;
    }
    if (f->config.ids.context_id && context->context_id != old->context_id) {
        f->owed |= OWE_CONTEXT | OWE_CONTEXT_ID;
    }
    if (f->config.ids.vmid && context->vmid != old->vmid) {
        f->owed |= OWE_CONTEXT | OWE_VMID;
    }
    f->context = *context;
}

/*
 * Update the return stack for a taken branch, and say whether the decoder can
 * take the target from its own copy. Trace architectures differ on whether an
 * indirect call pushes or compares first, so its target is always sent.
 * The index is masked at each use, because it can come from a saved state.
 */
static inline bool return_stack_predicts(EtmFlow *f, uint64_t target,
                                         uint64_t link)
{
    if (link) {
        f->return_top = (f->return_top + 1) & RETURN_MASK;
        f->returns[f->return_top] = link;
        f->return_count += f->return_count < ETM_RETURN_STACK_DEPTH;
    } else if (f->return_count &&
               f->returns[f->return_top & RETURN_MASK] == target) {
        f->return_top = (f->return_top - 1) & RETURN_MASK;
        f->return_count--;
        return true;
    }
    return false;
}

static bool needs_address(EtmFlow *f, unsigned p0, uint64_t target,
                          uint64_t link)
{
    bool indirect = p0 & ETM_P0_INDIRECT;

    if (p0 & ETM_P0_BROADCAST) {
        /* Decoders do not know the regions, and push where we must not. */
        f->return_count = 0;
        return true;
    }
    if (!f->config.return_stack || (p0 & ETM_P0_EXCEPTION_RETURN)) {
        return indirect;
    }
    if (p0 & ETM_P0_LINK) {
        return !return_stack_predicts(f, target, link) && indirect;
    }
    return indirect && !return_stack_predicts(f, target, 0);
}

void etm_flow_branch(EtmFlow *f, unsigned p0, uint64_t target, uint64_t link)
{
    bool taken = p0 & ETM_P0_TAKEN;

    pay_before_p0(f);
    f->atoms = f->atoms << 1 | taken;
    if (++f->atom_count >= MAX_WAITING_ATOMS) {
        etm_flow_flush(f);
    }
    f->elements_since_timestamp++;
    f->target = target;

    if (taken) {
        if (needs_address(f, p0, target, link)) {
            f->owed |= OWE_ADDRESS;
        }
        if (p0 & (ETM_P0_ISB | ETM_P0_EXCEPTION_RETURN)) {
            owe_timestamp(f);
        }
        if ((p0 & ETM_P0_EXCEPTION_RETURN) && !f->config.ete) {
            f->owed |= OWE_EXCEPTION_RETURN;
        }
    }
    pay_after_p0(f);
}

void etm_flow_exception(EtmFlow *f, EtmException type, uint64_t address)
{
    pay_before_p0(f);
    etm_flow_flush(f);
    if (type == ETM_EXCEPTION_RESET && f->config.ete) {
        etm_write_pe_reset(&f->writer);
    } else {
        etm_write_exception(&f->writer, type, address);
    }
    f->elements_since_timestamp++;
    owe_timestamp(f);
    pay_after_p0(f);
}

void etm_flow_jump(EtmFlow *f, uint64_t vector)
{
    f->target = vector;
    f->owed |= OWE_ADDRESS;
}

void etm_flow_events(EtmFlow *f, unsigned events)
{
    etm_flow_flush(f);
    if (!f->on && sync_is_due(f)) {
        write_sync(f);
    } else if (f->owed & OWE_SYNC) {
        pay_before_p0(f);
    }
    etm_write_events(&f->writer, events);
    f->elements_since_timestamp++;
    if (!f->on) {
        pay_timestamp(f);
    }
}

bool etm_flow_can_log(const EtmFlow *f)
{
    return f->on && !(f->config.timestamps &&
                      (f->owed & (OWE_SYNC | OWE_CONTEXT | OWE_TIMESTAMP)));
}

void etm_log_clear(EtmLog *log, unsigned room)
{
    memset(&log->not_taken[log->position + 1], 0, log->top - log->position);
    log->top = log->position = room - 1;
    log->next = log->entries;
}

/* Syncs and timestamps wait for a checkpoint, so that must come in time. */
static size_t atoms_to_checkpoint(const EtmFlow *f)
{
    size_t atoms = ETM_LOG_ATOMS;

    if (sync_is_due(f) || (f->owed & OWE_TIMESTAMP) || timestamp_is_due(f)) {
        return 1;
    }
    /* A saved state can owe a timestamp that will never be due. */
    if (f->config.timestamps && (f->owed & OWE_TIMESTAMP_SOON)) {
        atoms = TIMESTAMP_SPACING - f->elements_since_timestamp;
    } else if (f->config.steady_timestamps) {
        atoms = STEADY_TIMESTAMP_SPACING - f->elements_since_timestamp;
    }
    return MIN(atoms, f->config.sync_period / 4 ?: ETM_LOG_ATOMS);
}

/* The waiting atoms move into the log, so that they pack with the new ones. */
void etm_flow_open_log(EtmFlow *f, EtmLog *log, size_t budget)
{
    pay_before_p0(f);
    etm_log_clear(log, MIN(MIN(budget, ETM_LOG_ATOMS), atoms_to_checkpoint(f)));
    for (unsigned i = 0; i < f->atom_count; i++) {
        log->not_taken[++log->top] = !(f->atoms >> i & 1);
    }
}

/* The eight atoms before @position, newest in bit 0. */
static inline uint8_t eight_atoms(const EtmLog *log, int64_t position)
{
    uint64_t bytes;

    memcpy(&bytes, &log->not_taken[position + 1], sizeof(bytes));
    return ~(le64toh(bytes) * 0x0102040810204080 >> 56);
}

static uint64_t gather_atoms(const EtmLog *log, int64_t position,
                             unsigned count)
{
    uint64_t atoms = 0;

    for (unsigned i = 0; i < count; i += 8) {
        atoms |= (uint64_t)eight_atoms(log, position + i) << i;
    }
    return atoms;
}

/* The atoms between two positions. */
static uint8_t *put_logged_atoms(uint8_t *out, const EtmLog *log, int64_t from,
                                 int64_t to)
{
    while (from > to) {
        unsigned count = MIN(from - to, ETM_MANY_ATOMS);

        from -= count;
        out = etm_put_many_atoms(out, gather_atoms(log, from, count), count);
    }
    return out;
}

/* Returns the position after the last atom that it has written. */
static inline int64_t __attribute__((always_inline))
write_entries(EtmFlow *f, const EtmLog *log, bool aarch64, bool return_stack)
{
    /* A copy stays in registers; the stream's bytes could alias the original */
    EtmWriter writer = f->writer;
    const EtmLogEntry *end = log->next;
    int64_t written = log->top;

    for (const EtmLogEntry *e = log->entries; e < end; e++) {
        /* An A64 branch can go to an odd address, which is not T32 code. */
        uint64_t target = aarch64 ? e->target & ~3ULL : e->target;
        int64_t position = e->position;

        if (return_stack && (return_stack_predicts(f, target, e->link) ||
                             (e->link && e->target == ETM_LOG_DIRECT))) {
            continue;
        }
        writer.out =
            written - position <= 8
                ? etm_put_few_atoms(writer.out, eight_atoms(log, position),
                                    written - position)
                : put_logged_atoms(writer.out, log, written, position);
        etm_write_address(&writer, target);
        written = position;
    }
    f->writer = writer;
    return written;
}

void etm_flow_read_log(EtmFlow *f, const EtmLog *log)
{
    bool return_stack = f->config.return_stack;
    int64_t written;

    /* Give the common case a loop of its own, with no test left in it. */
    if (f->context.aarch64 && !return_stack) {
        written = write_entries(f, log, true, false);
    } else {
        written = write_entries(f, log, f->context.aarch64, return_stack);
    }

    f->elements_since_timestamp += log->top - log->position - f->atom_count;
    f->atom_count = written - log->position;
    if (f->atom_count >= MAX_WAITING_ATOMS / 2) {
        f->writer.out =
            put_logged_atoms(f->writer.out, log, written, log->position);
        f->atom_count = 0;
    }
    f->atoms = gather_atoms(log, log->position, f->atom_count);
}

void etm_flow_checkpoint(EtmFlow *f, uint64_t target)
{
    f->target = target;
    pay_after_p0(f);
}
