/*
 * The events in a CPU's life that its trace unit hears of.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/translation-block.h"
#include "hw/coresight/trace-unit.h"
#include "hw/coresight/trbe.h"
#include "target/arm/coresight/internals.h"

#define HELPER_H "target/arm/coresight/helper.h"
#include "exec/helper-proto.h.inc"

/* ESR_ELx.InD of a granule protection check: it was an instruction fetch. */
#define GPC_INSTRUCTION BIT(20)

TracePort *trace_cpu_port(CPUState *cs)
{
    return &cpu_env(cs)->trace;
}

uint64_t trace_cpu_pc(CPUState *cs)
{
    return arm_trace_pc(cpu_env(cs));
}

void trace_cpu_whereabouts(CPUState *cs, uint64_t *pc, uint64_t *link)
{
    CPUARMState *env = cpu_env(cs);
    uint64_t x30 = env->xregs[30];
    ARMVAParameters va;

    *pc = arm_trace_pc(env) & ~ETM_ADDRESS_T32;
    *link = env->regs[14];
    if (is_a64(env)) {
        /* Strip a pointer authentication code. */
        va =
            aa64_va_parameters(env, x30, arm_stage1_mmu_idx(env), false, false);
        *link = va.tsz ? deposit64(x30, 64 - va.tsz, va.tsz, -va.select) : x30;
    }
}

static void level_changed(ARMCPU *cpu, void *opaque)
{
    trace_unit_invalidate(opaque);
}

bool arm_trace_realize(ARMCPU *cpu, Error **errp)
{
    CPUARMState *env = &cpu->env;
    TraceUnit *tu = env->trace.unit;
    uint64_t *dfr0 = &cpu->isar.id_aa64dfr0;
    TraceCpuInfo info;

    if (!tu) {
        return true;
    }
    info = (TraceCpuInfo){
        .mpidr = arm_cpu_mp_affinity(cpu) | BIT(31),
        .part_number = FIELD_EX64(cpu->midr, MIDR_EL1, PARTNUM),
        .el2 = arm_feature(env, ARM_FEATURE_EL2),
        .el3 = arm_feature(env, ARM_FEATURE_EL3),
        .secure_el2 = arm_feature(env, ARM_FEATURE_EL2) &&
                      cpu_isar_feature(aa64_sel2, cpu),
        .vhe = cpu_isar_feature(aa64_vh, cpu),
        .pointer_auth = cpu_isar_feature(aa64_pauth, cpu),
    };
    if (!trace_unit_attach(tu, &info, errp)) {
        return false;
    }

    if (tu->design.filter_controls) {
        *dfr0 = FIELD_DP64(*dfr0, ID_AA64DFR0, TRACEFILT, 1);
        arm_trace_define_filter_regs(cpu);
    }
    if (tu->design.memory_mapped) {
        cpu->isar.id_dfr0 = FIELD_DP32(cpu->isar.id_dfr0, ID_DFR0, MMAPTRC, 1);
    } else {
        *dfr0 = FIELD_DP64(*dfr0, ID_AA64DFR0, TRACEVER, 1);
        arm_trace_define_unit_regs(cpu);
    }
    if (env->trace.trbe) {
        *dfr0 = FIELD_DP64(*dfr0, ID_AA64DFR0, TRACEBUFFER, 1);
        arm_trace_define_buffer_regs(cpu);
    }
    arm_register_el_change_hook(cpu, level_changed, tu);
    return true;
}

/*
 * CPUs share translated code unless they are in different clusters. They must
 * not if their trace hardware differs, since its registers then do.
 */
static void separate_translations(CPUState *cs, const TracePort *port)
{
    const TraceDesign *d = &port->unit->design;
    unsigned kind =
        d->ete | d->memory_mapped << 1 | !!port->trbe << 2 | d->wfx_is_p0 << 3;

    cs->tcg_cflags =
        (cs->tcg_cflags & ~CF_CLUSTER_MASK) | kind << CF_CLUSTER_SHIFT;
}

/* This is a Warm reset, which the trace unit survives and can trace. */
void arm_trace_reset(ARMCPU *cpu)
{
    TracePort *port = &cpu->env.trace;

    if (port->unit) {
        /* The first reset is the first call after TCG has set the flags up. */
        separate_translations(CPU(cpu), port);
        trace_unit_exception(port->unit, ETM_EXCEPTION_RESET,
                             arm_trace_pc(&cpu->env));
        trace_unit_flush(port->unit);
        trace_unit_invalidate(port->unit);
    }
    if (port->trbe) {
        trbe_warm_reset(port->trbe);
    }
}

void arm_trace_emulate_firmware(CPUARMState *env)
{
    if (env->trace.trbe) {
        env->cp15.mdcr_el3 |=
            R_MDCR_EL3_NSTB_NON_SECURE_MASK | R_MDCR_EL3_NSTB_ACCESS_MASK;
    }
}

/* Tables D4-19 and D4-20 of the Arm ARM. */
static EtmException exception_type(CPUARMState *env, int index)
{
    uint32_t syndrome = env->exception.syndrome;
    bool to_aarch64 = arm_el_is_aa64(env, env->exception.target_el);

    switch (index) {
    case EXCP_IRQ:
    case EXCP_VIRQ:
    case EXCP_NMI:
    case EXCP_VINMI:
        return ETM_EXCEPTION_IRQ;
    case EXCP_FIQ:
    case EXCP_VFIQ:
    case EXCP_VFNMI:
        return ETM_EXCEPTION_FIQ;
    case EXCP_VSERR:
        return ETM_EXCEPTION_SYSTEM_ERROR;
    case EXCP_SWI:
    case EXCP_HVC:
    case EXCP_SMC:
        return ETM_EXCEPTION_CALL;
    default:
        break;
    }

    switch (syn_get_ec(syndrome)) {
    case EC_INSNABORT:
    case EC_INSNABORT_SAME_EL:
    case EC_BTITRAP:
        return ETM_EXCEPTION_INST_FAULT;
    case EC_DATAABORT:
    case EC_DATAABORT_SAME_EL:
    case EC_PACFAIL:
        return ETM_EXCEPTION_DATA_FAULT;
    case EC_GPC:
        return syndrome & GPC_INSTRUCTION ? ETM_EXCEPTION_INST_FAULT
                                          : ETM_EXCEPTION_DATA_FAULT;
    case EC_PCALIGNMENT:
    case EC_SPALIGNMENT:
        return to_aarch64 ? ETM_EXCEPTION_ALIGNMENT : ETM_EXCEPTION_INST_FAULT;
    case EC_BREAKPOINT:
    case EC_BREAKPOINT_SAME_EL:
    case EC_SOFTWARESTEP:
    case EC_SOFTWARESTEP_SAME_EL:
    case EC_AA32_BKPT:
    case EC_AA64_BKPT:
        return to_aarch64 ? ETM_EXCEPTION_INST_DEBUG : ETM_EXCEPTION_INST_FAULT;
    case EC_WATCHPOINT:
    case EC_WATCHPOINT_SAME_EL:
        return to_aarch64 ? ETM_EXCEPTION_DATA_DEBUG : ETM_EXCEPTION_DATA_FAULT;
    default:
        return ETM_EXCEPTION_TRAP;
    }
}

/* PSCI and semihosting calls never get here, and look like any instruction. */
void arm_trace_exception(ARMCPU *cpu)
{
    CPUARMState *env = &cpu->env;
    TraceUnit *tu = env->trace.unit;

    if (tu) {
        trace_unit_exception(tu, exception_type(env, CPU(cpu)->exception_index),
                             arm_trace_pc(env));
    }
}

void arm_trace_halt(CPUARMState *env, unsigned size)
{
    TracePort *port = &env->trace;
    uint64_t pc = arm_trace_pc(env);
    /* PSCI's CPU_SUSPEND halts by the same path, from inside an exception. */
    bool is_instruction = env_cpu(env)->exception_index < 0;

    if (is_instruction && port->tb_mode && port->unit->design.wfx_is_p0) {
        trace_unit_branch(port->unit, ETM_P0_TAKEN, pc - size, size, pc);
    }
    if (port->unit) {
        trace_unit_flush(port->unit);
    }
}

void arm_trace_cpsr_written(CPUARMState *env, uint32_t mask)
{
    if (env->trace.unit && (mask & CPSR_M)) {
        trace_unit_invalidate(env->trace.unit);
    }
}

void arm_trace_software_increment(CPUARMState *env, uint64_t value)
{
    unsigned counters = arm_current_el(env) < 2 && arm_is_el2_enabled(env)
                            ? env->cp15.mdcr_el2 & MDCR_HPMN
                            : pmu_num_counters(env);

    if (env->trace.unit && (value & (BIT(counters) - 1))) {
        trace_unit_software_increment(env->trace.unit);
    }
}

uint32_t arm_trace_leave_window(CPUARMState *env)
{
    trace_unit_resume(env->trace.unit, arm_trace_pc(env));
    return env->trace.tb_mode;
}

uint32_t HELPER(trace_log_full)(CPUARMState *env)
{
    return trace_unit_log_full(env->trace.unit, arm_trace_pc(env));
}

uint32_t HELPER(trace_branch)(CPUARMState *env, uint32_t p0, uint64_t address,
                              uint32_t size)
{
    return trace_unit_branch(env->trace.unit, p0, address, size,
                             arm_trace_pc(env));
}

void HELPER(trace_invalidate)(CPUARMState *env)
{
    trace_unit_invalidate(env->trace.unit);
}

void HELPER(trace_barrier)(CPUARMState *env)
{
    if (env->trace.trbe) {
        trbe_barrier(env->trace.trbe);
    } else {
        trace_unit_flush(env->trace.unit);
    }
}
