/*
 * What QEMU's Arm CPU calls so that a trace unit can follow it. The hooks of
 * the translators are in translate.h. All do nothing if the CPU has no unit.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_CORESIGHT_HOOKS_H
#define TARGET_ARM_CORESIGHT_HOOKS_H

#include "cpu.h"

/* Before the system registers are defined, which fixes the ID registers. */
bool arm_trace_realize(ARMCPU *cpu, Error **errp);

/* Before the CPU's state is lost. */
void arm_trace_reset(ARMCPU *cpu);

/* What firmware does for a kernel that it starts in Non-secure state. */
void arm_trace_emulate_firmware(CPUARMState *env);

/* Before the CPU takes exception cs->exception_index. */
void arm_trace_exception(ARMCPU *cpu);

/* The WFI or WFIT of @size bytes before the PC is about to halt the CPU. */
void arm_trace_halt(CPUARMState *env, unsigned size);

/* Before QEMU serves a PSCI call. This does not return from a power-down. */
void arm_trace_psci_call(ARMCPU *cpu);

/* AArch32 can lower its level with no exception return. */
void arm_trace_cpsr_written(CPUARMState *env, uint32_t mask);

void arm_trace_software_increment(CPUARMState *env, uint64_t value);

static inline bool isar_feature_aa64_trf(const ARMISARegisters *id)
{
    return FIELD_EX64(id->id_aa64dfr0, ID_AA64DFR0, TRACEFILT) != 0;
}

uint32_t arm_trace_leave_window(CPUARMState *env);

static inline bool arm_trace_in_window(const TracePort *port, vaddr pc)
{
    return likely(!port->watch) || pc - port->window_start < port->window_size;
}

/* The flags that say how the block at @pc must be instrumented. */
static inline uint32_t arm_trace_tb_flags(CPUARMState *env, vaddr pc)
{
#ifdef CONFIG_USER_ONLY
    return 0;
#else
    const TracePort *port = &env->trace;

    if (!arm_trace_in_window(port, pc)) {
        return arm_trace_leave_window(env) << R_TBFLAG_ANY_TRACE_SHIFT;
    }
    return port->tb_mode << R_TBFLAG_ANY_TRACE_SHIFT;
#endif
}

#endif
