/*
 * What the bare-metal tests of the e500 performance monitor share
 *
 * They are one program, which runs on every core and prints TAP.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_BARE_E500_TEST_H
#define TESTS_BARE_E500_TEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include "layout.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define FAC 0x80000000
#define PMIE 0x40000000
#define FCECE 0x20000000
#define TBSEL(n) ((n) << 11)
#define TBEE 0x100

#define FC 0x80000000
#define FCS 0x40000000
#define FCU 0x20000000
#define FCM1 0x10000000
#define FCM0 0x08000000
#define CE 0x04000000
#define EVENT(n) ((n) << 16)
#define FCGS1 2
#define FCGS0 1

#define OVERFLOW 0x80000000

#define MSR_GS 0x10000000
#define MSR_VECTOR 0x02000000
#define MSR_CE 0x20000
#define MSR_EE 0x8000
#define MSR_PR 0x4000
#define MSR_FP 0x2000
#define MSR_DS 0x10
#define MSR_PMM 0x4

#define TCR_DIE 0x04000000
#define TCR_ARE 0x00400000
#define TSR_DIS 0x08000000

#define ESR_PIL 0x08000000
#define ESR_PPR 0x04000000

#define PAGE_W 0x10
#define PAGE_I 0x08
#define PAGE_G 0x02

enum {
    CYCLES = 1,
    INSNS = 2,
    MICRO_OPS = 3,
    LOADS = 9,
    STORES = 10,
    BRANCHES = 12,
    TAKEN_BRANCHES = 13,
    MISPREDICTS = 15,
    DCACHE_RELOADS = 41,
    ICACHE_RELOADS = 60,
    TLB_ERRORS = 66,
    INTERRUPTS = 86,
};

typedef enum Core {
    E500V2,
    E500MC,
    E5500,
    E6500,
} Core;

extern Core core;

/* Memory for the tests' use, aligned to its size */
#define DATA 0x400000
#define DATA_SIZE 0x100000
/* Addresses that nothing maps when a test starts */
#define UNMAPPED 0x40000000

#define note(name) (*(volatile uint32_t *)NOTE_##name)

#define MOVE_FROM(insn, number)                                                \
    ({                                                                         \
        uint32_t value_;                                                       \
        asm volatile(insn " %0, %1" : "=r"(value_) : "i"(number) : "memory");  \
        value_;                                                                \
    })
#define mfpmr(pmr) MOVE_FROM("mfpmr", pmr)
#define mfspr(spr) MOVE_FROM("mfspr", spr)
#define mtpmr(pmr, value)                                                      \
    asm volatile("mtpmr %0, %1" : : "i"(pmr), "r"(value) : "memory")
#define mtspr(spr, value)                                                      \
    asm volatile("mtspr %0, %1" : : "i"(spr), "r"(value) : "memory")
#define mtmsr(value) asm volatile("mtmsr %0" : : "r"(value) : "memory")

/*
 * Run @code with PMGC0 set to @pmgc0, then freeze the counters. The mtpmr that
 * freezes them is counted as well. The code finds @a and @b in %[a] and %[b],
 * and may use r8 to r12, r28 to r31, CTR and LR. Returns its address.
 */
#define RUN_WITH(pmgc0, code, a_, b_)                                          \
    ({                                                                         \
        uint32_t start_;                                                       \
        asm volatile(                                                          \
            "lis %[start], 99f@h; ori %[start], %[start], 99f@l\n"             \
            "mtpmr 400, %[run]\n"                                              \
            "99: " code "\n"                                                   \
            "mtpmr 400, %[stop]"                                               \
            : [start] "=&b"(start_)                                            \
            : [run] "r"(pmgc0), [stop] "r"(FAC), [a] "b"(a_), [b] "b"(b_)      \
            : "r8", "r9", "r10", "r11", "r12", "r28", "r29", "r30", "r31",     \
              "ctr", "lr", "cr0", "xer", "memory");                            \
        start_;                                                                \
    })
#define RUN(code, a, b) RUN_WITH(0, code, a, b)

/* Freeze all counters, and give counter @n this control and this value. */
void set_counter(int n, uint32_t pmlca, uint32_t value);
uint32_t counter(int n);

/* Clear the first four counters, and have them count these events. */
void select_events(int event0, int event1, int event2, int event3);

/* Map one 4 KiB page through TLB0, or through an entry of TLB1. */
void map_small_page(uint32_t ea, uint32_t address, uint32_t attributes);
void map_private_page(uint32_t pid, bool as, uint32_t ea, uint32_t address);
void map_variable_page(int entry, uint32_t ea, uint32_t address);

/* Writing UART_INTERRUPT to UART_IER will then raise this input. */
void route_uart(bool critical);
#define UART_INTERRUPT 2

void check_range(const char *file, int line, const char *what, uint32_t value,
                 uint32_t low, uint32_t high);
#define CHECK_RANGE(value, low, high)                                          \
    check_range(__FILE__, __LINE__, #value, value, low, high)
#define CHECK(value, expected) CHECK_RANGE(value, expected, expected)
#define CHECK_COUNTERS(value0, value1, value2, value3)                         \
    do {                                                                       \
        CHECK(counter(0), value0);                                             \
        CHECK(counter(1), value1);                                             \
        CHECK(counter(2), value2);                                             \
        CHECK(counter(3), value3);                                             \
    } while (0)

typedef struct Test {
    const char *name;
    void (*run)(void);
    /* A bit for each Core that has what is tested */
    unsigned cores;
} Test;

#define ALL_CORES 0xf
#define ONLY(core) (1 << (core))
#define NOT(core) (ALL_CORES & ~ONLY(core))

#define TEST(name, cores)                                                      \
    static void test_##name(void);                                             \
    static const Test entry_##name                                             \
        __attribute__((used, section("tests"))) = { #name, test_##name,        \
                                                    cores };                   \
    static void test_##name(void)

#endif
