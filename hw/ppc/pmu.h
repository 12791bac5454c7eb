/*
 * The performance monitor of the e500 cores
 *
 * QEMU interface:
 *  + QOM property "cpu": the core, which must be realized
 *  + QOM property "miss-cycles": how long every L1 miss lasts, as far as the
 *    threshold events are concerned
 *
 * It has no memory region and no interrupt line: the CPU reaches it through
 * mfpmr and mtpmr, and it raises PPC_INTERRUPT_EPERFM. Only the CPU's own
 * thread uses it while the machine runs, unless a comment says otherwise.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_PPC_E500_PMU_PMU_H
#define HW_PPC_E500_PMU_PMU_H

#include "cpu.h"
#include "hw/qdev-core.h"
#include "cache.h"
#include "events.h"
#include "operation.h"
#include "predictor.h"
#include "tlb.h"

#define TYPE_E500_PMU "e500-pmu"
OBJECT_DECLARE_SIMPLE_TYPE(E500PMU, E500_PMU)

/* The parts of a register's number */
FIELD(PMRN, COUNTER, 0, 4)
FIELD(PMRN, SUPERVISOR, 4, 1)
FIELD(PMRN, KIND, 5, 5)

FIELD(PMGC0, TBEE, 8, 1)
FIELD(PMGC0, TBSEL, 11, 2)
FIELD(PMGC0, FCECE, 29, 1)
FIELD(PMGC0, PMIE, 30, 1)
FIELD(PMGC0, FAC, 31, 1)

FIELD(PMLCA, FCGS0, 0, 1)
FIELD(PMLCA, FCGS1, 1, 1)
FIELD(PMLCA, EVENT, 16, 9)
FIELD(PMLCA, CE, 26, 1)
FIELD(PMLCA, FCM0, 27, 1)
FIELD(PMLCA, FCM1, 28, 1)
FIELD(PMLCA, FCU, 29, 1)
FIELD(PMLCA, FCS, 30, 1)
FIELD(PMLCA, FC, 31, 1)

FIELD(PMLCB, THRESHOLD, 0, 6)
FIELD(PMLCB, THRESHMUL, 8, 3)

FIELD(PMC, OV, 31, 1)

/*
 * Translated code keeps two numbers in env->e500_tally, so that one addition
 * serves both. Above is the budget: the instructions that may yet run
 * unattended. Below are the branches since it was set, which it bounds.
 */
#define E500_BUDGET_SHIFT 21
#define E500_MAX_BUDGET (1 << (E500_BUDGET_SHIFT - 1))

/* What the tally loses for @insns instructions, of which one may be a branch */
static inline int64_t e500_price(int64_t insns, bool branch)
{
    return (insns << E500_BUDGET_SHIFT) - branch;
}

/* Flipped in the addresses that a block unwinds to, if it pays for a branch */
#define E500_NIP_BRANCH 1

static inline int32_t e500_budget(const CPUPPCState *env)
{
    return env->e500_tally >> E500_BUDGET_SHIFT;
}

typedef struct E500Counter {
    /* PMC lags behind the events until the next e500_pmu_settle(). */
    uint32_t pmc;
    uint32_t pmlca;
    uint32_t pmlcb;

    /* What PMLCa selects */
    E500Event selected;
    /* What advances PMC now: E500_EV_NOTHING while the counter is frozen */
    E500Event source;
    /* room[source] when PMC was last right */
    int64_t mark;
} E500Counter;

enum {
    E500_INPUT_EXTERNAL,
    E500_INPUT_CRITICAL,
    E500_INPUTS
};

/* An interrupt input, for its latency. Any thread, under the BQL. */
typedef struct E500Input {
    /* The line has risen, and the CPU has yet to note the cycle. */
    bool raised;
    /* The line rose in cycle "since", and the interrupt has not been taken. */
    bool waiting;
    uint64_t since;
} E500Input;

struct E500PMU {
    DeviceState parent_obj;

    PowerPCCPU *cpu;
    uint32_t miss_cycles;
    const E500Core *core;

    uint32_t pmgc0;
    E500Counter counter[E500_MAX_COUNTERS];

    /* E500_NEEDS_*, for all selected events, frozen or not */
    unsigned needs;
    /* The level of the interrupt request */
    bool request;
    /* The MSR and the budget when the counters were armed */
    target_ulong armed_msr;
    int32_t armed_budget;
    /* The bits of the MSR that would freeze or unfreeze some counter */
    target_ulong watched_msr;
    /* How often each event may occur until the top bit of a counter changes */
    int64_t room[E500_EV_COUNT];
    /* Some room is used up: settle before another instruction starts. */
    bool due;

    /* Instructions completed while any event was selected, when last settled */
    uint64_t cycles;
    E500Input input[E500_INPUTS];

    /* The time base is accounted for up to this virtual time. */
    int64_t time_base_ns;
    /* The selected bit has risen under PMGC0[TBEE]. */
    bool time_base_condition;
    QEMUTimer *time_base_timer;

    E500Cache dcache, icache;
    E500Tlb dtlb, itlb;
    E500Predictor predictor;
};

/* pmu.c: the registers */

bool e500_pmu_has_register(E500PMU *s, unsigned pmrn);
uint32_t e500_pmu_read(E500PMU *s, unsigned pmrn);
void e500_pmu_write(E500PMU *s, unsigned pmrn, uint32_t value);

/* An effective address may have a new meaning. */
void e500_pmu_remap(E500PMU *s);

/* counters.c: from events to counts, freezes and the interrupt */

/* Add to the counters all that has happened since they were armed. */
void e500_pmu_settle(E500PMU *s);

/* Act on the registers and the MSR. The counters must be settled. */
void e500_pmu_arm(E500PMU *s);

/* Both of the above. No block may be half done. */
void e500_pmu_update(E500PMU *s);

/* Update, unless no counter can have overflowed or be about to. */
void e500_pmu_update_if_near(E500PMU *s);

/* Instead of settling: forget what has happened. */
void e500_pmu_discard(E500PMU *s);

/*
 * Renew the budget for a block of @insns instructions, with at most one branch
 * at its end. Returns how many of them may run before the next update.
 */
unsigned e500_pmu_admit(E500PMU *s, unsigned insns);

static inline void e500_pmu_count(E500PMU *s, E500Event event, int64_t times)
{
    s->room[event] -= times;
    if (unlikely(s->room[event] <= 0)) {
        s->due = true;
    }
}

/* One occurrence of a threshold event */
void e500_pmu_count_duration(E500PMU *s, E500Event event, uint64_t cycles);

/* fetch.c: instruction fetch and branches */

/* Whether e500_pmu_fetch() would change nothing */
static inline bool e500_pmu_fetch_repeats(E500PMU *s, CPUPPCState *env,
                                          uint64_t pc)
{
    return e500_cache_repeats(&s->icache, pc, 4, FIELD_EX64(env->msr, MSR, IS),
                              false);
}

/* Execution enters the line of code at @pc. */
void e500_pmu_fetch(E500PMU *s, uint64_t pc);

/* @target may be any value that stands for the branch's destination. */
void e500_pmu_branch(E500PMU *s, uint32_t opcode, uint32_t pc, bool taken,
                     uint32_t target);

/* Carry out the flash invalidation of the predictor, if BUCSR asks for it. */
void e500_pmu_check_bucsr(E500PMU *s);

/* lsu.c: loads, stores and the other instructions that have events */

/*
 * Whether a load or store at @ea is to ordinary memory, and would change
 * nothing in the models
 */
static inline bool e500_pmu_access_repeats(E500PMU *s, CPUPPCState *env,
                                           const E500Operation *op, uint64_t ea)
{
    return e500_cache_repeats(&s->dcache, ea, op->size,
                              FIELD_EX64(env->msr, MSR, DS),
                              op->kind == E500_OP_STORE);
}

void e500_pmu_complete(E500PMU *s, const E500Operation *op, uint32_t opcode,
                       uint64_t ea);

#endif
