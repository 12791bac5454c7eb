/*
 * The CoreSight System Trace Macrocell, as an STM-500: writes to its stimulus
 * ports, and hardware events, become STPv2 packets.
 *
 * Nothing is buffered or dropped, so invariant-timing writes are as good as
 * guaranteed ones. CPU n is master 0x40 + n % 64. A hardware event is its
 * number as marked data of master 0x80. Timestamps are nanoseconds of virtual
 * time. There is no DMA interface, port selection or override.
 *
 * QEMU interface:
 *  + QOM property "stimulus-size": 256 bytes for each channel
 *  + sysbus MMIO region 1: the stimulus ports
 *  + named GPIO inputs "hwevent": 32, which act on a rising edge
 *  + named GPIO outputs, which pulse: "trigout-sw" on a write to a trigger
 *    location, "trigout-spte" and "trigout-hete" on what STMSPTER and STMHETER
 *    select, and "asyncout" on each sync
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/timer.h"
#include "hw/core/cpu.h"
#include "hw/coresight/bus.h"
#include "hw/irq.h"
#include "hw/qdev-properties.h"
#include "hw/registerfields.h"
#include "protocol/formatter.h"
#include "protocol/stp.h"
#include "trace.h"

#define TYPE_CORESIGHT_STM "coresight-stm"
OBJECT_DECLARE_SIMPLE_TYPE(CoreSightSTM, CORESIGHT_STM)

REG32(STMHEER, 0xd00)
REG32(STMHETER, 0xd20)
REG32(STMHEBSR, 0xd60)
REG32(STMHEMCR, 0xd64)
FIELD(STMHEMCR, EN, 0, 1)
REG32(STMHEMASTR, 0xdf4)
REG32(STMHEFEAT1R, 0xdf8)
FIELD(STMHEFEAT1R, NUMHE, 15, 9)
REG32(STMSPER, 0xe00)
REG32(STMSPTER, 0xe20)
REG32(STMPRIVMASKR, 0xe40)
REG32(STMSPSCR, 0xe60)
REG32(STMSPMSCR, 0xe64)
REG32(STMSPTRIGCSR, 0xe70)
FIELD(STMSPTRIGCSR, ATBTRIGEN_TE, 3, 1)
FIELD(STMSPTRIGCSR, ATBTRIGEN_DIR, 4, 1)
REG32(STMTCSR, 0xe80)
FIELD(STMTCSR, EN, 0, 1)
FIELD(STMTCSR, TSEN, 1, 1)
FIELD(STMTCSR, SYNCEN, 2, 1)
FIELD(STMTCSR, TRACEID, 16, 7)
REG32(STMTSFREQR, 0xe8c)
REG32(STMSYNCR, 0xe90)
FIELD(STMSYNCR, COUNT, 0, 12)
FIELD(STMSYNCR, EXPONENT, 7, 5)
FIELD(STMSYNCR, MODE, 12, 1)
REG32(STMSPFEAT1R, 0xea0)
FIELD(STMSPFEAT1R, PROT, 0, 4)
REG32(STMSPFEAT2R, 0xea4)
FIELD(STMSPFEAT2R, DSIZE, 12, 4)
REG32(STMSPFEAT3R, 0xea8)

/* The address of a stimulus. A clear bit asks for the timestamp or marker. */
FIELD(STIMULUS, UNTIMED, 3, 1)
FIELD(STIMULUS, UNMARKED_OR_TRIGGER, 4, 1)
FIELD(STIMULUS, CLASS, 5, 2)
FIELD(STIMULUS, CHANNEL, 8, 16)

enum {
    CLASS_DATA = 0,
    CLASS_OTHER = 3
};

#define CHANNEL_SIZE 256
#define MAX_CHANNELS 65536
#define HW_EVENTS 32
#define CPU_MASTERS 0x40
#define HW_EVENT_MASTER 0x80

struct CoreSightSTM {
    CoreSightComponent parent_obj;

    uint32_t stimulus_size;
    MemoryRegion stimulus;
    qemu_irq trigout_sw, trigout_spte, trigout_hete, asyncout;

    uint32_t heer, heter, hemcr;
    uint32_t sper, spter, sptrigcsr;
    uint32_t tcsr, tsfreqr, syncr;

    StpEncoder encoder;
    bool synced;
    uint32_t bytes_since_sync;

    uint32_t event_levels;
    /* Events that arose from our own output wait until it has gone through. */
    uint32_t pending_events;
    bool sending;
};

static void send_bytes(CoreSightSTM *s, const uint8_t *bytes, size_t len)
{
    s->bytes_since_sync += len;
    coresight_send(&s->parent_obj, FIELD_EX32(s->tcsr, STMTCSR, TRACEID), bytes,
                   len);
}

static void send_bus_trigger(CoreSightSTM *s, uint32_t cause)
{
    uint8_t id = FIELD_EX32(s->tcsr, STMTCSR, TRACEID);

    if (s->sptrigcsr & cause) {
        coresight_send(&s->parent_obj, FORMATTER_TRIGGER_ID, &id, 1);
    }
}

static bool sync_is_due(CoreSightSTM *s)
{
    uint32_t period = FIELD_EX32(s->syncr, STMSYNCR, MODE)
                          ? BIT(FIELD_EX32(s->syncr, STMSYNCR, EXPONENT))
                          : FIELD_EX32(s->syncr, STMSYNCR, COUNT);

    return !s->synced || (period && s->bytes_since_sync >= period);
}

static void send_message(CoreSightSTM *s, StpMessage *message)
{
    uint8_t bytes[STP_MAX_BYTES];

    if (sync_is_due(s)) {
        s->synced = true;
        s->bytes_since_sync = 0;
        send_bytes(s, bytes, stp_sync(&s->encoder, bytes));
        qemu_irq_pulse(s->asyncout);
    }
    message->timestamped &= FIELD_EX32(s->tcsr, STMTCSR, TSEN);
    message->timestamp = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
    trace_coresight_stm_message(message->master, message->channel,
                                message->kind, message->value);
    send_bytes(s, bytes, stp_encode(&s->encoder, message, bytes));
}

/* One pass only: an event can cause the next for ever. */
static void send_events(CoreSightSTM *s)
{
    s->sending = true;
    for (unsigned n = 0; s->pending_events && n < HW_EVENTS; n++) {
        StpMessage message = { STP_DATA,   HW_EVENT_MASTER,
                               .size = 1,  .marked = true,
                               .value = n, .timestamped = true };

        if (s->pending_events & BIT(n)) {
            s->pending_events &= ~BIT(n);
            send_message(s, &message);
            if (s->heter & BIT(n)) {
                qemu_irq_pulse(s->trigout_hete);
            }
        }
    }
    s->sending = false;
}

static void stm_hwevent(void *opaque, int n, int level)
{
    CoreSightSTM *s = opaque;
    CORESIGHT_FABRIC_GUARD();

    if (level && FIELD_EX32(s->tcsr, STMTCSR, EN) &&
        FIELD_EX32(s->hemcr, STMHEMCR, EN)) {
        s->pending_events |= BIT(n) & s->heer & ~s->event_levels;
    }
    s->event_levels = deposit32(s->event_levels, n, 1, !!level);
    if (!s->sending) {
        send_events(s);
    }
}

static uint64_t stimulus_read(void *opaque, hwaddr offset, unsigned size)
{
    return 0;
}

static void stimulus_write(void *opaque, hwaddr offset, uint64_t value,
                           unsigned size)
{
    CoreSightSTM *s = opaque;
    unsigned class = FIELD_EX32(offset, STIMULUS, CLASS);
    bool bit4 = FIELD_EX32(offset, STIMULUS, UNMARKED_OR_TRIGGER);
    StpMessage message = {
        .master = CPU_MASTERS + (current_cpu ? current_cpu->cpu_index % 64 : 0),
        .channel = FIELD_EX32(offset, STIMULUS, CHANNEL),
        .timestamped = !FIELD_EX32(offset, STIMULUS, UNTIMED),
    };
    uint32_t port = BIT(message.channel % 32);
    CORESIGHT_FABRIC_GUARD();

    if (class == CLASS_DATA) {
        message.kind = STP_DATA;
        message.size = size;
        message.marked = !bit4;
        message.value = value;
    } else if (class == CLASS_OTHER) {
        message.kind = bit4 ? STP_TRIGGER : STP_FLAG;
    } else {
        coresight_bad_write(&s->parent_obj, offset);
        return;
    }
    if (!FIELD_EX32(s->tcsr, STMTCSR, EN) || !(s->sper & port)) {
        return;
    }

    s->sending = true;
    send_message(s, &message);
    if (message.kind == STP_TRIGGER) {
        send_bus_trigger(s, R_STMSPTRIGCSR_ATBTRIGEN_DIR_MASK);
        qemu_irq_pulse(s->trigout_sw);
    }
    if (s->spter & port) {
        send_bus_trigger(s, R_STMSPTRIGCSR_ATBTRIGEN_TE_MASK);
        qemu_irq_pulse(s->trigout_spte);
    }
    send_events(s);
}

static const MemoryRegionOps stimulus_ops = {
    .read = stimulus_read,
    .write = stimulus_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8 },
    .impl = { .min_access_size = 1, .max_access_size = 8 },
};

/* The read-write register at @offset and its writable bits, or NULL. */
static uint32_t *find_register(CoreSightSTM *s, hwaddr offset, uint32_t *mask)
{
    *mask = UINT32_MAX;
    switch (offset) {
    case A_STMHEER:
        return &s->heer;
    case A_STMHETER:
        return &s->heter;
    case A_STMHEMCR:
        *mask = R_STMHEMCR_EN_MASK;
        return &s->hemcr;
    case A_STMSPER:
        return &s->sper;
    case A_STMSPTER:
        return &s->spter;
    case A_STMSPTRIGCSR:
        *mask = R_STMSPTRIGCSR_ATBTRIGEN_TE_MASK |
                R_STMSPTRIGCSR_ATBTRIGEN_DIR_MASK;
        return &s->sptrigcsr;
    case A_STMTCSR:
        *mask =
            R_STMTCSR_EN_MASK | R_STMTCSR_TSEN_MASK | R_STMTCSR_TRACEID_MASK;
        return &s->tcsr;
    case A_STMTSFREQR:
        return &s->tsfreqr;
    case A_STMSYNCR:
        *mask = R_STMSYNCR_COUNT_MASK | R_STMSYNCR_MODE_MASK;
        return &s->syncr;
    default:
        return NULL;
    }
}

/* Linux uses these whether or not their features exist. */
static bool is_raz_wi(hwaddr offset)
{
    return offset == A_STMHEBSR || offset == A_STMPRIVMASKR ||
           offset == A_STMSPSCR || offset == A_STMSPMSCR;
}

static uint64_t stm_read(CoreSightComponent *c, hwaddr offset)
{
    uint32_t mask, *reg = find_register(CORESIGHT_STM(c), offset, &mask);

    switch (offset) {
    case A_STMHEMASTR:
        return HW_EVENT_MASTER;
    case A_STMHEFEAT1R:
        return FIELD_DP32(0, STMHEFEAT1R, NUMHE, HW_EVENTS);
    case A_STMSPFEAT1R:
        return FIELD_DP32(0, STMSPFEAT1R, PROT, 1); /* STPv2 */
    case A_STMSPFEAT2R:
        return FIELD_DP32(0, STMSPFEAT2R, DSIZE, 1); /* 64 bits */
    case A_STMSPFEAT3R:
        return HW_EVENT_MASTER - 1; /* The highest master of software */
    default:
        if (reg) {
            return *reg;
        }
        return is_raz_wi(offset) ? 0 : coresight_bad_read(c, offset);
    }
}

static void stm_write(CoreSightComponent *c, hwaddr offset, uint64_t value)
{
    CoreSightSTM *s = CORESIGHT_STM(c);
    uint32_t mask, *reg = find_register(s, offset, &mask);
    CORESIGHT_FABRIC_GUARD();

    if (offset == A_STMTCSR || offset == A_STMSYNCR) {
        s->synced = false;
        s->pending_events = 0;
    }
    if (reg) {
        *reg = (*reg & ~mask) | (value & mask);
    } else if (!is_raz_wi(offset)) {
        coresight_bad_write(c, offset);
    }
}

static void stm_reset(CoreSightComponent *c)
{
    CoreSightSTM *s = CORESIGHT_STM(c);

    s->heer = s->heter = s->hemcr = 0;
    s->sper = s->spter = s->sptrigcsr = 0;
    s->tcsr = R_STMTCSR_SYNCEN_MASK;
    s->tsfreqr = s->syncr = 0;
    s->synced = false;
    s->event_levels = s->pending_events = 0;
}

static void stm_realize(DeviceState *dev, Error **errp)
{
    CoreSightSTM *s = CORESIGHT_STM(dev);
    uint32_t channels = s->stimulus_size / CHANNEL_SIZE;

    if (!channels || channels > MAX_CHANNELS) {
        error_setg(errp, "stimulus-size must give from 1 to %d channels",
                   MAX_CHANNELS);
        return;
    }
    memory_region_init_io(&s->stimulus, OBJECT(s), &stimulus_ops, s,
                          TYPE_CORESIGHT_STM "-stimulus", s->stimulus_size);
    sysbus_init_mmio(SYS_BUS_DEVICE(s), &s->stimulus);
    qdev_init_gpio_in_named(dev, stm_hwevent, "hwevent", HW_EVENTS);
    qdev_init_gpio_out_named(dev, &s->trigout_sw, "trigout-sw", 1);
    qdev_init_gpio_out_named(dev, &s->trigout_spte, "trigout-spte", 1);
    qdev_init_gpio_out_named(dev, &s->trigout_hete, "trigout-hete", 1);
    qdev_init_gpio_out_named(dev, &s->asyncout, "asyncout", 1);
    s->parent_obj.ids = (CoreSightIDs){
        .pid = CORESIGHT_ARM_PID(0x963),
        .devarch = 0x47710a63,
        .devid = channels,
        .devtype = 0x63,
        .software_lock = true,
    };
}

static const VMStateDescription stm_vmstate = {
    .name = TYPE_CORESIGHT_STM,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightSTM),
            VMSTATE_UINT32(heer, CoreSightSTM),
            VMSTATE_UINT32(heter, CoreSightSTM),
            VMSTATE_UINT32(hemcr, CoreSightSTM),
            VMSTATE_UINT32(sper, CoreSightSTM),
            VMSTATE_UINT32(spter, CoreSightSTM),
            VMSTATE_UINT32(sptrigcsr, CoreSightSTM),
            VMSTATE_UINT32(tcsr, CoreSightSTM),
            VMSTATE_UINT32(tsfreqr, CoreSightSTM),
            VMSTATE_UINT32(syncr, CoreSightSTM),
            VMSTATE_UINT64(encoder.timestamp, CoreSightSTM),
            VMSTATE_UINT16(encoder.channel, CoreSightSTM),
            VMSTATE_UINT8(encoder.master, CoreSightSTM),
            VMSTATE_BOOL(encoder.master_known, CoreSightSTM),
            VMSTATE_BOOL(encoder.timestamp_known, CoreSightSTM),
            VMSTATE_BOOL(synced, CoreSightSTM),
            VMSTATE_UINT32(bytes_since_sync, CoreSightSTM),
            VMSTATE_UINT32(event_levels, CoreSightSTM),
            VMSTATE_UINT32(pending_events, CoreSightSTM),
            VMSTATE_END_OF_LIST(),
        },
};

static const Property stm_properties[] = {
    DEFINE_PROP_UINT32("stimulus-size", CoreSightSTM, stimulus_size,
                       MAX_CHANNELS *CHANNEL_SIZE),
};

static const CoreSightRegister stm_registers[] = {
    CORESIGHT_SHOWN(STMTCSR),
    CORESIGHT_SHOWN(STMSPER),
    CORESIGHT_NAMED(STMHEER),
    CORESIGHT_NAMED(STMHETER),
    CORESIGHT_NAMED(STMHEBSR),
    CORESIGHT_NAMED(STMHEMCR),
    CORESIGHT_NAMED(STMSPTER),
    CORESIGHT_NAMED(STMSPSCR),
    CORESIGHT_NAMED(STMSPMSCR),
    CORESIGHT_NAMED(STMSPTRIGCSR),
    CORESIGHT_NAMED(STMTSFREQR),
    CORESIGHT_NAMED(STMSYNCR),
    {},
};

static void stm_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    dc->desc = "CoreSight System Trace Macrocell";
    dc->realize = stm_realize;
    dc->vmsd = &stm_vmstate;
    device_class_set_props(dc, stm_properties);
    cc->registers = stm_registers;
    cc->read = stm_read;
    cc->write = stm_write;
    cc->reset = stm_reset;
}

static const TypeInfo stm_types[] = {
    {
        .name = TYPE_CORESIGHT_STM,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightSTM),
        .class_init = stm_class_init,
    },
};

DEFINE_TYPES(stm_types)
