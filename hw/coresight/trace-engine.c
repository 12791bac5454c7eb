/*
 * The part of the trace unit that follows the CPU.
 *
 * With TRACE_MODE_BLOCKS the engine hears of every block and can do all that
 * the architecture asks. The other modes are short cuts, taken for as long as
 * the outcome is the same for every block: nothing is traced (OFF) or all is
 * (LOG). So each edge of the trace, and each block near a comparator's address,
 * passes through run_block().
 *
 * Cycle counts and counters keep to the short cuts by a deadline: the number of
 * cycles until the unit next has something to do. Untraced code is then logged
 * as well, and the log thrown away, so that strobing needs one translation.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/trace-unit.h"
#include "hw/coresight/trbe.h"
#include "system/runstate.h"

/* Bounds the work for a block that only a debugger can have made this long. */
#define MAX_BLOCK_CYCLES (1 << 20)

#define CONFIG(tu, field)                                                      \
    FIELD_EX64((tu)->regs[R_TRCCONFIGR], TRCCONFIGR, field)

static bool is_logging(const TraceUnit *tu)
{
    return tu->engine.mode == TRACE_MODE_LOG ||
           tu->engine.mode == TRACE_MODE_LOG_CALLS;
}

/* TRCRSR.TA: the last instruction or exception was traced. */
static bool was_active(const TraceUnit *tu)
{
    return FIELD_EX64(tu->regs[R_TRCRSR], TRCRSR, TA);
}

static void set_active(TraceUnit *tu, bool active)
{
    tu->regs[R_TRCRSR] = FIELD_DP64(tu->regs[R_TRCRSR], TRCRSR, TA, active);
}

static TraceMode logging_mode(const TraceUnit *tu)
{
    return CONFIG(tu, RS) ? TRACE_MODE_LOG_CALLS : TRACE_MODE_LOG;
}

static void set_mode(TraceUnit *tu, TraceMode mode)
{
    tu->engine.mode = mode;
    tu->port->tb_mode =
        tu->engine.timed ? logging_mode(tu) | TRACE_MODE_TIMED : mode;
}

/* Have the CPU call trace_unit_resume() before its next instruction. */
static void close_window(TraceUnit *tu)
{
    tu->port->watch = true;
    tu->port->window_size = 0;
}

static void check_room(TraceUnit *tu, bool between_blocks)
{
    if (etm_flow_size(&tu->flow) >= tu->publish_at) {
        trace_output_make_room(tu, between_blocks);
    }
}

static void open_log(TraceUnit *tu)
{
    etm_flow_open_log(&tu->flow, &tu->port->log, trace_output_budget(tu));
}

static bool is_clocked(const TraceUnit *tu)
{
    return tu->resources.live && !tu->engine.context.prohibited;
}

static void act_on(TraceUnit *tu, TraceOutputs outputs)
{
    if (outputs.timestamp && tu->resources.live) {
        etm_flow_request_timestamp(&tu->flow);
    }
    if (outputs.events) {
        trace_output_events(tu, outputs.events);
    }
}

/* A cycle is one instruction, or one halfword of T32 code. */
static unsigned cycle_shift(uint64_t address)
{
    return address & ETM_ADDRESS_T32 ? 1 : 2;
}

static bool can_time(const TraceUnit *tu)
{
    return !CONFIG(tu, BB) &&
           (!is_clocked(tu) || trace_resources_are_quiet(tu));
}

static void start_timing(TraceUnit *tu, uint64_t pc, bool traced)
{
    uint32_t limit = MAX_BLOCK_CYCLES;

    if (traced) {
        limit = MIN(limit, etm_flow_cycles_to_count(&tu->flow));
    } else {
        etm_log_clear(&tu->port->log, ETM_LOG_ATOMS);
    }
    if (is_clocked(tu)) {
        limit = MIN(limit, tu->resources.quiet_cycles);
    }
    tu->engine.timed = true;
    tu->engine.time_limit = limit;
    tu->engine.time_shift = cycle_shift(pc);
    tu->port->deadline =
        (pc & ~ETM_ADDRESS_T32) + (limit << tu->engine.time_shift) - 1;
}

/* Account for the cycles up to @pc. Returns whether the resources woke up. */
static bool stop_timing(TraceUnit *tu, uint64_t pc)
{
    unsigned shift = tu->engine.time_shift;
    uint64_t began = tu->port->deadline + 1 - (tu->engine.time_limit << shift);
    /* Rounded up, since @pc lacks the low bits of a misaligned target. */
    uint64_t bytes = (pc & ~ETM_ADDRESS_T32) - began + BIT(shift) - 1;
    uint32_t cycles = MIN(bytes >> shift, 2 * MAX_BLOCK_CYCLES);
    bool woke = is_clocked(tu) && cycles >= tu->resources.quiet_cycles;

    tu->engine.timed = false;
    etm_flow_count_cycles(&tu->flow, cycles);
    if (is_clocked(tu)) {
        act_on(tu, trace_resources_run(tu, (TraceMatches){ 0 }, cycles));
    }
    return woke;
}

static uint64_t now(void *opaque)
{
    TraceUnit *tu = opaque;

    /* Zero would mean that the time is unknown. */
    return trace_cpu_time(tu->cpu, !tu->probe.in_control) ?: 1;
}

static EtmFlowConfig flow_config(TraceUnit *tu)
{
    const TraceDesign *d = &tu->design;
    unsigned period = MIN(tu->regs[R_TRCSYNCPR], 20);
    unsigned threshold =
        MAX(tu->regs[R_TRCCCCTLR] & 0xfff, TRACE_MIN_CYCLE_THRESHOLD);

    return (EtmFlowConfig){
        .ete = d->ete,
        .return_stack = CONFIG(tu, RS),
        .timestamps = CONFIG(tu, TS),
        .steady_timestamps = CONFIG(tu, TS) && !tu->resources.live &&
                             tu->resources.outputs.timestamp,
        .ids.context_id = CONFIG(tu, CID) ? d->context_id_bytes : 0,
        .ids.vmid = CONFIG(tu, VMID) ? d->vmid_bytes : 0,
        /* Periods below 256 bytes are reserved. */
        .sync_period = period ? 1 << MAX(period, 8) : 0,
        .cycle_threshold = CONFIG(tu, CCI) ? threshold : 0,
        .cycle_limit = MAKE_64BIT_MASK(0, d->cycle_counter_bits),
        .now = now,
        .opaque = tu,
    };
}

static void start(TraceUnit *tu)
{
    EtmFlowConfig config;

    trace_resources_start(tu);
    trace_filter_start(tu);
    config = flow_config(tu);
    etm_flow_init(&tu->flow, &config);
    if (!tu->design.ete) {
        set_active(tu, false);
    }
    trace_probe_describe(tu);
    trace_output_measure(tu);
    qatomic_set(&tu->engine.running, true);
}

/* Instructions since the last P0 element are lost, as the architecture lets. */
static void stop(TraceUnit *tu)
{
    etm_flow_restart(&tu->flow);
    trace_output_flush(tu);
    tu->engine.committed = false;
    qatomic_store_release(&tu->engine.running, false);
}

/*
 * Deal with the instructions from engine.next up to @end, the last of which is
 * at @last. Returns whether they are traced.
 */
static bool run_block(TraceUnit *tu, uint64_t last, uint64_t end)
{
    TraceEngine *e = &tu->engine;
    uint64_t first = e->next & ~ETM_ADDRESS_T32;
    uint32_t cycles =
        MIN((end - first) >> cycle_shift(e->next), MAX_BLOCK_CYCLES);
    TraceOutputs outputs = { 0 };
    bool traced = e->committed;

    etm_flow_count_cycles(&tu->flow, cycles);
    if (!e->context.prohibited) {
        TraceMatches matches = { 0 };
        bool view = tu->filter.unarmed_view;

        if (tu->filter.armed) {
            matches = trace_filter_match(tu, first, last);
            view = trace_filter_view(tu, matches, first, last);
        }
        outputs = tu->resources.live ? trace_resources_run(tu, matches, cycles)
                                     : tu->resources.outputs;
        traced |= view && outputs.view;
        set_active(tu, traced);
    }

    if (traced && !tu->flow.on) {
        etm_flow_start(&tu->flow, e->next);
    } else if (!traced && tu->flow.on) {
        etm_flow_stop(&tu->flow);
    }
    act_on(tu, outputs);
    return traced;
}

/* Deal with all instructions before @pc, none of which was a new P0 element. */
static void catch_up(TraceUnit *tu, uint64_t pc, bool after_branch)
{
    TraceEngine *e = &tu->engine;

    if (e->in_vector) {
        etm_flow_jump(&tu->flow, pc);
        e->in_vector = false;
    } else if (is_logging(tu)) {
        etm_flow_read_log(&tu->flow, &tu->port->log);
        e->committed = !after_branch;
    } else if (e->mode == TRACE_MODE_BLOCKS && pc != e->next) {
        uint64_t end = pc & ~ETM_ADDRESS_T32;

        e->committed = run_block(tu, end - (pc & ETM_ADDRESS_T32 ? 2 : 4), end);
    }
    e->next = pc;
    /* The log is closed now, whatever mode the running block was made for. */
    e->mode = TRACE_MODE_BLOCKS;
    if (e->timed) {
        stop_timing(tu, pc);
    }
}

static void update_context(TraceUnit *tu)
{
    TraceEngine *e = &tu->engine;
    TraceContext *context = &e->context;
    bool enabled = trace_unit_is_switched_on(tu);

    e->stale = false;
    if (enabled) {
        trace_cpu_context(tu->cpu, !tu->probe.in_control, context);
        enabled =
            !tu->design.ete || !context->os_locked || tu->probe.in_control;
    }
    if (qatomic_read(&e->stopping) || !enabled) {
        qatomic_set(&e->stopping, false);
        if (e->running) {
            stop(tu);
        }
    }
    if (!enabled) {
        return;
    }
    if (!e->running) {
        start(tu);
    }

    if (!context->prohibited) {
        if (!CONFIG(tu, VMIDOPT)) {
            context->etm.vmid =
                context->vttbr_vmid & (BIT_ULL(8 * tu->design.vmid_bytes) - 1);
        }
        trace_filter_set_context(tu, context);
        etm_flow_set_context(&tu->flow, &context->etm);
    }
}

static TraceMode choose_mode(TraceUnit *tu, uint64_t pc)
{
    TraceEngine *e = &tu->engine;
    TraceRegion region = TRACE_REGION_OUTSIDE;
    /* Cycles pass in prohibited regions too. */
    bool needs_time = CONFIG(tu, CCI) || is_clocked(tu);
    bool traced;

    e->provisional = false;
    if (e->context.prohibited) {
        if (!e->committed) {
            etm_flow_stop(&tu->flow);
        }
    } else if (is_clocked(tu) && !trace_resources_are_quiet(tu)) {
        region = TRACE_REGION_MIXED;
    } else if (tu->resources.outputs.view) {
        region = trace_filter_region(tu, pc & ~ETM_ADDRESS_T32);
    }
    traced = region != TRACE_REGION_OUTSIDE;
    check_room(tu, !e->committed && traced);

    if (trbe_is_settling(tu->trbe, e->context.prohibited) ||
        region == TRACE_REGION_MIXED || (needs_time && !can_time(tu)) ||
        (traced && CONFIG(tu, BB))) {
        return TRACE_MODE_BLOCKS;
    }
    e->provisional =
        traced ? !etm_flow_can_log(&tu->flow)
               : tu->flow.on || (!e->context.prohibited && was_active(tu));
    if (e->provisional) {
        return TRACE_MODE_BLOCKS;
    }
    if (needs_time) {
        start_timing(tu, pc, traced);
    }
    if (!traced) {
        return TRACE_MODE_OFF;
    }
    set_active(tu, true);
    open_log(tu);
    return logging_mode(tu);
}

void trace_unit_resume(TraceUnit *tu, uint64_t pc)
{
    TraceEngine *e = &tu->engine;

    if (e->running) {
        /* Only a branch leaves the window for the middle of a page. */
        catch_up(tu, pc, !e->stale && pc % TRACE_PAGE_SIZE >= 4);
    }
    e->next = pc;
    /*
     * An overflow in choose_mode() closes the window again. If a block ran so,
     * it could be chained for good to one of another mode.
     */
    do {
        tu->port->watch = false;
        if (e->stale) {
            update_context(tu);
        }
        set_mode(tu, e->running ? choose_mode(tu, pc) : TRACE_MODE_OFF);
    } while (e->stale);
}

void trace_unit_invalidate(TraceUnit *tu)
{
    if (tu->engine.running || trace_unit_is_switched_on(tu)) {
        tu->engine.stale = true;
        close_window(tu);
    }
}

bool trace_unit_log_full(TraceUnit *tu, uint64_t pc)
{
    TraceEngine *e = &tu->engine;
    bool traced = is_logging(tu), timed = e->timed, woke = false;

    if (traced) {
        etm_flow_read_log(&tu->flow, &tu->port->log);
    }
    if (timed) {
        woke = stop_timing(tu, pc);
    }
    if (traced) {
        etm_flow_checkpoint(&tu->flow, pc);
    }
    check_room(tu, traced || is_clocked(tu));

    if (woke || e->stale || !(traced || timed)) {
        /* Translated code checks only after it writes, so leave it room. */
        etm_log_clear(&tu->port->log, 1);
        e->mode = TRACE_MODE_BLOCKS;
        e->committed = false;
        e->next = pc;
        close_window(tu);
        return true;
    }
    if (timed) {
        start_timing(tu, pc, traced);
    }
    if (traced) {
        open_log(tu);
    }
    return false;
}

bool trace_unit_branch(TraceUnit *tu, unsigned p0, uint64_t address,
                       unsigned size, uint64_t pc)
{
    TraceEngine *e = &tu->engine;
    uint64_t last = address & ~ETM_ADDRESS_T32;
    bool traced;

    if (is_logging(tu) || e->timed) {
        catch_up(tu, address, false);
        e->provisional = true;
    }
    traced = run_block(tu, last, last + size);
    if (traced) {
        if (CONFIG(tu, BB) && trace_filter_broadcasts(tu, last)) {
            p0 |= ETM_P0_BROADCAST;
        }
        etm_flow_branch(&tu->flow, p0, pc, address + size);
    }
    if (p0 & (ETM_P0_ISB | ETM_P0_EXCEPTION_RETURN)) {
        trbe_context_synchronized(tu->trbe);
    }
    e->committed = false;
    e->next = pc;
    /* Events make packets where no instruction is traced. */
    check_room(tu, traced || is_clocked(tu));

    e->provisional |= e->stale || (is_clocked(tu) && can_time(tu));
    if (e->provisional) {
        close_window(tu);
    }
    return e->provisional;
}

static bool is_forced(const TraceUnit *tu, EtmException type)
{
    uint64_t control = tu->regs[R_TRCVICTLR];

    return (type == ETM_EXCEPTION_SYSTEM_ERROR &&
            FIELD_EX64(control, TRCVICTLR, TRCERR)) ||
           (type == ETM_EXCEPTION_RESET &&
            FIELD_EX64(control, TRCVICTLR, TRCRESET));
}

void trace_unit_exception(TraceUnit *tu, EtmException type, uint64_t address)
{
    TraceEngine *e = &tu->engine;
    bool traced;

    if (e->stale) {
        trace_unit_resume(tu, address);
    }
    if (!e->running) {
        return;
    }

    catch_up(tu, address, false);
    traced = e->committed || (!e->context.prohibited &&
                              (was_active(tu) || is_forced(tu, type)));
    if (traced) {
        etm_flow_start(&tu->flow, address);
        etm_flow_exception(&tu->flow, type, address);
        e->in_vector = true;
    }
    if (!traced || type == ETM_EXCEPTION_RESET) {
        etm_flow_stop(&tu->flow);
    }
    e->committed = false;
    set_mode(tu, TRACE_MODE_OFF);
    check_room(tu, traced);
    trace_unit_invalidate(tu);

    /* A sink on the bus can be read from another CPU at any time. */
    if ((type == ETM_EXCEPTION_IRQ || type == ETM_EXCEPTION_FIQ) &&
        !trbe_is_enabled(tu->trbe)) {
        trace_unit_flush(tu);
    }
}

void trace_unit_flush(TraceUnit *tu)
{
    if (!tu->engine.running) {
        return;
    }
    if (is_logging(tu)) {
        etm_flow_read_log(&tu->flow, &tu->port->log);
    }
    trace_output_flush(tu);
    if (is_logging(tu)) {
        open_log(tu);
    }
}

void trace_unit_sink_changed(TraceUnit *tu)
{
    if (tu->engine.running && !tu->probe.owns_stream) {
        /* The log is empty, because the TRBE has just had it flushed. */
        set_mode(tu, TRACE_MODE_OFF);
        etm_flow_restart(&tu->flow);
        /* The old stream's last timestamp would mean nothing in the new one. */
        etm_flow_take(&tu->flow, &(size_t){ 0 });
        tu->engine.committed = false;
        trace_unit_invalidate(tu);
    }
}

static void resume_now(CPUState *cs, run_on_cpu_data data)
{
    TraceUnit *tu = data.host_ptr;

    tu->engine.stale = true;
    trace_unit_resume(tu, trace_cpu_pc(cs));
}

void trace_unit_switch_changed(TraceUnit *tu)
{
    if (!trace_unit_is_switched_on(tu)) {
        qatomic_set(&tu->engine.stopping, true);
    }
    /*
     * A store is not the end of a chain of blocks, and may come from any CPU.
     * Queued work runs between blocks; for our own CPU, before the next one.
     */
    if (tu->design.memory_mapped) {
        async_run_on_cpu(tu->cpu, resume_now, RUN_ON_CPU_HOST_PTR(tu));
    } else {
        trace_unit_invalidate(tu);
    }
}

void trace_engine_reset(TraceUnit *tu)
{
    tu->engine = (TraceEngine){ .stale = true };
    tu->resources = (TraceResources){ 0 };
    etm_flow_init(&tu->flow, &(EtmFlowConfig){ 0 });
    etm_log_clear(&tu->port->log, 1);
    set_mode(tu, TRACE_MODE_OFF);
    close_window(tu);
}

/* Leave nothing in flight, so that memory and the sinks can be saved. */
void trace_engine_vm_state_changed(void *opaque, bool running, RunState state)
{
    TraceUnit *tu = opaque;
    TraceEngine *e = &tu->engine;
    uint64_t pc = trace_cpu_pc(tu->cpu);

    if (!running) {
        resume_now(tu->cpu, RUN_ON_CPU_HOST_PTR(tu));
        trace_unit_flush(tu);
        e->committed |= is_logging(tu);
        e->stopped_at = pc;
    } else if (pc != e->stopped_at) {
        /* A debugger has moved the PC. */
        etm_flow_stop(&tu->flow);
        e->committed = false;
    }
    e->timed = false;
    set_mode(tu, TRACE_MODE_OFF);
    trace_unit_invalidate(tu);
}

void trace_engine_post_load(TraceUnit *tu)
{
    uint64_t signals = tu->resources.signals;

    trace_resources_start(tu);
    tu->resources.signals = signals;
    trace_filter_start(tu);
    tu->flow.config = flow_config(tu);
    tu->publish_at = 0;
    set_mode(tu, TRACE_MODE_OFF);
    trace_unit_invalidate(tu);
}
