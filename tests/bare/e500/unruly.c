/*
 * Nothing that a guest does to the monitor or the MMU stops QEMU
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "test.h"

#define STEPS 3000
#define MAS0_HES 0x4000
#define DOORBELL 0

static uint32_t random_word(void)
{
    static uint32_t x = 1;

    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    return x;
}

/* Counters about to overflow, and events that exist, would else be rare. */
static void write_at_random(void)
{
    uint32_t value = random_word(), control = random_word();

    set_counter(random_word() % (core == E6500 ? 6 : 4),
                value & 1 ? control : control & (CE | EVENT(127)),
                value & 2 ? value : OVERFLOW - (value >> 24));
    mtpmr(PMLCB(0), random_word());
    mtpmr(PMLCB(1), random_word());
    if (value % 64 == 0) {
        mtspr(SPR_L1CSR0, random_word());
        mtspr(SPR_L1CSR1, random_word());
        mtspr(SPR_BUCSR, random_word());
    }
}

TEST(random_programming, ALL_CORES)
{
    for (int i = 0; i < STEPS; i++) {
        write_at_random();
        mtmsr(random_word() & (MSR_EE | MSR_PMM));
        RUN_WITH(random_word() & ~FAC,
                 "mtctr %[b]; 1: lwz 8, 0(%[a]); stw 8, 64(%[a]); dcbf 0, %[a];"
                 "bdnz 1b; sc",
                 DATA + random_word() % (DATA_SIZE / 2), 1 + i % 40);
        mtmsr(0);
    }
    CHECK(note(ADDRESS) != 0, true);

    /* It still counts. */
    mtpmr(PMLCB(0), 0);
    select_events(INSNS, 0, 0, 0);
    RUN("nop; nop", 0, 0);
    CHECK_COUNTERS(3, 0, 0, 0);
}

TEST(tlb_write_in_guest_state, NOT(E500V2))
{
    asm volatile("mtmsr %0; tlbwe; mtmsr %1"
                 :
                 : "r"(MSR_GS), "r"(0)
                 : "memory");
    CHECK(note(ESR), ESR_PPR);
}

TEST(tlb_write_to_next_victim, ALL_CORES)
{
    *(volatile uint32_t *)DATA = 0x1234;
    map_small_page(UNMAPPED, DATA, 0);
    asm volatile("tlbivax 0, %0" : : "r"(4) : "memory");
    mtspr(SPR_MAS(0), MAS0_HES);
    asm volatile("tlbwe; isync" : : : "memory");
    CHECK(*(volatile uint32_t *)UNMAPPED, 0x1234);
    CHECK(note(ESR), 0);
}

/* IVOR36 has never been written, so the interrupt goes to IVPR itself. */
TEST(doorbell_with_no_vector, NOT(E500V2))
{
    uint32_t vectors = mfspr(SPR_IVPR);
    volatile uint32_t *handler = (uint32_t *)DATA;

    handler[0] = 0x39c00007;              /* li r14, 7 */
    handler[1] = 0x91c00000 | NOTE_ORDER; /* stw r14, NOTE_ORDER(0) */
    handler[2] = 0x4c000064;              /* rfi */
    mtspr(SPR_IVPR, DATA);
    mtmsr(MSR_EE);
    asm volatile("msgsnd %0; nop; isync" : : "r"(DOORBELL) : "memory");
    mtmsr(0);
    mtspr(SPR_IVPR, vectors);
    CHECK(note(ORDER), 7);
}
