/*
 * The tags of an e500 L1 cache
 *
 * Replacement follows chapter 11 of the e500 Core Family Reference Manual:
 * invalid ways fill first, from way 0, and then a binary tree picks the victim.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/bitops.h"
#include "qemu/host-utils.h"
#include "migration/vmstate.h"
#include "cache.h"

#define NO_WAY (-1)

static E500CacheSet *set_of(E500Cache *cache, uint64_t address)
{
    return &cache->set[e500_cache_index(cache, address)];
}

static void drop_notes(E500Cache *cache, E500CacheSet *set)
{
    memset(cache->note[set - cache->set], 0, sizeof(cache->note[0]));
}

static uint32_t tag_of(uint64_t address)
{
    return (address >> E500_CACHE_WAY_BITS) + 1;
}

static int find_way(const E500CacheSet *set, uint32_t tag)
{
    unsigned matches = 0;

    /* Without a branch for each way, which the host could not predict */
#pragma GCC unroll 8
    for (int way = 0; way < E500_CACHE_WAYS; way++) {
        matches |= (set->tag[way] == tag) << way;
    }
    return matches ? ctz32(matches) : NO_WAY;
}

/* Make the three nodes above @way point away from it. */
static void mark_used(E500Cache *cache, E500CacheSet *set, int way)
{
    static const struct {
        uint8_t nodes, values;
    } path[E500_CACHE_WAYS] = {
        { 0x16, 0x16 }, { 0x16, 0x06 }, { 0x26, 0x22 }, { 0x26, 0x02 },
        { 0x4a, 0x48 }, { 0x4a, 0x08 }, { 0x8a, 0x80 }, { 0x8a, 0x00 },
    };

    set->tree = (set->tree & ~path[way].nodes) | path[way].values;
    set->recent = way;
    drop_notes(cache, set);
}

static int choose_victim(const E500CacheSet *set)
{
    int way = find_way(set, 0);
    int node = 1;

    if (way != NO_WAY) {
        return way;
    }
    while (node < E500_CACHE_WAYS) {
        node = 2 * node + extract32(set->tree, node, 1);
    }
    return node - E500_CACHE_WAYS;
}

/* Returns the old state. */
static bool set_dirty(E500CacheSet *set, int way, bool dirty)
{
    bool was_dirty = extract32(set->dirty, way, 1);

    set->dirty = deposit32(set->dirty, way, 1, dirty);
    return was_dirty;
}

void e500_cache_note(E500Cache *cache, uint64_t ea, bool as, bool write)
{
    cache->note[e500_cache_index(cache, ea)][write] =
        e500_cache_key(cache, ea, as);
}

void e500_cache_forget_notes(E500Cache *cache)
{
    memset(cache->note, 0, sizeof(cache->note));
}

bool e500_cache_holds(E500Cache *cache, uint64_t address)
{
    return find_way(set_of(cache, address), tag_of(address)) != NO_WAY;
}

bool e500_cache_access(E500Cache *cache, uint64_t address, bool dirty)
{
    E500CacheSet *set = set_of(cache, address);
    int way = set->recent % E500_CACHE_WAYS;

    if (set->tag[way] != tag_of(address)) {
        way = find_way(set, tag_of(address));
        if (way == NO_WAY) {
            return false;
        }
        mark_used(cache, set, way);
    }
    if (dirty) {
        set->dirty |= 1 << way;
    }
    return true;
}

bool e500_cache_fill(E500Cache *cache, uint64_t address, bool dirty)
{
    E500CacheSet *set = set_of(cache, address);
    int way = choose_victim(set);

    set->tag[way] = tag_of(address);
    mark_used(cache, set, way);
    return set_dirty(set, way, dirty);
}

bool e500_cache_clean(E500Cache *cache, uint64_t address)
{
    E500CacheSet *set = set_of(cache, address);
    int way = find_way(set, tag_of(address));

    drop_notes(cache, set);
    return way != NO_WAY && set_dirty(set, way, false);
}

void e500_cache_invalidate(E500Cache *cache, uint64_t address)
{
    E500CacheSet *set = set_of(cache, address);
    int way = find_way(set, tag_of(address));

    if (way != NO_WAY) {
        set->tag[way] = 0;
        set_dirty(set, way, false);
        drop_notes(cache, set);
    }
}

void e500_cache_invalidate_all(E500Cache *cache)
{
    memset(cache->set, 0, sizeof(cache->set));
    e500_cache_forget_notes(cache);
}

static const VMStateDescription vmstate_set = {
    .name = "e500-pmu/cache/set",
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT32_ARRAY(tag, E500CacheSet, E500_CACHE_WAYS),
            VMSTATE_UINT8(dirty, E500CacheSet),
            VMSTATE_UINT8(tree, E500CacheSet),
            VMSTATE_UINT8(recent, E500CacheSet),
            VMSTATE_END_OF_LIST(),
        },
};

const VMStateDescription vmstate_e500_cache = {
    .name = "e500-pmu/cache",
    .fields =
        (const VMStateField[]){
            VMSTATE_STRUCT_ARRAY(set, E500Cache, E500_CACHE_MAX_SETS, 0,
                                 vmstate_set, E500CacheSet),
            VMSTATE_END_OF_LIST(),
        },
};
