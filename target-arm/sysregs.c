/*
 * The system registers of FEAT_TRF, the trace unit and the trace buffer unit,
 * and their traps. Arm ARM (DDI 0487), section D24.4.
 *
 * The devices migrate their own registers. Those are ARM_CP_NO_RAW here, so
 * that neither migration nor a debugger sets off their side effects.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/trace-unit.h"
#include "hw/coresight/trbe.h"
#include "target/arm/coresight/internals.h"
#include "target/arm/cpregs.h"

/* Where FEAT_NV2 redirects TRFCR_EL1 to. */
#define NV2_OFFSET_TRFCR 0x880

/* The fine-grained trap at this bit of HDFGRTR_EL2 and HDFGWTR_EL2. */
#define FINE_TRAP(bit) (FGT_HDFGRTR | (bit))
#define UNIT_TRAP(name) FINE_TRAP(R_HDFGRTR_EL2_##name##_SHIFT)

static bool el2_can_trap(CPUARMState *env)
{
    return arm_current_el(env) == 1 && arm_is_el2_enabled(env);
}

static bool el3_can_trap(CPUARMState *env)
{
    return arm_current_el(env) < 3 && arm_feature(env, ARM_FEATURE_EL3);
}

static CPAccessResult filter_access(CPUARMState *env, const ARMCPRegInfo *ri,
                                    bool isread)
{
    if (el2_can_trap(env) && (env->cp15.mdcr_el2 & MDCR_TTRF)) {
        return CP_ACCESS_TRAP_EL2;
    }
    if (el3_can_trap(env) && (env->cp15.mdcr_el3 & MDCR_TTRF)) {
        return CP_ACCESS_TRAP_EL3;
    }
    return CP_ACCESS_OK;
}

static void filter_write(CPUARMState *env, const ARMCPRegInfo *ri,
                         uint64_t value)
{
    uint64_t mask = R_TRFCR_E0TRE_MASK | R_TRFCR_EXTRE_MASK | R_TRFCR_TS_MASK;
    bool is_el2 = ri->fieldoffset == offsetof(CPUARMState, cp15.trfcr_el[2]);

    raw_write(env, ri, value & (is_el2 ? mask | R_TRFCR_CX_MASK : mask));
}

void arm_trace_define_filter_regs(ARMCPU *cpu)
{
    static const ARMCPRegInfo regs[] = {
        { .name = "TRFCR_EL1",
          .state = ARM_CP_STATE_AA64,
          .opc0 = 3,
          .opc1 = 0,
          .crn = 1,
          .crm = 2,
          .opc2 = 1,
          .access = PL1_RW,
          .accessfn = filter_access,
          .fgt = FGT_HDFGWTR | R_HDFGWTR_EL2_TRFCR_EL1_SHIFT,
          .nv2_redirect_offset = NV2_OFFSET_TRFCR | NV2_REDIR_NV1,
          .fieldoffset = offsetof(CPUARMState, cp15.trfcr_el[1]),
          .writefn = filter_write },
        { .name = "TRFCR_EL2",
          .state = ARM_CP_STATE_AA64,
          .opc0 = 3,
          .opc1 = 4,
          .crn = 1,
          .crm = 2,
          .opc2 = 1,
          .access = PL2_RW,
          .accessfn = filter_access,
          .fieldoffset = offsetof(CPUARMState, cp15.trfcr_el[2]),
          .writefn = filter_write },
    };

    define_arm_cp_regs(cpu, regs);
}

static bool el2_traps_unit(CPUARMState *env)
{
    if (arm_hcr_el2_eff(env) & HCR_E2H) {
        return FIELD_EX64(env->cp15.cptr_el[2], CPTR_EL2, TTA);
    }
    return FIELD_EX64(env->cp15.cptr_el[2], HCPTR, TTA);
}

/* QEMU tests the fine-grained traps after this, and before a trap to EL3. */
static CPAccessResult unit_access(CPUARMState *env, const ARMCPRegInfo *ri,
                                  bool isread)
{
    int el = arm_current_el(env);

    if (el == 1 && FIELD_EX64(env->cp15.cpacr_el1, CPACR_EL1, TTA)) {
        return CP_ACCESS_TRAP_EL1;
    }
    if (el < 3 && arm_is_el2_enabled(env) && el2_traps_unit(env)) {
        return CP_ACCESS_TRAP_EL2;
    }
    if (FIELD_EX64(env->cp15.cptr_el[3], CPTR_EL3, TTA)) {
        return CP_ACCESS_TRAP_EL3;
    }
    return CP_ACCESS_OK;
}

/* The encoding of a trace unit's register is its offset, shuffled. */
static unsigned unit_offset(const ARMCPRegInfo *ri)
{
    return (ri->crn << 7 | ri->opc2 << 4 | ri->crm) * 4;
}

static uint64_t unit_read(CPUARMState *env, const ARMCPRegInfo *ri)
{
    TraceUnit *tu = env->trace.unit;
    uint64_t value = trace_regs_read(tu, unit_offset(ri));

    coresight_trace_access(&tu->parent_obj, unit_offset(ri), value, false);
    return value;
}

static void unit_write(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t value)
{
    TraceUnit *tu = env->trace.unit;

    coresight_trace_access(&tu->parent_obj, unit_offset(ri), value, true);
    trace_regs_write(tu, ri->opaque, unit_offset(ri), value);
}

/* An absent register is defined only so that the rule checker can name it. */
static CPAccessResult absent_access(CPUARMState *env, const ARMCPRegInfo *ri,
                                    bool isread)
{
    CoreSightComponent *c = &env->trace.unit->parent_obj;

    if (isread) {
        coresight_bad_read(c, unit_offset(ri));
    } else {
        coresight_bad_write(c, unit_offset(ri));
    }
    return CP_ACCESS_UNDEFINED;
}

static FGTBit unit_trap(const TraceRegister *reg)
{
    switch (reg->offset) {
    case A_TRCAUTHSTATUS:
        return UNIT_TRAP(TRCAUTHSTATUS);
    case A_TRCAUXCTLR:
        return UNIT_TRAP(TRCAUXCTLR);
    case A_TRCCLAIMSET:
    case A_TRCCLAIMCLR:
        return UNIT_TRAP(TRCCLAIM);
    case A_TRCCNTVR:
        return UNIT_TRAP(TRCCNTVRn);
    case A_TRCDEVARCH:
    case A_TRCDEVID:
    case A_TRCIDR0:
    case A_TRCIDR8:
        return UNIT_TRAP(TRCID);
    case A_TRCIMSPEC0:
        return UNIT_TRAP(TRCIMSPECN);
    case A_TRCOSLAR:
        return FGT_HDFGWTR | R_HDFGWTR_EL2_TRCOSLAR_SHIFT;
    case A_TRCOSLSR:
        return UNIT_TRAP(TRCOSLSR);
    case A_TRCPRGCTLR:
        return UNIT_TRAP(TRCPRGCTLR);
    case A_TRCSEQSTR:
        return UNIT_TRAP(TRCSEQSTR);
    case A_TRCSSCSR:
        return UNIT_TRAP(TRCSSCSRN);
    case A_TRCSTATR:
        return UNIT_TRAP(TRCSTATR);
    case A_TRCVICTLR:
        return UNIT_TRAP(TRCVICTLR);
    default:
        return UNIT_TRAP(TRC);
    }
}

void arm_trace_define_unit_regs(ARMCPU *cpu)
{
    for (unsigned word = 0; word < CORESIGHT_REGS_SIZE / 4; word++) {
        const TraceRegister *reg =
            trace_regs_find(cpu->env.trace.unit, word * 4);
        ARMCPRegInfo info = {
            .name = "TRC_ABSENT",
            .state = ARM_CP_STATE_AA64,
            .opc0 = 2,
            .opc1 = 1,
            .crn = extract32(word, 7, 3),
            .crm = extract32(word, 0, 4),
            .opc2 = extract32(word, 4, 3),
            .access = PL1_RW,
            .type = ARM_CP_NO_RAW | ARM_CP_NO_GDB,
            .accessfn = absent_access,
            .readfn = unit_read,
            .writefn = unit_write,
        };

        if (reg) {
            info.name = reg->name;
            info.access = (reg->flags & TRACE_REG_READ ? PL1_R : 0) |
                          (reg->flags & TRACE_REG_WRITE ? PL1_W : 0);
            /* Linux writes some eighty of these at each context switch. */
            if (!(reg->flags & TRACE_REG_CONTROL)) {
                info.type |= ARM_CP_SUPPRESS_TB_END;
            }
            info.accessfn = unit_access;
            info.fgt = unit_trap(reg);
        } else if (word >= TRACE_REG_WORDS) {
            continue;
        }
        define_one_arm_cp_reg_with_opaque(cpu, &info, (void *)reg);
    }
}

static bool state_owns_buffer(CPUARMState *env)
{
    return arm_security_space_below_el3(env) ==
           arm_trace_buffer_owner(env).space;
}

static CPAccessResult buffer_access(CPUARMState *env, const ARMCPRegInfo *ri,
                                    bool isread)
{
    if (el2_can_trap(env) &&
        !FIELD_EX64(env->cp15.mdcr_el2, MDCR_EL2, E2TB_ACCESS)) {
        return CP_ACCESS_TRAP_EL2;
    }
    if (el3_can_trap(env) &&
        !(FIELD_EX64(env->cp15.mdcr_el3, MDCR_EL3, NSTB_ACCESS) &&
          state_owns_buffer(env))) {
        return CP_ACCESS_TRAP_EL3;
    }
    return CP_ACCESS_OK;
}

static uint64_t buffer_read(CPUARMState *env, const ARMCPRegInfo *ri)
{
    uint64_t value = trbe_read_register(env->trace.trbe, ri->opc2);
    int el = arm_current_el(env);

    if (ri->opc2 == TRBIDR && el < 3 &&
        (!state_owns_buffer(env) || el < arm_trace_buffer_owner(env).el)) {
        value |= R_TRBIDR_P_MASK;
    }
    return value;
}

static void buffer_write(CPUARMState *env, const ARMCPRegInfo *ri,
                         uint64_t value)
{
    trbe_write_register(env->trace.trbe, ri->opc2, value);
}

void arm_trace_define_buffer_regs(ARMCPU *cpu)
{
    static const struct {
        TrbeRegister op2;
        unsigned trap_bit; /* in HDFGRTR_EL2, which QEMU has no names for */
    } regs[] = {
        { TRBBASER, 50 }, { TRBIDR, 51 }, { TRBLIMITR, 52 }, { TRBMAR, 53 },
        { TRBPTR, 54 },   { TRBSR, 55 },  { TRBTRG, 56 },
    };

    for (size_t i = 0; i < ARRAY_SIZE(regs); i++) {
        bool is_id = regs[i].op2 == TRBIDR;
        ARMCPRegInfo info = {
            .name = trbe_register_name(regs[i].op2),
            .state = ARM_CP_STATE_AA64,
            .opc0 = 3,
            .opc1 = 0,
            .crn = 9,
            .crm = 11,
            .opc2 = regs[i].op2,
            .access = is_id ? PL1_R : PL1_RW,
            /* An access flushes the trace, which can read the clock. */
            .type = ARM_CP_NO_RAW | ARM_CP_NO_GDB | ARM_CP_IO,
            .accessfn = is_id ? NULL : buffer_access,
            .fgt = FINE_TRAP(regs[i].trap_bit),
            .readfn = buffer_read,
            .writefn = buffer_write,
        };

        define_one_arm_cp_reg(cpu, &info);
    }
}
