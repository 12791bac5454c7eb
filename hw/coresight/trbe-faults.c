/*
 * The ways in which a Trace Buffer Unit can be made to misbehave: faults,
 * habits that the architecture permits, and the errata that Linux works around.
 *
 * The errata follow their descriptions in Linux's arch/arm64/Kconfig. Where
 * that says "under some conditions", they happen every time.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/trbe-internal.h"

enum {
    INJECT_EXTERNAL_ABORT = 1,
    INJECT_TRANSLATION,
    INJECT_SPURIOUS_IRQ,
    INJECT_SPURIOUS_STOP,
};

static const char *const fault_names[] = {
    [CORESIGHT_NO_FAULT] = "none",
    [INJECT_EXTERNAL_ABORT] = "external-abort",
    [INJECT_TRANSLATION] = "translation",
    [INJECT_SPURIOUS_IRQ] = "spurious-irq",
    [INJECT_SPURIOUS_STOP] = "spurious-stop",
    NULL,
};

#define CACHE_LINE 64
#define OVERWRITTEN_BYTES (3 * CACHE_LINE)

/* After enabling, so many context synchronization events make it safe. */
#define SETTLING_EVENTS 2

static bool has_erratum(const Trbe *s, TrbeErratum erratum)
{
    return s->errata & BIT(erratum);
}

static void strike(Trbe *s)
{
    switch (coresight_fault_strike(&s->fault, OBJECT(s))) {
    case INJECT_EXTERNAL_ABORT:
        trbe_external_abort(s);
        break;
    case INJECT_TRANSLATION:
        trbe_stop_collection(s, TRBE_EC_STAGE1_ABORT,
                             FAULT_TRANSLATION_LEVEL_3);
        break;
    case INJECT_SPURIOUS_IRQ:
        s->spurious_irq = true;
        trbe_update_irq(s);
        break;
    case INJECT_SPURIOUS_STOP:
        trbe_stop_collection(s, TRBE_EC_OTHER, STATUS_NOT_STOPPED);
        break;
    default:
        break;
    }
}

/* The first byte of each cache line is inverted. */
static void store_corrupted(Trbe *s, const uint8_t *data, size_t size)
{
    g_autofree uint8_t *copy = g_memdup2(data, size);

    for (size_t i = -s->regs[TRBPTR] % CACHE_LINE; i < size; i += CACHE_LINE) {
        copy[i] ^= 0xff;
    }
    trbe_store(s, copy, size);
}

static void pass_on(Trbe *s, const uint8_t *data, size_t size)
{
    while (size && trbe_is_collecting(s)) {
        size_t part = coresight_fault_pass(&s->fault, size);

        if (!part) {
            strike(s);
        } else if (s->inconsistent || has_erratum(s, TRBE_ERRATUM_CORRUPT)) {
            store_corrupted(s, data, part);
        } else {
            trbe_store(s, data, part);
        }
        data += part;
        size -= part;
    }
}

static void release(Trbe *s, size_t size)
{
    pass_on(s, s->held, size);
    s->held_size = trbe_is_collecting(s) ? s->held_size - size : 0;
    memmove(s->held, s->held + size, s->held_size);
}

/* How many of @size waiting bytes stay. Those that go keep the alignment. */
static size_t bytes_to_hold(Trbe *s, size_t size)
{
    bool holds =
        qatomic_read(&s->hold_back) || has_erratum(s, TRBE_ERRATUM_TSB);

    if (!holds || size >= trbe_limit(s) - s->regs[TRBPTR]) {
        return 0;
    }
    return size -
           QEMU_ALIGN_DOWN(size - MIN(size, TRBE_HELD_BYTES), BIT(s->align));
}

void trbe_write(Trbe *s, const uint8_t *data, size_t size)
{
    size_t total = s->held_size + size;
    size_t going, from_data;

    if (!trbe_is_collecting(s)) {
        return;
    }
    trbe_check_buffer(s);
    s->unsynchronized = true;
    s->barrier_failed = false;

    going = total - bytes_to_hold(s, total);
    from_data = going - MIN(going, s->held_size);
    if (s->held_size) {
        release(s, going - from_data);
    }
    pass_on(s, data, from_data);
    if (from_data < size && trbe_is_collecting(s)) {
        memcpy(s->held + s->held_size, data + from_data, size - from_data);
        s->held_size += size - from_data;
    }
}

void trbe_faults_barrier(Trbe *s)
{
    s->ignores_writes = false;
    if (has_erratum(s, TRBE_ERRATUM_TSB) && !s->barrier_failed) {
        s->barrier_failed = true;
    } else if (s->held_size) {
        release(s, s->held_size);
    }
}

void trbe_unit_switched(Trbe *s)
{
    if (s) {
        s->barrier_failed = false;
    }
}

void trbe_faults_switched(Trbe *s)
{
    bool enabled = trbe_is_enabled(s);

    s->inconsistent = false;
    s->ignores_writes = !enabled && has_erratum(s, TRBE_ERRATUM_LOST_WRITE);
    s->settling = 0;
    /* Only a running trace unit hears of ISBs. */
    if (enabled && has_erratum(s, TRBE_ERRATUM_ENABLE) &&
        s->unit->engine.running) {
        s->settling = SETTLING_EVENTS;
        s->was_prohibited = s->unit->engine.context.prohibited;
    }
}

void trbe_settle(Trbe *s, bool prohibited)
{
    if (prohibited != s->was_prohibited) {
        s->inconsistent = true;
        s->settling = 0;
    }
}

/* Write @size bytes at @address: @rest, and Ignore packets once that ends. */
static bool overrun(Trbe *s, uint64_t address, size_t size, const uint8_t *rest,
                    size_t rest_size)
{
    uint8_t bytes[OVERWRITTEN_BYTES];

    memset(bytes, ETM_IGNORE_PACKET, size);
    memcpy(bytes, rest, MIN(size, rest_size));
    s->regs[TRBPTR] = address;
    return trbe_write_page(s, bytes, size);
}

void trbe_faults_fill(Trbe *s, const uint8_t *rest, size_t size)
{
    uint64_t pointer = s->regs[TRBBASER];

    if (has_erratum(s, TRBE_ERRATUM_OUT_OF_RANGE) &&
        !overrun(s, trbe_limit(s), CACHE_LINE, rest, size)) {
        return;
    }
    if (has_erratum(s, TRBE_ERRATUM_OVERWRITE)) {
        if (!overrun(s, pointer, OVERWRITTEN_BYTES, rest, size)) {
            return;
        }
        pointer += OVERWRITTEN_BYTES;
    }
    s->regs[TRBPTR] = pointer;
}

void trbe_faults_reset(Trbe *s)
{
    s->held_size = s->settling = 0;
    s->spurious_irq = s->barrier_failed = false;
    s->ignores_writes = s->inconsistent = false;
}

void trbe_faults_class_init(ObjectClass *klass)
{
    coresight_add_fault(klass, offsetof(Trbe, fault), fault_names);
    coresight_add_number(klass, "irq-delay", offsetof(Trbe, irq_delay),
                         "Nanoseconds from TRBSR_EL1.IRQ to the interrupt");
    coresight_add_switch(klass, "cut-packets", offsetof(Trbe, cut_packets),
                         "Fill the buffer to its last byte, even in a packet");
    coresight_add_switch(klass, "hold-back", offsetof(Trbe, hold_back),
                         "Keep the newest trace from memory until TSB CSYNC");
    coresight_add_switch(klass, "power-loss", offsetof(Trbe, power_loss),
                         "Lose the registers when the CPU powers down");
    coresight_add_counter(klass, "power-losses", offsetof(Trbe, power_losses),
                          "How often the registers were lost");
    coresight_add_counter(klass, "bytes-written", offsetof(Trbe, bytes_written),
                          "Bytes by which the pointer has advanced");
}
