/*
 * Where the trace unit's packets go: to its trace buffer unit while that is
 * enabled, and otherwise onto the trace bus.
 *
 * A buffer in fill mode could cut a packet and lose all that follows until the
 * interrupt is taken. Instead, the last few bytes are padded between two blocks
 * and the interrupt comes before the next instruction, so that nothing is lost.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/bus.h"
#include "hw/coresight/trace-unit.h"
#include "hw/coresight/trbe.h"
#include "hw/irq.h"

/* The trace ID that stands for a trigger on the bus. */
#define ATB_TRIGGER_ID 0x7d

/* An overflow drops at least so many bytes. */
#define OVERFLOW_BYTES 64

/* How far trace may run past a trigger, a wrap or a fault before it acts. */
#define EVENT_SLACK 640

void trace_output_measure(TraceUnit *tu)
{
    size_t event_at = coresight_fault_distance(&tu->fault) ?: OVERFLOW_BYTES;

    tu->fill_at = SIZE_MAX;
    if (trbe_is_collecting(tu->trbe) && !tu->probe.owns_stream) {
        if (trbe_stops_when_full(tu->trbe) &&
            !qatomic_read(&tu->trbe->cut_packets)) {
            tu->fill_at = MAX(trbe_space(tu->trbe), ETM_FLOW_STEP_BYTES) -
                          ETM_FLOW_STEP_BYTES;
        }
        event_at = MIN(event_at, trbe_bytes_to_event(tu->trbe));
    }
    event_at = MIN(event_at, SIZE_MAX - EVENT_SLACK);
    tu->log_until = MIN(tu->fill_at, event_at + EVENT_SLACK);
    tu->publish_at = MIN(MIN(tu->fill_at, event_at), ETM_FLOW_BATCH_BYTES);
}

static void deliver(TraceUnit *tu, const uint8_t *data, size_t size)
{
    trace_probe_write(tu, data, size);
    if (tu->probe.owns_stream) {
        return;
    }
    if (trbe_is_enabled(tu->trbe)) {
        trbe_write(tu->trbe, data, size);
    } else {
        coresight_send(CORESIGHT_COMPONENT(tu), tu->regs[R_TRCTRACEIDR], data,
                       size);
    }
}

/* Hand the finished packets to the sink. */
static void publish(TraceUnit *tu)
{
    size_t size;
    const uint8_t *data = etm_flow_take(&tu->flow, &size);

    if (size) {
        coresight_fault_pass(&tu->fault, size);
        deliver(tu, data, size);
    }
    trace_output_measure(tu);
}

/* The waiting packets are lost, and what follows starts with a sync. */
static void overflow(TraceUnit *tu)
{
    static const uint8_t packet[] = { 0x00, 0x05 };

    coresight_fault_strike(&tu->fault, OBJECT(tu));
    trace_unit_sink_changed(tu);
    deliver(tu, packet, sizeof(packet));
}

void trace_output_flush(TraceUnit *tu)
{
    etm_flow_flush(&tu->flow);
    publish(tu);
}

void trace_output_make_room(TraceUnit *tu, bool between_blocks)
{
    /* Only between blocks can the CPU change to another mode. */
    if (between_blocks && !coresight_fault_distance(&tu->fault) &&
        !tu->probe.owns_stream) {
        overflow(tu);
    }
    publish(tu);
    if (between_blocks && tu->fill_at == 0) {
        uint8_t padding[ETM_FLOW_STEP_BYTES];

        trace_output_flush(tu);
        if (trbe_is_collecting(tu->trbe)) {
            memset(padding, ETM_IGNORE_PACKET, sizeof(padding));
            trbe_write(tu->trbe, padding, sizeof(padding));
            trace_output_measure(tu);
        }
    }
}

size_t trace_output_budget(const TraceUnit *tu)
{
    size_t room = tu->log_until - MIN(tu->log_until, etm_flow_size(&tu->flow));

    return room / ETM_FLOW_BRANCH_BYTES + 1;
}

void trace_output_events(TraceUnit *tu, unsigned events)
{
    uint64_t control = tu->regs[R_TRCEVENTCTL1R];
    unsigned traced = events & FIELD_EX64(control, TRCEVENTCTL1R, INSTEN);

    if (traced) {
        etm_flow_events(&tu->flow, traced);
    }

    /* Event 0 is the trigger. It must not overtake the trace before it. */
    if (events & 1) {
        trace_output_flush(tu);
        if (trbe_is_enabled(tu->trbe)) {
            trbe_trigger(tu->trbe);
            trace_output_measure(tu);
        } else if (FIELD_EX64(control, TRCEVENTCTL1R, ATB)) {
            uint8_t source = tu->regs[R_TRCTRACEIDR];

            coresight_send(CORESIGHT_COMPONENT(tu), ATB_TRIGGER_ID, &source, 1);
        }
    }

    for (unsigned n = 0; n < TRACE_UNIT_TRIGGERS; n++) {
        if ((events & BIT(n)) && tu->extout[n]) {
            /* A CTI may stop a sink, which should have all trace up to here. */
            trace_output_flush(tu);
            qemu_irq_pulse(tu->extout[n]);
        }
    }
}
