/*
 * The monitor's registers: their bits, their mirrors and who may use them
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "test.h"

/* The ESR after @code, run under @msr; 0 if it raised nothing */
#define SYNDROME(msr, code)                                                    \
    ({                                                                         \
        note(ESR) = 0;                                                         \
        asm volatile("mtmsr %0; " code "; sc" : : "r"(msr) : "r8", "memory");  \
        note(ESR);                                                             \
    })

TEST(writable_bits, ALL_CORES)
{
    static const uint32_t pmlca[] = {
        [E500V2] = 0xfc7f0000,
        [E500MC] = 0xfcff0003,
        [E5500] = 0xfcff0003,
        [E6500] = 0xfdff0003,
    };

    mtpmr(PMLCA(1), ~0);
    CHECK(mfpmr(PMLCA(1)), pmlca[core]);
    mtpmr(PMLCB(1), ~0);
    CHECK(mfpmr(PMLCB(1)), 0x73f);
    mtpmr(PMC(1), ~0);
    CHECK(mfpmr(PMC(1)), 0xffffffff);
    mtpmr(PMGC0, ~0);
    CHECK(mfpmr(PMGC0), 0xe0001900);
}

TEST(mirrors_in_user_mode, ALL_CORES)
{
    uint32_t pmc, pmlca, pmlcb, pmgc0;

    set_counter(3, FC | EVENT(INSNS), 1234);
    mtpmr(PMLCB(1), 0x123);
    mtmsr(MSR_PR);
    pmc = mfpmr(USER(PMC(3)));
    pmlca = mfpmr(USER(PMLCA(3)));
    pmlcb = mfpmr(USER(PMLCB(1)));
    pmgc0 = mfpmr(USER(PMGC0));
    asm volatile("sc" : : : "memory");
    CHECK(note(ESR), 0);
    CHECK(pmc, 1234);
    CHECK(pmlca, FC | EVENT(INSNS));
    CHECK(pmlcb, 0x123);
    CHECK(pmgc0, FAC);
}

TEST(privilege, ALL_CORES)
{
    set_counter(0, 0, 77);
    CHECK(SYNDROME(MSR_PR, "mfpmr 8, 16"), ESR_PPR);
    CHECK(SYNDROME(MSR_PR, "li 8, 1; mtpmr 16, 8"), ESR_PPR);
    CHECK(SYNDROME(MSR_PR, "li 8, 0; mtpmr 400, 8"), ESR_PPR);
    CHECK(SYNDROME(MSR_PR, "li 8, 1; mtpmr 0, 8"), ESR_PIL);
    CHECK(SYNDROME(0, "li 8, 1; mtpmr 0, 8"), ESR_PIL);
    CHECK(SYNDROME(0, "mfpmr 8, 0"), 0);
    CHECK(counter(0), 77);
    CHECK(mfpmr(PMGC0), FAC);
}

TEST(missing_registers, ALL_CORES)
{
    CHECK(SYNDROME(0, "mfpmr 8, 20"), core == E6500 ? 0 : ESR_PIL);
    CHECK(SYNDROME(0, "mfpmr 8, 149"), core == E6500 ? 0 : ESR_PIL);
    CHECK(SYNDROME(0, "mfpmr 8, 22"), ESR_PIL);
    CHECK(SYNDROME(0, "mtpmr 401, 8"), ESR_PIL);
    CHECK(SYNDROME(0, "mtpmr 1023, 8"), ESR_PIL);
    CHECK(SYNDROME(MSR_PR, "mfpmr 8, 22"), ESR_PPR);
    CHECK(SYNDROME(MSR_PR, "mfpmr 8, 6"), ESR_PIL);
}

TEST(every_event_number, ALL_CORES)
{
    for (int event = 0; event < 512; event++) {
        set_counter(0, EVENT(event), 0);
        set_counter(3, EVENT(event), 0);
        RUN("lwz 8, 0(%[a]); b 1f; 1: sc", DATA, 0);
        if (event == 0 || event == 18 || event == 19) {
            CHECK_COUNTERS(0, 0, 0, 0);
        }
    }
}
