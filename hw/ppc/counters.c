/*
 * The e500 performance monitor: from events to counts, freezes and the
 * interrupt
 *
 * Counters are lazy. Arming works out how often each event may occur before the
 * top bit of some counter changes, which is all that software can notice
 * without reading a register. Events only use up that room; for instructions,
 * translated code does so itself, a block at a time, in env->e500_tally.
 * Settling adds what was used to the counters.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "hw/ppc/ppc.h"
#include "tcg/tcg.h"
#include "pmu.h"

#define UNLIMITED INT64_MAX

/* lmw and stmw have the most. */
#define MAX_MICRO_OPS 32

static E500Counter *counters_end(E500PMU *s)
{
    return s->counter + s->core->counters;
}

/* The bit of the time base that PMGC0 selects */
static unsigned time_base_bit(E500PMU *s)
{
    static const uint8_t bits[] = { 0, 8, 12, 16 };

    return bits[FIELD_EX32(s->pmgc0, PMGC0, TBSEL)];
}

/* Always with today's offset: writing the time base makes no transitions. */
static uint64_t time_base_at(E500PMU *s, int64_t ns)
{
    ppc_tb_t *tb = s->cpu->env.tb_env;

    return cpu_ppc_get_tb(tb, ns, tb->tb_offset);
}

/* How many changes of the selected bit it takes, from @tb, for it to rise */
static int64_t changes_until_rise(E500PMU *s, uint64_t tb)
{
    return 1 + extract64(tb, time_base_bit(s), 1);
}

static void settle_time_base(E500PMU *s)
{
    int64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
    uint64_t then = time_base_at(s, s->time_base_ns);
    unsigned bit = time_base_bit(s);
    int64_t changes =
        (time_base_at(s, now) - then + then % BIT_ULL(bit)) >> bit;

    s->time_base_ns = now;
    e500_pmu_count(s, E500_EV_TIME_BASE, changes);
    if ((s->pmgc0 & R_PMGC0_TBEE_MASK) &&
        changes >= changes_until_rise(s, then)) {
        s->time_base_condition = true;
    }
}

static void arm_time_base(E500PMU *s)
{
    uint64_t tb = time_base_at(s, s->time_base_ns);
    unsigned bit = time_base_bit(s);
    int64_t changes = s->room[E500_EV_TIME_BASE];
    uint64_t ticks;

    if ((s->pmgc0 & R_PMGC0_TBEE_MASK) && !s->time_base_condition) {
        changes = MIN(changes, changes_until_rise(s, tb));
    }
    if (changes > UINT32_MAX) {
        timer_del(s->time_base_timer);
        return;
    }
    ticks = (changes << bit) - tb % BIT_ULL(bit);
    /*
     * Under icount, to set a timer kicks the CPU, which arms the counters as it
     * stops: it would never get anywhere. To expire early does no harm.
     */
    timer_mod_anticipate(s->time_base_timer,
                         s->time_base_ns +
                             muldiv64_round_up(ticks, NANOSECONDS_PER_SECOND,
                                               s->cpu->env.tb_env->tb_freq));
}

static void advance(E500PMU *s, E500Counter *counter, uint64_t amount)
{
    uint64_t sum = counter->pmc + amount;
    uint64_t wraps = sum >> 32;

    counter->pmc = sum;
    if (!wraps) {
        return;
    }
    /* Each counter has one source, so a ring of chained ones never starts. */
    for (E500Counter *c = s->counter; c < counters_end(s); c++) {
        if (c->source == E500_EV_WRAP + (counter - s->counter)) {
            advance(s, c, wraps);
        }
    }
}

static void set_budget(E500PMU *s, int64_t insns)
{
    s->armed_budget = MIN(insns, E500_MAX_BUDGET);
    s->cpu->env.e500_tally = e500_price(s->armed_budget, false);
}

static void disarm(E500PMU *s)
{
    for (E500Counter *c = s->counter; c < counters_end(s); c++) {
        c->mark = s->room[c->source] = UNLIMITED;
        c->source = E500_EV_NOTHING;
    }
    set_budget(s, 0);
    s->watched_msr = 0;
    s->due = false;
}

void e500_pmu_settle(E500PMU *s)
{
    CPUPPCState *env = &s->cpu->env;
    int64_t insns = s->armed_budget - e500_budget(env);

    s->cycles += insns;
    e500_pmu_count(s, E500_EV_INSNS, insns);
    e500_pmu_count(s, E500_EV_MICRO_OPS, insns);
    e500_pmu_count(s, E500_EV_BRANCHES,
                   extract64(env->e500_tally, 0, E500_BUDGET_SHIFT));
    if (s->needs & E500_NEEDS_TIME_BASE) {
        settle_time_base(s);
    }
    for (E500Counter *c = s->counter; c < counters_end(s); c++) {
        advance(s, c, c->mark - s->room[c->source]);
    }
    disarm(s);
}

void e500_pmu_discard(E500PMU *s)
{
    for (int i = 0; i < E500_EV_COUNT; i++) {
        s->room[i] = UNLIMITED;
    }
    disarm(s);
}

static bool has_condition(E500PMU *s)
{
    for (E500Counter *c = s->counter; c < counters_end(s); c++) {
        if ((c->pmc & R_PMC_OV_MASK) && (c->pmlca & R_PMLCA_CE_MASK)) {
            return true;
        }
    }
    return s->time_base_condition;
}

/* The bits of PMLCa that freeze a counter under @msr */
static uint32_t freeze_bits(target_ulong msr)
{
    return R_PMLCA_FC_MASK |
           (msr & R_MSR_PR_MASK ? R_PMLCA_FCU_MASK : R_PMLCA_FCS_MASK) |
           (msr & R_MSR_PMM_MASK ? R_PMLCA_FCM1_MASK : R_PMLCA_FCM0_MASK) |
           (msr & R_MSR_GS_MASK ? R_PMLCA_FCGS1_MASK : R_PMLCA_FCGS0_MASK);
}

/* The bits of the MSR that @pmlca has a freeze for */
static target_ulong freezing_msr(uint32_t pmlca)
{
    return (pmlca & (R_PMLCA_FCU_MASK | R_PMLCA_FCS_MASK) ? R_MSR_PR_MASK : 0) |
           (pmlca & (R_PMLCA_FCM1_MASK | R_PMLCA_FCM0_MASK) ? R_MSR_PMM_MASK
                                                            : 0) |
           (pmlca & (R_PMLCA_FCGS1_MASK | R_PMLCA_FCGS0_MASK) ? R_MSR_GS_MASK
                                                              : 0);
}

static void arm_counters(E500PMU *s)
{
    uint32_t freezes = freeze_bits(s->cpu->env.msr);

    for (E500Counter *c = s->counter; c < counters_end(s); c++) {
        int64_t room = R_PMC_OV_MASK - (c->pmc & ~R_PMC_OV_MASK);

        if (c->selected == E500_EV_ABSENT || c->selected == E500_EV_NOTHING) {
            continue;
        }
        s->watched_msr |= freezing_msr(c->pmlca);
        if (c->pmlca & freezes) {
            continue;
        }
        c->source = e500_event_has_threshold(c->selected)
                        ? E500_EV_OVER_THRESHOLD + (c - s->counter)
                        : c->selected;
        s->room[c->source] = MIN(s->room[c->source], room);
    }
    for (E500Counter *c = s->counter; c < counters_end(s); c++) {
        c->mark = s->room[c->source];
    }
}

/* How many instructions, branches aside, are sure not to overrun any room */
static int64_t safe_insns(E500PMU *s)
{
    return MIN(s->room[E500_EV_INSNS],
               MAX(s->room[E500_EV_MICRO_OPS] / MAX_MICRO_OPS, 1));
}

void e500_pmu_arm(E500PMU *s)
{
    CPUPPCState *env = &s->cpu->env;
    bool condition = has_condition(s);
    /* The manual's tables disagree on whether PMIE clears. Here it stays. */
    bool request = condition && (s->pmgc0 & R_PMGC0_PMIE_MASK);

    if (condition && (s->pmgc0 & R_PMGC0_FCECE_MASK)) {
        s->pmgc0 |= R_PMGC0_FAC_MASK;
    }
    if (!(s->pmgc0 & R_PMGC0_FAC_MASK)) {
        arm_counters(s);
    }
    s->armed_msr = env->msr;
    /* Any of the instructions might be a branch. */
    set_budget(s, MIN(safe_insns(s), s->room[E500_EV_BRANCHES]));
    if (s->needs & E500_NEEDS_TIME_BASE) {
        arm_time_base(s);
    }
    if (request != s->request) {
        s->request = request;
        ppc_set_irq(s->cpu, PPC_INTERRUPT_EPERFM, request);
    }
}

void e500_pmu_update(E500PMU *s)
{
    e500_pmu_settle(s);
    e500_pmu_arm(s);
}

void e500_pmu_update_if_near(E500PMU *s)
{
    /* A budget this small may also be one that was stretched for one block. */
    if (s->due || e500_budget(&s->cpu->env) <= TCG_MAX_INSNS) {
        e500_pmu_update(s);
    }
}

unsigned e500_pmu_admit(E500PMU *s, unsigned insns)
{
    e500_pmu_update(s);
    insns = MIN(insns, safe_insns(s));
    /* There is always room for one branch. */
    set_budget(s, MAX(s->armed_budget, insns));
    return insns;
}

void e500_pmu_count_duration(E500PMU *s, E500Event event, uint64_t cycles)
{
    for (int i = 0; i < E500_THRESHOLD_COUNTERS; i++) {
        E500Counter *c = &s->counter[i];

        if (c->selected == event &&
            cycles > FIELD_EX32(c->pmlcb, PMLCB, THRESHOLD)
                         << FIELD_EX32(c->pmlcb, PMLCB, THRESHMUL)) {
            e500_pmu_count(s, E500_EV_OVER_THRESHOLD + i, 1);
        }
    }
}
