/*
 * The cores of the e500 family, and the events that their monitors count
 *
 * The numbers are those of Linux's drivers and of OProfile's event lists.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "events.h"

static const uint8_t common_events[E500_MAX_EVENT_NUMBERS] = {
    [0] = E500_EV_NOTHING,
    /* Cycles: there is no pipeline, so each instruction takes one. */
    [1] = E500_EV_INSNS,
    [2] = E500_EV_INSNS,
    [3] = E500_EV_MICRO_OPS,
    [8] = E500_EV_BRANCHES,
    [9] = E500_EV_LOADS,
    [10] = E500_EV_STORES,
    /* Nothing is speculative, so what finishes also completes. */
    [12] = E500_EV_BRANCHES,
    [13] = E500_EV_TAKEN_BRANCHES,
    [14] = E500_EV_BTB_UNCONDITIONAL_MISSES,
    [15] = E500_EV_MISPREDICTS,
    [16] = E500_EV_WRONG_DIRECTIONS,
    [17] = E500_EV_BTB_HITS_OR_UNTAKEN,
    [26] = E500_EV_LSU_OPS,
    [30] = E500_EV_DATA_BLOCK_OPS,
    [31] = E500_EV_INHIBITED_ACCESSES,
    [32] = E500_EV_GUARDED_LOADS,
    [33] = E500_EV_WRITE_THROUGH_STORES,
    [34] = E500_EV_MISALIGNED_ACCESSES,
    [41] = E500_EV_DCACHE_RELOADS,
    [60] = E500_EV_ICACHE_RELOADS,
    [62] = E500_EV_ITLB_4K_RELOADS,
    [63] = E500_EV_ITLB_VARIABLE_RELOADS,
    [64] = E500_EV_DTLB_4K_RELOADS,
    [65] = E500_EV_DTLB_VARIABLE_RELOADS,
    [66] = E500_EV_TLB_ERRORS,
    [82] = E500_EV_WRAP + 0,
    [83] = E500_EV_WRAP + 1,
    [84] = E500_EV_WRAP + 2,
    [85] = E500_EV_WRAP + 3,
    [86] = E500_EV_INTERRUPTS,
    [87] = E500_EV_EXTERNAL_INTERRUPTS,
    [88] = E500_EV_CRITICAL_INTERRUPTS,
    [89] = E500_EV_CALLS_AND_TRAPS,
    [90] = E500_EV_TIME_BASE,
    [161] = E500_EV_FPU_INSNS,
    /* Decorated loads and stores are illegal in QEMU, so none completes. */
    [176] = E500_EV_NOTHING,
    [177] = E500_EV_NOTHING,
    [179] = E500_EV_STCX_SUCCESSES,
    [180] = E500_EV_STCX_FAILURES,
};

static const uint8_t e500_events[E500_MAX_EVENT_NUMBERS] = {
    [27] = E500_EV_CACHEABLE_LOADS,
    [28] = E500_EV_CACHEABLE_STORES,
    [29] = E500_EV_L1_TOUCHES,
    [35] = E500_EV_DCACHE_MISSES,
    [36] = E500_EV_DCACHE_LOAD_MISSES,
    [37] = E500_EV_DCACHE_STORE_MISSES,
    [38] = E500_EV_DCACHE_TOUCH_MISSES,
    [39] = E500_EV_CACHEABLE_STORES,
    [42] = E500_EV_DCACHE_CASTOUTS,
    [76] = E500_EV_DCACHE_MISS_DURATION,
    [77] = E500_EV_ICACHE_MISS_DURATION,
    [78] = E500_EV_EXTERNAL_LATENCY,
    [79] = E500_EV_CRITICAL_LATENCY,
    [80] = E500_EV_EXTERNAL_PENDING_LATENCY,
    [81] = E500_EV_CRITICAL_PENDING_LATENCY,
};

static const uint8_t e6500_events[E500_MAX_EVENT_NUMBERS] = {
    [27] = E500_EV_WRITE_BACK_LOADS,
    [28] = E500_EV_WRITE_BACK_STORES,
    [29] = E500_EV_TOUCHES,
    [37] = E500_EV_ICACHE_PREFETCHES,
    [67] = E500_EV_TAKEN_BRANCHES,
    [68] = E500_EV_TAKEN_RETURNS,
    [69] = E500_EV_WRONG_TARGETS,
    [70] = E500_EV_WRONG_RETURNS,
    [71] = E500_EV_BTB_TAKEN_MISSES,
    [91] = E500_EV_WRAP + 4,
    [92] = E500_EV_WRAP + 5,
    [181] = E500_EV_LSU_OPS,
    [182] = E500_EV_GPR_LOADS,
    [183] = E500_EV_GPR_STORES,
    [184] = E500_EV_CACHE_OPS,
    [185] = E500_EV_BARRIERS,
    [192] = E500_EV_FPU_INSNS,
    [193] = E500_EV_FPR_LOADS,
    [194] = E500_EV_FPR_STORES,
    [195] = E500_EV_FPR_ACCESSES,
    [196] = E500_EV_FPR_SINGLE_ACCESSES,
    [197] = E500_EV_FPR_DOUBLE_ACCESSES,
    [198] = E500_EV_VECTOR_INSNS,
    [203] = E500_EV_VR_LOADS,
    [204] = E500_EV_VR_STORES,
    [221] = E500_EV_DCACHE_MISSES,
    [222] = E500_EV_DCACHE_LOAD_MISSES,
    [223] = E500_EV_DCACHE_STORE_MISSES,
    [254] = E500_EV_ICACHE_RELOADS,
    [256] = E500_EV_ITLB_RELOADS,
    [260] = E500_EV_DTLB_RELOADS,
    [264] = E500_EV_TLB_ERRORS,
};

static const E500Core cores[] = {
    {
        .name = "e500v1",
        .version = 0x8020,
        .counters = 4,
        .event_numbers = 128,
        .line_bits = 5,
        .variable_pages = 4,
        .events = e500_events,
    },
    {
        .name = "e500v2",
        .version = 0x8021,
        .counters = 4,
        .event_numbers = 128,
        .has_time_base_events = true,
        .line_bits = 5,
        .variable_pages = 4,
        .events = e500_events,
    },
    {
        .name = "e500mc",
        .version = 0x8023,
        .counters = 4,
        .event_numbers = 256,
        .has_time_base_events = true,
        .has_guest_state = true,
        .line_bits = 6,
        .variable_pages = 8,
        .events = e500_events,
    },
    {
        .name = "e5500",
        .version = 0x8024,
        .counters = 4,
        .event_numbers = 256,
        .has_time_base_events = true,
        .has_guest_state = true,
        .line_bits = 6,
        .variable_pages = 8,
        .has_link_stack = true,
        .events = e500_events,
    },
    {
        .name = "e6500",
        .version = 0x8040,
        .counters = 6,
        .event_numbers = 512,
        .has_time_base_events = true,
        .has_guest_state = true,
        /* As on silicon, although QEMU's dcbz clears only 32 bytes. */
        .line_bits = 6,
        .write_through = true,
        .variable_pages = 8,
        .has_link_stack = true,
        .events = e6500_events,
    },
};

const E500Core *e500_core_by_pvr(uint32_t pvr)
{
    for (size_t i = 0; i < ARRAY_SIZE(cores); i++) {
        if (cores[i].version == pvr >> 16) {
            return &cores[i];
        }
    }
    return NULL;
}

E500Event e500_event_by_number(const E500Core *core, unsigned number)
{
    E500Event event = core->events[number] ?: common_events[number];

    if (event == E500_EV_TIME_BASE && !core->has_time_base_events) {
        return E500_EV_ABSENT;
    }
    return event;
}

unsigned e500_event_needs(E500Event event)
{
    switch (event) {
    case E500_EV_ABSENT:
    case E500_EV_NOTHING:
        return 0;
    case E500_EV_TAKEN_BRANCHES ... E500_EV_TAKEN_RETURNS:
        return E500_NEEDS_COUNT | E500_NEEDS_BRANCHES;
    case E500_EV_BTB_HITS_OR_UNTAKEN ... E500_EV_WRONG_RETURNS:
        return E500_NEEDS_COUNT | E500_NEEDS_BRANCHES | E500_NEEDS_PREDICTOR;
    case E500_EV_MICRO_OPS ... E500_EV_L1_TOUCHES:
        return E500_NEEDS_COUNT | E500_NEEDS_OPERATIONS;
    case E500_EV_DTLB_RELOADS ... E500_EV_DTLB_VARIABLE_RELOADS:
        return E500_NEEDS_COUNT | E500_NEEDS_DTLB;
    case E500_EV_DCACHE_MISSES ... E500_EV_DCACHE_CASTOUTS:
    case E500_EV_DCACHE_MISS_DURATION:
        return E500_NEEDS_COUNT | E500_NEEDS_DCACHE;
    case E500_EV_ICACHE_RELOADS ... E500_EV_ICACHE_PREFETCHES:
    case E500_EV_ICACHE_MISS_DURATION:
        return E500_NEEDS_COUNT | E500_NEEDS_FETCHES;
    case E500_EV_ITLB_RELOADS ... E500_EV_ITLB_VARIABLE_RELOADS:
        return E500_NEEDS_COUNT | E500_NEEDS_FETCHES | E500_NEEDS_ITLB;
    case E500_EV_TIME_BASE:
        return E500_NEEDS_COUNT | E500_NEEDS_TIME_BASE;
    case E500_EV_EXTERNAL_LATENCY ... E500_EV_CRITICAL_LATENCY:
        return E500_NEEDS_COUNT | E500_NEEDS_LATENCY;
    default:
        return E500_NEEDS_COUNT;
    }
}
