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

/*
 * A CPU flushes a sink while its own last branches are still in its trace
 * unit. This is on the board "etm4", where a funnel comes before the ETF.
 */
static void test_flush_travels_upstream(void)
{
    enum {
        ETM = 0x0b000000,
        FUNNEL0 = 0x0b001000,
        FUNNEL1 = 0x0b002000,
        SINK = 0x0b004000
    };
    enum {
        TRCPRGCTLR = 0x004,
        TRCTRACEIDR = 0x040,
        TRCVICTLR = 0x080,
        TRCOSLAR = 0x300
    };
    uint32_t code[] = {
        0xd2a16001, /*    mov  x1, #0x0b000000 */
        0x52800022, /*    mov  w2, #1 */
        0xb9000422, /*    str  w2, [x1, #TRCPRGCTLR] */
        0xd5033fdf, /*    isb */
        0xd2800300, /*    mov  x0, #24 */
        0xf1000400, /* 1: subs x0, x0, #1 */
        0x54ffffe1, /*    b.ne 1b */
        0x91401021, /*    add  x1, x1, #0x4000 */
        0x52820862, /*    mov  w2, #0x1043 */
        0xb9030422, /*    str  w2, [x1, #FFCR] */
        0xd503207f, /* 2: wfi */
        0x17ffffff, /*    b    2b */
    };
    g_autoptr(GByteArray) frames = NULL;
    g_autoptr(GByteArray) bytes = NULL;
    g_autofree char *path = NULL;

    close(g_file_open_tmp(NULL, &path, NULL));
    for (size_t i = 0; i < ARRAY_SIZE(code); i++) {
        code[i] = GUINT32_TO_LE(code[i]);
    }
    g_assert_true(g_file_set_contents(path, (char *)code, sizeof(code), NULL));
    global_qtest = qtest_initf(
        "-M virt,coresight=etm4 -nic none -accel tcg -S -bios %s", path);
    unlink(path);
    for (uint64_t base = ETM; base <= SINK; base += 0x1000) {
        writel(base + LAR, UNLOCK_KEY);
    }
    writel(FUNNEL0 + FUNCTL, 1);
    writel(FUNNEL1 + FUNCTL, 1);
    sink_start(SINK, CIRCULAR, FFCR_FORMAT);
    writel(ETM + TRCOSLAR, 0);
    writel(ETM + TRCTRACEIDR, 0x10);
    writel(ETM + TRCVICTLR, 0x201);

    qtest_qmp_assert_success(global_qtest, "{'execute': 'cont'}");
    while (!readl(SINK + FFSR)) {
        g_usleep(1000);
    }
    frames = tmc_drain(SINK);
    bytes = deformat(frames, 0x10);
    /* 24 E atoms, of the ISB and the loop, and then an N. */
    g_assert_cmpuint(bytes->len, >, 2);
    g_assert_cmpmem(bytes->data + bytes->len - 2, 2, "\xd4\xf6", 2);
    qtest_end();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fabric_add_test("/funnel/ports", test_funnel);
    fabric_add_test("/replicator/copies", test_replicator_copies);
    fabric_add_test("/replicator/filters", test_replicator_filters);
    qtest_add_func("/funnel/flush-travels-upstream",
                   test_flush_travels_upstream);
    return g_test_run();
}
