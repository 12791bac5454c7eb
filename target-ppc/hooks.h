/*
 * What QEMU's PowerPC target and e500 machines call for the performance monitor
 *
 * Each hook does nothing on a CPU that has no monitor. Those on busy paths go
 * through E500_PMU_HOOK(), and cost one test while the monitor is idle.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_PPC_E500_PMU_HOOKS_H
#define TARGET_PPC_E500_PMU_HOOKS_H

#include "cpu.h"

#if defined(CONFIG_USER_ONLY) || !defined(CONFIG_TCG)
#define e500_pmu_create(cpu) ((void)0)
#define e500_pmu_input_raised(env, irq) ((void)0)
#define E500_PMU_HOOK(hook, env, ...) ((void)0)
#else
/* Give a realized CPU its monitor, if the accelerator is TCG. */
void e500_pmu_create(PowerPCCPU *cpu);

/* An input has risen; @irq is a PPC_INTERRUPT_*. Any thread, under the BQL. */
void e500_pmu_input_raised(CPUPPCState *env, int irq);

/* Call e500_pmu_on_HOOK() if the monitor is at work. */
#define E500_PMU_HOOK(hook, env, ...)                                          \
    do {                                                                       \
        if (unlikely((env)->e500_hflags)) {                                    \
            e500_pmu_on_##hook(env, ##__VA_ARGS__);                            \
        }                                                                      \
    } while (0)
#endif

/* The CPU stops running for now. */
void e500_pmu_on_exit(CPUPPCState *env);

/* The CPU is about to choose among its pending interrupts. */
void e500_pmu_on_poll(CPUPPCState *env);

/* The MSR may have changed, with the last instruction or with an interrupt. */
void e500_pmu_on_msr(CPUPPCState *env);

/* An interrupt is being taken, under the MSR of the interrupted code. */
void e500_pmu_on_exception(CPUPPCState *env, int excp);

/* @tb is abandoned before the instruction at env->nip. */
void e500_pmu_on_unwind(CPUPPCState *env, const TranslationBlock *tb);

/* After e500_pmu_create(): migrate the core's inputs and its time base too. */
void e500_register_migration(CPUPPCState *env);

/* Rebuild a migrated Book E CPU's vectors, which QEMU leaves at zero. */
void e500_restore_vectors(CPUPPCState *env);

#endif
