/*
 * What QEMU's PowerPC target calls for the e500 performance monitor
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/translation-block.h"
#include "hw/ppc/e500-pmu/pmu.h"
#include "hooks.h"

/* Going to the vector takes a cycle, so that no latency is 0. */
#define REDIRECT_CYCLES 1

void e500_pmu_on_exit(CPUPPCState *env)
{
    e500_pmu_update(env->e500_pmu);
}

void e500_pmu_on_poll(CPUPPCState *env)
{
    e500_pmu_update_if_near(env->e500_pmu);
    /*
     * "wrteei 0" leaves QEMU's request standing. Each poll would then take back
     * the budget that was stretched for a block, before the block could run.
     */
    if (!FIELD_EX64(env->msr, MSR, EE)) {
        ppc_maybe_interrupt(env);
    }
}

void e500_pmu_on_msr(CPUPPCState *env)
{
    E500PMU *s = env->e500_pmu;

    if ((env->msr ^ s->armed_msr) & s->watched_msr) {
        e500_pmu_update(s);
    }
}

void e500_pmu_on_unwind(CPUPPCState *env, const TranslationBlock *tb)
{
    target_ulong branch = (env->nip ^ tb->pc) & E500_NIP_BRANCH;

    env->nip ^= branch;
    env->e500_tally += e500_price(tb->icount - (env->nip - tb->pc) / 4, branch);
}

static uint64_t current_cycle(E500PMU *s)
{
    return s->cycles + s->armed_budget - e500_budget(&s->cpu->env);
}

static void time_inputs(CPUState *cs, run_on_cpu_data unused)
{
    E500PMU *s = cpu_env(cs)->e500_pmu;

    for (int i = 0; i < E500_INPUTS; i++) {
        if (s->input[i].raised) {
            s->input[i] =
                (E500Input){ .waiting = true, .since = current_cycle(s) };
        }
    }
}

void e500_pmu_input_raised(CPUPPCState *env, int irq)
{
    E500PMU *s = env->e500_pmu;
    CPUState *cs = env_cpu(env);
    bool timed;

    if (!s || (irq != PPC_INTERRUPT_EXT && irq != PPC_INTERRUPT_CEXT)) {
        return;
    }
    timed = qatomic_read(&s->needs) & E500_NEEDS_LATENCY;
    s->input[irq == PPC_INTERRUPT_EXT ? E500_INPUT_EXTERNAL
                                      : E500_INPUT_CRITICAL] =
        (E500Input){ .raised = timed };
    if (!timed) {
        return;
    }
    /* Only the CPU's own thread can tell how far it has come. */
    if (cs == current_cpu) {
        time_inputs(cs, RUN_ON_CPU_NULL);
    } else {
        async_run_on_cpu(cs, time_inputs, RUN_ON_CPU_NULL);
    }
}

static void count_latency(E500PMU *s, E500Input *input, E500Event since_raised,
                          E500Event since_enabled)
{
    uint64_t masked = input->waiting ? current_cycle(s) - input->since : 0;

    *input = (E500Input){ .waiting = false };
    e500_pmu_count_duration(s, since_raised, masked + REDIRECT_CYCLES);
    /* No instruction completes while an enabled interrupt is pending. */
    e500_pmu_count_duration(s, since_enabled, REDIRECT_CYCLES);
}

void e500_pmu_on_exception(CPUPPCState *env, int excp)
{
    E500PMU *s = env->e500_pmu;

    e500_pmu_count(s, E500_EV_INTERRUPTS, 1);
    switch (excp) {
    case POWERPC_EXCP_EXTERNAL:
        e500_pmu_count(s, E500_EV_EXTERNAL_INTERRUPTS, 1);
        count_latency(s, &s->input[E500_INPUT_EXTERNAL],
                      E500_EV_EXTERNAL_LATENCY,
                      E500_EV_EXTERNAL_PENDING_LATENCY);
        break;
    case POWERPC_EXCP_CRITICAL:
        e500_pmu_count(s, E500_EV_CRITICAL_INTERRUPTS, 1);
        count_latency(s, &s->input[E500_INPUT_CRITICAL],
                      E500_EV_CRITICAL_LATENCY,
                      E500_EV_CRITICAL_PENDING_LATENCY);
        break;
    case POWERPC_EXCP_DTLB:
    case POWERPC_EXCP_ITLB:
        e500_pmu_count(s, E500_EV_TLB_ERRORS, 1);
        break;
    case POWERPC_EXCP_SYSCALL:
        e500_pmu_count(s, E500_EV_CALLS_AND_TRAPS, 1);
        break;
    case POWERPC_EXCP_PROGRAM:
        e500_pmu_count(s, E500_EV_CALLS_AND_TRAPS,
                       (env->error_code & ~0xf) == POWERPC_EXCP_TRAP);
        break;
    case POWERPC_EXCP_EPERFM:
        /* Software has no other way to acknowledge a time-base condition. */
        e500_pmu_settle(s);
        s->time_base_condition = false;
        e500_pmu_arm(s);
        break;
    default:
        break;
    }
    e500_pmu_update_if_near(s);
}
