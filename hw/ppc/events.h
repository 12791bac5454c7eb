/*
 * The cores of the e500 family, and the events that their monitors count
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_PPC_E500_PMU_EVENTS_H
#define HW_PPC_E500_PMU_EVENTS_H

#define E500_MAX_COUNTERS 6
#define E500_MAX_EVENT_NUMBERS 512
/* Only the first counters can count threshold events. */
#define E500_THRESHOLD_COUNTERS 2

/*
 * What can be counted; each core has its own numbers for these. The order
 * matters to e500_event_needs().
 */
typedef enum E500Event {
    E500_EV_ABSENT,
    E500_EV_NOTHING,

    E500_EV_INSNS,
    E500_EV_BRANCHES,
    E500_EV_TIME_BASE,
    E500_EV_TLB_ERRORS,
    E500_EV_INTERRUPTS,
    E500_EV_EXTERNAL_INTERRUPTS,
    E500_EV_CRITICAL_INTERRUPTS,
    E500_EV_CALLS_AND_TRAPS,
    /* Add the number of the counter that wraps. */
    E500_EV_WRAP,
    /* Add the number of the counter whose threshold is exceeded. */
    E500_EV_OVER_THRESHOLD = E500_EV_WRAP + E500_MAX_COUNTERS,

    E500_EV_TAKEN_BRANCHES = E500_EV_OVER_THRESHOLD + E500_THRESHOLD_COUNTERS,
    E500_EV_TAKEN_RETURNS,

    E500_EV_BTB_HITS_OR_UNTAKEN,
    E500_EV_BTB_TAKEN_MISSES,
    E500_EV_BTB_UNCONDITIONAL_MISSES,
    E500_EV_MISPREDICTS,
    E500_EV_WRONG_DIRECTIONS,
    E500_EV_WRONG_TARGETS,
    E500_EV_WRONG_RETURNS,

    E500_EV_MICRO_OPS,
    E500_EV_FPU_INSNS,
    E500_EV_VECTOR_INSNS,
    E500_EV_LSU_OPS,
    E500_EV_LOADS,
    E500_EV_STORES,
    E500_EV_GPR_LOADS,
    E500_EV_GPR_STORES,
    E500_EV_FPR_LOADS,
    E500_EV_FPR_STORES,
    E500_EV_FPR_ACCESSES,
    E500_EV_FPR_SINGLE_ACCESSES,
    E500_EV_FPR_DOUBLE_ACCESSES,
    E500_EV_VR_LOADS,
    E500_EV_VR_STORES,
    E500_EV_STCX_SUCCESSES,
    E500_EV_STCX_FAILURES,
    E500_EV_MISALIGNED_ACCESSES,
    E500_EV_BARRIERS,
    E500_EV_CACHE_OPS,
    E500_EV_DATA_BLOCK_OPS,
    E500_EV_CACHEABLE_LOADS,
    E500_EV_CACHEABLE_STORES,
    E500_EV_WRITE_BACK_LOADS,
    E500_EV_WRITE_BACK_STORES,
    E500_EV_WRITE_THROUGH_STORES,
    E500_EV_INHIBITED_ACCESSES,
    E500_EV_GUARDED_LOADS,
    E500_EV_TOUCHES,
    E500_EV_L1_TOUCHES,
    E500_EV_DTLB_RELOADS,
    E500_EV_DTLB_4K_RELOADS,
    E500_EV_DTLB_VARIABLE_RELOADS,

    E500_EV_DCACHE_MISSES,
    E500_EV_DCACHE_LOAD_MISSES,
    E500_EV_DCACHE_STORE_MISSES,
    E500_EV_DCACHE_TOUCH_MISSES,
    E500_EV_DCACHE_RELOADS,
    E500_EV_DCACHE_CASTOUTS,

    E500_EV_ICACHE_RELOADS,
    E500_EV_ICACHE_PREFETCHES,
    E500_EV_ITLB_RELOADS,
    E500_EV_ITLB_4K_RELOADS,
    E500_EV_ITLB_VARIABLE_RELOADS,

    /* Threshold events: each occurrence has a duration. */
    E500_EV_DCACHE_MISS_DURATION,
    E500_EV_ICACHE_MISS_DURATION,
    E500_EV_EXTERNAL_LATENCY,
    E500_EV_CRITICAL_LATENCY,
    E500_EV_EXTERNAL_PENDING_LATENCY,
    E500_EV_CRITICAL_PENDING_LATENCY,

    E500_EV_COUNT
} E500Event;

/* The work that an event needs done. Nothing runs that no event needs. */
enum {
    E500_NEEDS_COUNT = 1 << 0,      /* count instructions and branches */
    E500_NEEDS_BRANCHES = 1 << 1,   /* see where each branch goes */
    E500_NEEDS_PREDICTOR = 1 << 2,  /* and try to predict it */
    E500_NEEDS_OPERATIONS = 1 << 3, /* count loads, stores and their kin */
    E500_NEEDS_DCACHE = 1 << 4,     /* pass them through the cache */
    E500_NEEDS_DTLB = 1 << 5,       /* pass each through the first-level TLB */
    E500_NEEDS_FETCHES = 1 << 6,    /* see each line of code that is entered */
    E500_NEEDS_ITLB = 1 << 7,       /* and pass it through its TLB */
    E500_NEEDS_LATENCY = 1 << 8,    /* time the interrupt inputs */
    E500_NEEDS_TIME_BASE = 1 << 9,  /* follow virtual time */

    E500_NEEDS_ACCESSES =
        E500_NEEDS_OPERATIONS | E500_NEEDS_DCACHE | E500_NEEDS_DTLB,
};

typedef struct E500Core {
    const char *name;
    /* The upper half of the PVR */
    uint16_t version;
    uint8_t counters;
    /* Event numbers are below this power of two. */
    uint16_t event_numbers;
    bool has_time_base_events;
    bool has_guest_state;
    /* Both L1 caches have lines of 1 << line_bits bytes. */
    uint8_t line_bits;
    /* The data cache treats every page as write-through. */
    bool write_through;
    /* Entries for variable-size pages in each first-level TLB */
    uint8_t variable_pages;
    bool has_link_stack;
    /* The core's events beyond those that all cores have, by number */
    const uint8_t *events;
} E500Core;

/* Returns NULL for a processor that is not of the e500 family. */
const E500Core *e500_core_by_pvr(uint32_t pvr);

/* @number must be below core->event_numbers. */
E500Event e500_event_by_number(const E500Core *core, unsigned number);

unsigned e500_event_needs(E500Event event);

static inline bool e500_event_has_threshold(E500Event event)
{
    return event >= E500_EV_DCACHE_MISS_DURATION;
}

#endif
