/*
 * Shared by the files of this directory.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_CORESIGHT_INTERNALS_H
#define TARGET_ARM_CORESIGHT_INTERNALS_H

#include "cpu.h"
#include "target/arm/cpu-features.h"
#include "target/arm/internals.h"
#include "target/arm/coresight/hooks.h"

FIELD(TRFCR, E0TRE, 0, 1)
/* E1TRE or E2TRE: the level that the register belongs to. */
FIELD(TRFCR, EXTRE, 1, 1)
FIELD(TRFCR, CX, 3, 1)
FIELD(TRFCR, TS, 5, 2)

/* Whether EL1 owns the trace buffer, and whether it may program it. */
FIELD(MDCR_EL2, E2TB_ACCESS, 24, 1)
FIELD(MDCR_EL2, E2TB_EL1, 25, 1)
/* The same for the two Security states. */
FIELD(MDCR_EL3, NSTB_ACCESS, 24, 1)
FIELD(MDCR_EL3, NSTB_NON_SECURE, 25, 1)
FIELD(MDCR_EL3, STE, 18, 1)

/* The translation regime that the trace buffer's addresses are in. */
typedef struct ARMTraceOwner {
    ARMSecuritySpace space;
    int el;
    bool el2_enabled;
} ARMTraceOwner;

ARMTraceOwner arm_trace_buffer_owner(CPUARMState *env);

void arm_trace_define_filter_regs(ARMCPU *cpu);
void arm_trace_define_unit_regs(ARMCPU *cpu);
void arm_trace_define_buffer_regs(ARMCPU *cpu);

/* The PC as the trace unit wants it. */
static inline uint64_t arm_trace_pc(CPUARMState *env)
{
    if (is_a64(env)) {
        return env->pc & ~3ULL;
    }
    return env->thumb ? env->regs[15] | ETM_ADDRESS_T32 : env->regs[15] & ~3U;
}

#endif
