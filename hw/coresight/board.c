/*
 * The machine's CoreSight properties, and the devices that a topology yields.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qapi/visitor.h"
#include "qemu/accel.h"
#include "qemu/error-report.h"
#include "hw/core/cpu.h"
#include "hw/coresight/board.h"
#include "hw/coresight/bus.h"
#include "hw/coresight/lab.h"
#include "hw/coresight/topology.h"
#include "hw/intc/arm_gic_common.h"
#include "hw/qdev-properties.h"
#include "system/qtest.h"
#include "system/tcg.h"
#include "target/arm/cpu-qom.h"

/* The GPIO behind each type of CTI signal, in the component at its far end. */
static const struct {
    const char *device, *gpio;
    bool output;
    unsigned lines;
} signals[] = {
    [CORESIGHT_ETM_EXTOUT] = { "coresight-trace-unit", "extout", true, 4 },
    [CORESIGHT_ETM_EXTIN] = { "coresight-trace-unit", "extin", false, 4 },
    [CORESIGHT_SNK_FULL] = { "coresight-sink", "full", true, 1 },
    [CORESIGHT_SNK_ACQCOMP] = { "coresight-sink", "acqcomp", true, 1 },
    [CORESIGHT_SNK_FLUSHCOMP] = { "coresight-sink", "flushcomp", true, 1 },
    [CORESIGHT_SNK_FLUSHIN] = { "coresight-sink", "flushin", false, 1 },
    [CORESIGHT_SNK_TRIGIN] = { "coresight-sink", "trigin", false, 1 },
    [CORESIGHT_STM_ASYNCOUT] = { "coresight-stm", "asyncout", true, 1 },
    [CORESIGHT_STM_TOUT_SPTE] = { "coresight-stm", "trigout-spte", true, 1 },
    [CORESIGHT_STM_TOUT_SW] = { "coresight-stm", "trigout-sw", true, 1 },
    [CORESIGHT_STM_TOUT_HETE] = { "coresight-stm", "trigout-hete", true, 1 },
    [CORESIGHT_STM_HWEVENT] = { "coresight-stm", "hwevent", false, 32 },
};

static CoreSightBoard *board_of(Object *machine, void *offset)
{
    return (CoreSightBoard *)((char *)machine + (size_t)offset);
}

/* The machine's own default CPU is a 32-bit one. */
static void choose_default_cpu(Object *machine, const CoreSightTopology *t)
{
    const CoreSightNode *first = t->nodes->pdata[0];

    MACHINE_GET_CLASS(machine)->default_cpu_type =
        first->kind == CORESIGHT_ETM4 ? ARM_CPU_TYPE_NAME("cortex-a57")
                                      : ARM_CPU_TYPE_NAME("max");
}

static void get_name(Object *obj, Visitor *v, const char *name, void *opaque,
                     Error **errp)
{
    g_autofree char *value = g_strdup(board_of(obj, opaque)->name ?: "off");

    visit_type_str(v, name, &value, errp);
}

static void set_name(Object *obj, Visitor *v, const char *name, void *opaque,
                     Error **errp)
{
    CoreSightBoard *board = board_of(obj, opaque);
    g_autoptr(CoreSightTopology) t = NULL;
    g_autofree char *value = NULL;

    if (!visit_type_str(v, name, &value, errp)) {
        return;
    }
    g_clear_pointer(&board->name, g_free);
    if (!g_str_equal(value, "off")) {
        t = coresight_topology_builtin(value, 1, errp);
    }
    if (t) {
        choose_default_cpu(obj, t);
        board->name = g_steal_pointer(&value);
    }
}

static void get_dtb(Object *obj, Visitor *v, const char *name, void *opaque,
                    Error **errp)
{
    g_autofree char *value = g_strdup(board_of(obj, opaque)->dtb ?: "");

    visit_type_str(v, name, &value, errp);
}

static void set_dtb(Object *obj, Visitor *v, const char *name, void *opaque,
                    Error **errp)
{
    CoreSightBoard *board = board_of(obj, opaque);
    g_autoptr(CoreSightTopology) t = NULL;
    g_autofree char *value = NULL;

    if (visit_type_str(v, name, &value, errp)) {
        t = coresight_topology_from_dtb(value, 0, errp);
    }
    if (t) {
        choose_default_cpu(obj, t);
        g_free(board->dtb);
        board->dtb = g_steal_pointer(&value);
    }
}

static void visit_describe(Object *obj, Visitor *v, const char *name,
                           void *opaque, Error **errp)
{
    visit_type_bool(v, name, &board_of(obj, opaque)->describe, errp);
}

void coresight_board_class_init(ObjectClass *oc, size_t offset)
{
    object_class_property_add(oc, "coresight", "string", get_name, set_name,
                              NULL, (void *)offset);
    object_class_property_set_description(
        oc, "coresight",
        "Trace hardware: off (the default), trbe, etm4, etm4-sysreg or soc");
    object_class_property_add(oc, "coresight-topology", "string", get_dtb,
                              set_dtb, NULL, (void *)offset);
    object_class_property_set_description(
        oc, "coresight-topology",
        "Build the CoreSight graph of this device tree blob");
    object_class_property_add(oc, "coresight-describe", "bool", visit_describe,
                              visit_describe, NULL, (void *)offset);
    object_class_property_set_description(
        oc, "coresight-describe", "Draw the CoreSight topology and exit");
}

bool coresight_board_has_trbe(CoreSightBoard *board)
{
    return board->topology && board->topology->trbe;
}

void coresight_board_init(CoreSightBoard *board, MachineState *machine)
{
    unsigned cpus = machine->smp.cpus;
    CoreSightTopology *t;

    if (board->name && board->dtb) {
        error_report("give either coresight or coresight-topology, not both");
        exit(1);
    } else if (board->name) {
        t = coresight_topology_builtin(board->name, cpus, &error_fatal);
    } else if (board->dtb) {
        t = coresight_topology_from_dtb(board->dtb, cpus, &error_fatal);
    } else if (board->describe) {
        error_report(
            "coresight-describe needs coresight or coresight-topology");
        exit(1);
    } else {
        return;
    }

    if (!tcg_enabled() && !qtest_enabled()) {
        error_report("CoreSight needs TCG: %s cannot trace the guest",
                     current_accel_name());
        exit(1);
    }
    for (unsigned i = 0; i < t->notes->len; i++) {
        info_report("%s", (char *)t->notes->pdata[i]);
    }
    if (board->describe) {
        g_autofree char *tree = coresight_topology_draw(t);

        fputs(tree, stdout);
        exit(0);
    }

    board->machine = machine;
    board->topology = t;
    board->devices = g_new0(DeviceState *, t->nodes->len);
    board->container =
        object_property_add_new_container(OBJECT(machine), "coresight-devices");
}

static DeviceState *new_device(CoreSightBoard *board, const char *type,
                               const char *name)
{
    DeviceState *dev = qdev_new(type);

    object_property_add_child(board->container, name, OBJECT(dev));
    return dev;
}

static DeviceState *new_component(CoreSightBoard *board,
                                  const CoreSightNode *node)
{
    const CoreSightKindInfo *kind = coresight_kind(node);
    DeviceState *dev = new_device(board, kind->type, node->name);

    if (kind->property) {
        object_property_parse(OBJECT(dev), kind->property, kind->value,
                              &error_abort);
    }
    board->devices[node->index] = dev;
    return dev;
}

static char *trbe_name(int cpu)
{
    return g_strdup_printf("trbe%d", cpu);
}

static void check_cpu(CoreSightBoard *board, CPUState *cpu, bool has_e0pd)
{
    const char *cmdline = board->machine->kernel_cmdline;
    g_autofree char *model =
        cpu_model_from_type(object_get_typename(OBJECT(cpu)));

    if (!object_property_get_bool(OBJECT(cpu), "aarch64", NULL)) {
        error_report("CoreSight needs a 64-bit CPU, and %s is not one", model);
        exit(1);
    }
    if (board->topology->trbe && !has_e0pd && tcg_enabled() &&
        !strstr(cmdline, "kpti=")) {
        warn_report_once(
            "%s has no E0PD, so Linux will turn KPTI on and refuse "
            "TRBE: boot it with kpti=off",
            model);
    }
}

void coresight_board_add_cpu(CoreSightBoard *board, CPUState *cpu,
                             bool has_e0pd)
{
    CoreSightTopology *t = board->topology;

    if (!t) {
        return;
    }
    check_cpu(board, cpu, has_e0pd);
    /* A link needs a QOM path, which the CPU would get only when realized. */
    object_property_add_child(qdev_get_machine(), "cpu[*]", OBJECT(cpu));
    for (unsigned i = 0; i < t->nodes->len; i++) {
        const CoreSightNode *node = t->nodes->pdata[i];
        DeviceState *unit;

        if (!coresight_is_trace_unit(node) || node->cpu != cpu->cpu_index) {
            continue;
        }
        unit = new_component(board, node);
        object_property_set_link(OBJECT(unit), "cpu", OBJECT(cpu),
                                 &error_abort);
        if (t->trbe && node->kind == CORESIGHT_ETE) {
            g_autofree char *name = trbe_name(node->cpu);
            DeviceState *trbe = new_device(board, "coresight-trbe", name);

            object_property_set_link(OBJECT(trbe), "cpu", OBJECT(cpu),
                                     &error_abort);
            sysbus_realize_and_unref(SYS_BUS_DEVICE(trbe), &error_fatal);
            object_property_set_link(OBJECT(unit), "trbe", OBJECT(trbe),
                                     &error_abort);
        }
        sysbus_realize_and_unref(SYS_BUS_DEVICE(unit), &error_fatal);
    }
}

static void connect_trbe(CoreSightBoard *board, int cpu, DeviceState *gic,
                         unsigned ppi_base)
{
    g_autofree char *name = trbe_name(cpu);
    Object *trbe = object_resolve_path_component(board->container, name);
    unsigned line = ppi_base + cpu * GIC_INTERNAL + CORESIGHT_TRBE_INTID;

    sysbus_connect_irq(SYS_BUS_DEVICE(trbe), 0, qdev_get_gpio_in(gic, line));
}

static unsigned triggers_needed(const CoreSightNode *cti)
{
    unsigned count = 8;

    for (unsigned i = 0; i < cti->triggers->len; i++) {
        const CoreSightTriggers *wires =
            &g_array_index(cti->triggers, CoreSightTriggers, i);

        for (unsigned n = 0; n < wires->in.count; n++) {
            count = MAX(count, wires->in.trigger[n] + 1);
        }
        for (unsigned n = 0; n < wires->out.count; n++) {
            count = MAX(count, wires->out.trigger[n] + 1);
        }
    }
    return count;
}

static void create_component(CoreSightBoard *board, const CoreSightNode *node)
{
    DeviceState *dev = new_component(board, node);

    switch (node->kind) {
    case CORESIGHT_STM:
        qdev_prop_set_uint32(dev, "stimulus-size", node->stimulus_size);
        break;
    case CORESIGHT_CPU_CTI:
    case CORESIGHT_CTI:
        qdev_prop_set_uint32(dev, "triggers", triggers_needed(node));
        qdev_prop_set_uint32(dev, "matrix", node->matrix);
        break;
    default:
        /* Otherwise left alone, so that -global can set it. */
        if (node->soc600) {
            qdev_prop_set_bit(dev, "soc600", true);
        }
    }
    sysbus_realize_and_unref(SYS_BUS_DEVICE(dev), &error_fatal);
}

/* Signals that @peer's model does not have stay unconnected. */
static void connect_signals(DeviceState *cti, DeviceState *peer,
                            const CoreSightSignals *wires, bool from_peer)
{
    unsigned used[ARRAY_SIZE(signals)] = {};

    for (unsigned i = 0; i < wires->count; i++) {
        unsigned type = wires->type[i], trigger = wires->trigger[i];

        if (type >= ARRAY_SIZE(signals) || used[type] == signals[type].lines ||
            signals[type].output != from_peer ||
            !object_dynamic_cast(OBJECT(peer), signals[type].device)) {
            continue;
        }
        if (from_peer) {
            qdev_connect_gpio_out_named(
                peer, signals[type].gpio, used[type]++,
                qdev_get_gpio_in_named(cti, "trigin", trigger));
        } else {
            qdev_connect_gpio_out_named(
                cti, "trigout", trigger,
                qdev_get_gpio_in_named(peer, signals[type].gpio, used[type]++));
        }
    }
}

static void connect_component(CoreSightBoard *board, const CoreSightNode *node)
{
    DeviceState *dev = board->devices[node->index];

    if (node->base) {
        sysbus_mmio_map(SYS_BUS_DEVICE(dev), 0, node->base);
    }
    if (node->stimulus_base) {
        sysbus_mmio_map(SYS_BUS_DEVICE(dev), 1, node->stimulus_base);
    }
    for (unsigned port = 0; port < ARRAY_SIZE(node->out); port++) {
        const CoreSightEndpoint *to = &node->out[port];

        if (to->node) {
            coresight_connect(
                CORESIGHT_COMPONENT(dev), port,
                CORESIGHT_COMPONENT(board->devices[to->node->index]), to->port);
        }
    }
    for (unsigned i = 0; i < node->triggers->len; i++) {
        const CoreSightTriggers *wires =
            &g_array_index(node->triggers, CoreSightTriggers, i);
        DeviceState *peer = board->devices[wires->peer->index];

        connect_signals(dev, peer, &wires->in, true);
        connect_signals(dev, peer, &wires->out, false);
    }
}

void coresight_board_realize(CoreSightBoard *board, DeviceState *gic,
                             unsigned ppi_base)
{
    CoreSightTopology *t = board->topology;

    if (!t) {
        return;
    }
    for (unsigned i = 0; i < t->nodes->len; i++) {
        const CoreSightNode *node = t->nodes->pdata[i];

        if (!coresight_is_trace_unit(node)) {
            create_component(board, node);
        } else if (t->trbe && node->kind == CORESIGHT_ETE) {
            connect_trbe(board, node->cpu, gic, ppi_base);
        }
    }
    memory_region_transaction_begin();
    for (unsigned i = 0; i < t->nodes->len; i++) {
        connect_component(board, t->nodes->pdata[i]);
    }
    memory_region_transaction_commit();
    coresight_lab_create(board);
}
