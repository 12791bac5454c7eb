/*
 * A first-level TLB of the e500, in front of the second level that QEMU has
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_PPC_E500_PMU_TLB_H
#define HW_PPC_E500_PMU_TLB_H

#include "cpu.h"

#define E500_TLB_4K_ENTRIES 64
#define E500_TLB_4K_WAYS 4
#define E500_TLB_MAX_VARIABLE_ENTRIES 8

/*
 * A copy of the tag of env->tlb.tlbm[slot]. It is valid while the two agree,
 * which keeps the first level a subset of the second without any hooks.
 */
typedef struct E500TlbEntry {
    uint64_t mas2;
    uint32_t mas1;
    uint32_t slot;
} E500TlbEntry;

/* Each set is ordered from its most to its least recently used way. */
typedef struct E500Tlb {
    E500TlbEntry small[E500_TLB_4K_ENTRIES];
    E500TlbEntry variable[E500_TLB_MAX_VARIABLE_ENTRIES];
    unsigned variable_entries;
    CPUPPCState *env;
} E500Tlb;

/* On whose behalf an access is made */
typedef struct E500AddressSpace {
    /* Process IDs; 0, which every process has, where there are fewer */
    uint32_t pid[3];
    /* MSR[IS] or MSR[DS] */
    bool as;
    bool user;
} E500AddressSpace;

typedef enum E500TlbReload {
    E500_TLB_NO_RELOAD,
    E500_TLB_RELOAD_4K,
    E500_TLB_RELOAD_VARIABLE,
} E500TlbReload;

extern const VMStateDescription vmstate_e500_tlb;

/* Returns the second-level entry that maps @ea, or NULL. */
const ppcmas_tlb_t *e500_tlb_lookup(E500Tlb *tlb, const E500AddressSpace *space,
                                    uint64_t ea, E500TlbReload *reload);

void e500_tlb_invalidate_all(E500Tlb *tlb);

/* Filled in place: a copy right after would stall the host on each access. */
static inline void e500_get_space(E500AddressSpace *space, CPUPPCState *env,
                                  bool as)
{
    space->pid[0] = env->spr[SPR_BOOKE_PID];
    space->pid[1] = env->spr[SPR_BOOKE_PID1];
    space->pid[2] = env->spr[SPR_BOOKE_PID2];
    space->as = as;
    space->user = FIELD_EX64(env->msr, MSR, PR);
}

static inline uint64_t e500_page_mask(uint32_t mas1)
{
    return -1024ULL << ((mas1 & MAS1_TSIZE_MASK) >> MAS1_TSIZE_SHIFT);
}

static inline uint64_t e500_real_address(const ppcmas_tlb_t *page, uint64_t ea)
{
    uint64_t mask = e500_page_mask(page->mas1);

    return (page->mas7_3 & mask) | (ea & ~mask);
}

#endif
