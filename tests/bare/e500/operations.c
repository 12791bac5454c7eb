/*
 * The exact events of loads, stores, cache operations and other instructions
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "test.h"

TEST(loads_and_stores, ALL_CORES)
{
    select_events(LOADS, STORES, MICRO_OPS, 26);
    RUN("mr 9, %[a]; lwz 8, 0(9); lbzx 8, 0, 9; lhau 8, 2(9); stw 8, 2(9)\n"
        "stwu 8, 2(9); sthbrx 8, 0, 9; lmw 28, 0(9); stmw 30, 0(9)",
        DATA, 0);
    CHECK_COUNTERS(3 + 4, 3 + 2, 10 + 2 + 3 + 1, 12);
}

TEST(faulting_accesses_count_nothing, ALL_CORES)
{
    /* The handler has one store. */
    select_events(LOADS, STORES, 27, 26);
    RUN("lwz 8, 0(%[a]); stw 8, 0(%[a])", UNMAPPED, 0);
    CHECK_COUNTERS(0, 2, 0, 2);
}

TEST(misaligned, ALL_CORES)
{
    select_events(34, LOADS, DCACHE_RELOADS, 0);
    RUN("lwz 8, 4(%[a]); lwz 8, 2(%[a]); lhz 8, 2(%[a]); lbz 8, 1(%[a])\n"
        "sth 8, 1(%[a]); lwz 8, 254(%[a])",
        DATA, 0);
    CHECK_COUNTERS(3, 5, 3, 0);
}

/* Two loads, a store and a touch in a page with these attributes */
static void use_page(uint32_t attributes, int event0, int event1, int event2,
                     int event3)
{
    map_small_page(UNMAPPED, DATA, attributes);
    select_events(event0, event1, event2, event3);
    RUN("lwz 8, 0(%[a]); lwz 8, 4(%[a]); stw 8, 0(%[a]); dcbt 0, %[a]",
        UNMAPPED, 0);
}

TEST(page_attributes, ALL_CORES)
{
    use_page(0, 27, 28, 29, 31);
    CHECK_COUNTERS(2, 1, 1, 0);
    use_page(PAGE_I, 27, 28, 29, 31);
    CHECK_COUNTERS(0, 0, 0, 3);
    use_page(PAGE_G, 27, 29, 32, 33);
    CHECK_COUNTERS(2, 0, 2, 0);
    use_page(PAGE_W, 27, 28, 32, 33);
    CHECK_COUNTERS(core == E6500 ? 0 : 2, core == E6500 ? 0 : 1, 0, 1);
}

TEST(touches, ALL_CORES)
{
    select_events(29, DCACHE_RELOADS, TLB_ERRORS, 0);
    RUN("dcbt 0, %[a]; dcbtst 0, %[a]; dcbt 0, %[b]; lwz 8, 0(%[a])", DATA,
        UNMAPPED);
    CHECK_COUNTERS(2, 1, 0, 0);

    /* HID0[NOPTI] */
    mtspr(SPR_HID0, 1);
    select_events(29, 0, 0, 0);
    RUN("dcbt 0, %[a]", DATA, 0);
    CHECK(counter(0), 0);
}

TEST(cache_operations, ALL_CORES)
{
    select_events(30, 26, LOADS, STORES);
    RUN("dcbz 0, %[a]; dcbst 0, %[a]; dcbf 0, %[a]; dcba 0, %[a]; dcbt 0, %[a]\n"
        "icbi 0, %[a]; msync",
        DATA, 0);
    CHECK_COUNTERS(4, 7, 0, 0);
}

TEST(taken_branches, ALL_CORES)
{
    select_events(8, TAKEN_BRANCHES, 0, 0);
    RUN("cmpw 8, 8; bne 1f; beq 1f; 1: bl 2f; b 3f; 2: bnelr; beqlr; 3:", 0, 0);
    CHECK_COUNTERS(6, 4, 0, 0);
}

TEST(conditional_stores, NOT(E500V2))
{
    select_events(179, 180, LOADS, 28);
    RUN("lwarx 8, 0, %[a]; stwcx. 8, 0, %[a]; stwcx. 8, 0, %[a]; stwcx. 8, 0, %[b]",
        DATA, UNMAPPED);
    CHECK_COUNTERS(1, 2, 1, 3);
}

TEST(spe, ONLY(E500V2))
{
    mtmsr(MSR_VECTOR);
    select_events(LOADS, STORES, 34, DCACHE_RELOADS);
    RUN(".machine push; .machine e500; evldd 8, 64(%[a]); evlwhex 8, %[a], %[b]\n"
        "evaddw 8, 8, 8; evstdd 8, 128(%[a]); .machine pop",
        DATA, 68);
    CHECK_COUNTERS(2, 1, 0, 2);
}

static void use_fpu(void)
{
    mtmsr(MSR_FP);
    RUN("lfd 0, 0(%[a]); lfs 1, 0(%[a]); lfdx 2, 0, %[a]; fmr 1, 0; fabs 0, 0\n"
        "stfd 0, 0(%[a]); lwz 8, 0(%[a])",
        DATA, 0);
}

TEST(floating_point, NOT(E500V2))
{
    select_events(161, LOADS, STORES, 0);
    use_fpu();
    CHECK_COUNTERS(2, 4, 1, 0);
}

TEST(e6500_registers, ONLY(E6500))
{
    select_events(192, 193, 194, 195);
    use_fpu();
    CHECK_COUNTERS(2, 3, 1, 4);
    select_events(196, 197, 182, 183);
    use_fpu();
    CHECK_COUNTERS(1, 3, 1, 0);

    mtmsr(MSR_VECTOR);
    select_events(198, 203, 204, 34);
    RUN(".machine push; .machine e6500; lvx 0, %[a], %[b]; lvx 1, 0, %[a]\n"
        "vor 0, 0, 1; vor 0, 0, 1; vor 0, 0, 1; stvx 0, 0, %[a]; .machine pop",
        DATA, 3);
    CHECK_COUNTERS(3, 2, 1, 0);
}

TEST(e6500_other_events, ONLY(E6500))
{
    select_events(181, 184, 185, 264);
    RUN("dcbf 0, %[a]; dcbt 0, %[a]; icbi 0, %[a]; msync; mbar; lwz 8, 0(%[b])",
        DATA, UNMAPPED);
    CHECK_COUNTERS(6, 3, 2, 1);

    select_events(67, 68, 0, 0);
    RUN("cmpw 8, 8; bl 2f; b 3f; 2: bnelr; blr; 3:", 0, 0);
    CHECK_COUNTERS(3, 1, 0, 0);
}
