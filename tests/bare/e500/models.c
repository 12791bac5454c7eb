/*
 * The cache, TLB and predictor models, and the threshold events
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "test.h"

#define KiB 1024
#define CACHE_SIZE (32 * KiB)
#define WAY_SIZE (4 * KiB)
#define PAGE_SIZE (4 * KiB)

static uint32_t line_size(void)
{
    return core == E500V2 ? 32 : 64;
}

/* @rounds times, do @insn at @count addresses in r9 that are @stride apart. */
#define WALK(insn, base, count, stride, rounds)                                \
    RUN("mr 11, %[b]; 2: lis 9, " base "; srwi 8, %[a], 16; mtctr 8\n"         \
        "clrlwi 10, %[a], 16\n"                                                \
        "1: " insn "; add 9, 9, 10; bdnz 1b; addic. 11, 11, -1; bne 2b",       \
        (count) << 16 | (stride), rounds)
#define AT_DATA "0x40"
#define AT_UNMAPPED "0x4000"

static uint32_t reloads_of_walk(uint32_t count, uint32_t stride)
{
    mtspr(SPR_L1CSR0, 2);
    select_events(DCACHE_RELOADS, 0, 0, 0);
    WALK("lwz 8, 0(9)", AT_DATA, count, stride, 10);
    return counter(0);
}

TEST(dcache_capacity, ALL_CORES)
{
    uint32_t lines = CACHE_SIZE / line_size();

    CHECK(reloads_of_walk(CACHE_SIZE / 2 / 4, 4), lines / 2);
    CHECK(reloads_of_walk(CACHE_SIZE / 4, 4), lines);
    CHECK(reloads_of_walk(2 * CACHE_SIZE / 4, 4), 10 * 2 * lines);
}

TEST(dcache_ways, ALL_CORES)
{
    CHECK(reloads_of_walk(8, WAY_SIZE), 8);
    CHECK(reloads_of_walk(16, WAY_SIZE), 10 * 16);
}

/*
 * Lines 0 to 7 fill the ways in order. After line 0 is used again the tree
 * points at line 4, where true LRU would choose line 1.
 */
TEST(dcache_pseudo_lru, ALL_CORES)
{
    select_events(DCACHE_RELOADS, 0, 0, 0);
    RUN(".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 0, -1, 1; lwz 8, \\n * 4096(%[a]); .endr\n"
        "mfpmr 9, 16; lwz 8, 4 * 4096(%[a]); mtpmr 17, 9",
        DATA + WAY_SIZE, 0);
    CHECK_COUNTERS(10, 9, 0, 0);
}

TEST(dcache_is_physical, ALL_CORES)
{
    map_small_page(UNMAPPED, DATA, 0);
    select_events(DCACHE_RELOADS, 0, 0, 0);
    RUN("lwz 8, 0(%[a]); lwz 8, 0(%[b]); mfpmr 9, 16; dcbf 0, %[b]; lwz 8, 0(%[a])\n"
        "mtpmr 17, 9",
        DATA, UNMAPPED);
    CHECK_COUNTERS(2, 1, 0, 0);
}

/* In these, the same effective address comes to mean another line. */
static uint32_t reloads_of_load(void)
{
    mtpmr(PMC(0), 0);
    RUN("lwz 8, 0(%[a])", UNMAPPED, 0);
    return counter(0);
}

TEST(dcache_after_tlbwe, ALL_CORES)
{
    select_events(DCACHE_RELOADS, 0, 0, 0);
    map_small_page(UNMAPPED, DATA, 0);
    CHECK(reloads_of_load(), 1);
    CHECK(reloads_of_load(), 0);
    map_small_page(UNMAPPED, DATA + PAGE_SIZE, 0);
    CHECK(reloads_of_load(), 1);

    set_counter(0, 0, 0);
    map_small_page(UNMAPPED, DATA + 2 * PAGE_SIZE, 0);
    set_counter(0, EVENT(DCACHE_RELOADS), 0);
    CHECK(reloads_of_load(), 1);
}

TEST(dcache_after_switch, ALL_CORES)
{
    map_private_page(1, false, UNMAPPED, DATA);
    map_private_page(2, false, UNMAPPED, DATA + PAGE_SIZE);
    select_events(DCACHE_RELOADS, 0, 0, 0);
    RUN("li 9, 1; mtspr 48, 9; lwz 8, 0(%[a]); li 9, 2; mtspr 48, 9; lwz 8, 0(%[a])",
        UNMAPPED, 0);
    CHECK(counter(0), 2);

    map_private_page(0, true, DATA, DATA + 2 * PAGE_SIZE);
    select_events(DCACHE_RELOADS, 0, 0, 0);
    RUN("lwz 8, 0(%[a]); mtmsr %[b]; lwz 8, 0(%[a]); li 8, 0; mtmsr 8", DATA,
        MSR_DS);
    CHECK(counter(0), 1);
}

TEST(icache_after_tlbwe, ALL_CORES)
{
    const uint32_t offset = 0x800, blr = 0x4e800020;
    uint32_t reloads[3];

    *(volatile uint32_t *)(DATA + offset) = blr;
    *(volatile uint32_t *)(DATA + PAGE_SIZE + offset) = blr;
    select_events(ICACHE_RELOADS, 0, 0, 0);
    for (volatile int i = 0; i < 3; i++) {
        map_small_page(UNMAPPED, DATA + i / 2 * PAGE_SIZE, 0);
        mtpmr(PMC(0), 0);
        RUN("mtctr %[a]; bctrl", UNMAPPED + offset, 0);
        reloads[i] = counter(0);
    }
    CHECK(reloads[1], 0);
    CHECK(reloads[2], 1);
}

/* Sixteen ways' worth of loads, stores and cache operations in a few sets */
static void use_cache_at_random(int event0, int event1, int event2, int event3)
{
    select_events(event0, event1, event2, event3);
    RUN("li 8, 2; mtspr 1010, 8; li 8, 20000; mtctr 8\n"
        ".macro pick; mullw 8, 8, %[b]; addi 8, 8, 12345; srwi 9, 8, 16\n"
        "andi. 9, 9, 0xf0fe; add 9, 9, %[a]; .endm\n"
        "1: pick; lwz 10, 0(9); stw 10, 0(9); dcbst 0, 9; stw 10, 0(9)\n"
        "pick; sth 10, 0(9); lbz 10, 0(9); dcbf 0, 9; lwz 10, 0(9)\n"
        "pick; rlwinm 11, 9, 0, 0, 29; lmw 28, 0(11); dcbt 0, 9; stb 10, 0(9)\n"
        "lwz 10, 0(%[a]); bdnz 1b; .purgem pick",
        DATA, 1103515245);
}

/* An event of the first-level TLB makes each access take the long way. */
TEST(dcache_shortcut_is_exact, ALL_CORES)
{
    const int events[] = { DCACHE_RELOADS, core == E6500 ? 223 : 42, 27 };
    uint32_t expected[3];

    use_cache_at_random(events[0], events[1], events[2], 64);
    for (int n = 0; n < 3; n++) {
        expected[n] = counter(n);
        CHECK_RANGE(expected[n], 10000, 1000000);
    }
    use_cache_at_random(events[0], events[1], events[2], 0);
    CHECK_COUNTERS(expected[0], expected[1], expected[2], 0);
    use_cache_at_random(events[0], events[1], 0, 0);
    CHECK_COUNTERS(expected[0], expected[1], 0, 0);
}

TEST(dcache_write_back, NOT(E6500))
{
    uint32_t lines = CACHE_SIZE / line_size();

    select_events(DCACHE_RELOADS, 36, 37, 42);
    WALK("stw 8, 0(9)", AT_DATA, 2 * lines, line_size(), 1);
    CHECK_COUNTERS(2 * lines, 0, 2 * lines, lines);
}

TEST(dcache_write_through, ONLY(E6500))
{
    select_events(DCACHE_RELOADS, 221, 222, 223);
    RUN("stw 8, 0(%[a]); stw 8, 0(%[a]); lwz 8, 0(%[a]); stw 8, 0(%[a])", DATA,
        0);
    CHECK_COUNTERS(1, 3, 1, 2);
}

/* Call, ten times, straight-line code of this size. */
static void run_code(uint32_t size)
{
    volatile uint32_t *code = (uint32_t *)DATA;

    for (uint32_t i = 0; i < size / 4; i++) {
        /* nop, and blr at the end */
        code[i] = i < size / 4 - 1 ? 0x60000000 : 0x4e800020;
    }
    mtspr(SPR_L1CSR1, 2);
    RUN("mtctr %[a]; li 8, 10; 1: bctrl; addic. 8, 8, -1; bne 1b", DATA, 0);
}

/* The caller has up to two lines of its own, which miss as well. */
TEST(icache_capacity, ALL_CORES)
{
    uint32_t lines = CACHE_SIZE / line_size();
    int event = core == E6500 ? 254 : ICACHE_RELOADS;

    select_events(event, 0, 0, 0);
    run_code(CACHE_SIZE / 2);
    CHECK_RANGE(counter(0), lines / 2, lines / 2 + 2);
    select_events(event, 0, 0, 0);
    run_code(CACHE_SIZE * 2);
    CHECK_RANGE(counter(0), 10 * 2 * lines, 10 * (2 * lines + 2) + 2);
}

/* None across the end of a page */
TEST(icache_prefetches, ONLY(E6500))
{
    select_events(37, 0, 0, 0);
    run_code(2 * PAGE_SIZE);
    CHECK_RANGE(counter(0), 2 * 63, 2 * 63 + 2);
}

TEST(dtlb_4k, ALL_CORES)
{
    for (uint32_t page = 0; page < 128; page++) {
        map_small_page(UNMAPPED + page * PAGE_SIZE, DATA, 0);
    }
    select_events(64, 65, TLB_ERRORS, 0);
    WALK("lwz 8, 0(9)", AT_UNMAPPED, 64, PAGE_SIZE, 10);
    CHECK_COUNTERS(64, 0, 0, 0);

    /* The first 64 pages are still there in the first round. */
    select_events(64, 65, TLB_ERRORS, 0);
    WALK("lwz 8, 0(9)", AT_UNMAPPED, 128, PAGE_SIZE, 10);
    CHECK_COUNTERS(10 * 128 - 64, 0, 0, 0);
}

TEST(dtlb_variable, ALL_CORES)
{
    uint32_t entries = core == E500V2 ? 4 : 8;

    for (uint32_t page = 0; page <= entries; page++) {
        map_variable_page(2 + page, UNMAPPED + page * PAGE_SIZE, DATA);
    }
    select_events(65, 64, 0, 0);
    WALK("lwz 8, 0(9)", AT_UNMAPPED, entries + 1, PAGE_SIZE, 10);
    CHECK_COUNTERS(10 * (entries + 1), 0, 0, 0);

    /* The stack's page takes an entry between the walks. */
    select_events(65, 64, 0, 0);
    WALK("lwz 8, 0(9)", AT_UNMAPPED, entries, PAGE_SIZE, 10);
    CHECK_COUNTERS(entries, 0, 0, 0);
}

TEST(itlb, ALL_CORES)
{
    *(volatile uint32_t *)DATA = 0x4e800020;
    map_small_page(UNMAPPED + 0x100000, DATA, 0);
    map_variable_page(2, UNMAPPED + 0x200000, DATA);
    select_events(62, 63, 0, 0);
    RUN("mtctr %[a]; bctrl; bctrl; mtctr %[b]; bctrl; bctrl",
        UNMAPPED + 0x100000, UNMAPPED + 0x200000);
    CHECK_COUNTERS(1, 1, 0, 0);
}

/* The loop's branch is new the first time, and falls through the last. */
TEST(steady_branches, ALL_CORES)
{
    select_events(MISPREDICTS, 14, 16, 17);
    RUN("mtctr %[a]; cmpw 8, 8; 1: bne 2f; b 2f; 2: bdnz 1b", 10000, 0);
    CHECK_COUNTERS(3, 1, 2, 3 * 10000 - 2);
}

TEST(random_branches, ALL_CORES)
{
    select_events(MISPREDICTS, 0, 0, 0);
    RUN("mtctr %[a]; li 8, 1; 1: mullw 8, 8, %[b]; addic. 8, 8, 12345; blt 2f; nop\n"
        "2: bdnz 1b",
        100000, 1103515245);
    CHECK_RANGE(counter(0), 49000, 51000);
}

/* A two-bit counter misses the one exit of an inner loop, and nothing else. */
TEST(nested_loops, ALL_CORES)
{
    select_events(MISPREDICTS, 0, 0, 0);
    RUN("mr 8, %[a]; 1: mtctr %[b]; 2: bdnz 2b; addic. 8, 8, -1; bne 1b", 100,
        10);
    CHECK(counter(0), 1 + 100 + 2);
}

/* The loop's own branch is one of the 512 or 1024. */
TEST(btb_capacity, ALL_CORES)
{
    select_events(14, 0, 0, 0);
    RUN("mtctr %[a]; 1: .rept 511; b .+4; .endr; bdnz 1b", 10, 0);
    CHECK(counter(0), 511);
    select_events(14, 0, 0, 0);
    RUN("mtctr %[a]; 1: .rept 1023; b .+4; .endr; bdnz 1b", 10, 0);
    CHECK(counter(0), 10 * 1023);
}

static __attribute__((noinline)) uint32_t misses_of_jump(void)
{
    set_counter(0, EVENT(14), 0);
    RUN("b .+4", 0, 0);
    return counter(0);
}

TEST(btb_flash_invalidation, ALL_CORES)
{
    CHECK(misses_of_jump(), 1);
    set_counter(0, 0, 0);
    CHECK(misses_of_jump(), 0);
    mtspr(SPR_BUCSR, 0x201);
    CHECK(misses_of_jump(), 1);
    CHECK(mfspr(SPR_BUCSR), 1);

    set_counter(0, 0, 0);
    mtspr(SPR_BUCSR, 0x201);
    CHECK(misses_of_jump(), 1);
}

/* Two callers: only a link stack knows where the return goes. */
TEST(returns, ALL_CORES)
{
    select_events(MISPREDICTS, 0, 0, 0);
    RUN("mtctr %[a]; b 1f; 2: blr; 1: bl 2b; bl 2b; bdnz 1b", 100, 0);
    CHECK(counter(0), core >= E5500 ? 6 : 5 + 200);
}

#define THRESHOLD(value, shift) ((shift) << 8 | (value))

/* A miss lasts 100 cycles by default. */
TEST(miss_durations, NOT(E6500))
{
    select_events(76, 76, 76, DCACHE_RELOADS);
    mtpmr(PMLCB(0), THRESHOLD(49, 1));
    mtpmr(PMLCB(1), THRESHOLD(25, 2));
    WALK("lwz 8, 0(9)", AT_DATA, 20, 64, 2);
    CHECK_COUNTERS(20, 0, 0, 20);

    select_events(77, 77, 77, ICACHE_RELOADS);
    run_code(PAGE_SIZE);
    CHECK_RANGE(counter(3), PAGE_SIZE / line_size(),
                PAGE_SIZE / line_size() + 2);
    CHECK_COUNTERS(counter(3), 0, 0, counter(3));
}

/* Raise an input, and enable it with the 41st instruction after that. */
static void interrupt_late(bool critical, int event, uint32_t pmlcb0,
                           uint32_t pmlcb1)
{
    route_uart(critical);
    select_events(event, event, 87, 88);
    mtpmr(PMLCB(0), pmlcb0);
    mtpmr(PMLCB(1), pmlcb1);
    RUN("li 8, 2; stb 8, 0(%[a]); .rept 40; nop; .endr; mtmsr %[b]", UART_IER,
        MSR_EE | MSR_CE);
    mtmsr(0);
}

TEST(interrupt_latencies, NOT(E6500))
{
    interrupt_late(false, 78, THRESHOLD(41, 0), THRESHOLD(21, 1));
    CHECK_COUNTERS(1, 0, 1, 0);
    interrupt_late(true, 79, THRESHOLD(42, 0), THRESHOLD(5, 3));
    CHECK_COUNTERS(0, 1, 0, 1);
    interrupt_late(true, 78, 0, 0);
    CHECK_COUNTERS(0, 0, 0, 1);
    interrupt_late(false, 80, THRESHOLD(0, 0), THRESHOLD(1, 0));
    CHECK_COUNTERS(1, 0, 1, 0);
    interrupt_late(true, 81, THRESHOLD(0, 0), THRESHOLD(1, 0));
    CHECK_COUNTERS(1, 0, 0, 1);
}
