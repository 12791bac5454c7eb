/*
 * The PSCI calls that take a CPU's power, and its trace hardware's with it.
 * Arm Power State Coordination Interface (DEN 0022).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "exec/cpu-common.h"
#include "hw/coresight/power.h"
#include "hw/coresight/trace-unit.h"
#include "hw/coresight/trbe.h"
#include "target/arm/coresight/internals.h"
#include "target/arm/cpregs.h"
#include "target/arm/kvm-consts.h"

#define ICC_PMR_EL1 ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, 4, 6, 3, 0, 0)
#define ICC_IGRPEN1_EL1                                                        \
    ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, 12, 12, 3, 0, 7)

static void lose_power(CPUState *cs, run_on_cpu_data unused)
{
    TracePort *port = trace_cpu_port(cs);

    trace_unit_power_down(port->unit);
    if (port->trbe) {
        trbe_power_down(port->trbe);
    }
}

/* The machine's device tree says that the timers are always on. */
static void reset_but_for_wake_sources(ARMCPU *cpu)
{
    CPUState *cs = CPU(cpu);
    CPUARMState *env = &cpu->env;
    ARMGenericTimer timers[NUM_GTIMERS];
    int64_t deadlines[NUM_GTIMERS];
    uint64_t virtual_offset = env->cp15.cntvoff_el2;
    uint32_t lines = env->irq_line_state;

    for (int i = 0; i < NUM_GTIMERS; i++) {
        timers[i] = env->cp15.c14_timer[i];
        deadlines[i] = (int64_t)timer_expire_time_ns(cpu->gt_timer[i]);
    }
    cpu_reset(cs);
    for (int i = 0; i < NUM_GTIMERS; i++) {
        env->cp15.c14_timer[i] = timers[i];
        if (deadlines[i] >= 0) {
            timer_mod_ns(cpu->gt_timer[i], deadlines[i]);
        }
    }
    env->cp15.cntvoff_el2 = virtual_offset;
    env->irq_line_state = lines;
    if (lines) {
        cpu_interrupt(cs, lines);
    }
}

/*
 * A GICv3 wakes a CPU whose interface is off by a signal that QEMU lacks. So
 * the interface is left open instead. The CPU starts with interrupts masked.
 */
static void open_gic_interface(ARMCPU *cpu)
{
    const ARMCPRegInfo *mask = get_arm_cp_reginfo(cpu->cp_regs, ICC_PMR_EL1);
    const ARMCPRegInfo *enable =
        get_arm_cp_reginfo(cpu->cp_regs, ICC_IGRPEN1_EL1);

    if (mask && enable) {
        mask->writefn(&cpu->env, mask, 0xff);
        enable->writefn(&cpu->env, enable, 1);
    }
}

/* The CPU waits at the entry point, in the state that CPU_ON would give it. */
static void suspend(CPUState *cs, run_on_cpu_data unused)
{
    ARMCPU *cpu = ARM_CPU(cs);
    CPUARMState *env = &cpu->env;
    Trbe *trbe = env->trace.trbe;
    bool narrow = !(env->xregs[0] & QEMU_PSCI_0_2_64BIT);
    uint64_t entry = narrow ? (uint32_t)env->xregs[2] : env->xregs[2];
    uint64_t context_id = narrow ? (uint32_t)env->xregs[3] : env->xregs[3];
    bool trbe_enabled;

    coresight_power_count_suspend();
    lose_power(cs, unused);
    trbe_enabled = trbe_is_enabled(trbe);
    reset_but_for_wake_sources(cpu);
    if (trbe_enabled) {
        trbe_resume(trbe);
    }

    arm_emulate_firmware_reset(cs, arm_feature(env, ARM_FEATURE_EL2) ? 2 : 1);
    env->xregs[0] = context_id;
    cpu_set_pc(cs, entry);
    arm_rebuild_hflags(env);
    open_gic_interface(cpu);
    cpu->power_state = PSCI_ON;
    cs->halted = 1;
}

void arm_trace_psci_call(ARMCPU *cpu)
{
    CPUState *cs = CPU(cpu);
    CPUARMState *env = &cpu->env;

    if (!env->trace.unit) {
        return;
    }
    trace_unit_flush(env->trace.unit);

    /* Queued work runs outside the execution loop, as a reset must. */
    switch (is_a64(env) ? env->xregs[0] : env->regs[0]) {
    case QEMU_PSCI_0_1_FN_CPU_OFF:
    case QEMU_PSCI_0_2_FN_CPU_OFF:
        async_run_on_cpu(cs, lose_power, RUN_ON_CPU_NULL);
        break;
    case QEMU_PSCI_0_2_FN_CPU_SUSPEND:
    case QEMU_PSCI_0_2_FN64_CPU_SUSPEND:
        if (coresight_power_has_idle_states() && is_a64(env) &&
            (uint32_t)env->xregs[1] == CORESIGHT_POWER_DOWN_STATE) {
            async_run_on_cpu(cs, suspend, RUN_ON_CPU_NULL);
            cs->exception_index = EXCP_HLT;
            cs->halted = 1;
            cpu_loop_exit(cs);
        }
        break;
    default:
        break;
    }
}
