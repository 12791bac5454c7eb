/*
 * Overflow: the interrupt, freezing on a condition, chaining and the time base
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "test.h"

/* Eight instructions, among them two loads and a branch, again and again */
static uint32_t run_rounds(uint32_t pmgc0)
{
    return 4 +
           RUN_WITH(
               pmgc0,
               "mtctr %[b]\n"
               "1: nop; lwz 8, 0(%[a]); nop; nop; lwzu 8, 0(%[a]); nop; nop\n"
               "bdnz 1b",
               DATA, 1000);
}

/*
 * Have counter 0 overflow at occurrence @n of @event, which must be in
 * instruction @insn of the rounds, counted from 0.
 */
static void check_overflow(int event, uint32_t n, uint32_t insn)
{
    uint32_t first;

    set_counter(0, CE | EVENT(event), OVERFLOW - n);
    set_counter(1, EVENT(INSNS), 0);
    note(ORDER) = 0;
    mtmsr(MSR_EE);
    first = run_rounds(PMIE | FCECE);
    mtmsr(0);
    CHECK(note(ORDER), TOOK_MONITOR);
    CHECK(note(ADDRESS), first + 4 * ((insn + 1) % 8));
    CHECK(note(PMGC0), FAC | PMIE | FCECE);
    CHECK(counter(1), 1 + insn + 1);
}

TEST(overflow_at_each_instruction, ALL_CORES)
{
    for (uint32_t insn = 0; insn < 7000; insn += insn < 20 ? 1 : 997) {
        check_overflow(INSNS, 1 + insn + 1, insn);
        CHECK(counter(0), OVERFLOW);
    }
}

TEST(overflow_at_a_branch, ALL_CORES)
{
    for (uint32_t n = 1; n < 1000; n = n * 3 - 1) {
        check_overflow(BRANCHES, n, 8 * n - 1);
        CHECK(counter(0), OVERFLOW);
        check_overflow(TAKEN_BRANCHES, n, 8 * n - 1);
        CHECK(counter(0), OVERFLOW);
    }
}

/* The block that was to end with the overflow faults, and another one does. */
TEST(overflow_at_a_branch_after_a_fault, ALL_CORES)
{
    uint32_t start;

    set_counter(0, CE | EVENT(BRANCHES), OVERFLOW - 1);
    mtmsr(MSR_EE);
    start = RUN_WITH(PMIE | FCECE,
                     "mtctr %[b]; lwz 8, 0(%[a]); .rept 20; nop; .endr\n"
                     "1: bdnz 1b",
                     UNMAPPED, 100);
    CHECK(note(ADDRESS), start + 4 * 22);
    CHECK(counter(0), OVERFLOW);
}

TEST(overflow_at_a_load, ALL_CORES)
{
    for (uint32_t round = 0; round < 1000; round += 333) {
        check_overflow(LOADS, 2 * round + 1, 8 * round + 1);
        check_overflow(LOADS, 2 * round + 2, 8 * round + 4);
        CHECK(counter(0), OVERFLOW);
    }
}

/* A round has nine, for lwzu is two. */
TEST(overflow_at_a_micro_op, ALL_CORES)
{
    for (uint32_t op = 0; op < 9; op++) {
        check_overflow(MICRO_OPS, 1 + 9 * 100 + op + 1,
                       8 * 100 + op - (op > 4));
        CHECK(counter(0), OVERFLOW + (op == 4));
    }
}

TEST(overflow_at_a_fetch, ALL_CORES)
{
    uint32_t line = core == E500V2 ? 32 : 64;
    uint32_t start;

    /* The first line is fetched by the time the counter is unfrozen. */
    set_counter(0, CE | EVENT(ICACHE_RELOADS), OVERFLOW - 3);
    mtmsr(MSR_EE);
    start = RUN_WITH(PMIE | FCECE, ".rept 100; nop; .endr", 0, 0);
    CHECK(note(ADDRESS), (start - 4) / line * line + 3 * line);
    CHECK(counter(0), OVERFLOW);
}

TEST(overflow_at_wait, NOT(E500V2))
{
    set_counter(0, CE | EVENT(INSNS), OVERFLOW - 2);
    mtmsr(MSR_EE);
    CHECK(RUN_WITH(PMIE | FCECE, "nop; .long 0x7c00007c; nop", 0, 0) + 8 ==
              note(ADDRESS),
          true);
}

TEST(counting_goes_on_without_fcece, ALL_CORES)
{
    set_counter(0, CE | EVENT(INSNS), OVERFLOW - 100);
    mtmsr(MSR_EE);
    run_rounds(PMIE);
    CHECK(note(PMC0), OVERFLOW);
    CHECK(note(PMGC0), PMIE);
    CHECK_RANGE(counter(0), OVERFLOW + 7900, OVERFLOW + 7920);
}

TEST(freeze_without_interrupt, ALL_CORES)
{
    set_counter(0, CE | EVENT(INSNS), OVERFLOW - 100);
    set_counter(1, EVENT(BRANCHES), 0);
    mtmsr(MSR_EE);
    run_rounds(FCECE);
    CHECK_COUNTERS(OVERFLOW, 12, 0, 0);
    CHECK(mfpmr(PMLCA(0)), CE | EVENT(INSNS));
    CHECK(note(ORDER), 0);
}

TEST(no_condition_without_ce, ALL_CORES)
{
    set_counter(0, EVENT(INSNS), OVERFLOW - 100);
    mtmsr(MSR_EE);
    run_rounds(PMIE | FCECE);
    CHECK(counter(0), OVERFLOW - 100 + 8002);
    CHECK(note(ORDER), 0);
}

/* With an overflow written under MSR[EE] = 0, run @code and then enable. */
#define INTERRUPTS_AFTER(code)                                                 \
    ({                                                                         \
        note(ORDER) = 0;                                                       \
        set_counter(0, CE, OVERFLOW);                                          \
        RUN_WITH(PMIE, code "; wrteei 1; wrteei 0", 0, 0);                     \
        note(ORDER);                                                           \
    })

TEST(request_is_a_level, ALL_CORES)
{
    CHECK(INTERRUPTS_AFTER("nop"), TOOK_MONITOR);
    CHECK(INTERRUPTS_AFTER("mtpmr 16, %[a]"), 0);
    CHECK(INTERRUPTS_AFTER("mtpmr 144, %[a]"), 0);
    CHECK(INTERRUPTS_AFTER("mtpmr 400, %[a]"), 0);

    /* It also ends when the counter wraps. */
    set_counter(0, CE | EVENT(INSNS), -3);
    RUN_WITH(PMIE, "nop; nop; wrteei 1; wrteei 0", 0, 0);
    CHECK(note(ORDER), 0);
}

static bool decrementer_expired(void)
{
    return mfspr(SPR_TSR) & TSR_DIS;
}

TEST(priority, ALL_CORES)
{
    mtspr(SPR_TCR, TCR_DIE);
    mtspr(SPR_DEC, 1);
    while (!decrementer_expired()) {
    }
    route_uart(false);
    *(volatile uint8_t *)UART_IER = UART_INTERRUPT;

    /* The instruction that enables the interrupts also overflows. */
    set_counter(0, CE | EVENT(INSNS), OVERFLOW - 1);
    RUN_WITH(PMIE, "wrteei 1; wrteei 0", 0, 0);
    CHECK(note(ORDER),
          TOOK_EXTERNAL << 8 | TOOK_MONITOR << 4 | TOOK_DECREMENTER);
}

TEST(chaining, ALL_CORES)
{
    set_counter(0, EVENT(INSNS), -100);
    set_counter(1, EVENT(82), -1);
    set_counter(2, EVENT(83), 5);
    set_counter(3, EVENT(84), 0);
    run_rounds(0);
    CHECK_COUNTERS(8002 - 100, 0, 6, 0);

    /* Setting the top bit is not a wrap. */
    set_counter(0, EVENT(INSNS), OVERFLOW - 100);
    run_rounds(0);
    CHECK(counter(1), 0);
}

TEST(overflow_of_a_chain, ALL_CORES)
{
    uint32_t first;

    set_counter(3, EVENT(INSNS), -(1 + 8 * 50 + 3));
    set_counter(0, CE | EVENT(85), OVERFLOW - 1);
    mtmsr(MSR_EE);
    first = run_rounds(PMIE | FCECE);
    CHECK(note(ADDRESS), first + 4 * 3);
    CHECK_COUNTERS(OVERFLOW, 0, 0, 0);
}

static uint32_t random_number(void)
{
    static uint32_t state = 1;

    state = state * 1103515245 + 12345;
    return state >> 8;
}

/* Any event overflows or wraps anywhere, and the other counts stay exact. */
TEST(overflows_disturb_nothing, ALL_CORES)
{
    uint32_t events = core == E500V2 ? 128 : core == E6500 ? 512 : 256;

    for (uint32_t i = 0; i < 1024; i++) {
        uint32_t insns = -(random_number() % 200);
        uint32_t branches = -(random_number() % 20);

        for (int n = 0; n < 2; n++) {
            uint32_t event = n ? random_number() % 96 : i % events;

            set_counter(n, CE | EVENT(event),
                        (random_number() & 1) * OVERFLOW - 1 -
                            random_number() % (i % 2 ? 3 : 40));
        }
        set_counter(2, EVENT(INSNS), insns);
        set_counter(3, EVENT(BRANCHES), branches);
        RUN("li 8, 2; mtspr 1010, 8; mtspr 1011, 8; li 8, 5; mtctr 8\n"
            "1: lwz 8, 62(%[a]); stmw 28, 128(%[a]); dcbz 0, %[a]; bl 2f\n"
            "lwz 8, 0(%[b]); lbz 8, 0(%[a]); sc; lis 9, 0xe000; lbz 8, 0x4501(9)\n"
            "b 3f; 2: dcbf 0, %[a]; blr; 3: bdnz 1b",
            DATA, UNMAPPED);
        CHECK(counter(2) - insns, 6 + 5 * (12 + FAULT_INSNS + SYSCALL_INSNS));
        CHECK(counter(3) - branches, 5 * 4);
    }
}

static uint32_t time_base(void)
{
    return mfspr(SPR_TBL);
}

TEST(time_base_changes, ALL_CORES)
{
    static const int bits[] = { 0, 8, 12, 16 };

    for (int select = 0; select < 4; select++) {
        uint32_t before, started, stopping, after;

        set_counter(0, EVENT(90), 0);
        before = time_base();
        mtpmr(PMGC0, TBSEL(select));
        started = time_base();
        do {
            stopping = time_base();
        } while (stopping - started < 1000000);
        mtpmr(PMGC0, FAC);
        after = time_base();
        CHECK_RANGE(counter(0), (stopping - started) >> bits[select],
                    ((after - before) >> bits[select]) + 1);
    }
}

TEST(time_base_overflow, ALL_CORES)
{
    uint32_t start = time_base();

    set_counter(0, CE | EVENT(90), OVERFLOW - 10);
    mtmsr(MSR_EE);
    mtpmr(PMGC0, PMIE | TBSEL(3));
    while (!note(ORDER)) {
    }
    CHECK(note(PMC0) >= OVERFLOW, true);
    CHECK(time_base() - start >= 9 << 16, true);
}

TEST(time_base_condition, ALL_CORES)
{
    mtmsr(MSR_EE);
    mtpmr(PMGC0, PMIE | FCECE | TBEE | TBSEL(3));
    while (!note(ORDER)) {
    }
    CHECK(note(PMGC0), FAC | PMIE | FCECE | TBEE | TBSEL(3));
    CHECK(note(ORDER), TOOK_MONITOR);
}
