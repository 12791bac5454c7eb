/*
 * The e500 performance monitor: events of instruction fetch and of branches
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "pmu.h"

FIELD(BRANCH, LK, 0, 1)
FIELD(BRANCH, XO, 1, 10)
FIELD(BRANCH, BO, 21, 5)
FIELD(BRANCH, PRIMARY, 26, 6)

#define BUCSR_BBFI 0x200

#define PRIMARY_B 18
#define PRIMARY_BCLR 19
#define XO_BCLR 16
#define BO_ALWAYS 0x14

/* "bcl 20,31,$+4" only reads the program counter, and never returns. */
#define BCL_NEXT 0x429f0005

/*
 * The e6500 asks for the line after one that missed. The request is counted,
 * but the line waits outside the cache until a fetch reloads it.
 */
static void prefetch(E500PMU *s, uint64_t address)
{
    uint64_t next = address + BIT(s->core->line_bits);

    if (!((address ^ next) >> MAS2_EPN_SHIFT) &&
        !e500_cache_holds(&s->icache, next)) {
        e500_pmu_count(s, E500_EV_ICACHE_PREFETCHES, 1);
    }
}

void e500_pmu_fetch(E500PMU *s, uint64_t pc)
{
    CPUPPCState *env = &s->cpu->env;
    E500AddressSpace space;
    E500TlbReload reload;
    const ppcmas_tlb_t *page;
    uint64_t address;

    e500_get_space(&space, env, FIELD_EX64(env->msr, MSR, IS));
    page = e500_tlb_lookup(&s->itlb, &space, pc, &reload);
    if (unlikely(reload)) {
        e500_pmu_count(s, E500_EV_ITLB_RELOADS, 1);
        e500_pmu_count(s,
                       reload == E500_TLB_RELOAD_4K
                           ? E500_EV_ITLB_4K_RELOADS
                           : E500_EV_ITLB_VARIABLE_RELOADS,
                       1);
    }
    /* A block runs on after it has removed its own mapping. */
    if (!page || (page->mas2 & MAS2_I)) {
        return;
    }
    address = e500_real_address(page, pc);
    if (!e500_cache_access(&s->icache, address, false)) {
        e500_cache_fill(&s->icache, address, false);
        e500_pmu_count(s, E500_EV_ICACHE_RELOADS, 1);
        e500_pmu_count_duration(s, E500_EV_ICACHE_MISS_DURATION,
                                s->miss_cycles);
        prefetch(s, address);
    }
    if (!(s->needs & E500_NEEDS_ITLB)) {
        e500_cache_note(&s->icache, pc, space.as, false);
    }
}

static bool is_unconditional(uint32_t opcode)
{
    return FIELD_EX32(opcode, BRANCH, PRIMARY) == PRIMARY_B ||
           (FIELD_EX32(opcode, BRANCH, BO) & BO_ALWAYS) == BO_ALWAYS;
}

static bool is_return(uint32_t opcode)
{
    return FIELD_EX32(opcode, BRANCH, PRIMARY) == PRIMARY_BCLR &&
           FIELD_EX32(opcode, BRANCH, XO) == XO_BCLR &&
           !FIELD_EX32(opcode, BRANCH, LK);
}

static void predict(E500PMU *s, uint32_t opcode, uint32_t pc, bool taken,
                    uint32_t target)
{
    E500Prediction guess =
        e500_predictor_branch(&s->predictor, pc, taken, target);
    E500Event wrong_target = E500_EV_WRONG_TARGETS;

    if (taken && s->core->has_link_stack) {
        if (is_return(opcode)) {
            guess.target = e500_predictor_pop(&s->predictor);
            wrong_target = E500_EV_WRONG_RETURNS;
        } else if (FIELD_EX32(opcode, BRANCH, LK) && opcode != BCL_NEXT) {
            e500_predictor_push(&s->predictor, pc + 4);
        }
    }

    e500_pmu_count(s,
                   guess.hit || !taken ? E500_EV_BTB_HITS_OR_UNTAKEN
                                       : E500_EV_BTB_TAKEN_MISSES,
                   1);
    if (guess.taken != taken) {
        e500_pmu_count(s, E500_EV_MISPREDICTS, 1);
        e500_pmu_count(s,
                       !guess.hit && is_unconditional(opcode)
                           ? E500_EV_BTB_UNCONDITIONAL_MISSES
                           : E500_EV_WRONG_DIRECTIONS,
                       1);
    } else if (taken && guess.target != target) {
        e500_pmu_count(s, E500_EV_MISPREDICTS, 1);
        e500_pmu_count(s, wrong_target, 1);
    }
}

void e500_pmu_branch(E500PMU *s, uint32_t opcode, uint32_t pc, bool taken,
                     uint32_t target)
{
    e500_pmu_count(s, E500_EV_TAKEN_BRANCHES, taken);
    e500_pmu_count(s, E500_EV_TAKEN_RETURNS, taken && is_return(opcode));
    if (s->needs & E500_NEEDS_PREDICTOR) {
        predict(s, opcode, pc, taken, target);
    }
}

/*
 * Linux asks at every entry to the kernel, so the request waits in BUCSR, at no
 * cost, while nothing watches branches.
 */
void e500_pmu_check_bucsr(E500PMU *s)
{
    target_ulong *bucsr = &s->cpu->env.spr[SPR_Exxx_BUCSR];

    if (*bucsr & BUCSR_BBFI) {
        *bucsr &= ~BUCSR_BBFI;
        e500_predictor_invalidate(&s->predictor);
    }
}
