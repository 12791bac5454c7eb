/*
 * The CPU's state as its trace unit sees it: context, prohibited regions and
 * time. Arm ARM (DDI 0487), chapter D3 and section D6.3.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/trbe.h"
#include "target/arm/coresight/internals.h"

FIELD(OSLSR_EL1, OSLK, 1, 1)

/* TRFCR_ELx.TS */
enum {
    TIME_VIRTUAL = 1,
    TIME_GUEST_PHYSICAL = 2
};

/* Under a hypervisor's TGE, EL0 belongs to EL2. */
static int controlling_level(CPUARMState *env, int el)
{
    if (el == 0) {
        return arm_hcr_el2_eff(env) & HCR_TGE ? 2 : 1;
    }
    return el;
}

/* MDCR_EL3.RLTE is not implemented, so a Realm is never traced. */
static bool is_prohibited(CPUARMState *env, int el, ARMSecuritySpace space)
{
    ARMTraceOwner owner;
    int controller;

    if (el == 3 || space == ARMSS_Realm) {
        return true;
    }
    if (space == ARMSS_Secure && arm_feature(env, ARM_FEATURE_EL3) &&
        !FIELD_EX64(env->cp15.mdcr_el3, MDCR_EL3, STE)) {
        return true;
    }
    controller = controlling_level(env, el);
    if (!(env->cp15.trfcr_el[controller] &
          (el ? R_TRFCR_EXTRE_MASK : R_TRFCR_E0TRE_MASK))) {
        return true;
    }
    if (!trbe_is_enabled(env->trace.trbe)) {
        return false;
    }
    owner = arm_trace_buffer_owner(env);
    return space != owner.space || controller > owner.el;
}

void trace_cpu_context(CPUState *cs, bool self_hosted, TraceContext *context)
{
    CPUARMState *env = cpu_env(cs);
    int el = arm_current_el(env);
    ARMSecuritySpace space = arm_security_space(env);
    bool filtered = self_hosted && cpu_isar_feature(aa64_trf, ARM_CPU(cs));

    context->os_locked = FIELD_EX64(env->cp15.oslsr_el1, OSLSR_EL1, OSLK);
    context->prohibited = filtered && is_prohibited(env, el, space);
    if (context->prohibited) {
        return;
    }

    context->vmid_hidden =
        !arm_is_el2_enabled(env) ||
        (filtered && !FIELD_EX64(env->cp15.trfcr_el[2], TRFCR, CX));
    context->etm = (EtmContext){
        .context_id = env->cp15.contextidr_el[1],
        .vmid = context->vmid_hidden ? 0 : env->cp15.contextidr_el[2],
        .el = el,
        .aarch64 = is_a64(env),
        .non_secure = !arm_space_is_secure(space),
    };
    context->vttbr_vmid = context->vmid_hidden ? 0 : env->cp15.vttbr_el2 >> 48;
}

static uint64_t physical_offset(CPUARMState *env)
{
    bool allowed =
        !arm_feature(env, ARM_FEATURE_EL3) || (env->cp15.scr_el3 & SCR_ECVEN);

    return allowed && FIELD_EX64(env->cp15.cnthctl_el2, CNTHCTL, ECV)
               ? env->cp15.cntpoff_el2
               : 0;
}

/* CoreSight's own time, without FEAT_TRF, is the physical count too. */
uint64_t trace_cpu_time(CPUState *cs, bool self_hosted)
{
    CPUARMState *env = cpu_env(cs);
    uint64_t count = gt_get_countervalue(env);
    unsigned source = FIELD_EX64(env->cp15.trfcr_el[2], TRFCR, TS)
                          ?: FIELD_EX64(env->cp15.trfcr_el[1], TRFCR, TS);

    if (self_hosted && source == TIME_VIRTUAL) {
        return count - env->cp15.cntvoff_el2;
    }
    if (self_hosted && source == TIME_GUEST_PHYSICAL) {
        return count - physical_offset(env);
    }
    return count;
}
