/*
 * Set up the machine, run the bare-metal tests and print TAP
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "test.h"

#define CCSR_HIGH_BITS (MPC8544DS ? 0 : 0xf)
#define MPIC (CCSR + 0x40000)
#define MPIC_UART (MPIC + 0x10000 + 42 * 0x20)
#define MPIC_CTPR (MPIC + 0x20080)
#define GUTS_RSTCR (CCSR + 0xe00b0)

#define MAS0_TLB1(entry) (0x10000000 | (entry) << 16)
#define MAS0_WAY(way) ((way) << 16)
#define MAS1_VALID(kib_log2) (0x80000000 | (kib_log2) << 7)
#define MAS3_ALL_RIGHTS 0x3f

extern const Test __start_tests[], __stop_tests[];

/* start.S branches to these. */
void run_tests(void);
void unexpected_interrupt(void);

Core core;
static bool failed;

static void write32(uint32_t address, uint32_t value)
{
    *(volatile uint32_t *)address = value;
}

static void print(const char *text)
{
    for (; *text; text++) {
        *(volatile char *)UART = *text;
    }
}

static void print_number(uint32_t value)
{
    char digits[11], *first = &digits[10];

    *first = '\0';
    do {
        *--first = '0' + value % 10;
        value /= 10;
    } while (value);
    print(first);
}

void check_range(const char *file, int line, const char *what, uint32_t value,
                 uint32_t low, uint32_t high)
{
    if (value >= low && value <= high) {
        return;
    }
    failed = true;
    print("# ");
    print(file);
    print(":");
    print_number(line);
    print(": ");
    print(what);
    print(" is ");
    print_number(value);
    print(", not ");
    print_number(low);
    if (high != low) {
        print(" to ");
        print_number(high);
    }
    print("\n");
}

#define EACH_COUNTER(X) X(0) X(1) X(2) X(3) X(4) X(5)

void set_counter(int n, uint32_t pmlca, uint32_t value)
{
    mtpmr(PMGC0, FAC);
#define SET(i)                                                                 \
    if (n == (i)) {                                                            \
        mtpmr(PMLCA(i), pmlca);                                                \
        mtpmr(PMC(i), value);                                                  \
    }
    EACH_COUNTER(SET)
}

uint32_t counter(int n)
{
#define GET(i)                                                                 \
    if (n == (i)) {                                                            \
        return mfpmr(PMC(i));                                                  \
    }
    EACH_COUNTER(GET)
    __builtin_unreachable();
}

void select_events(int event0, int event1, int event2, int event3)
{
    set_counter(0, EVENT(event0), 0);
    set_counter(1, EVENT(event1), 0);
    set_counter(2, EVENT(event2), 0);
    set_counter(3, EVENT(event3), 0);
}

static void write_tlb(uint32_t mas0, uint32_t mas1, uint32_t mas2,
                      uint64_t address)
{
    mtspr(SPR_MAS(0), mas0);
    mtspr(SPR_MAS(1), mas1);
    mtspr(SPR_MAS(2), mas2);
    mtspr(SPR_MAS(3), (uint32_t)address | MAS3_ALL_RIGHTS);
    mtspr(SPR_MAS7, (uint32_t)(address >> 32));
    asm volatile("tlbwe; isync" : : : "memory");
}

void map_small_page(uint32_t ea, uint32_t address, uint32_t attributes)
{
    write_tlb(0, MAS1_VALID(2), ea | attributes, address);
}

void map_private_page(uint32_t pid, bool as, uint32_t ea, uint32_t address)
{
    write_tlb(MAS0_WAY(pid), MAS1_VALID(2) | pid << 16 | as << 12, ea, address);
}

void map_variable_page(int entry, uint32_t ea, uint32_t address)
{
    write_tlb(MAS0_TLB1(entry), MAS1_VALID(2), ea, address);
}

void route_uart(bool critical)
{
    /* Unmasked, level-sensitive, priority 1 */
    write32(MPIC_UART, 0x00410000);
    if (MPC8544DS) {
        write32(MPIC_UART + 0x10, critical ? 0x40000000 : 1);
    } else {
        write32(MPIC_UART + 0x18, critical);
    }
    write32(MPIC_CTPR, 0);
}

static void clean_up(void)
{
    mtmsr(0);
    mtspr(SPR_TCR, 0);
    mtspr(SPR_TSR, ~0);
    mtspr(SPR_HID0, 0);
    mtspr(SPR_PID, 0);
    for (int n = 0; n < (core == E6500 ? 6 : 4); n++) {
        set_counter(n, 0, 0);
    }
    mtpmr(PMLCB(0), 0);
    mtpmr(PMLCB(1), 0);
    /* Empty the caches, the predictor, TLB0, and TLB1 after our two entries. */
    mtspr(SPR_L1CSR0, 2);
    mtspr(SPR_L1CSR1, 2);
    mtspr(SPR_BUCSR, 0x200);
    asm volatile("tlbivax 0, %0" : : "r"(4) : "memory");
    for (int entry = 2; entry < 16; entry++) {
        write_tlb(MAS0_TLB1(entry), 0, 0, 0);
    }
    note(ESR) = note(ADDRESS) = note(ORDER) = note(TICKS) = 0;
}

static void power_off(void)
{
    /* With -no-reboot, QEMU exits on a reset. */
    write32(GUTS_RSTCR, 2);
    for (;;) {
    }
}

void unexpected_interrupt(void)
{
    print("Bail out! An unexpected interrupt\n");
    power_off();
}

static Core identify_core(void)
{
    switch (mfspr(SPR_PVR) >> 16) {
    case 0x8023:
        return E500MC;
    case 0x8024:
        return E5500;
    case 0x8040:
        return E6500;
    default:
        return E500V2;
    }
}

void run_tests(void)
{
    uint32_t planned = 0;

    write_tlb(MAS0_TLB1(1), MAS1_VALID(10), CCSR | PAGE_I | PAGE_G,
              (uint64_t)CCSR_HIGH_BITS << 32 | CCSR);
    core = identify_core();
    for (const Test *test = __start_tests; test < __stop_tests; test++) {
        planned += !!(test->cores & ONLY(core));
    }
    print("1..");
    print_number(planned);
    print("\n");

    for (const Test *test = __start_tests; test < __stop_tests; test++) {
        if (test->cores & ONLY(core)) {
            clean_up();
            failed = false;
            test->run();
            print(failed ? "not ok - " : "ok - ");
            print(test->name);
            print("\n");
        }
    }
    power_off();
}
