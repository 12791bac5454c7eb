/*
 * The power controller of a CoreSight board: it gives the CPUs an idle state in
 * which they lose power. Each board has one.
 *
 * QEMU interface:
 *  + property "idle-states": describe that state in the device tree, and have
 *    PSCI's CPU_SUSPEND enter it
 *  + read-only property "suspends": how often a CPU has entered it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_POWER_H
#define HW_CORESIGHT_POWER_H

#define TYPE_CORESIGHT_POWER "coresight-power"

/* PSCI's original power_state format: a power-down of this core alone. */
#define CORESIGHT_POWER_DOWN_STATE 0x10000

bool coresight_power_has_idle_states(void);

/* With the BQL. */
void coresight_power_count_suspend(void);

/* The nodes of the @cpus CPUs must exist. */
void coresight_power_add_fdt(void *fdt, unsigned cpus);

#endif
