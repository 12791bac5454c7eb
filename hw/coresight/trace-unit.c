/*
 * The instruction trace unit as a device: its design, its memory-mapped
 * interface, reset and migration.
 *
 * ETE is chapters D4 and D5 of the Arm ARM (DDI 0487). ETMv4 (IHI 0064) differs
 * in how it is reached, in having its own OS lock, and in two packets.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "hw/coresight/trace-unit.h"
#include "hw/coresight/trbe.h"
#include "hw/irq.h"
#include "hw/qdev-properties.h"
#include "system/runstate.h"
#include "trace.h"

static const TraceRegister *mapped_register(TraceUnit *tu, hwaddr *offset,
                                            unsigned *shift, unsigned access)
{
    const TraceRegister *reg = trace_regs_find(tu, *offset & ~7);

    *shift = 0;
    if (reg && (reg->flags & TRACE_REG_64)) {
        *shift = (*offset & 4) * 8;
        *offset &= ~7;
    } else {
        reg = trace_regs_find(tu, *offset);
    }
    return reg && (reg->flags & access) ? reg : NULL;
}

static bool is_trace_id(hwaddr offset)
{
    return offset >= A_TRCIDR8 && offset < A_TRCRSCTLR &&
           offset != A_TRCIMSPEC0;
}

static uint64_t trace_unit_read(CoreSightComponent *c, hwaddr offset)
{
    TraceUnit *tu = CORESIGHT_TRACE_UNIT(c);
    unsigned shift;

    if (!mapped_register(tu, &offset, &shift, TRACE_REG_READ)) {
        return coresight_bad_read(c, offset);
    }
    /* The other registers are saved and restored under the lock. */
    if (is_trace_id(offset) && tu->regs[R_TRCOSLAR]) {
        coresight_bad_access(c, CORESIGHT_RULE_OS_LOCK, offset,
                             "read through memory under the OS lock");
    }
    return extract64(trace_regs_read(tu, offset), shift, 32);
}

static void trace_unit_write(CoreSightComponent *c, hwaddr offset,
                             uint64_t value)
{
    TraceUnit *tu = CORESIGHT_TRACE_UNIT(c);
    unsigned shift;
    const TraceRegister *reg =
        mapped_register(tu, &offset, &shift, TRACE_REG_WRITE);

    if (!reg) {
        coresight_bad_write(c, offset);
        return;
    }
    trace_regs_write(tu, reg, offset,
                     deposit64(tu->regs[offset / 4], shift, 32, value));
}

/* Another CPU's trace gets to the bus at its next interrupt or WFI. */
static void trace_unit_bus_flush(CoreSightComponent *c)
{
    TraceUnit *tu = CORESIGHT_TRACE_UNIT(c);

    if (current_cpu == tu->cpu) {
        trace_unit_flush(tu);
    }
}

static void trace_unit_extin(void *opaque, int n, int level)
{
    if (level) {
        trace_resources_pulse(opaque, TRACE_INPUT_CTI + n);
    }
}

void trace_unit_software_increment(TraceUnit *tu)
{
    if (!tu->engine.context.prohibited) {
        trace_resources_pulse(tu, TRACE_INPUT_SW_INCR);
    }
}

static void trace_unit_reset(CoreSightComponent *c)
{
    TraceUnit *tu = CORESIGHT_TRACE_UNIT(c);

    trace_regs_reset(tu);
    trace_engine_reset(tu);
    trace_probe_reset(tu);
}

/* TRCPDCR.PU does not help, as on boards whose device trees say so. */
void trace_unit_power_down(TraceUnit *tu)
{
    /* A debugger keeps its unit powered. */
    if (qatomic_read(&tu->power_loss) && !tu->probe.in_control) {
        trace_coresight_power_loss(coresight_name(CORESIGHT_COMPONENT(tu)));
        coresight_count(&tu->power_losses, 1);
        device_cold_reset(DEVICE(tu));
    }
}

static void choose(uint8_t *property, uint8_t value)
{
    if (*property == TRACE_AUTO) {
        *property = value;
    }
}

/*
 * Juno's ETMv4.0 suits only the CPUs of its day. perf needs a wide VMID under
 * VHE, and decoders know authenticated branches from v4.4 on.
 */
static void complete_design(TraceDesign *d, const TraceCpuInfo *cpu)
{
    bool v4_0;

    choose(&d->version, !d->ete && (cpu->vhe || cpu->pointer_auth) ? 4 : 0);
    v4_0 = !d->ete && d->version == 0;
    choose(&d->vmid_bytes, !cpu->el2 ? 0 : v4_0 ? 1 : 4);
    choose(&d->cycle_counter_bits, v4_0 ? 12 : 20);
    d->wfx_is_p0 = d->ete || d->version >= 3;
    d->filter_controls = d->ete || d->version >= 4;

    if (!d->context_id_bytes) {
        d->context_comparators = 0;
    }
    if (!d->vmid_bytes) {
        d->vmid_comparators = 0;
    }
    /* From v4.3 on, the ID of "one pair" means no resources at all. */
    if (d->selector_pairs == 1 && (d->ete || d->version >= 3)) {
        d->events = d->counters = d->single_shots = d->input_selectors = 0;
        d->sequencer = false;
    }
}

static bool check_limits(const TraceDesign *d, Error **errp)
{
    const struct {
        const char *name;
        unsigned value, min, max;
    } limits[] = {
        { "version", d->version, 0, d->ete ? 0 : 6 },
        { "address-pairs", d->address_pairs, 0, 8 },
        { "context-comparators", d->context_comparators, 0, 8 },
        { "vmid-comparators", d->vmid_comparators, 0, 8 },
        { "single-shots", d->single_shots, 0, 8 },
        { "selector-pairs", d->selector_pairs, 1, 16 },
        { "counters", d->counters, 0, 4 },
        { "input-selectors", d->input_selectors, 0, 4 },
        { "events", d->events, d->selector_pairs > 1, 4 },
        { "cycle-counter-bits", d->cycle_counter_bits, 12, 20 },
    };

    for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
        if (limits[i].value < limits[i].min ||
            limits[i].value > limits[i].max) {
            error_setg(errp, "%s.%s must be from %u to %u",
                       TYPE_CORESIGHT_TRACE_UNIT, limits[i].name, limits[i].min,
                       limits[i].max);
            return false;
        }
    }
    return true;
}

static const char *design_conflict(const TraceDesign *d,
                                   const TraceCpuInfo *cpu)
{
    if (d->context_id_bytes != 0 && d->context_id_bytes != 4) {
        return "context-id-bytes must be 0 or 4";
    }
    if (d->vmid_bytes > 4 || d->vmid_bytes == 3) {
        return "vmid-bytes must be 0, 1, 2 or 4";
    }
    if (d->ete && d->vmid_bytes % 4) {
        return "vmid-bytes must be 0 or 4 for ETE";
    }
    if (!d->ete && d->version == 0 && d->vmid_bytes > 1) {
        return "vmid-bytes must be 0 or 1 for ETMv4.0";
    }
    if (!d->ete && d->version < 4 && cpu->pointer_auth) {
        return "version must be at least 4 with pointer authentication";
    }
    return NULL;
}

bool trace_unit_attach(TraceUnit *tu, const TraceCpuInfo *cpu, Error **errp)
{
    const char *conflict;

    complete_design(&tu->design, cpu);
    if (!check_limits(&tu->design, errp)) {
        return false;
    }
    conflict = design_conflict(&tu->design, cpu);
    if (conflict) {
        error_setg(errp, "%s.%s", TYPE_CORESIGHT_TRACE_UNIT, conflict);
        return false;
    }
    trace_regs_init(tu, cpu);
    return trace_probe_open(tu, errp);
}

static void trace_unit_realize(DeviceState *dev, Error **errp)
{
    TraceUnit *tu = CORESIGHT_TRACE_UNIT(dev);
    const char *interface = tu->interface ?: "ete";
    TraceDesign *d = &tu->design;

    d->ete = !strcmp(interface, "ete");
    d->memory_mapped = !strcmp(interface, "etm4");
    if (!d->ete && !d->memory_mapped && strcmp(interface, "etm4-sysreg") != 0) {
        error_setg(errp, "interface must be ete, etm4 or etm4-sysreg");
        return;
    }
    if (!tu->cpu || qdev_is_realized(DEVICE(tu->cpu))) {
        error_setg(errp, "a trace unit needs a CPU that is not realized yet");
        return;
    }
    if (tu->trbe && !d->ete) {
        error_setg(errp, "only ETE can have a trace buffer unit");
        return;
    }

    tu->port = trace_cpu_port(tu->cpu);
    tu->port->unit = tu;
    tu->port->trbe = tu->trbe;
    if (tu->trbe) {
        tu->trbe->unit = tu;
    }
    trace_engine_reset(tu);
    /* Before the sinks hear of a stop, so that they get all trace. */
    qemu_add_vm_change_state_handler_prio(trace_engine_vm_state_changed, tu,
                                          INT_MAX);
}

static void trace_unit_init(Object *obj)
{
    TraceUnit *tu = CORESIGHT_TRACE_UNIT(obj);

    qdev_init_gpio_out_named(DEVICE(obj), tu->extout, "extout",
                             TRACE_UNIT_TRIGGERS);
    qdev_init_gpio_in_named(DEVICE(obj), trace_unit_extin, "extin",
                            TRACE_UNIT_TRIGGERS);
}

/* Stopping the VM emptied the log and the buffer, so neither is migrated. */
static const VMStateDescription vmstate_flow = {
    .name = TYPE_CORESIGHT_TRACE_UNIT "/flow",
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT64_ARRAY(writer.history, EtmFlow, 3),
            VMSTATE_UINT64(writer.timestamp, EtmFlow),
            VMSTATE_BOOL(on, EtmFlow),
            VMSTATE_UINT32(owed, EtmFlow),
            VMSTATE_UINT64(target, EtmFlow),
            VMSTATE_UINT32(context.context_id, EtmFlow),
            VMSTATE_UINT32(context.vmid, EtmFlow),
            VMSTATE_UINT8(context.el, EtmFlow),
            VMSTATE_BOOL(context.aarch64, EtmFlow),
            VMSTATE_BOOL(context.non_secure, EtmFlow),
            VMSTATE_UINT64_ARRAY(returns, EtmFlow, ETM_RETURN_STACK_DEPTH + 1),
            VMSTATE_UINT8(return_top, EtmFlow),
            VMSTATE_UINT8(return_count, EtmFlow),
            VMSTATE_UINT64(cycles, EtmFlow),
            VMSTATE_UINT32(elements_since_timestamp, EtmFlow),
            VMSTATE_INT64(sync_offset, EtmFlow),
            VMSTATE_END_OF_LIST(),
        },
};

static int trace_unit_post_load(void *opaque, int version_id)
{
    trace_engine_post_load(opaque);
    return 0;
}

static const VMStateDescription vmstate_trace_unit = {
    .name = TYPE_CORESIGHT_TRACE_UNIT,
    .version_id = 2,
    .minimum_version_id = 1,
    .post_load = trace_unit_post_load,
    .fields =
        (const VMStateField[]){
            VMSTATE_CORESIGHT_COMPONENT(parent_obj, TraceUnit),
            VMSTATE_UINT64_ARRAY(regs, TraceUnit, TRACE_REG_WORDS),
            VMSTATE_BOOL(engine.running, TraceUnit),
            VMSTATE_BOOL(engine.stopping, TraceUnit),
            VMSTATE_BOOL(engine.committed, TraceUnit),
            VMSTATE_UINT64(engine.stopped_at, TraceUnit),
            VMSTATE_UINT64(resources.signals, TraceUnit),
            VMSTATE_UINT32(resources.pending_inputs, TraceUnit),
            VMSTATE_BOOL(probe.in_control, TraceUnit),
            VMSTATE_BOOL(probe.owns_stream, TraceUnit),
            VMSTATE_STRUCT(flow, TraceUnit, 0, vmstate_flow, EtmFlow),
            VMSTATE_CORESIGHT_FAULT(TraceUnit, 2),
            VMSTATE_BOOL_V(power_loss, TraceUnit, 2),
            VMSTATE_UINT64_V(power_losses, TraceUnit, 2),
            VMSTATE_END_OF_LIST(),
        },
};

static const Property trace_unit_properties[] = {
    DEFINE_PROP_LINK("cpu", TraceUnit, cpu, TYPE_CPU, CPUState *),
    DEFINE_PROP_LINK("trbe", TraceUnit, trbe, TYPE_CORESIGHT_TRBE, Trbe *),
    DEFINE_PROP_STRING("interface", TraceUnit, interface),
    DEFINE_PROP_STRING("probe", TraceUnit, probe.directory),
    DEFINE_PROP_UINT8("version", TraceUnit, design.version, TRACE_AUTO),
    DEFINE_PROP_UINT8("address-pairs", TraceUnit, design.address_pairs, 4),
    DEFINE_PROP_UINT8("context-comparators", TraceUnit,
                      design.context_comparators, 1),
    DEFINE_PROP_UINT8("vmid-comparators", TraceUnit, design.vmid_comparators,
                      1),
    DEFINE_PROP_UINT8("single-shots", TraceUnit, design.single_shots, 1),
    DEFINE_PROP_UINT8("selector-pairs", TraceUnit, design.selector_pairs, 8),
    DEFINE_PROP_UINT8("counters", TraceUnit, design.counters, 2),
    DEFINE_PROP_UINT8("input-selectors", TraceUnit, design.input_selectors, 4),
    DEFINE_PROP_UINT8("events", TraceUnit, design.events, 4),
    DEFINE_PROP_UINT8("context-id-bytes", TraceUnit, design.context_id_bytes,
                      4),
    DEFINE_PROP_UINT8("vmid-bytes", TraceUnit, design.vmid_bytes, TRACE_AUTO),
    DEFINE_PROP_UINT8("cycle-counter-bits", TraceUnit,
                      design.cycle_counter_bits, TRACE_AUTO),
    DEFINE_PROP_BOOL("sequencer", TraceUnit, design.sequencer, true),
    DEFINE_PROP_BOOL("cycle-counting", TraceUnit, design.cycle_counting, true),
    DEFINE_PROP_BOOL("return-stack", TraceUnit, design.return_stack, true),
    DEFINE_PROP_BOOL("branch-broadcast", TraceUnit, design.branch_broadcast,
                     true),
    DEFINE_PROP_BOOL("software-lock", TraceUnit, design.software_lock, true),
};

static const CoreSightRegister trace_unit_registers[] = {
    CORESIGHT_SHOWN(TRCPRGCTLR),
    CORESIGHT_SHOWN(TRCSTATR),
    CORESIGHT_SHOWN(TRCOSLSR),
    CORESIGHT_SHOWN(TRCCONFIGR),
    CORESIGHT_SHOWN(TRCTRACEIDR),
    CORESIGHT_SHOWN(TRCVICTLR),
    {},
};

static void trace_unit_class_init(ObjectClass *klass, void *data)
{
    static const char *const faults[] = { "none", "overflow", NULL };
    DeviceClass *dc = DEVICE_CLASS(klass);
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    dc->desc = "CoreSight instruction trace unit (ETE or ETMv4)";
    dc->realize = trace_unit_realize;
    dc->vmsd = &vmstate_trace_unit;
    device_class_set_props(dc, trace_unit_properties);
    coresight_add_fault(klass, offsetof(TraceUnit, fault), faults);
    coresight_add_switch(klass, "power-loss", offsetof(TraceUnit, power_loss),
                         "Lose the registers when the CPU powers down");
    coresight_add_counter(klass, "power-losses",
                          offsetof(TraceUnit, power_losses),
                          "How often the registers were lost");
    cc->registers = trace_unit_registers;
    cc->name_register = trace_regs_name;
    cc->read = trace_unit_read;
    cc->write = trace_unit_write;
    cc->reset = trace_unit_reset;
    cc->flush = trace_unit_bus_flush;
}

static const TypeInfo trace_unit_types[] = {
    {
        .name = TYPE_CORESIGHT_TRACE_UNIT,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(TraceUnit),
        .instance_init = trace_unit_init,
        .class_init = trace_unit_class_init,
    },
};

DEFINE_TYPES(trace_unit_types)
