/*
 * Funnels and replicators.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "fabric.h"

#define FUNCTL 0x000
#define IDFILTER0 0x000
#define IDFILTER1 0x004
#define DBALO 0x118

/* Whether the STM's next trace reaches @sink. */
static bool reaches(uint64_t sink)
{
    uint32_t before = readl(sink + RWP);

    stm_send(4);
    return readl(sink + RWP) != before;
}

static void test_funnel(void)
{
    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    g_assert_true(reaches(ETB));
    writel(FUNNEL + FUNCTL, 0xfd);
    g_assert_false(reaches(ETB));
    writel(FUNNEL + FUNCTL, UINT32_MAX);
    assert_reg(FUNNEL + FUNCTL, 0xfff);
    g_assert_true(reaches(ETB));
}

static void start_etr(uint64_t etr, uint32_t addr)
{
    writel(etr + DBALO, addr);
    writel(etr + RRP, addr);
    writel(etr + RWP, addr);
    writel(etr + RSZ, 0x400);
    sink_start(etr, CIRCULAR, FFCR_FORMAT);
}

static void test_replicator_copies(void)
{
    static const uint64_t sinks[] = { ETR400, ETR600, ETB };

    start_etr(ETR400, RAM);
    start_etr(ETR600, RAM + 0x1000);
    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    stm_send(30);
    for (size_t i = 0; i < ARRAY_SIZE(sinks); i++) {
        g_autoptr(GByteArray) frames = NULL;

        sink_stop(sinks[i]);
        frames = tmc_drain(sinks[i]);
        assert_all_sent(frames);
    }
}

static void test_replicator_filters(void)
{
    start_etr(ETR400, RAM);
    start_etr(ETR600, RAM + 0x1000);
    writel(ETR_REPLICATOR + IDFILTER0, 0x04);
    writel(ETR_REPLICATOR + IDFILTER1, 0xfb);

    writel(STM + STMTCSR, 0x2f << 16 | 1);
    g_assert_false(reaches(ETR600));
    g_assert_true(reaches(ETR400));
    writel(STM + STMTCSR, 0x30 << 16 | 1);
    g_assert_true(reaches(ETR600));
    g_assert_false(reaches(ETR400));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fabric_add_test("/funnel/ports", test_funnel);
    fabric_add_test("/replicator/copies", test_replicator_copies);
    fabric_add_test("/replicator/filters", test_replicator_filters);
    return g_test_run();
}
