/*
 * The power controller. What a power-down does to a CPU is in
 * target/arm/coresight/psci.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/controls.h"
#include "hw/coresight/power.h"
#include "hw/qdev-properties.h"
#include "system/device_tree.h"

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightPower, CORESIGHT_POWER)

/* Far shorter than hardware's, so that nearly every sleep is a power-down. */
#define LATENCY_US 10
#define RESIDENCY_US 50

struct CoreSightPower {
    DeviceState parent_obj;

    bool idle_states;
    uint64_t suspends;
};

static CoreSightPower *controller;

bool coresight_power_has_idle_states(void)
{
    return controller && controller->idle_states;
}

void coresight_power_count_suspend(void)
{
    coresight_count(&controller->suspends, 1);
}

/* See Linux's Documentation/devicetree/bindings/cpu/idle-states.yaml. */
void coresight_power_add_fdt(void *fdt, unsigned cpus)
{
    const char *state = "/cpus/idle-states/cpu-power-down";

    if (!coresight_power_has_idle_states()) {
        return;
    }
    qemu_fdt_add_path(fdt, state);
    qemu_fdt_setprop_string(fdt, "/cpus/idle-states", "entry-method", "psci");
    qemu_fdt_setprop_string(fdt, state, "compatible", "arm,idle-state");
    qemu_fdt_setprop_cell(fdt, state, "arm,psci-suspend-param",
                          CORESIGHT_POWER_DOWN_STATE);
    qemu_fdt_setprop_cell(fdt, state, "entry-latency-us", LATENCY_US);
    qemu_fdt_setprop_cell(fdt, state, "exit-latency-us", LATENCY_US);
    qemu_fdt_setprop_cell(fdt, state, "min-residency-us", RESIDENCY_US);
    qemu_fdt_setprop_cell(fdt, state, "phandle", qemu_fdt_alloc_phandle(fdt));

    for (unsigned i = 0; i < cpus; i++) {
        g_autofree char *cpu = g_strdup_printf("/cpus/cpu@%u", i);

        qemu_fdt_setprop_phandle(fdt, cpu, "cpu-idle-states", state);
        /* The machine leaves this out for a lone CPU, but cpuidle needs it. */
        qemu_fdt_setprop_string(fdt, cpu, "enable-method", "psci");
    }
}

static void power_realize(DeviceState *dev, Error **errp)
{
    controller = CORESIGHT_POWER(dev);
}

static bool power_needed(void *opaque)
{
    return CORESIGHT_POWER(opaque)->idle_states;
}

static const VMStateDescription vmstate_power = {
    .name = TYPE_CORESIGHT_POWER,
    .version_id = 1,
    .minimum_version_id = 1,
    .needed = power_needed,
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT64(suspends, CoreSightPower),
            VMSTATE_END_OF_LIST(),
        },
};

static const Property power_properties[] = {
    DEFINE_PROP_BOOL("idle-states", CoreSightPower, idle_states, false),
};

static void power_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->desc = "Power controller of a CoreSight board";
    dc->realize = power_realize;
    dc->vmsd = &vmstate_power;
    dc->user_creatable = false;
    device_class_set_props(dc, power_properties);
    coresight_add_counter(klass, "suspends", offsetof(CoreSightPower, suspends),
                          "Power-downs by CPU_SUSPEND, of all CPUs");
}

static const TypeInfo power_types[] = {
    {
        .name = TYPE_CORESIGHT_POWER,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(CoreSightPower),
        .class_init = power_class_init,
    },
};

DEFINE_TYPES(power_types)
