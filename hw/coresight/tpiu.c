/*
 * The CoreSight Trace Port Interface Unit, with a probe on its port.
 *
 * The port has no TRACECTL pin, so it always carries frames, with full frame
 * syncs between them. Linux stops the TPIU and leaves it to a debugger to start
 * it. The probe plays that part: it restarts the port when trace comes, unless
 * a trigger has stopped it.
 *
 * QEMU interface:
 *  + QOM property "chardev": gets what the probe captures
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "chardev/char-fe.h"
#include "hw/coresight/sink.h"
#include "hw/qdev-properties.h"
#include "hw/qdev-properties-system.h"
#include "trace.h"

#define TYPE_CORESIGHT_TPIU "coresight-tpiu"
OBJECT_DECLARE_SIMPLE_TYPE(CoreSightTPIU, CORESIGHT_TPIU)

struct CoreSightTPIU {
    CoreSightSink parent_obj;

    CharBackend probe;

    uint32_t port_size;
    uint32_t trigger_count;
    uint32_t trigger_multiplier;
    uint32_t fscr;
    /* Frames that may still go out before the next sync. */
    uint32_t until_sync;
};

REG32(SUPPORTED_PORT_SIZES, 0x000)
REG32(CURRENT_PORT_SIZE, 0x004)
REG32(SUPPORTED_TRIGGER_MODES, 0x100)
FIELD(SUPPORTED_TRIGGER_MODES, MULTIPLIERS, 0, 5)
FIELD(SUPPORTED_TRIGGER_MODES, TCOUNT8, 8, 1)
FIELD(SUPPORTED_TRIGGER_MODES, TRIGGERED, 16, 1)
REG32(TRIGGER_COUNTER_VALUE, 0x104)
FIELD(TRIGGER_COUNTER_VALUE, COUNT, 0, 8)
REG32(TRIGGER_MULTIPLIER, 0x108)
REG32(SUPPORTED_TEST_PATTERN_MODES, 0x200)
REG32(FSCR, 0x308)
FIELD(FSCR, CYCCOUNT, 0, 12)

static bool tpiu_store(CoreSightSink *sink, const uint8_t *frames, size_t len)
{
    static const uint8_t sync[] = { 0xff, 0xff, 0xff, 0x7f };
    CoreSightTPIU *s = CORESIGHT_TPIU(sink);

    trace_coresight_tpiu_output(len);
    while (len) {
        size_t size;

        if (!s->until_sync) {
            qemu_chr_fe_write_all(&s->probe, sync, sizeof(sync));
            s->until_sync = s->fscr ?: UINT32_MAX;
        }
        size = MIN(len, (uint64_t)s->until_sync * FORMATTER_FRAME_SIZE);
        qemu_chr_fe_write_all(&s->probe, frames, size);
        s->until_sync -= size / FORMATTER_FRAME_SIZE;
        frames += size;
        len -= size;
    }
    return true;
}

static void tpiu_start(CoreSightTPIU *s)
{
    uint64_t words = s->trigger_count;

    /* Bit n multiplies by 2 to the power of 2 to the n. */
    words <<= s->trigger_multiplier;
    s->until_sync = 0;
    coresight_sink_start(&s->parent_obj, words * 4);
}

static void tpiu_receive(CoreSightComponent *c, unsigned port, uint8_t id,
                         const uint8_t *data, size_t len)
{
    CoreSightTPIU *s = CORESIGHT_TPIU(c);
    CoreSightSink *sink = &s->parent_obj;

    if (!qemu_chr_fe_backend_connected(&s->probe)) {
        return;
    }
    if (!sink->running && !sink->triggered) {
        tpiu_start(s);
    }
    coresight_sink_receive(c, port, id, data, len);
    /* The port never idles in mid-frame. */
    coresight_sink_pad(sink);
}

static uint32_t tpiu_read(CoreSightSink *sink, hwaddr offset)
{
    CoreSightTPIU *s = CORESIGHT_TPIU(sink);

    switch (offset) {
    case A_SUPPORTED_PORT_SIZES:
        return UINT32_MAX;
    case A_CURRENT_PORT_SIZE:
        return s->port_size;
    case A_SUPPORTED_TRIGGER_MODES:
        return FIELD_DP32(R_SUPPORTED_TRIGGER_MODES_MULTIPLIERS_MASK |
                              R_SUPPORTED_TRIGGER_MODES_TCOUNT8_MASK,
                          SUPPORTED_TRIGGER_MODES, TRIGGERED, sink->triggered);
    case A_TRIGGER_COUNTER_VALUE:
        return s->trigger_count;
    case A_TRIGGER_MULTIPLIER:
        return s->trigger_multiplier;
    case A_SUPPORTED_TEST_PATTERN_MODES:
        return 0;
    case A_FSCR:
        return s->fscr;
    default:
        return coresight_bad_read(&sink->parent_obj, offset);
    }
}

static void tpiu_write(CoreSightSink *sink, hwaddr offset, uint32_t value)
{
    CoreSightTPIU *s = CORESIGHT_TPIU(sink);

    switch (offset) {
    case A_CURRENT_PORT_SIZE:
        s->port_size = value;
        break;
    case A_TRIGGER_COUNTER_VALUE:
        s->trigger_count = FIELD_EX32(value, TRIGGER_COUNTER_VALUE, COUNT);
        /* This arms the trigger again. */
        coresight_sink_pad(sink);
        tpiu_start(s);
        break;
    case A_TRIGGER_MULTIPLIER:
        s->trigger_multiplier =
            FIELD_EX32(value, SUPPORTED_TRIGGER_MODES, MULTIPLIERS);
        break;
    case A_FSCR:
        s->fscr = FIELD_EX32(value, FSCR, CYCCOUNT);
        s->until_sync = MIN(s->until_sync, s->fscr);
        break;
    default:
        coresight_bad_write(&sink->parent_obj, offset);
    }
}

static void tpiu_reset(CoreSightSink *sink)
{
    CoreSightTPIU *s = CORESIGHT_TPIU(sink);

    s->port_size = 1;
    s->trigger_count = s->trigger_multiplier = 0;
    s->fscr = 0x40;
    tpiu_start(s);
}

static void tpiu_realize(DeviceState *dev, Error **errp)
{
    CORESIGHT_COMPONENT(dev)->ids = (CoreSightIDs){
        .pid = CORESIGHT_ARM_PID(0x912),
        .devid = 0xa0,
        .devtype = 0x11,
        .software_lock = true,
    };
}

static const VMStateDescription tpiu_vmstate = {
    .name = TYPE_CORESIGHT_TPIU,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_CORESIGHT_SINK(parent_obj, CoreSightTPIU),
            VMSTATE_UINT32(port_size, CoreSightTPIU),
            VMSTATE_UINT32(trigger_count, CoreSightTPIU),
            VMSTATE_UINT32(trigger_multiplier, CoreSightTPIU),
            VMSTATE_UINT32(fscr, CoreSightTPIU),
            VMSTATE_UINT32(until_sync, CoreSightTPIU),
            VMSTATE_END_OF_LIST(),
        },
};

static const Property tpiu_properties[] = {
    DEFINE_PROP_CHR("chardev", CoreSightTPIU, probe),
};

static const CoreSightRegister tpiu_registers[] = {
    CORESIGHT_SHOWN(FFSR),
    CORESIGHT_SHOWN(FFCR),
    CORESIGHT_NAMED(CURRENT_PORT_SIZE),
    CORESIGHT_NAMED(TRIGGER_COUNTER_VALUE),
    CORESIGHT_NAMED(TRIGGER_MULTIPLIER),
    CORESIGHT_NAMED(FSCR),
    {},
};

static void tpiu_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    CoreSightSinkClass *sc = CORESIGHT_SINK_CLASS(klass);

    dc->desc = "CoreSight Trace Port Interface Unit";
    dc->realize = tpiu_realize;
    dc->vmsd = &tpiu_vmstate;
    device_class_set_props(dc, tpiu_properties);
    CORESIGHT_COMPONENT_CLASS(klass)->receive = tpiu_receive;
    CORESIGHT_COMPONENT_CLASS(klass)->registers = tpiu_registers;
    sc->always_formats = true;
    sc->store = tpiu_store;
    sc->read = tpiu_read;
    sc->write = tpiu_write;
    sc->reset = tpiu_reset;
}

static const TypeInfo tpiu_types[] = {
    {
        .name = TYPE_CORESIGHT_TPIU,
        .parent = TYPE_CORESIGHT_SINK,
        .instance_size = sizeof(CoreSightTPIU),
        .class_init = tpiu_class_init,
    },
};

DEFINE_TYPES(tpiu_types)
