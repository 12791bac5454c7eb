/*
 * The CoreSight Embedded Trace Buffer, which came before the TMC: a circular
 * RAM of 32-bit words. Its pointers count words.
 *
 * QEMU interface:
 *  + QOM property "ram-size": in bytes
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/units.h"
#include "hw/coresight/sink.h"
#include "hw/qdev-properties.h"
#include "trace.h"

#define TYPE_CORESIGHT_ETB10 "coresight-etb10"
OBJECT_DECLARE_SIMPLE_TYPE(CoreSightETB10, CORESIGHT_ETB10)

struct CoreSightETB10 {
    CoreSightSink parent_obj;

    uint32_t ram_size;
    uint8_t *ram;

    bool enabled;
    /* These run freely: see wrap(). */
    uint32_t rrp, rwp;
    uint32_t trg;
};

REG32(RDP, 0x004)
FIELD(STS, ACQCOMP, 2, 1)

static uint32_t wrap(CoreSightETB10 *s, uint32_t pointer)
{
    return pointer & (s->ram_size / 4 - 1);
}

static uint8_t *next_word(CoreSightETB10 *s, uint32_t *pointer)
{
    return s->ram + wrap(s, (*pointer)++) * 4;
}

static bool etb10_store(CoreSightSink *sink, const uint8_t *frames, size_t len)
{
    CoreSightETB10 *s = CORESIGHT_ETB10(sink);

    for (size_t i = 0; i < len; i += 4) {
        memcpy(next_word(s, &s->rwp), frames + i, 4);
        if (!wrap(s, s->rwp)) {
            trace_coresight_etb10_wrap(coresight_name(&sink->parent_obj));
            sink->full = true;
        }
    }
    return true;
}

static uint32_t etb10_read(CoreSightSink *sink, hwaddr offset)
{
    CoreSightETB10 *s = CORESIGHT_ETB10(sink);
    uint32_t value = 0;

    switch (offset) {
    case A_RDP:
        return s->ram_size / 4;
    case A_STS:
        value = FIELD_DP32(value, STS, FULL, sink->full);
        value = FIELD_DP32(value, STS, TRIGGERED, sink->triggered);
        value = FIELD_DP32(value, STS, ACQCOMP, sink->complete);
        return FIELD_DP32(value, STS, FTEMPTY, !sink->running);
    case A_RRD:
        return sink->running ? UINT32_MAX : ldl_le_p(next_word(s, &s->rrp));
    case A_RRP:
        return wrap(s, s->rrp);
    case A_RWP:
        return wrap(s, s->rwp);
    case A_TRG:
        return s->trg;
    case A_CTL:
        return s->enabled;
    default:
        return coresight_bad_read(&sink->parent_obj, offset);
    }
}

static void etb10_enable(CoreSightETB10 *s, bool enable)
{
    CoreSightSink *sink = &s->parent_obj;

    if (!enable) {
        coresight_sink_stop(sink);
    } else if (!s->enabled) {
        sink->full = false;
        coresight_sink_start(sink, s->trg * 4);
    }
    s->enabled = enable;
}

static void etb10_write(CoreSightSink *sink, hwaddr offset, uint32_t value)
{
    CoreSightETB10 *s = CORESIGHT_ETB10(sink);

    if (offset == A_CTL) {
        etb10_enable(s, FIELD_EX32(value, CTL, TRACECAPTEN));
        return;
    }
    if (sink->running) {
        coresight_busy_write(&sink->parent_obj, offset);
        return;
    }
    switch (offset) {
    case A_RRP:
        s->rrp = value;
        break;
    case A_RWP:
        s->rwp = value;
        break;
    case A_TRG:
        s->trg = wrap(s, value);
        break;
    case A_RWD:
        stl_le_p(next_word(s, &s->rwp), value);
        break;
    default:
        coresight_bad_write(&sink->parent_obj, offset);
    }
}

static void etb10_reset(CoreSightSink *sink)
{
    CoreSightETB10 *s = CORESIGHT_ETB10(sink);

    s->enabled = false;
    s->rrp = s->rwp = s->trg = 0;
}

static void etb10_realize(DeviceState *dev, Error **errp)
{
    CoreSightETB10 *s = CORESIGHT_ETB10(dev);

    if (!coresight_sink_check_ram_size(s->ram_size, errp)) {
        return;
    }
    s->ram = g_malloc0(s->ram_size);
    CORESIGHT_COMPONENT(dev)->ids = (CoreSightIDs){
        .pid = CORESIGHT_ARM_PID(0x907),
        .devtype = 0x21,
        .software_lock = true,
    };
}

static const VMStateDescription etb10_vmstate = {
    .name = TYPE_CORESIGHT_ETB10,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_CORESIGHT_SINK(parent_obj, CoreSightETB10),
            VMSTATE_UINT32_EQUAL(ram_size, CoreSightETB10, NULL),
            VMSTATE_VBUFFER_UINT32(ram, CoreSightETB10, 0, NULL, ram_size),
            VMSTATE_BOOL(enabled, CoreSightETB10),
            VMSTATE_UINT32(rrp, CoreSightETB10),
            VMSTATE_UINT32(rwp, CoreSightETB10),
            VMSTATE_UINT32(trg, CoreSightETB10),
            VMSTATE_END_OF_LIST(),
        },
};

static const Property etb10_properties[] = {
    DEFINE_PROP_SIZE32("ram-size", CoreSightETB10, ram_size, 32 * KiB),
};

static const CoreSightRegister etb10_registers[] = {
    CORESIGHT_SHOWN(CTL),
    CORESIGHT_SHOWN(STS),
    CORESIGHT_SHOWN(RRP),
    CORESIGHT_SHOWN(RWP),
    CORESIGHT_SHOWN(FFCR),
    CORESIGHT_NAMED(RDP),
    CORESIGHT_NAMED(RRD),
    CORESIGHT_NAMED(TRG),
    CORESIGHT_NAMED(RWD),
    CORESIGHT_NAMED(FFSR),
    {},
};

static void etb10_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    CoreSightSinkClass *sc = CORESIGHT_SINK_CLASS(klass);

    dc->desc = "CoreSight Embedded Trace Buffer";
    dc->realize = etb10_realize;
    dc->vmsd = &etb10_vmstate;
    device_class_set_props(dc, etb10_properties);
    CORESIGHT_COMPONENT_CLASS(klass)->registers = etb10_registers;
    sc->store = etb10_store;
    sc->read = etb10_read;
    sc->write = etb10_write;
    sc->reset = etb10_reset;
}

static const TypeInfo etb10_types[] = {
    {
        .name = TYPE_CORESIGHT_ETB10,
        .parent = TYPE_CORESIGHT_SINK,
        .instance_size = sizeof(CoreSightETB10),
        .class_init = etb10_class_init,
    },
};

DEFINE_TYPES(etb10_types)
