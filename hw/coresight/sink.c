/*
 * The base class of trace sinks: formatter and flush control, as in the
 * CoreSight Trace Memory Controller manual (DDI0461).
 *
 * A flush completes at once. One that software asks for first collects what
 * the sources upstream can give. One that a trigger causes does not: it arises
 * while trace is on its way, when the sources cannot be called.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/host-utils.h"
#include "qemu/units.h"
#include "hw/coresight/controls.h"
#include "hw/coresight/sink.h"
#include "hw/irq.h"
#include "trace.h"

#define FFCR_STORED                                                            \
    (R_FFCR_ENFT_MASK | R_FFCR_ENTI_MASK | R_FFCR_FONFLIN_MASK |               \
     R_FFCR_FONTRIGEVT_MASK | R_FFCR_TRIGONTRIGIN_MASK |                       \
     R_FFCR_TRIGONTRIGEVT_MASK | R_FFCR_TRIGONFL_MASK | R_FFCR_STOPONFL_MASK | \
     R_FFCR_STOPONTRIGEVT_MASK)

/* How much trace is formatted at a time; less while a trigger counts down. */
#define STEP (8 * KiB)
#define COUNTING_STEP 8

#define MIN_RAM_SIZE 512
#define MAX_RAM_SIZE (4 * MiB)

static const char *name_of(CoreSightSink *s)
{
    return coresight_name(&s->parent_obj);
}

/* Only between operations: through a CTI, these can lead back to this sink. */
static void update_outputs(CoreSightSink *s)
{
    qemu_set_irq(s->full_out, s->full);
    qemu_set_irq(s->acqcomp_out, s->complete);
}

static void halt(CoreSightSink *s)
{
    s->running = false;
    s->complete = true;
    trace_coresight_sink_stop(name_of(s));
}

static void store(CoreSightSink *s, const uint8_t *frames, size_t len)
{
    if (!len) {
        return;
    }
    if (!CORESIGHT_SINK_GET_CLASS(s)->store(s, frames, len)) {
        halt(s);
    } else if (s->triggered) {
        s->countdown -= MIN(s->countdown, len);
    }
}

static void format(CoreSightSink *s, uint8_t id, const uint8_t *data,
                   size_t len)
{
    /* The fabric lock guards this too. On the stack it would be zeroed. */
    static uint8_t frames[FORMATTER_BOUND(STEP)];

    if (s->running) {
        store(s, frames, formatter_put(&s->formatter, id, data, len, frames));
    }
}

void coresight_sink_pad(CoreSightSink *s)
{
    uint8_t frames[FORMATTER_BOUND(0)];

    if (s->running) {
        store(s, frames, formatter_pad(&s->formatter, frames));
    }
}

void coresight_sink_start(CoreSightSink *s, uint64_t delay)
{
    bool formats = CORESIGHT_SINK_GET_CLASS(s)->always_formats ||
                   (s->ffcr & (R_FFCR_ENFT_MASK | R_FFCR_ENTI_MASK));

    s->formatter = (Formatter){ .bypass = !formats };
    s->running = true;
    s->complete = s->triggered = false;
    s->armed = delay != CORESIGHT_SINK_NO_TRIGGER;
    s->countdown = delay;
    trace_coresight_sink_start(name_of(s));
}

void coresight_sink_stop(CoreSightSink *s)
{
    s->flushing = false;
    coresight_sink_pad(s);
    if (s->running) {
        halt(s);
    }
}

/* Put a trigger mark in the trace if FFCR has the bit @cause. */
static void mark(CoreSightSink *s, uint32_t cause)
{
    static const uint8_t zero;

    if ((s->ffcr & cause) && (s->ffcr & R_FFCR_ENTI_MASK) &&
        !s->formatter.bypass) {
        format(s, FORMATTER_TRIGGER_ID, &zero, 1);
    }
}

static void flush(CoreSightSink *s)
{
    trace_coresight_sink_flush(name_of(s));
    s->flushing = false;
    mark(s, R_FFCR_TRIGONFL_MASK);
    if (s->ffcr & R_FFCR_STOPONFL_MASK) {
        coresight_sink_stop(s);
    } else if (!s->formatter.bypass) {
        coresight_sink_pad(s);
    }
    qemu_irq_pulse(s->flushcomp_out);
}

static bool counting(CoreSightSink *s)
{
    return s->running && s->armed && s->triggered;
}

static void check_trigger_event(CoreSightSink *s)
{
    if (!counting(s) || s->countdown) {
        return;
    }
    s->armed = false;
    mark(s, R_FFCR_TRIGONTRIGEVT_MASK);
    if (s->ffcr & R_FFCR_FONTRIGEVT_MASK) {
        flush(s);
    }
    if (s->ffcr & R_FFCR_STOPONTRIGEVT_MASK) {
        coresight_sink_stop(s);
    }
}

static void trigger(CoreSightSink *s)
{
    if (s->running && s->armed && !s->triggered) {
        trace_coresight_sink_trigger(name_of(s));
        s->triggered = true;
    }
}

void coresight_sink_receive(CoreSightComponent *c, unsigned port, uint8_t id,
                            const uint8_t *data, size_t len)
{
    CoreSightSink *s = CORESIGHT_SINK(c);

    if (!s->running) {
        return;
    }
    if (id == FORMATTER_TRIGGER_ID) {
        trigger(s);
    }
    while (len && s->running) {
        size_t step = MIN(len, counting(s) ? COUNTING_STEP : STEP);

        format(s, id, data, step);
        check_trigger_event(s);
        data += step;
        len -= step;
    }
    update_outputs(s);
}

static bool rises(bool *line, int level)
{
    bool edge = level && !*line;

    *line = level;
    return edge;
}

static void sink_trigin(void *opaque, int n, int level)
{
    CoreSightSink *s = opaque;
    CORESIGHT_FABRIC_GUARD();

    if (rises(&s->trigin, level)) {
        trigger(s);
        mark(s, R_FFCR_TRIGONTRIGIN_MASK);
        check_trigger_event(s);
        update_outputs(s);
    }
}

static void sink_flushin(void *opaque, int n, int level)
{
    CoreSightSink *s = opaque;
    CORESIGHT_FABRIC_GUARD();

    if (rises(&s->flushin, level) && (s->ffcr & R_FFCR_FONFLIN_MASK)) {
        flush(s);
        update_outputs(s);
    }
}

static uint64_t sink_read(CoreSightComponent *c, hwaddr offset)
{
    CoreSightSink *s = CORESIGHT_SINK(c);
    uint32_t value;
    CORESIGHT_FABRIC_GUARD();

    switch (offset) {
    case A_FFSR:
        value = FIELD_DP32(0, FFSR, FLINPROG, s->flushing);
        return FIELD_DP32(value, FFSR, FTSTOPPED, !s->running);
    case A_FFCR:
        return FIELD_DP32(s->ffcr, FFCR, FLUSHMAN, s->flushing);
    default:
        value = CORESIGHT_SINK_GET_CLASS(s)->read(s, offset);
        update_outputs(s);
        return value;
    }
}

static void sink_write(CoreSightComponent *c, hwaddr offset, uint64_t value)
{
    CoreSightSink *s = CORESIGHT_SINK(c);
    bool manual_flush = offset == A_FFCR && (value & R_FFCR_FLUSHMAN_MASK);

    if (manual_flush) {
        coresight_flush_upstream(c);
    }

    CORESIGHT_FABRIC_GUARD();
    if (offset == A_FFCR) {
        s->ffcr = value & FFCR_STORED;
    } else {
        CORESIGHT_SINK_GET_CLASS(s)->write(s, offset, value);
    }
    if (manual_flush && qatomic_read(&s->stuck_flush)) {
        s->flushing = true;
    } else if (manual_flush) {
        flush(s);
    }
    update_outputs(s);
}

static void sink_reset(CoreSightComponent *c)
{
    CoreSightSink *s = CORESIGHT_SINK(c);

    s->ffcr = 0;
    s->formatter = (Formatter){};
    s->running = s->complete = s->full = s->armed = s->triggered = false;
    s->trigin = s->flushin = s->flushing = false;
    s->countdown = 0;
    CORESIGHT_SINK_GET_CLASS(s)->reset(s);
}

bool coresight_sink_check_ram_size(uint32_t size, Error **errp)
{
    if (!is_power_of_2(size) || size < MIN_RAM_SIZE || size > MAX_RAM_SIZE) {
        error_setg(errp, "ram-size must be a power of two from %d to %dM",
                   MIN_RAM_SIZE, (int)(MAX_RAM_SIZE / MiB));
        return false;
    }
    return true;
}

static void sink_init(Object *obj)
{
    CoreSightSink *s = CORESIGHT_SINK(obj);
    DeviceState *dev = DEVICE(obj);

    qdev_init_gpio_in_named(dev, sink_trigin, "trigin", 1);
    qdev_init_gpio_in_named(dev, sink_flushin, "flushin", 1);
    qdev_init_gpio_out_named(dev, &s->full_out, "full", 1);
    qdev_init_gpio_out_named(dev, &s->acqcomp_out, "acqcomp", 1);
    qdev_init_gpio_out_named(dev, &s->flushcomp_out, "flushcomp", 1);
}

static bool formatter_is_valid(void *opaque, int version_id)
{
    const Formatter *f = &((CoreSightSink *)opaque)->formatter;

    return f->fill + !f->bypass < FORMATTER_FRAME_SIZE;
}

static const VMStateDescription vmstate_stuck_flush = {
    .name = TYPE_CORESIGHT_SINK "/stuck-flush",
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_BOOL(stuck_flush, CoreSightSink),
            VMSTATE_BOOL(flushing, CoreSightSink),
            VMSTATE_END_OF_LIST(),
        },
};

const VMStateDescription vmstate_coresight_sink = {
    .name = TYPE_CORESIGHT_SINK,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightSink),
            VMSTATE_BOOL(trigin, CoreSightSink),
            VMSTATE_BOOL(flushin, CoreSightSink),
            VMSTATE_UINT32(ffcr, CoreSightSink),
            VMSTATE_BUFFER(formatter.bytes, CoreSightSink),
            VMSTATE_BUFFER(formatter.is_id, CoreSightSink),
            VMSTATE_UINT8(formatter.fill, CoreSightSink),
            VMSTATE_UINT8(formatter.id, CoreSightSink),
            VMSTATE_UINT8(formatter.age, CoreSightSink),
            VMSTATE_BOOL(formatter.bypass, CoreSightSink),
            VMSTATE_VALIDATE("formatter", formatter_is_valid),
            VMSTATE_BOOL(running, CoreSightSink),
            VMSTATE_BOOL(complete, CoreSightSink),
            VMSTATE_BOOL(full, CoreSightSink),
            VMSTATE_BOOL(armed, CoreSightSink),
            VMSTATE_BOOL(triggered, CoreSightSink),
            VMSTATE_UINT64(countdown, CoreSightSink),
            VMSTATE_END_OF_LIST(),
        },
    .subsections =
        (const VMStateDescription *const[]){ &vmstate_stuck_flush, NULL },
};

static void sink_class_init(ObjectClass *klass, void *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    cc->read = sink_read;
    cc->write = sink_write;
    cc->reset = sink_reset;
    cc->receive = coresight_sink_receive;
    coresight_add_switch(klass, "stuck-flush",
                         offsetof(CoreSightSink, stuck_flush),
                         "A flush that software asks for never ends");
}

static const TypeInfo sink_types[] = {
    {
        .name = TYPE_CORESIGHT_SINK,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .abstract = true,
        .instance_size = sizeof(CoreSightSink),
        .instance_init = sink_init,
        .class_size = sizeof(CoreSightSinkClass),
        .class_init = sink_class_init,
    },
};

DEFINE_TYPES(sink_types)
