/*
 * Who owns the trace buffer, and where its addresses lead.
 * Arm ARM (DDI 0487), section D6.3.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/checker.h"
#include "hw/coresight/trbe.h"
#include "target/arm/coresight/internals.h"

ARMTraceOwner arm_trace_buffer_owner(CPUARMState *env)
{
    ARMTraceOwner owner = { .space = ARMSS_NonSecure, .el = 1 };

    if (arm_feature(env, ARM_FEATURE_EL3) &&
        !FIELD_EX64(env->cp15.mdcr_el3, MDCR_EL3, NSTB_NON_SECURE)) {
        owner.space = ARMSS_Secure;
    }
    owner.el2_enabled = arm_is_el2_enabled_secstate(env, owner.space);
    if (owner.el2_enabled &&
        !FIELD_EX64(env->cp15.mdcr_el2, MDCR_EL2, E2TB_EL1)) {
        owner.el = 2;
    }
    return owner;
}

uint32_t trace_cpu_buffer_owner(CPUState *cs)
{
    ARMTraceOwner owner = arm_trace_buffer_owner(cpu_env(cs));

    return owner.space << 2 | owner.el;
}

/* The writes are privileged whatever level runs, and ignore PAN. */
static ARMMMUIdx owning_regime(CPUARMState *env, const ARMTraceOwner *owner,
                               bool physical)
{
    uint64_t hcr = arm_hcr_el2_eff_secstate(env, owner->space);
    bool secure = owner->space == ARMSS_Secure;

    if (!physical) {
        if (owner->el == 1) {
            return ARMMMUIdx_E10_1;
        }
        return hcr & HCR_E2H ? ARMMMUIdx_E20_2 : ARMMMUIdx_E2;
    }
    if (owner->el == 1 && (hcr & (HCR_VM | HCR_DC))) {
        return secure ? ARMMMUIdx_Stage2_S : ARMMMUIdx_Stage2;
    }
    return arm_space_to_phys(owner->space);
}

static unsigned fault_class(const ARMMMUFaultInfo *fault, ARMMMUIdx regime)
{
    if (fault->gpcf != GPCF_None && fault->gpcf != GPCF_Fail) {
        return TRBE_EC_GRANULE_CHECK;
    }
    return fault->stage2 || regime_is_stage2(regime) ? TRBE_EC_STAGE2_ABORT
                                                     : TRBE_EC_STAGE1_ABORT;
}

bool trace_cpu_translate(CPUState *cs, uint64_t pointer, bool physical,
                         TraceTranslation *result)
{
    CPUARMState *env = cpu_env(cs);
    ARMTraceOwner owner = arm_trace_buffer_owner(env);
    ARMMMUIdx regime = owning_regime(env, &owner, physical);
    GetPhysAddrResult walk = { 0 };
    ARMMMUFaultInfo fault = { 0 };

    /*
     * Once SCR_EL3 has left the owner's state, D6.11 lets the access be "not
     * allowed". QEMU would abort on this walk, taking Secure EL2 for AArch32.
     */
    if (regime == ARMMMUIdx_Stage2_S && !arm_el_is_aa64(env, 2)) {
        result->exception_class = TRBE_EC_OTHER;
        result->fault_status = 0;
        return false;
    }
    if (get_phys_addr(env, pointer, MMU_DATA_STORE, 0, regime, &walk, &fault)) {
        result->exception_class = fault_class(&fault, regime);
        result->fault_status = result->exception_class == TRBE_EC_GRANULE_CHECK
                                   ? 0
                                   : arm_fi_to_lfsc(&fault);
        return false;
    }
    result->as = arm_addressspace(cs, walk.f.attrs);
    result->address = walk.f.phys_addr;
    result->attrs = walk.f.attrs;
    return true;
}
