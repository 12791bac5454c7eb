/*
 * Exact counts of instructions, cycles and branches, and what freezes them
 *
 * Every count of instructions includes the mtpmr that ends the measurement.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "test.h"

static void select_basics(void)
{
    select_events(INSNS, CYCLES, BRANCHES, INTERRUPTS);
}

#define CHECK_BASICS(insns, branches, interrupts)                              \
    CHECK_COUNTERS((insns) + 1, (insns) + 1, branches, interrupts)

TEST(loop, ALL_CORES)
{
    for (uint32_t n = 1; n <= 1000000; n *= 100) {
        select_basics();
        RUN("mtctr %[a]; 1: nop; nop; bdnz 1b", n, 0);
        CHECK_BASICS(1 + 3 * n, n, 0);
    }
}

/* Nothing but branches, and more of them than one budget holds */
TEST(long_loop, ALL_CORES)
{
    select_basics();
    RUN("mtctr %[a]; 1: bdnz 1b", 5000000, 0);
    CHECK_BASICS(1 + 5000000, 5000000, 0);
}

TEST(indirect_branches, ALL_CORES)
{
    select_basics();
    RUN("li 8, 1000; lis 9, 3f@h; ori 9, 9, 3f@l; mtctr 9; b 1f\n"
        "2: nop; blr\n"
        "3: nop; nop; blr\n"
        "1: bl 2b; bctrl; addic. 8, 8, -1; bne 1b",
        0, 0);
    CHECK_BASICS(5 + 1000 * 9, 1 + 1000 * 5, 0);
}

TEST(across_pages, ALL_CORES)
{
    select_basics();
    RUN("mtctr %[a]; 1: .rept 3000; nop; .endr; bdnz 1b", 10, 0);
    CHECK_BASICS(1 + 10 * 3001, 10, 0);
}

TEST(read_in_mid_block, ALL_CORES)
{
    const volatile uint32_t *seen = (uint32_t *)DATA;

    select_basics();
    RUN("nop; nop; mfpmr 8, 16; nop; nop; nop; mfpmr 9, 0; mfpmr 10, 16\n"
        "stw 8, 0(%[a]); stw 9, 4(%[a]); stw 10, 8(%[a])",
        DATA, 0);
    CHECK(seen[0], 2);
    CHECK(seen[1], 6);
    CHECK(seen[2], 7);
    CHECK_BASICS(11, 0, 0);
}

TEST(write_in_mid_block, ALL_CORES)
{
    select_basics();
    RUN("nop; nop; mtpmr 16, %[a]; nop; nop", 100, 0);
    CHECK_COUNTERS(103, 6, 0, 0);
}

/* The instruction in the middle does not complete, and is skipped. */
#define CHECK_FAULT(insn)                                                      \
    do {                                                                       \
        select_basics();                                                       \
        RUN("mtctr %[b]; 1: nop; nop; " insn "; nop; nop; bdnz 1b", UNMAPPED,  \
            100);                                                              \
        CHECK_BASICS(1 + 100 * (5 + FAULT_INSNS), 100, 100);                   \
    } while (0)

TEST(faults, ALL_CORES)
{
    CHECK_FAULT("lwz 8, 0(%[a])");
    CHECK_FAULT("stw 8, 0(%[a])");
    CHECK_FAULT("lmw 28, 0(%[a])");
    CHECK_FAULT("dcbz 0, %[a]");
    CHECK_FAULT("tweq 8, 8");
    CHECK_FAULT("trap");
    CHECK_FAULT(".long 0");
    CHECK_FAULT("fadd 0, 0, 0");
    CHECK_FAULT("mtpmr 0, 8");
    /* bcctr with a decrement: an invalid branch */
    CHECK_FAULT(".long 0x4e000420");
}

TEST(system_call, ALL_CORES)
{
    select_basics();
    RUN("nop; sc; nop", 0, 0);
    CHECK_BASICS(3 + SYSCALL_INSNS, 0, 1);
}

TEST(kinds_of_interrupt, ALL_CORES)
{
    select_events(TLB_ERRORS, 89, 87, INTERRUPTS);
    route_uart(false);
    mtmsr(MSR_EE);
    RUN("lwz 8, 0(%[a]); sc; trap; sc; .long 0; li 8, 2; stb 8, 0(%[b])",
        UNMAPPED, UART_IER);
    CHECK_COUNTERS(1, 3, 1, 6);
}

/* QEMU abandons a block at an access to a device, and runs it again alone. */
TEST(device_access_in_mid_block, ALL_CORES)
{
    select_events(INSNS, LOADS, BRANCHES, 31);
    RUN("mtctr %[b]; 1: nop; lbz 8, 0(%[a]); nop; nop; bdnz 1b", UART_IER, 100);
    CHECK_COUNTERS(2 + 100 * 5, 100, 100, 100);
}

static void start_ticking(void)
{
    mtspr(SPR_DECAR, 40000);
    mtspr(SPR_TCR, TCR_DIE | TCR_ARE);
    mtspr(SPR_DEC, 40000);
}

TEST(asynchronous_interrupts, ALL_CORES)
{
    uint32_t rounds, ticks;

    select_basics();
    start_ticking();
    RUN("li 9, 0; wrteei 1\n"
        "1: addi 9, 9, 1; lwz 8, 0(%[a]); cmpwi 8, 20; blt 1b\n"
        "wrteei 0; stw 9, 0(%[b])",
        NOTE_TICKS, DATA);
    rounds = *(volatile uint32_t *)DATA;
    ticks = note(TICKS);
    CHECK_BASICS(4 + 4 * rounds + DECREMENTER_INSNS * ticks, rounds, ticks);
}

/* Most ticks come in the long block, which masks them before it ends. */
TEST(masked_interrupt_near_overflow, ALL_CORES)
{
    set_counter(0, EVENT(BRANCHES), 0);
    start_ticking();
    RUN("1: mtpmr 16, %[b]; wrteei 1\n"
        ".rept 200; lmw 28, 0(%[a]); .endr; wrteei 0; b 2f\n"
        "2: lwz 8, 0(%[a]); cmpwi 8, 20; blt 1b",
        NOTE_TICKS, OVERFLOW - 3);
    CHECK(counter(0), OVERFLOW - 1);
}

/* Four instructions under @msr, and then all is as it was. */
static uint32_t count_under(uint32_t freeze, uint32_t msr)
{
    uint32_t outside;

    set_counter(0, freeze | EVENT(INSNS), 0);
    RUN("mtmsr %[a]; sc; mtmsr %[b]", msr, 0);
    outside = counter(0);
    set_counter(0, freeze | EVENT(INSNS), 0);
    RUN("mtmsr %[a]; nop; nop; nop; nop; sc; mtmsr %[b]", msr, 0);
    return counter(0) - outside;
}

TEST(freeze_conditions, ALL_CORES)
{
    static const uint32_t states[] = { 0, MSR_PR, MSR_PMM, MSR_PR | MSR_PMM };

    for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
        uint32_t msr = states[i];

        CHECK(count_under(0, msr), 4);
        CHECK(count_under(FC, msr), 0);
        CHECK(count_under(FCS, msr), msr & MSR_PR ? 4 : 0);
        CHECK(count_under(FCU, msr), msr & MSR_PR ? 0 : 4);
        CHECK(count_under(FCM0, msr), msr & MSR_PMM ? 4 : 0);
        CHECK(count_under(FCM1, msr), msr & MSR_PMM ? 0 : 4);
        CHECK(count_under(FCS | FCM1, msr), msr == MSR_PR ? 4 : 0);
    }
}

TEST(freeze_in_guest_state, NOT(E500V2))
{
    CHECK(count_under(FCGS0, 0), 0);
    CHECK(count_under(FCGS1, 0), 4);
    CHECK(count_under(FCGS0, MSR_GS), 4);
    CHECK(count_under(FCGS1, MSR_GS), 0);
}

TEST(freeze_all, ALL_CORES)
{
    select_basics();
    RUN_WITH(FAC, "nop; b 1f; 1: sc", 0, 0);
    CHECK_COUNTERS(0, 0, 0, 0);
}

/* An instruction, and the interrupt it causes, belong to the state before. */
TEST(freeze_boundaries, ALL_CORES)
{
    set_counter(0, FCS | EVENT(INSNS), 0);
    set_counter(1, FCU | EVENT(INSNS), 0);
    set_counter(2, FCS | EVENT(TLB_ERRORS), 0);
    set_counter(3, FCM0 | EVENT(INSNS), 0);
    RUN("mtmsr %[a]; nop; lwz 8, 0(%[b]); nop; sc; li 8, 0; mtmsr 8",
        MSR_PR | MSR_PMM, UNMAPPED);
    CHECK_COUNTERS(3, 1 + FAULT_INSNS + SYSCALL_INSNS + 3, 1, 5);
}

TEST(six_counters, ONLY(E6500))
{
    set_counter(4, EVENT(INSNS), 0xffffffff);
    set_counter(5, EVENT(BRANCHES), 0xffffffff);
    set_counter(0, EVENT(91), 0);
    set_counter(1, EVENT(92), 10);
    RUN("mtctr %[a]; 1: bdnz 1b", 10, 0);
    CHECK(counter(4), 11);
    CHECK(counter(5), 9);
    CHECK_COUNTERS(1, 11, 0, 0);
}
