/*
 * The CoreSight Trace Memory Controller (manual DDI0461), as an embedded trace
 * buffer (ETB), FIFO (ETF) or router (ETR).
 *
 * It is Disabled, Running or Stopped: stopping and draining take no time. As a
 * hardware FIFO it holds nothing back, and as a software FIFO it drops what
 * does not fit.
 *
 * QEMU interface:
 *  + QOM property "config": "etb", "etf" or "etr"
 *  + QOM property "ram-size": of an ETB or ETF, in bytes
 *  + QOM property "soc600": the SoC-600 version, which has no software lock.
 *    As an ETR it has no scatter-gather, and resumes where its pointers are.
 *  + QOM properties "fault" and "fault-after": an ETR's "memory-error"
 *  + out-port 0: what an ETF feeds, or the CATU of an ETR
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/units.h"
#include "hw/coresight/controls.h"
#include "hw/coresight/sink.h"
#include "hw/coresight/tmc-buffer.h"
#include "hw/qdev-properties.h"
#include "trace.h"

#define TYPE_CORESIGHT_TMC "coresight-tmc"
OBJECT_DECLARE_SIMPLE_TYPE(CoreSightTMC, CORESIGHT_TMC)

REG32(RSZ, 0x004)
FIELD(RSZ, WORDS, 0, 31)
FIELD(STS, TMCREADY, 2, 1)
FIELD(STS, EMPTY, 4, 1)
FIELD(STS, MEMERR, 5, 1)
REG32(MODE, 0x028)
FIELD(MODE, MODE, 0, 2)
REG32(LBUFLEVEL, 0x02c)
REG32(CBUFLEVEL, 0x030)
REG32(BUFWM, 0x034)
REG32(RRPHI, 0x038)
REG32(RWPHI, 0x03c)
REG32(AXICTL, 0x110)
FIELD(AXICTL, SCATTERGATHERMODE, 7, 1)
REG32(DBALO, 0x118)
REG32(DBAHI, 0x11c)
REG32(PSCR, 0x308)
FIELD(PSCR, PSCOUNT, 0, 5)

FIELD(DEVID, CONFIGTYPE, 6, 2)
FIELD(DEVID, MEMWIDTH, 8, 3)
FIELD(DEVID, AW_VALID, 16, 1)
FIELD(DEVID, AW, 17, 7)
FIELD(DEVID, NOSCAT, 24, 1)

/* As in DEVID. */
enum {
    TMC_ETB,
    TMC_ETR,
    TMC_ETF
};
enum {
    MODE_CIRCULAR,
    MODE_SOFTWARE_FIFO,
    MODE_HARDWARE_FIFO
};

/* Memory is one frame wide. */
#define MEMWIDTH_128_BITS 4
#define AXICTL_SOC400 0x00000fbf
#define AXICTL_SOC600 0x000f0f3f
/* Non-secure invasive debug is allowed, secure is not. */
#define ETR_AUTHSTATUS 0x23
#define RRD_NOTHING UINT32_MAX

struct CoreSightTMC {
    CoreSightSink parent_obj;

    int config;
    uint32_t ram_size;
    bool soc600;

    TMCBuffer buffer;
    bool enabled;
    bool memory_error;
    uint32_t mode;
    uint32_t trg;
    uint32_t bufwm;
    uint32_t axictl;
    uint32_t pscr;
    uint32_t peak_level;
    CoreSightFault fault;
};

static CoreSightComponent *component(CoreSightTMC *s)
{
    return &s->parent_obj.parent_obj;
}

static bool is_etr(CoreSightTMC *s)
{
    return s->config == TMC_ETR;
}

static bool keeps_pointers(CoreSightTMC *s)
{
    return is_etr(s) && s->soc600;
}

static unsigned address_bits(CoreSightTMC *s)
{
    return s->soc600 ? 48 : 40;
}

static bool check_memory(CoreSightTMC *s, bool ok)
{
    if (!ok && !s->memory_error) {
        coresight_breach(CORESIGHT_RULE_BAD_POINTER, OBJECT(s), "RWP",
                         "memory error with RRP 0x%" PRIx64
                         " and RWP 0x%" PRIx64,
                         s->buffer.read.addr, s->buffer.write.addr);
        s->memory_error = true;
    }
    return ok;
}

static uint32_t level_in_words(CoreSightTMC *s)
{
    return tmc_buffer_level(&s->buffer) / 4;
}

static void update_level(CoreSightTMC *s)
{
    uint32_t level = level_in_words(s);

    s->peak_level = MAX(s->peak_level, level);
    if (s->mode == MODE_CIRCULAR) {
        s->parent_obj.full |= s->buffer.full;
    } else {
        s->parent_obj.full = (uint64_t)level + s->bufwm >= s->buffer.size / 4;
    }
}

static bool tmc_store(CoreSightSink *sink, const uint8_t *frames, size_t len)
{
    CoreSightTMC *s = CORESIGHT_TMC(sink);
    size_t good = is_etr(s) ? coresight_fault_pass(&s->fault, len) : len;
    bool ok = tmc_buffer_put(&s->buffer, frames,
                             ROUND_DOWN(good, FORMATTER_FRAME_SIZE),
                             s->mode == MODE_CIRCULAR);

    trace_coresight_tmc_store(len, s->buffer.write.addr, s->buffer.full);
    update_level(s);
    if (ok && good < len) {
        coresight_fault_strike(&s->fault, OBJECT(s));
        s->memory_error = true;
        return false;
    }
    return check_memory(s, ok);
}

static void tmc_receive(CoreSightComponent *c, unsigned port, uint8_t id,
                        const uint8_t *data, size_t len)
{
    CoreSightTMC *s = CORESIGHT_TMC(c);

    if (s->mode != MODE_HARDWARE_FIFO) {
        coresight_sink_receive(c, port, id, data, len);
    } else if (s->parent_obj.running) {
        coresight_forward(c, 0, id, data, len);
    }
}

static void tmc_start(CoreSightTMC *s)
{
    CoreSightSink *sink = &s->parent_obj;
    TMCBuffer *b = &s->buffer;
    bool ok = true;

    s->memory_error = false;
    s->peak_level = 0;
    if (keeps_pointers(s)) {
        b->full = sink->full;
        if (b->full) {
            b->read = b->write;
        }
    } else if (is_etr(s)) {
        ok = tmc_buffer_rewind(b);
    } else {
        b->read = b->write;
        b->full = false;
    }
    sink->full = b->full;

    coresight_sink_start(sink, s->mode == MODE_CIRCULAR
                                   ? (s->trg + 1ULL) * 4
                                   : CORESIGHT_SINK_NO_TRIGGER);
    if (!check_memory(s, ok)) {
        sink->running = false;
    }
}

static void tmc_enable(CoreSightTMC *s, bool enable)
{
    if (!enable) {
        coresight_sink_stop(&s->parent_obj);
        s->parent_obj.complete = s->parent_obj.triggered = false;
    } else if (!s->enabled) {
        tmc_start(s);
    }
    s->enabled = enable;
}

static uint32_t read_data(CoreSightTMC *s)
{
    uint32_t word = RRD_NOTHING;

    if (component(s)->locked || s->memory_error ||
        tmc_buffer_is_empty(&s->buffer) ||
        (s->parent_obj.running && s->mode != MODE_SOFTWARE_FIFO)) {
        return RRD_NOTHING;
    }
    check_memory(s, tmc_buffer_get(&s->buffer, &word));
    update_level(s);
    return word;
}

static uint32_t read_status(CoreSightTMC *s)
{
    CoreSightSink *sink = &s->parent_obj;
    uint32_t value = 0;

    value = FIELD_DP32(value, STS, FULL, sink->full);
    value = FIELD_DP32(value, STS, TRIGGERED, sink->triggered);
    value = FIELD_DP32(value, STS, TMCREADY, !sink->running);
    value = FIELD_DP32(value, STS, FTEMPTY, !sink->running);
    value = FIELD_DP32(value, STS, EMPTY,
                       s->enabled && tmc_buffer_is_empty(&s->buffer));
    return FIELD_DP32(value, STS, MEMERR, s->memory_error);
}

static uint32_t tmc_read(CoreSightSink *sink, hwaddr offset)
{
    CoreSightTMC *s = CORESIGHT_TMC(sink);
    uint32_t peak = s->peak_level;

    switch (offset) {
    case A_RSZ:
        return s->buffer.size / 4;
    case A_STS:
        return read_status(s);
    case A_RRD:
        return read_data(s);
    case A_RRP:
        return s->buffer.read.addr;
    case A_RRPHI:
        return s->buffer.read.addr >> 32;
    case A_RWP:
        return s->buffer.write.addr;
    case A_RWPHI:
        return s->buffer.write.addr >> 32;
    case A_TRG:
        return s->trg;
    case A_CTL:
        return s->enabled;
    case A_MODE:
        return s->mode;
    case A_LBUFLEVEL:
        s->peak_level = level_in_words(s);
        return s->enabled ? peak : 0;
    case A_CBUFLEVEL:
        return s->enabled ? level_in_words(s) : 0;
    case A_BUFWM:
        return s->bufwm;
    case A_AXICTL:
        return s->axictl;
    case A_DBALO:
        return s->buffer.base;
    case A_DBAHI:
        return s->buffer.base >> 32;
    case A_PSCR:
        return s->pscr;
    default:
        return coresight_bad_read(component(s), offset);
    }
}

static void write_address(CoreSightTMC *s, uint64_t *addr, bool high,
                          uint32_t value)
{
    uint64_t limit = is_etr(s) ? BIT_ULL(address_bits(s)) : s->ram_size;

    *addr = deposit64(*addr, high ? 32 : 0, 32, value) % limit;
    *addr = ROUND_DOWN(*addr, FORMATTER_FRAME_SIZE);
    s->buffer.full &= s->buffer.read.addr == s->buffer.write.addr;
}

static void write_mode(CoreSightTMC *s, uint32_t mode)
{
    if (mode >
        (s->config == TMC_ETF ? MODE_HARDWARE_FIFO : MODE_SOFTWARE_FIFO)) {
        coresight_breach(CORESIGHT_RULE_RESERVED_VALUE, OBJECT(s), "MODE",
                         "there is no mode %u", mode);
    } else {
        s->mode = mode;
    }
}

static void write_etr_register(CoreSightTMC *s, hwaddr offset, uint32_t value)
{
    switch (offset) {
    case A_RSZ:
        s->buffer.size = FIELD_EX32(value, RSZ, WORDS) * 4ULL;
        break;
    case A_STS:
        if (keeps_pointers(s)) {
            s->parent_obj.full = FIELD_EX32(value, STS, FULL);
        }
        break;
    case A_AXICTL:
        s->axictl = value & (s->soc600 ? AXICTL_SOC600 : AXICTL_SOC400);
        s->buffer.scatter_gather =
            FIELD_EX32(s->axictl, AXICTL, SCATTERGATHERMODE);
        break;
    case A_DBALO:
    case A_DBAHI:
        write_address(s, &s->buffer.base, offset == A_DBAHI, value);
        break;
    default:
        coresight_bad_write(component(s), offset);
    }
}

/* The registers that may change only in the Disabled state. */
static void write_setup(CoreSightTMC *s, hwaddr offset, uint32_t value)
{
    uint32_t word = cpu_to_le32(value);

    switch (offset) {
    case A_RWP:
    case A_RWPHI:
        write_address(s, &s->buffer.write.addr, offset == A_RWPHI, value);
        break;
    case A_TRG:
        s->trg = value;
        break;
    case A_RWD:
        check_memory(s, tmc_buffer_put(&s->buffer, (uint8_t *)&word,
                                       sizeof(word), true));
        break;
    case A_MODE:
        write_mode(s, FIELD_EX32(value, MODE, MODE));
        break;
    case A_BUFWM:
        s->bufwm = value;
        break;
    case A_PSCR:
        s->pscr = FIELD_EX32(value, PSCR, PSCOUNT);
        break;
    default:
        if (is_etr(s)) {
            write_etr_register(s, offset, value);
        } else {
            coresight_bad_write(component(s), offset);
        }
    }
}

static void tmc_write(CoreSightSink *sink, hwaddr offset, uint32_t value)
{
    CoreSightTMC *s = CORESIGHT_TMC(sink);

    if (offset == A_CTL) {
        tmc_enable(s, FIELD_EX32(value, CTL, TRACECAPTEN));
    } else if ((offset == A_RRP || offset == A_RRPHI) && !sink->running) {
        /* Unpredictable when Stopped, but Linux skips old trace this way. */
        write_address(s, &s->buffer.read.addr, offset == A_RRPHI, value);
    } else if (s->enabled) {
        coresight_busy_write(component(s), offset);
    } else {
        write_setup(s, offset, value);
    }
}

static void tmc_reset(CoreSightSink *sink)
{
    CoreSightTMC *s = CORESIGHT_TMC(sink);
    CoreSightComponent *next = component(s)->out[0].component;

    s->buffer = (TMCBuffer){
        .ram = s->buffer.ram,
        .catu = is_etr(s) && next ? CORESIGHT_CATU(next) : NULL,
        .size = s->ram_size,
    };
    s->enabled = s->memory_error = false;
    s->mode = s->trg = s->bufwm = s->axictl = s->pscr = s->peak_level = 0;
}

static void tmc_realize(DeviceState *dev, Error **errp)
{
    static const uint16_t soc600_parts[] = {
        [TMC_ETR] = 0x9e8,
        [TMC_ETB] = 0x9e9,
        [TMC_ETF] = 0x9ea,
    };
    CoreSightTMC *s = CORESIGHT_TMC(dev);
    uint32_t devid = FIELD_DP32(0, DEVID, CONFIGTYPE, s->config);

    devid = FIELD_DP32(devid, DEVID, MEMWIDTH, MEMWIDTH_128_BITS);
    if (keeps_pointers(s)) {
        devid |= R_DEVID_AW_VALID_MASK | R_DEVID_NOSCAT_MASK;
        devid = FIELD_DP32(devid, DEVID, AW, address_bits(s));
    }
    if (is_etr(s)) {
        s->ram_size = 0;
    } else if (coresight_sink_check_ram_size(s->ram_size, errp)) {
        s->buffer.ram = g_malloc0(s->ram_size);
    } else {
        return;
    }
    component(s)->ids = (CoreSightIDs){
        .pid = CORESIGHT_ARM_PID(s->soc600 ? soc600_parts[s->config] : 0x961),
        .devid = devid,
        .devtype = s->config == TMC_ETF ? 0x32 : 0x21,
        .authstatus = is_etr(s) ? ETR_AUTHSTATUS : 0,
        .software_lock = !s->soc600,
    };
}

static bool buffer_fits_ram(void *opaque, int version_id)
{
    CoreSightTMC *s = opaque;

    return is_etr(s) || (s->buffer.size == s->ram_size && !s->buffer.base &&
                         !s->buffer.scatter_gather);
}

static const VMStateDescription pointer_vmstate = {
    .name = TYPE_CORESIGHT_TMC "/pointer",
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT64(addr, TMCPointer),
            VMSTATE_UINT64(entry, TMCPointer),
            VMSTATE_BOOL(last, TMCPointer),
            VMSTATE_END_OF_LIST(),
        },
};

static const VMStateDescription tmc_vmstate = {
    .name = TYPE_CORESIGHT_TMC,
    .version_id = 2,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_CORESIGHT_SINK(parent_obj, CoreSightTMC),
            VMSTATE_UINT32_EQUAL(ram_size, CoreSightTMC, NULL),
            VMSTATE_VBUFFER_UINT32(buffer.ram, CoreSightTMC, 0, NULL, ram_size),
            VMSTATE_UINT64(buffer.base, CoreSightTMC),
            VMSTATE_UINT64(buffer.size, CoreSightTMC),
            VMSTATE_BOOL(buffer.scatter_gather, CoreSightTMC),
            VMSTATE_VALIDATE("buffer", buffer_fits_ram),
            VMSTATE_STRUCT(buffer.read, CoreSightTMC, 0, pointer_vmstate,
                           TMCPointer),
            VMSTATE_STRUCT(buffer.write, CoreSightTMC, 0, pointer_vmstate,
                           TMCPointer),
            VMSTATE_BOOL(buffer.full, CoreSightTMC),
            VMSTATE_BOOL(enabled, CoreSightTMC),
            VMSTATE_BOOL(memory_error, CoreSightTMC),
            VMSTATE_UINT32(mode, CoreSightTMC),
            VMSTATE_UINT32(trg, CoreSightTMC),
            VMSTATE_UINT32(bufwm, CoreSightTMC),
            VMSTATE_UINT32(axictl, CoreSightTMC),
            VMSTATE_UINT32(pscr, CoreSightTMC),
            VMSTATE_UINT32(peak_level, CoreSightTMC),
            VMSTATE_CORESIGHT_FAULT(CoreSightTMC, 2),
            VMSTATE_END_OF_LIST(),
        },
};

static const Property tmc_properties[] = {
    DEFINE_PROP_SIZE32("ram-size", CoreSightTMC, ram_size, 64 * KiB),
    DEFINE_PROP_BOOL("soc600", CoreSightTMC, soc600, false),
};

static int tmc_get_config(Object *obj, Error **errp)
{
    return CORESIGHT_TMC(obj)->config;
}

static void tmc_set_config(Object *obj, int config, Error **errp)
{
    if (DEVICE(obj)->realized) {
        qdev_prop_set_after_realize(DEVICE(obj), "config", errp);
    } else {
        CORESIGHT_TMC(obj)->config = config;
    }
}

static const CoreSightRegister tmc_registers[] = {
    CORESIGHT_SHOWN(CTL),
    CORESIGHT_SHOWN(MODE),
    CORESIGHT_SHOWN(STS),
    CORESIGHT_SHOWN(RSZ),
    CORESIGHT_SHOWN(RRP),
    CORESIGHT_SHOWN(RWP),
    CORESIGHT_SHOWN(FFCR),
    CORESIGHT_NAMED(RRD),
    CORESIGHT_NAMED(TRG),
    CORESIGHT_NAMED(RWD),
    CORESIGHT_NAMED(LBUFLEVEL),
    CORESIGHT_NAMED(CBUFLEVEL),
    CORESIGHT_NAMED(BUFWM),
    CORESIGHT_NAMED(RRPHI),
    CORESIGHT_NAMED(RWPHI),
    CORESIGHT_NAMED(AXICTL),
    CORESIGHT_NAMED(DBALO),
    CORESIGHT_NAMED(DBAHI),
    CORESIGHT_NAMED(FFSR),
    CORESIGHT_NAMED(PSCR),
    {},
};

static void tmc_class_init(ObjectClass *klass, void *data)
{
    static const char *const names[] = {
        [TMC_ETB] = "etb",
        [TMC_ETR] = "etr",
        [TMC_ETF] = "etf",
    };
    static const QEnumLookup configs = { .array = names,
                                         .size = ARRAY_SIZE(names) };
    static const char *const faults[] = { "none", "memory-error", NULL };
    DeviceClass *dc = DEVICE_CLASS(klass);
    CoreSightSinkClass *sc = CORESIGHT_SINK_CLASS(klass);

    dc->desc = "CoreSight Trace Memory Controller";
    dc->realize = tmc_realize;
    dc->vmsd = &tmc_vmstate;
    device_class_set_props(dc, tmc_properties);
    object_class_property_add_enum(klass, "config", "etb|etf|etr", &configs,
                                   tmc_get_config, tmc_set_config);
    coresight_add_fault(klass, offsetof(CoreSightTMC, fault), faults);
    CORESIGHT_COMPONENT_CLASS(klass)->receive = tmc_receive;
    CORESIGHT_COMPONENT_CLASS(klass)->registers = tmc_registers;
    sc->store = tmc_store;
    sc->read = tmc_read;
    sc->write = tmc_write;
    sc->reset = tmc_reset;
}

static const TypeInfo tmc_types[] = {
    {
        .name = TYPE_CORESIGHT_TMC,
        .parent = TYPE_CORESIGHT_SINK,
        .instance_size = sizeof(CoreSightTMC),
        .class_init = tmc_class_init,
    },
};

DEFINE_TYPES(tmc_types)
