/*
 * The Trace Buffer Unit (TRBE): it writes a CPU's trace to virtual memory.
 * Arm ARM (DDI 0487), chapter D6.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "exec/memory.h"
#include "hw/coresight/trbe-internal.h"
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

const char *trbe_register_name(TrbeRegister reg)
{
    static const char *const names[] = {
        [TRBLIMITR] = "TRBLIMITR_EL1", [TRBPTR] = "TRBPTR_EL1",
        [TRBBASER] = "TRBBASER_EL1",   [TRBSR] = "TRBSR_EL1",
        [TRBMAR] = "TRBMAR_EL1",       [TRBTRG] = "TRBTRG_EL1",
        [TRBIDR] = "TRBIDR_EL1",
    };

    return names[reg];
}

static const char *name_of(Trbe *s)
{
    return object_get_canonical_path_component(OBJECT(s));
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
    return trbe_limit(s) - s->regs[TRBPTR] - s->held_size;
}

uint64_t trbe_bytes_to_event(const Trbe *s)
{
    uint64_t bytes = MIN(trbe_space(s), coresight_fault_distance(&s->fault));

    return is_counting_down(s) ? MIN(bytes, s->regs[TRBTRG]) : bytes;
}

static void set_irq(Trbe *s, bool level)
{
    s->irq_level = level;
    qemu_set_irq(s->irq, level);
}

static void irq_is_due(void *opaque)
{
    set_irq(opaque, true);
}

void trbe_update_irq(Trbe *s)
{
    bool level = FIELD_EX64(s->regs[TRBSR], TRBSR, IRQ) || s->spurious_irq;
    int64_t delay = MIN(qatomic_read_u64(&s->irq_delay), INT64_MAX / 2);
    BQL_LOCK_GUARD();

    if (!level || !delay || s->irq_level) {
        timer_del(s->irq_timer);
        set_irq(s, level);
    } else if (!timer_pending(s->irq_timer)) {
        timer_mod(s->irq_timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) + delay);
    }
}

static void interrupt(Trbe *s)
{
    s->regs[TRBSR] |= R_TRBSR_IRQ_MASK;
    trace_coresight_trbe_event(s->cpu->cpu_index, s->regs[TRBSR],
                               s->regs[TRBPTR]);
    trbe_update_irq(s);
}

void trbe_stop_collection(Trbe *s, unsigned class, unsigned status)
{
    s->regs[TRBSR] = FIELD_DP64(s->regs[TRBSR], TRBSR, EC, class);
    s->regs[TRBSR] = FIELD_DP64(s->regs[TRBSR], TRBSR, MSS, status);
    s->regs[TRBSR] |= R_TRBSR_S_MASK;
    interrupt(s);
}

void trbe_external_abort(Trbe *s)
{
    s->regs[TRBSR] |= R_TRBSR_EA_MASK;
    trbe_stop_collection(s, TRBE_EC_STAGE1_ABORT, FAULT_EXTERNAL_ABORT);
}

/* @rest is the trace that comes next. */
static void wrap(Trbe *s, const uint8_t *rest, size_t size)
{
    s->regs[TRBPTR] = s->regs[TRBBASER];
    s->regs[TRBSR] |= R_TRBSR_WRAP_MASK;
    trace_resources_pulse(s->unit, TRACE_INPUT_TRB_WRAP);
    if (trbe_stops_when_full(s)) {
        trbe_faults_fill(s, rest, size);
        if (trbe_is_collecting(s)) {
            trbe_stop_collection(s, TRBE_EC_OTHER, STATUS_FILLED);
        }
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
        trbe_stop_collection(s, TRBE_EC_OTHER, STATUS_TRIGGER);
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

/* No translation is kept, since nothing here hears of a TLB invalidation. */
bool trbe_write_page(Trbe *s, const uint8_t *data, size_t size)
{
    bool physical = FIELD_EX64(s->regs[TRBLIMITR], TRBLIMITR, NVM);
    TraceTranslation t;
    MemoryRegion *mr;
    hwaddr offset, length = size;

    RCU_READ_LOCK_GUARD();
    if (!trace_cpu_translate(s->cpu, s->regs[TRBPTR], physical, &t)) {
        trbe_stop_collection(s, t.exception_class, t.fault_status);
        return false;
    }

    /* Only RAM takes trace: a device's handler could come back into us. */
    mr = address_space_translate(t.as, t.address, &offset, &length, true,
                                 t.attrs);
    if (length < size || !memory_access_is_direct(mr, true, t.attrs) ||
        address_space_write(t.as, t.address, t.attrs, data, size) != MEMTX_OK) {
        trbe_external_abort(s);
        return false;
    }
    return true;
}

void trbe_store(Trbe *s, const uint8_t *data, size_t size)
{
    bool triggered = false;

    while (size && trbe_is_collecting(s)) {
        uint64_t in_page = TRACE_PAGE_SIZE - s->regs[TRBPTR] % TRACE_PAGE_SIZE;
        size_t part = MIN(size, in_page);
        bool counting = is_counting_down(s);

        if (s->misaligned) {
            trbe_stop_collection(s, TRBE_EC_STAGE1_ABORT, FAULT_ALIGNMENT);
            return;
        }
        if (!trbe_write_page(s, data, part)) {
            return;
        }
        data += part;
        size -= part;
        s->regs[TRBPTR] += part;
        coresight_count(&s->bytes_written, part);
        if (counting) {
            s->regs[TRBTRG] -= MIN(part, s->regs[TRBTRG]);
        }
        if (s->regs[TRBPTR] == trbe_limit(s)) {
            wrap(s, data, size);
        }
        /* The flush that a trigger asks for takes the rest of this batch. */
        triggered |= counting && !s->regs[TRBTRG];
    }
    if (triggered) {
        trigger_event(s);
    }
}

/* Software must find the pointer aligned. Held trace sees to that itself. */
static void pad(Trbe *s)
{
    uint8_t padding[1 << TRBE_MAX_ALIGN];
    size_t size = -s->regs[TRBPTR] % BIT(s->align);

    if (size && !s->misaligned && !s->held_size) {
        memset(padding, ETM_IGNORE_PACKET, size);
        trbe_store(s, padding, size);
    }
    trace_output_measure(s->unit);
}

static void flush(Trbe *s)
{
    trace_unit_flush(s->unit);
    pad(s);
}

void trbe_barrier(Trbe *s)
{
    trace_unit_flush(s->unit);
    trbe_check_buffer(s);
    trbe_faults_barrier(s);
    s->unsynchronized = false;
    pad(s);
}

static uint64_t read_register(Trbe *s, TrbeRegister reg)
{
    /* Table walks update the Access flag and dirty state like the CPU's own. */
    if (reg == TRBIDR) {
        return FIELD_DP64(R_TRBIDR_F_MASK, TRBIDR, ALIGN, s->align);
    }
    flush(s);
    if (reg == TRBSR && s->spurious_irq) {
        s->spurious_irq = false;
        trbe_update_irq(s);
    } else {
        trbe_check_read(s, reg);
    }
    return s->regs[reg];
}

uint64_t trbe_read_register(Trbe *s, TrbeRegister reg)
{
    uint64_t value = read_register(s, reg);

    if (trace_event_get_state_backends(TRACE_CORESIGHT_READ)) {
        trace_coresight_read(name_of(s), trbe_register_name(reg), value);
    }
    return value;
}

/*
 * A pointer outside the buffer is UNPREDICTABLE. Here trace is written at it,
 * as on hardware that only compares it with the limit for equality.
 */
static void set_register(Trbe *s, TrbeRegister reg, uint64_t value)
{
    bool was_enabled = trbe_is_enabled(s);
    bool was_collecting = trbe_is_collecting(s);
    uint64_t changed = s->regs[reg] ^ value;

    s->regs[reg] = value & writable_bits[reg];
    if (reg == TRBPTR) {
        s->misaligned = !QEMU_IS_ALIGNED(value, BIT(s->align));
    } else if (reg == TRBSR && (changed & R_TRBSR_IRQ_MASK)) {
        trbe_update_irq(s);
    }
    if (trbe_is_enabled(s) != was_enabled ||
        trbe_is_collecting(s) != was_collecting) {
        s->held_size = 0;
        trace_unit_sink_changed(s->unit);
    }
    trace_output_measure(s->unit);
}

void trbe_write_register(Trbe *s, TrbeRegister reg, uint64_t value)
{
    bool was_enabled, was_collecting;

    if (trace_event_get_state_backends(TRACE_CORESIGHT_WRITE)) {
        trace_coresight_write(name_of(s), trbe_register_name(reg), value);
    }
    flush(s);
    trbe_check_write(s, reg, value);
    if (s->ignores_writes && reg != TRBMAR) {
        return;
    }
    was_enabled = trbe_is_enabled(s);
    was_collecting = trbe_is_collecting(s);
    set_register(s, reg, value);
    if (trbe_is_enabled(s) != was_enabled) {
        trbe_faults_switched(s);
    }
    if (trbe_is_collecting(s) && !was_collecting) {
        trbe_check_start(s);
    }
}

void trbe_warm_reset(Trbe *s)
{
    flush(s);
    set_register(s, TRBLIMITR, s->regs[TRBLIMITR] & ~R_TRBLIMITR_E_MASK);
}

void trbe_power_down(Trbe *s)
{
    if (!qatomic_read(&s->power_loss)) {
        trbe_faults_barrier(s);
        return;
    }
    trace_coresight_power_loss(name_of(s));
    coresight_count(&s->power_losses, 1);
    trbe_warm_reset(s);
    device_cold_reset(DEVICE(s));
}

void trbe_resume(Trbe *s)
{
    set_register(s, TRBLIMITR, s->regs[TRBLIMITR] | R_TRBLIMITR_E_MASK);
}

static void trbe_reset_hold(Object *obj, ResetType type)
{
    Trbe *s = CORESIGHT_TRBE(obj);

    memset(s->regs, 0, sizeof(s->regs));
    s->misaligned = s->unsynchronized = s->watch.valid = false;
    trbe_faults_reset(s);
    trbe_update_irq(s);
}

static void trbe_realize(DeviceState *dev, Error **errp)
{
    Trbe *s = CORESIGHT_TRBE(dev);

    if (!s->cpu) {
        error_setg(errp, "a trace buffer unit needs a CPU");
    } else if (s->align > TRBE_MAX_ALIGN) {
        error_setg(errp, "%s.align must be from 0 to %d", TYPE_CORESIGHT_TRBE,
                   TRBE_MAX_ALIGN);
    } else {
        s->irq_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, irq_is_due, s);
    }
}

static void trbe_init(Object *obj)
{
    sysbus_init_irq(SYS_BUS_DEVICE(obj), &CORESIGHT_TRBE(obj)->irq);
}

static bool held_size_is_valid(void *opaque, int version_id)
{
    Trbe *s = opaque;

    return s->held_size < sizeof(s->held);
}

/* The rule checker's watch starts afresh. */
static const VMStateDescription vmstate_trbe = {
    .name = TYPE_CORESIGHT_TRBE,
    .version_id = 2,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT64_ARRAY(regs, Trbe, TRBIDR),
            VMSTATE_BOOL(misaligned, Trbe),
            VMSTATE_BOOL_V(unsynchronized, Trbe, 2),
            VMSTATE_CORESIGHT_FAULT(Trbe, 2),
            VMSTATE_UINT64_V(irq_delay, Trbe, 2),
            VMSTATE_BOOL_V(cut_packets, Trbe, 2),
            VMSTATE_BOOL_V(hold_back, Trbe, 2),
            VMSTATE_BOOL_V(power_loss, Trbe, 2),
            VMSTATE_UINT64_V(bytes_written, Trbe, 2),
            VMSTATE_UINT64_V(power_losses, Trbe, 2),
            VMSTATE_TIMER_PTR_V(irq_timer, Trbe, 2),
            VMSTATE_BOOL_V(irq_level, Trbe, 2),
            VMSTATE_BOOL_V(spurious_irq, Trbe, 2),
            VMSTATE_BUFFER_V(held, Trbe, 2),
            VMSTATE_UINT32_V(held_size, Trbe, 2),
            VMSTATE_BOOL_V(barrier_failed, Trbe, 2),
            VMSTATE_BOOL_V(ignores_writes, Trbe, 2),
            VMSTATE_UINT8_V(settling, Trbe, 2),
            VMSTATE_BOOL_V(was_prohibited, Trbe, 2),
            VMSTATE_BOOL_V(inconsistent, Trbe, 2),
            VMSTATE_VALIDATE("held", held_size_is_valid),
            VMSTATE_END_OF_LIST(),
        },
};

static const Property trbe_properties[] = {
    DEFINE_PROP_LINK("cpu", Trbe, cpu, TYPE_CPU, CPUState *),
    DEFINE_PROP_UINT8("align", Trbe, align, 0),
    DEFINE_PROP_BIT("erratum-overwrite", Trbe, errata, TRBE_ERRATUM_OVERWRITE,
                    false),
    DEFINE_PROP_BIT("erratum-out-of-range", Trbe, errata,
                    TRBE_ERRATUM_OUT_OF_RANGE, false),
    DEFINE_PROP_BIT("erratum-tsb", Trbe, errata, TRBE_ERRATUM_TSB, false),
    DEFINE_PROP_BIT("erratum-lost-write", Trbe, errata, TRBE_ERRATUM_LOST_WRITE,
                    false),
    DEFINE_PROP_BIT("erratum-enable", Trbe, errata, TRBE_ERRATUM_ENABLE, false),
    DEFINE_PROP_BIT("erratum-corrupt", Trbe, errata, TRBE_ERRATUM_CORRUPT,
                    false),
};

static void trbe_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->desc = "Trace Buffer Unit (TRBE)";
    dc->realize = trbe_realize;
    dc->vmsd = &vmstate_trbe;
    dc->user_creatable = false;
    device_class_set_props(dc, trbe_properties);
    trbe_faults_class_init(klass);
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
