/*
 * The Trace Buffer Unit (TRBE): it writes a CPU's trace to virtual memory.
 * Arm ARM (DDI 0487), chapter D6.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/log.h"
#include "qemu/main-loop.h"
#include "exec/memory.h"
#include "hw/coresight/trace-unit.h"
#include "hw/coresight/trbe.h"
#include "hw/irq.h"
#include "hw/qdev-properties.h"
#include "trace.h"

/* TRBLIMITR_EL1.FM and TM. The reserved value 2 acts as 3 in both. */
enum {
    MODE_FILL = 0,
    MODE_WRAP = 1
};
enum {
    TRIGGER_STOP = 0,
    TRIGGER_IRQ = 1
};

/* TRBSR_EL1.BSC */
enum {
    STATUS_FILLED = 1,
    STATUS_TRIGGER = 2
};

/* TRBSR_EL1.FSC */
enum {
    FAULT_EXTERNAL_ABORT = 0x10,
    FAULT_ALIGNMENT = 0x21
};

#define MAX_ALIGN 11

static const uint64_t writable_bits[] = {
    [TRBLIMITR] = R_TRBLIMITR_LIMIT_MASK | 0x3f,
    [TRBPTR] = UINT64_MAX,
    [TRBBASER] = R_TRBBASER_BASE_MASK,
    [TRBSR] = R_TRBSR_MSS_MASK | R_TRBSR_S_MASK | R_TRBSR_EA_MASK |
              R_TRBSR_WRAP_MASK | R_TRBSR_TRG_MASK | R_TRBSR_IRQ_MASK |
              R_TRBSR_EC_MASK,
    [TRBMAR] = 0x3ff,
    [TRBTRG] = UINT32_MAX,
};

static uint64_t limit(const Trbe *s)
{
    return s->regs[TRBLIMITR] & R_TRBLIMITR_LIMIT_MASK;
}

static bool is_counting_down(const Trbe *s)
{
    return FIELD_EX64(s->regs[TRBSR], TRBSR, TRG) && s->regs[TRBTRG];
}

bool trbe_stops_when_full(const Trbe *s)
{
    return FIELD_EX64(s->regs[TRBLIMITR], TRBLIMITR, FM) == MODE_FILL;
}

uint64_t trbe_space(const Trbe *s)
{
    return limit(s) - s->regs[TRBPTR];
}

uint64_t trbe_bytes_to_event(const Trbe *s)
{
    return is_counting_down(s) ? MIN(trbe_space(s), s->regs[TRBTRG])
                               : trbe_space(s);
}

static void trbe_update_irq(Trbe *s)
{
    BQL_LOCK_GUARD();
    qemu_set_irq(s->irq, FIELD_EX64(s->regs[TRBSR], TRBSR, IRQ));
}

static void interrupt(Trbe *s)
{
    s->regs[TRBSR] |= R_TRBSR_IRQ_MASK;
    trace_coresight_trbe_event(s->cpu->cpu_index, s->regs[TRBSR],
                               s->regs[TRBPTR]);
    trbe_update_irq(s);
}

static void stop_collection(Trbe *s, unsigned class, unsigned status)
{
    s->regs[TRBSR] = FIELD_DP64(s->regs[TRBSR], TRBSR, EC, class);
    s->regs[TRBSR] = FIELD_DP64(s->regs[TRBSR], TRBSR, MSS, status);
    s->regs[TRBSR] |= R_TRBSR_S_MASK;
    interrupt(s);
}

static void wrap(Trbe *s)
{
    s->regs[TRBPTR] = s->regs[TRBBASER];
    s->regs[TRBSR] |= R_TRBSR_WRAP_MASK;
    trace_resources_pulse(s->unit, TRACE_INPUT_TRB_WRAP);
    if (trbe_stops_when_full(s)) {
        stop_collection(s, TRBE_EC_OTHER, STATUS_FILLED);
    } else if (FIELD_EX64(s->regs[TRBLIMITR], TRBLIMITR, FM) == MODE_WRAP) {
        interrupt(s);
    }
}

static void trigger_event(Trbe *s)
{
    unsigned mode = FIELD_EX64(s->regs[TRBLIMITR], TRBLIMITR, TM);

    trace_resources_pulse(s->unit, TRACE_INPUT_TRB_TRIG);
    if (!trbe_is_collecting(s)) {
        return;
    }
    if (mode == TRIGGER_STOP) {
        stop_collection(s, TRBE_EC_OTHER, STATUS_TRIGGER);
    } else if (mode == TRIGGER_IRQ) {
        interrupt(s);
    }
}

void trbe_trigger(Trbe *s)
{
    if (!FIELD_EX64(s->regs[TRBSR], TRBSR, TRG)) {
        s->regs[TRBSR] |= R_TRBSR_TRG_MASK;
        if (!s->regs[TRBTRG]) {
            trigger_event(s);
        }
    }
}

/*
 * Write within one page, or stop collection. A translation is not kept, since
 * nothing here would hear of a TLB invalidation.
 */
static bool write_page(Trbe *s, const uint8_t *data, size_t size)
{
    bool physical = FIELD_EX64(s->regs[TRBLIMITR], TRBLIMITR, NVM);
    TraceTranslation t;
    MemoryRegion *mr;
    hwaddr offset, length = size;

    RCU_READ_LOCK_GUARD();
    if (!trace_cpu_translate(s->cpu, s->regs[TRBPTR], physical, &t)) {
        stop_collection(s, t.exception_class, t.fault_status);
        return false;
    }

    /* Only RAM takes trace: a device's handler could come back into us. */
    mr = address_space_translate(t.as, t.address, &offset, &length, true,
                                 t.attrs);
    if (length < size || !memory_access_is_direct(mr, true, t.attrs) ||
        address_space_write(t.as, t.address, t.attrs, data, size) != MEMTX_OK) {
        s->regs[TRBSR] |= R_TRBSR_EA_MASK;
        stop_collection(s, TRBE_EC_STAGE1_ABORT, FAULT_EXTERNAL_ABORT);
        return false;
    }
    return true;
}

void trbe_write(Trbe *s, const uint8_t *data, size_t size)
{
    bool triggered = false;

    while (size && trbe_is_collecting(s)) {
        uint64_t in_page = TRACE_PAGE_SIZE - s->regs[TRBPTR] % TRACE_PAGE_SIZE;
        size_t part = MIN(size, in_page);
        bool counting = is_counting_down(s);

        if (s->misaligned) {
            stop_collection(s, TRBE_EC_STAGE1_ABORT, FAULT_ALIGNMENT);
            return;
        }
        if (!write_page(s, data, part)) {
            return;
        }
        data += part;
        size -= part;
        s->regs[TRBPTR] += part;
        if (counting) {
            s->regs[TRBTRG] -= MIN(part, s->regs[TRBTRG]);
        }
        if (s->regs[TRBPTR] == limit(s)) {
            wrap(s);
        }
        /* The flush that a trigger asks for takes the rest of this batch. */
        triggered |= counting && !s->regs[TRBTRG];
    }
    if (triggered) {
        trigger_event(s);
    }
}

/* Before software sees the state: it must find the pointer aligned. */
static void flush(Trbe *s)
{
    uint8_t padding[1 << MAX_ALIGN];
    size_t size;

    trace_unit_flush(s->unit);
    size = -s->regs[TRBPTR] % BIT(s->align);
    if (size && !s->misaligned) {
        memset(padding, ETM_IGNORE_PACKET, size);
        trbe_write(s, padding, size);
        trace_output_measure(s->unit);
    }
}

uint64_t trbe_read_register(Trbe *s, TrbeRegister reg)
{
    /* Table walks update the Access flag and dirty state like the CPU's own. */
    if (reg == TRBIDR) {
        return FIELD_DP64(R_TRBIDR_F_MASK, TRBIDR, ALIGN, s->align);
    }
    flush(s);
    return s->regs[reg];
}

/*
 * A pointer outside the buffer is UNPREDICTABLE. Here trace is written at it,
 * as on hardware that only compares it with the limit for equality.
 */
static void check_programming(Trbe *s)
{
    if (s->regs[TRBPTR] < s->regs[TRBBASER] || s->regs[TRBPTR] >= limit(s)) {
        qemu_log_mask(LOG_GUEST_ERROR,
                      "TRBE: pointer 0x%" PRIx64 " is outside the buffer\n",
                      s->regs[TRBPTR]);
    }
}

void trbe_write_register(Trbe *s, TrbeRegister reg, uint64_t value)
{
    bool was_enabled, was_collecting;
    uint64_t changed;

    trace_coresight_trbe_write(s->cpu->cpu_index, reg, value);
    flush(s);
    was_enabled = trbe_is_enabled(s);
    was_collecting = trbe_is_collecting(s);
    changed = s->regs[reg] ^ value;
    s->regs[reg] = value & writable_bits[reg];

    if (reg == TRBPTR) {
        s->misaligned = !QEMU_IS_ALIGNED(value, BIT(s->align));
    } else if (reg == TRBSR && (changed & R_TRBSR_IRQ_MASK)) {
        trbe_update_irq(s);
    }
    if (trbe_is_collecting(s) && !was_collecting) {
        check_programming(s);
    }
    if (trbe_is_enabled(s) != was_enabled ||
        trbe_is_collecting(s) != was_collecting) {
        trace_unit_sink_changed(s->unit);
    }
    trace_output_measure(s->unit);
}

void trbe_warm_reset(Trbe *s)
{
    trbe_write_register(s, TRBLIMITR, s->regs[TRBLIMITR] & ~R_TRBLIMITR_E_MASK);
}

static void trbe_reset_hold(Object *obj, ResetType type)
{
    Trbe *s = CORESIGHT_TRBE(obj);

    memset(s->regs, 0, sizeof(s->regs));
    s->misaligned = false;
    trbe_update_irq(s);
}

static void trbe_realize(DeviceState *dev, Error **errp)
{
    Trbe *s = CORESIGHT_TRBE(dev);

    if (!s->cpu) {
        error_setg(errp, "a trace buffer unit needs a CPU");
    } else if (s->align > MAX_ALIGN) {
        error_setg(errp, "%s.align must be from 0 to %d", TYPE_CORESIGHT_TRBE,
                   MAX_ALIGN);
    }
}

static void trbe_init(Object *obj)
{
    sysbus_init_irq(SYS_BUS_DEVICE(obj), &CORESIGHT_TRBE(obj)->irq);
}

static const VMStateDescription vmstate_trbe = {
    .name = TYPE_CORESIGHT_TRBE,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT64_ARRAY(regs, Trbe, TRBIDR),
            VMSTATE_BOOL(misaligned, Trbe),
            VMSTATE_END_OF_LIST(),
        },
};

static const Property trbe_properties[] = {
    DEFINE_PROP_LINK("cpu", Trbe, cpu, TYPE_CPU, CPUState *),
    DEFINE_PROP_UINT8("align", Trbe, align, 0),
};

static void trbe_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->desc = "Trace Buffer Unit (TRBE)";
    dc->realize = trbe_realize;
    dc->vmsd = &vmstate_trbe;
    dc->user_creatable = false;
    device_class_set_props(dc, trbe_properties);
    RESETTABLE_CLASS(klass)->phases.hold = trbe_reset_hold;
}

static const TypeInfo trbe_types[] = {
    {
        .name = TYPE_CORESIGHT_TRBE,
        .parent = TYPE_SYS_BUS_DEVICE,
        .instance_size = sizeof(Trbe),
        .instance_init = trbe_init,
        .class_init = trbe_class_init,
    },
};

DEFINE_TYPES(trbe_types)
