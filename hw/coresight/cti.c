/*
 * The CoreSight Cross Trigger Interface of SoC-400, and the matrix (CTM) that
 * joins the four channels of several.
 *
 * Every output is taken to be acknowledged by hardware: it follows its
 * channels, and CTIINTACK has nothing to do.
 *
 * QEMU interface:
 *  + QOM property "triggers": how many inputs, and how many outputs
 *  + QOM property "matrix": CTIs with the same number share their channels
 *  + named GPIO inputs "trigin" and outputs "trigout". Any thread may drive an
 *    input, and the outputs change on that thread, with the fabric lock.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "hw/coresight/bus.h"
#include "hw/irq.h"
#include "hw/qdev-properties.h"
#include "hw/registerfields.h"
#include "trace.h"

#define TYPE_CORESIGHT_CTI "coresight-cti"
OBJECT_DECLARE_SIMPLE_TYPE(CoreSightCTI, CORESIGHT_CTI)

#define MAX_TRIGGERS 32
#define CHANNELS 4
#define ALL_CHANNELS MAKE_64BIT_MASK(0, CHANNELS)
/* Software can wire triggers in a ring that never settles. */
#define MAX_ROUNDS 16

REG32(CTICONTROL, 0x000)
FIELD(CTICONTROL, GLBEN, 0, 1)
REG32(CTIINTACK, 0x010)
REG32(CTIAPPSET, 0x014)
REG32(CTIAPPCLEAR, 0x018)
REG32(CTIAPPPULSE, 0x01c)
REG32(CTIINEN0, 0x020)
REG32(CTIOUTEN0, 0x0a0)
REG32(CTITRIGINSTATUS, 0x130)
REG32(CTITRIGOUTSTATUS, 0x134)
REG32(CTICHINSTATUS, 0x138)
REG32(CTICHOUTSTATUS, 0x13c)
REG32(CTIGATE, 0x140)
REG32(ASICCTL, 0x144)

FIELD(DEVID, NUMTRIG, 8, 8)
FIELD(DEVID, NUMCH, 16, 4)

typedef struct Matrix {
    GPtrArray *ctis;
    /* An update is under way, and something has changed since it began. */
    bool updating, stale;
} Matrix;

struct CoreSightCTI {
    CoreSightComponent parent_obj;

    uint32_t triggers;
    uint32_t matrix_number;
    Matrix *matrix;
    qemu_irq trigout[MAX_TRIGGERS];

    bool enabled;
    /* Sets of channels. */
    uint32_t inen[MAX_TRIGGERS], outen[MAX_TRIGGERS];
    uint32_t app, gate;
    uint32_t asicctl;
    /* Sets of triggers. */
    uint32_t inputs, outputs;

    /* Channels that rose and may have fallen before the matrix saw them. */
    uint32_t pulses;
    /* The channels that this CTI drives in the current round. */
    uint32_t driven;
};

static uint32_t own_channels(CoreSightCTI *s)
{
    uint32_t channels = s->app | s->pulses;

    for (uint32_t rest = s->inputs; rest; rest &= rest - 1) {
        channels |= s->inen[ctz32(rest)];
    }
    return s->enabled ? channels : 0;
}

static void drive_outputs(CoreSightCTI *s, uint32_t channels)
{
    for (unsigned n = 0; n < s->triggers; n++) {
        bool level = s->enabled && (s->outen[n] & channels);

        if (level != extract32(s->outputs, n, 1)) {
            s->outputs ^= BIT(n);
            trace_coresight_cti_trigout(coresight_name(&s->parent_obj), n,
                                        level);
            qemu_set_irq(s->trigout[n], level);
        }
    }
}

static void update_matrix(Matrix *m)
{
    m->stale = true;
    if (m->updating) {
        return;
    }
    m->updating = true;
    for (unsigned round = 0; m->stale && round < MAX_ROUNDS; round++) {
        uint32_t shared = 0;

        m->stale = false;
        for (unsigned i = 0; i < m->ctis->len; i++) {
            CoreSightCTI *s = m->ctis->pdata[i];

            s->driven = own_channels(s);
            shared |= s->driven & s->gate;
            m->stale |= s->pulses;
            s->pulses = 0;
        }
        for (unsigned i = 0; i < m->ctis->len; i++) {
            CoreSightCTI *s = m->ctis->pdata[i];

            drive_outputs(s, s->driven | (shared & s->gate));
        }
    }
    m->updating = false;
}

static void cti_trigin(void *opaque, int n, int level)
{
    CoreSightCTI *s = opaque;
    CORESIGHT_FABRIC_GUARD();

    if (!!level == extract32(s->inputs, n, 1)) {
        return;
    }
    s->inputs ^= BIT(n);
    if (s->enabled && s->inen[n]) {
        s->pulses |= level ? s->inen[n] : 0;
        update_matrix(s->matrix);
    }
}

static uint32_t channels_from_others(CoreSightCTI *s)
{
    uint32_t channels = 0;

    for (unsigned i = 0; i < s->matrix->ctis->len; i++) {
        CoreSightCTI *other = s->matrix->ctis->pdata[i];

        channels |= other == s ? 0 : own_channels(other) & other->gate;
    }
    return channels;
}

/* The CTIINENn or CTIOUTENn at @offset, or NULL. */
static uint32_t *enable_register(CoreSightCTI *s, hwaddr offset)
{
    if (offset - A_CTIINEN0 < s->triggers * 4) {
        return &s->inen[(offset - A_CTIINEN0) / 4];
    }
    if (offset - A_CTIOUTEN0 < s->triggers * 4) {
        return &s->outen[(offset - A_CTIOUTEN0) / 4];
    }
    return NULL;
}

static uint64_t cti_read(CoreSightComponent *c, hwaddr offset)
{
    CoreSightCTI *s = CORESIGHT_CTI(c);
    uint32_t *enables = enable_register(s, offset);
    CORESIGHT_FABRIC_GUARD();

    switch (offset) {
    case A_CTICONTROL:
        return s->enabled;
    case A_CTIAPPSET:
        return s->app;
    case A_CTITRIGINSTATUS:
        return s->inputs;
    case A_CTITRIGOUTSTATUS:
        return s->outputs;
    case A_CTICHINSTATUS:
        return channels_from_others(s);
    case A_CTICHOUTSTATUS:
        return own_channels(s) & s->gate;
    case A_CTIGATE:
        return s->gate;
    case A_ASICCTL:
        return s->asicctl;
    default:
        return enables ? *enables : coresight_bad_read(c, offset);
    }
}

static void cti_write(CoreSightComponent *c, hwaddr offset, uint64_t value)
{
    CoreSightCTI *s = CORESIGHT_CTI(c);
    uint32_t *enables = enable_register(s, offset);
    uint32_t channels = value & ALL_CHANNELS;
    CORESIGHT_FABRIC_GUARD();

    switch (offset) {
    case A_CTICONTROL:
        s->enabled = FIELD_EX32(value, CTICONTROL, GLBEN);
        break;
    case A_CTIINTACK:
        break;
    case A_CTIAPPSET:
        s->app |= channels;
        break;
    case A_CTIAPPCLEAR:
        s->app &= ~channels;
        break;
    case A_CTIAPPPULSE:
        s->pulses |= channels;
        break;
    case A_CTIGATE:
        s->gate = channels;
        break;
    case A_ASICCTL:
        s->asicctl = (uint8_t)value;
        break;
    default:
        if (enables) {
            *enables = channels;
        } else {
            coresight_bad_write(c, offset);
        }
    }
    update_matrix(s->matrix);
}

static void cti_reset(CoreSightComponent *c)
{
    CoreSightCTI *s = CORESIGHT_CTI(c);

    s->enabled = false;
    memset(s->inen, 0, sizeof(s->inen));
    memset(s->outen, 0, sizeof(s->outen));
    s->app = s->asicctl = s->inputs = s->outputs = s->pulses = 0;
    s->gate = ALL_CHANNELS;
}

static void join_matrix(CoreSightCTI *s)
{
    static GHashTable *matrices;
    void *key = GUINT_TO_POINTER(s->matrix_number);

    if (!matrices) {
        matrices = g_hash_table_new(NULL, NULL);
    }
    s->matrix = g_hash_table_lookup(matrices, key);
    if (!s->matrix) {
        s->matrix = g_new0(Matrix, 1);
        s->matrix->ctis = g_ptr_array_new();
        g_hash_table_insert(matrices, key, s->matrix);
    }
    g_ptr_array_add(s->matrix->ctis, s);
}

static void cti_realize(DeviceState *dev, Error **errp)
{
    CoreSightCTI *s = CORESIGHT_CTI(dev);
    uint32_t devid = FIELD_DP32(0, DEVID, NUMCH, CHANNELS);

    if (!s->triggers || s->triggers > MAX_TRIGGERS) {
        error_setg(errp, "triggers must be from 1 to %d", MAX_TRIGGERS);
        return;
    }
    qdev_init_gpio_in_named(dev, cti_trigin, "trigin", s->triggers);
    qdev_init_gpio_out_named(dev, s->trigout, "trigout", s->triggers);
    join_matrix(s);
    s->parent_obj.ids = (CoreSightIDs){
        .pid = CORESIGHT_ARM_PID(0x906),
        .devid = FIELD_DP32(devid, DEVID, NUMTRIG, s->triggers),
        .devtype = 0x14,
        .software_lock = true,
    };
}

static const VMStateDescription cti_vmstate = {
    .name = TYPE_CORESIGHT_CTI,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightCTI),
            VMSTATE_BOOL(enabled, CoreSightCTI),
            VMSTATE_UINT32_ARRAY(inen, CoreSightCTI, MAX_TRIGGERS),
            VMSTATE_UINT32_ARRAY(outen, CoreSightCTI, MAX_TRIGGERS),
            VMSTATE_UINT32(app, CoreSightCTI),
            VMSTATE_UINT32(gate, CoreSightCTI),
            VMSTATE_UINT32(asicctl, CoreSightCTI),
            VMSTATE_UINT32(inputs, CoreSightCTI),
            VMSTATE_UINT32(outputs, CoreSightCTI),
            VMSTATE_UINT32(pulses, CoreSightCTI),
            VMSTATE_END_OF_LIST(),
        },
};

static const Property cti_properties[] = {
    DEFINE_PROP_UINT32("triggers", CoreSightCTI, triggers, 8),
    DEFINE_PROP_UINT32("matrix", CoreSightCTI, matrix_number, 0),
};

static const CoreSightRegister cti_registers[] = {
    CORESIGHT_SHOWN(CTICONTROL),      CORESIGHT_SHOWN(CTIGATE),
    CORESIGHT_SHOWN(CTITRIGINSTATUS), CORESIGHT_SHOWN(CTITRIGOUTSTATUS),
    CORESIGHT_NAMED(CTIINTACK),       CORESIGHT_NAMED(CTIAPPSET),
    CORESIGHT_NAMED(CTIAPPCLEAR),     CORESIGHT_NAMED(CTIAPPPULSE),
    CORESIGHT_NAMED(CTICHINSTATUS),   CORESIGHT_NAMED(CTICHOUTSTATUS),
    CORESIGHT_NAMED(ASICCTL),         {},
};

static void cti_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    dc->desc = "CoreSight Cross Trigger Interface";
    dc->realize = cti_realize;
    dc->vmsd = &cti_vmstate;
    device_class_set_props(dc, cti_properties);
    cc->registers = cti_registers;
    cc->read = cti_read;
    cc->write = cti_write;
    cc->reset = cti_reset;
}

static const TypeInfo cti_types[] = {
    {
        .name = TYPE_CORESIGHT_CTI,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightCTI),
        .class_init = cti_class_init,
    },
};

DEFINE_TYPES(cti_types)
