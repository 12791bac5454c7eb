/*
 * What QEMU's PowerPC target and e500 machines call for the performance monitor
 *
 * Each hook does nothing on a CPU that has no monitor.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_PPC_E500_PMU_HOOKS_H
#define TARGET_PPC_E500_PMU_HOOKS_H

#include "cpu.h"

/* Give a realized CPU its monitor, if the accelerator is TCG. */
void e500_pmu_create(PowerPCCPU *cpu);

/* Between instructions: make the counters and the interrupt request current. */
void e500_pmu_sync(CPUPPCState *env);

/* The MSR may have changed, with the last instruction or with an interrupt. */
void e500_pmu_msr_changed(CPUPPCState *env);

/* An interrupt is being taken; the MSR is still that of the interrupted code.
 */
void e500_pmu_exception(CPUPPCState *env, int excp);

/* An input has risen; @irq is a PPC_INTERRUPT_*. Any thread, under the BQL. */
void e500_pmu_input_raised(CPUPPCState *env, int irq);

/* @tb is abandoned before the instruction at env->nip. */
void e500_pmu_unwind(CPUPPCState *env, const TranslationBlock *tb);

/* Rebuild a migrated Book E CPU's vectors, which QEMU leaves at zero. */
void e500_restore_vectors(CPUPPCState *env);

#endif
