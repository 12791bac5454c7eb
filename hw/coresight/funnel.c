/*
 * The CoreSight ATB funnel of SoC-400: eight inputs, one output.
 *
 * Batches of trace pass whole and in the order in which they come, so the
 * priorities and the hold time have no effect.
 *
 * QEMU interface:
 *  + QOM property "programmable": if off, all ports are open
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/bus.h"
#include "hw/qdev-properties.h"
#include "hw/registerfields.h"
#include "trace.h"

#define TYPE_CORESIGHT_FUNNEL "coresight-funnel"
OBJECT_DECLARE_SIMPLE_TYPE(CoreSightFunnel, CORESIGHT_FUNNEL)

struct CoreSightFunnel {
    CoreSightComponent parent_obj;

    bool programmable;
    uint32_t control;
    uint32_t priority;
};

REG32(FUNCTL, 0x000)
FIELD(FUNCTL, ENS, 0, 8)
FIELD(FUNCTL, HT, 8, 4)
REG32(PRICTL, 0x004)
FIELD(PRICTL, PRIPORT, 0, 24)

static bool funnel_port_enabled(CoreSightComponent *c, unsigned port)
{
    CoreSightFunnel *s = CORESIGHT_FUNNEL(c);

    return !s->programmable || (s->control & BIT(port));
}

static void funnel_receive(CoreSightComponent *c, unsigned port, uint8_t id,
                           const uint8_t *data, size_t len)
{
    coresight_forward(c, 0, id, data, len);
}

static uint64_t funnel_read(CoreSightComponent *c, hwaddr offset)
{
    CoreSightFunnel *s = CORESIGHT_FUNNEL(c);

    switch (offset) {
    case A_FUNCTL:
        return s->control;
    case A_PRICTL:
        return s->priority;
    default:
        return coresight_bad_read(c, offset);
    }
}

static void funnel_write(CoreSightComponent *c, hwaddr offset, uint64_t value)
{
    CoreSightFunnel *s = CORESIGHT_FUNNEL(c);
    CORESIGHT_FABRIC_GUARD();

    switch (offset) {
    case A_FUNCTL:
        s->control = value & (R_FUNCTL_ENS_MASK | R_FUNCTL_HT_MASK);
        trace_coresight_funnel_ports(coresight_name(c),
                                     FIELD_EX32(value, FUNCTL, ENS));
        break;
    case A_PRICTL:
        s->priority = value & R_PRICTL_PRIPORT_MASK;
        break;
    default:
        coresight_bad_write(c, offset);
    }
}

static void funnel_reset(CoreSightComponent *c)
{
    CoreSightFunnel *s = CORESIGHT_FUNNEL(c);

    s->control = FIELD_DP32(0, FUNCTL, HT, 3);
    s->priority = 0;
}

static void funnel_realize(DeviceState *dev, Error **errp)
{
    CORESIGHT_COMPONENT(dev)->ids = (CoreSightIDs){
        .pid = CORESIGHT_ARM_PID(0x908),
        .devid = 0x30 | CORESIGHT_MAX_IN_PORTS,
        .devtype = 0x12,
        .software_lock = true,
    };
}

static const VMStateDescription funnel_vmstate = {
    .name = TYPE_CORESIGHT_FUNNEL,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightFunnel),
            VMSTATE_UINT32(control, CoreSightFunnel),
            VMSTATE_UINT32(priority, CoreSightFunnel),
            VMSTATE_END_OF_LIST(),
        },
};

static const Property funnel_properties[] = {
    DEFINE_PROP_BOOL("programmable", CoreSightFunnel, programmable, true),
};

static const CoreSightRegister funnel_registers[] = {
    CORESIGHT_SHOWN(FUNCTL),
    CORESIGHT_NAMED(PRICTL),
    {},
};

static void funnel_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    dc->desc = "CoreSight funnel";
    dc->realize = funnel_realize;
    dc->vmsd = &funnel_vmstate;
    device_class_set_props(dc, funnel_properties);
    cc->registers = funnel_registers;
    cc->read = funnel_read;
    cc->write = funnel_write;
    cc->reset = funnel_reset;
    cc->receive = funnel_receive;
    cc->port_enabled = funnel_port_enabled;
}

static const TypeInfo funnel_types[] = {
    {
        .name = TYPE_CORESIGHT_FUNNEL,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightFunnel),
        .class_init = funnel_class_init,
    },
};

DEFINE_TYPES(funnel_types)
