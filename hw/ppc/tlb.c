/*
 * A first-level TLB of the e500
 *
 * Besides giving the reload events, it finds the attributes and the real
 * address of each access far sooner than a search of the second level would.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "migration/vmstate.h"
#include "tlb.h"

#define SMALL_SETS (E500_TLB_4K_ENTRIES / E500_TLB_4K_WAYS)

static inline bool maps(uint32_t mas1, uint64_t mas2,
                        const E500AddressSpace *space, uint64_t ea)
{
    uint32_t tid = (mas1 & MAS1_TID_MASK) >> MAS1_TID_SHIFT;

    return (ea & e500_page_mask(mas1)) == (mas2 & MAS2_EPN_MASK) &&
           (mas1 & MAS1_VALID) && !!(mas1 & MAS1_TS) == space->as &&
           (tid == space->pid[0] || tid == 0 || tid == space->pid[1] ||
            tid == space->pid[2]);
}

/* The entry's original, unless that has changed */
static inline const ppcmas_tlb_t *original(E500Tlb *tlb,
                                           const E500TlbEntry *entry)
{
    const ppcmas_tlb_t *page = &tlb->env->tlb.tlbm[entry->slot];

    return (entry->mas1 & MAS1_VALID) && page->mas1 == entry->mas1 &&
                   page->mas2 == entry->mas2
               ? page
               : NULL;
}

static void move_to_front(E500TlbEntry *set, int way, E500TlbEntry entry)
{
    for (; way > 0; way--) {
        set[way] = set[way - 1];
    }
    set[0] = entry;
}

static inline const ppcmas_tlb_t *search_set(E500Tlb *tlb, E500TlbEntry *set,
                                             int ways,
                                             const E500AddressSpace *space,
                                             uint64_t ea)
{
    for (int way = 0; way < ways; way++) {
        if (maps(set[way].mas1, set[way].mas2, space, ea)) {
            const ppcmas_tlb_t *page = original(tlb, &set[way]);

            if (page) {
                if (way > 0) {
                    move_to_front(set, way, set[way]);
                }
                return page;
            }
        }
    }
    return NULL;
}

/* Copy the entry of TLB0 or TLB1 that maps @ea, if there is one, into @set. */
static const ppcmas_tlb_t *reload_set(E500Tlb *tlb, E500TlbEntry *set, int ways,
                                      int tlbn, const E500AddressSpace *space,
                                      uint64_t ea)
{
    int n = booke206_tlb_ways(tlb->env, tlbn);
    ppcmas_tlb_t *page = n ? booke206_get_tlbm(tlb->env, tlbn, ea, 0) : NULL;

    for (; page && n > 0; n--, page++) {
        if (maps(page->mas1, page->mas2, space, ea)) {
            E500TlbEntry entry = { page->mas2, page->mas1,
                                   booke206_tlbm_id(tlb->env, page) };
            int victim = 0;

            while (victim < ways - 1 && original(tlb, &set[victim])) {
                victim++;
            }
            move_to_front(set, victim, entry);
            return page;
        }
    }
    return NULL;
}

const ppcmas_tlb_t *e500_tlb_lookup(E500Tlb *tlb, const E500AddressSpace *space,
                                    uint64_t ea, E500TlbReload *reload)
{
    E500TlbEntry *small =
        &tlb->small[(ea >> MAS2_EPN_SHIFT) % SMALL_SETS * E500_TLB_4K_WAYS];
    const ppcmas_tlb_t *page;

    *reload = E500_TLB_NO_RELOAD;
    page =
        search_set(tlb, small, E500_TLB_4K_WAYS, space, ea)
            ?: search_set(tlb, tlb->variable, tlb->variable_entries, space, ea);
    if (likely(page)) {
        return page;
    }
    page = reload_set(tlb, small, E500_TLB_4K_WAYS, 0, space, ea);
    if (page) {
        *reload = E500_TLB_RELOAD_4K;
        return page;
    }
    page = reload_set(tlb, tlb->variable, tlb->variable_entries, 1, space, ea);
    if (page) {
        *reload = E500_TLB_RELOAD_VARIABLE;
    }
    return page;
}

void e500_tlb_invalidate_all(E500Tlb *tlb)
{
    memset(tlb->small, 0, sizeof(tlb->small));
    memset(tlb->variable, 0, sizeof(tlb->variable));
}

static bool slots_exist(E500Tlb *tlb, const E500TlbEntry *entry, int count)
{
    for (int i = 0; i < count; i++) {
        if (entry[i].slot >= (uint32_t)tlb->env->nb_tlb) {
            return false;
        }
    }
    return true;
}

static bool is_valid(void *opaque, int version_id)
{
    E500Tlb *tlb = opaque;

    return slots_exist(tlb, tlb->small, ARRAY_SIZE(tlb->small)) &&
           slots_exist(tlb, tlb->variable, ARRAY_SIZE(tlb->variable));
}

static const VMStateDescription vmstate_entry = {
    .name = "e500-pmu/tlb/entry",
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT64(mas2, E500TlbEntry),
            VMSTATE_UINT32(mas1, E500TlbEntry),
            VMSTATE_UINT32(slot, E500TlbEntry),
            VMSTATE_END_OF_LIST(),
        },
};

const VMStateDescription vmstate_e500_tlb = {
    .name = "e500-pmu/tlb",
    .fields =
        (const VMStateField[]){
            VMSTATE_STRUCT_ARRAY(small, E500Tlb, E500_TLB_4K_ENTRIES, 0,
                                 vmstate_entry, E500TlbEntry),
            VMSTATE_STRUCT_ARRAY(variable, E500Tlb,
                                 E500_TLB_MAX_VARIABLE_ENTRIES, 0,
                                 vmstate_entry, E500TlbEntry),
            VMSTATE_VALIDATE("second-level entries exist", is_valid),
            VMSTATE_END_OF_LIST(),
        },
};
