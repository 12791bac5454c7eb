/*
 * The tags of an e500 L1 cache: 32 KiB, 8 ways, physically addressed
 *
 * Most accesses repeat the last one to their set, and so change nothing. To
 * know these without translating their address, each set has a note of the
 * effective address that it was last reached by. A way is no larger than a
 * page, so that address selects the same set as the real one.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_PPC_E500_PMU_CACHE_H
#define HW_PPC_E500_PMU_CACHE_H

#define E500_CACHE_WAYS 8
/* A way has this many address bits, whatever the size of a line. */
#define E500_CACHE_WAY_BITS 12
#define E500_CACHE_MAX_SETS 128

typedef struct E500CacheSet {
    /* The address bits above the way's, plus 1; 0 if the line is invalid */
    uint32_t tag[E500_CACHE_WAYS];
    /* A bit for each way */
    uint8_t dirty;
    /* The pseudo-LRU tree: node N is bit N, with children 2N and 2N + 1 */
    uint8_t tree;
    /* The way that was used last, modulo the number of ways */
    uint8_t recent;
} E500CacheSet;

typedef struct E500Cache {
    unsigned line_bits;
    E500CacheSet set[E500_CACHE_MAX_SETS];
    /* For each set, the notes of a read and of a write, or 0. Not migrated. */
    uint64_t note[E500_CACHE_MAX_SETS][2];
} E500Cache;

extern const VMStateDescription vmstate_e500_cache;

static inline unsigned e500_cache_index(const E500Cache *cache,
                                        uint64_t address)
{
    return address % (1 << E500_CACHE_WAY_BITS) >> cache->line_bits;
}

/* @as is the address space, MSR[IS] or MSR[DS]. */
static inline uint64_t e500_cache_key(const E500Cache *cache, uint64_t ea,
                                      bool as)
{
    return (ea >> cache->line_bits) * 4 + as * 2 + 1;
}

/* Whether all @size bytes are in a line that e500_cache_note() was told of */
static inline bool e500_cache_repeats(const E500Cache *cache, uint64_t ea,
                                      unsigned size, bool as, bool write)
{
    return cache->note[e500_cache_index(cache, ea)][write] ==
           e500_cache_key(cache, ea + size - 1, as);
}

/* Note the access that was just made, until its set changes. */
void e500_cache_note(E500Cache *cache, uint64_t ea, bool as, bool write);
void e500_cache_forget_notes(E500Cache *cache);

/* Whether the line is there. This does not count as a use. */
bool e500_cache_holds(E500Cache *cache, uint64_t address);

/* Returns whether the access hits. A miss changes nothing. */
bool e500_cache_access(E500Cache *cache, uint64_t address, bool dirty);

/* Bring in a line that missed. Returns whether a dirty one is cast out. */
bool e500_cache_fill(E500Cache *cache, uint64_t address, bool dirty);

/* Returns whether the line was dirty. */
bool e500_cache_clean(E500Cache *cache, uint64_t address);

void e500_cache_invalidate(E500Cache *cache, uint64_t address);
void e500_cache_invalidate_all(E500Cache *cache);

#endif
