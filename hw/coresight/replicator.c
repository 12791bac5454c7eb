/*
 * The CoreSight ATB replicator of SoC-400: one input, two outputs. A static
 * replicator is one whose registers are not mapped, since at reset all passes.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/bus.h"
#include "hw/registerfields.h"
#include "trace.h"

#define TYPE_CORESIGHT_REPLICATOR "coresight-replicator"
OBJECT_DECLARE_SIMPLE_TYPE(CoreSightReplicator, CORESIGHT_REPLICATOR)

struct CoreSightReplicator {
    CoreSightComponent parent_obj;

    /* Bit n keeps the IDs from 16 n to 16 n + 15 from that output. */
    uint8_t filter[CORESIGHT_MAX_OUT_PORTS];
};

REG32(IDFILTER0, 0x000)
REG32(IDFILTER1, 0x004)

static void replicator_receive(CoreSightComponent *c, unsigned port, uint8_t id,
                               const uint8_t *data, size_t len)
{
    CoreSightReplicator *s = CORESIGHT_REPLICATOR(c);

    for (unsigned out = 0; out < ARRAY_SIZE(s->filter); out++) {
        if (!(s->filter[out] & BIT(id / 16))) {
            coresight_forward(c, out, id, data, len);
        }
    }
}

static uint64_t replicator_read(CoreSightComponent *c, hwaddr offset)
{
    if (offset > A_IDFILTER1) {
        return coresight_bad_read(c, offset);
    }
    return CORESIGHT_REPLICATOR(c)->filter[offset / 4];
}

static void replicator_write(CoreSightComponent *c, hwaddr offset,
                             uint64_t value)
{
    CORESIGHT_FABRIC_GUARD();

    if (offset > A_IDFILTER1) {
        coresight_bad_write(c, offset);
        return;
    }
    CORESIGHT_REPLICATOR(c)->filter[offset / 4] = value;
    trace_coresight_replicator_filter(coresight_name(c), offset / 4, value);
}

static void replicator_reset(CoreSightComponent *c)
{
    CoreSightReplicator *s = CORESIGHT_REPLICATOR(c);

    memset(s->filter, 0, sizeof(s->filter));
}

static void replicator_realize(DeviceState *dev, Error **errp)
{
    CORESIGHT_COMPONENT(dev)->ids = (CoreSightIDs){
        .pid = CORESIGHT_ARM_PID(0x909),
        .devid = CORESIGHT_MAX_OUT_PORTS,
        .devtype = 0x22,
        .software_lock = true,
    };
}

static const VMStateDescription replicator_vmstate = {
    .name = TYPE_CORESIGHT_REPLICATOR,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightReplicator),
            VMSTATE_UINT8_ARRAY(filter, CoreSightReplicator,
                                CORESIGHT_MAX_OUT_PORTS),
            VMSTATE_END_OF_LIST(),
        },
};

static const CoreSightRegister replicator_registers[] = {
    CORESIGHT_SHOWN(IDFILTER0),
    CORESIGHT_SHOWN(IDFILTER1),
    {},
};

static void replicator_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    dc->desc = "CoreSight replicator";
    dc->realize = replicator_realize;
    dc->vmsd = &replicator_vmstate;
    cc->registers = replicator_registers;
    cc->read = replicator_read;
    cc->write = replicator_write;
    cc->reset = replicator_reset;
    cc->receive = replicator_receive;
}

static const TypeInfo replicator_types[] = {
    {
        .name = TYPE_CORESIGHT_REPLICATOR,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightReplicator),
        .class_init = replicator_class_init,
    },
};

DEFINE_TYPES(replicator_types)
