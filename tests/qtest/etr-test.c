/*
 * The TMC as an ETR: flat, with scatter-gather, and behind a CATU.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/units.h"
#include "fabric.h"

#define AXICTL 0x110
#define AXICTL_SCATTER_GATHER 0x80
#define DBALO 0x118
#define DBAHI 0x11c

#define CATU_CONTROL 0x000
#define CATU_MODE 0x004
#define CATU_SLADDR 0x020
#define CATU_INADDR 0x028
#define CATU_STATUS 0x100
#define CATU_ADDRERR 0x001
#define CATU_AXIERR 0x010
#define CATU_READY 0x100

#define PAGE(n) (RAM + (n)*0x1000)
#define FLASH 0

enum {
    LAST = 1,
    NORMAL,
    LINK
};

static uint32_t entry(uint32_t page, unsigned type)
{
    return page >> 12 << 4 | type;
}

static void start(uint64_t etr, uint64_t addr, uint32_t size, uint32_t axictl)
{
    writel(etr + CTL, 0);
    writel(etr + DBALO, addr);
    writel(etr + DBAHI, addr >> 32);
    writel(etr + RSZ, size / 4);
    writel(etr + AXICTL, axictl);
    if (etr == ETR600) {
        writel(etr + RRP, addr);
        writel(etr + RWP, addr);
        writel(etr + STS, 0);
    }
    sink_start(etr, CIRCULAR, FFCR_FORMAT);
}

static void assert_memory_error(uint64_t etr)
{
    stm_send(4);
    g_assert_cmphex(readl(etr + STS) & ~STS_EMPTY, ==, STS_MEMERR | STS_READY);
    assert_reg(etr + RRD, UINT32_MAX);
}

static void test_flat(void)
{
    for (int run = 0; run < 2; run++) {
        g_autoptr(GByteArray) frames = g_byte_array_new();

        forget_sent();
        start(ETR400, RAM + 0xf00, 0x1000, 0);
        assert_reg(ETR400 + RWP, RAM + 0xf00);
        stm_send(50);
        sink_stop(ETR400);
        assert_reg(ETR400 + STS, STS_READY);
        assert_reg(ETR400 + RRP, RAM + 0xf00);
        append_memory(frames, RAM + 0xf00, readl(ETR400 + RWP) - RAM - 0xf00);
        assert_all_sent(frames);
    }
}

static void test_flat_wrap(void)
{
    g_autoptr(GByteArray) frames = g_byte_array_new();
    uint32_t rwp;

    start(ETR400, RAM, 0x400, 0);
    stm_send(300);
    sink_stop(ETR400);
    rwp = readl(ETR400 + RWP);
    assert_reg(ETR400 + STS, STS_READY | STS_FULL);
    assert_reg(ETR400 + RRP, rwp);
    append_memory(frames, rwp, RAM + 0x400 - rwp);
    append_memory(frames, RAM, rwp - RAM);
    assert_last_sent(frames, 0x300);
    assert_reg(RAM + 0x400, 0);

    start(ETR400, RAM, 0x400, 0);
    assert_reg(ETR400 + STS, STS_EMPTY);
}

static void test_soc600_resumes(void)
{
    g_autoptr(GByteArray) frames = NULL;

    start(ETR600, RAM, 0x1000, AXICTL_SCATTER_GATHER);
    assert_reg(ETR600 + AXICTL, 0);
    stm_send(20);
    sink_stop(ETR600);
    sink_start(ETR600, CIRCULAR, FFCR_FORMAT);
    stm_send(20);
    sink_stop(ETR600);
    frames = tmc_drain(ETR600);
    assert_all_sent(frames);

    writel(ETR600 + CTL, 0);
    writel(ETR600 + STS, STS_FULL);
    sink_start(ETR600, CIRCULAR, FFCR_FORMAT);
    assert_reg(ETR600 + STS, STS_FULL);
}

static void test_scatter_gather(void)
{
    g_autoptr(GByteArray) frames = g_byte_array_new();
    g_autoptr(GByteArray) read_back = NULL;
    uint32_t offset;

    writel(PAGE(0), entry(PAGE(9), NORMAL));
    writel(PAGE(0) + 4, entry(PAGE(2), LINK));
    writel(PAGE(2), entry(PAGE(5), LAST));
    start(ETR400, PAGE(0), 0x2000, AXICTL_SCATTER_GATHER);
    assert_reg(ETR400 + RWP, PAGE(9));
    stm_send(500);
    assert_reg(ETR400 + STS, 0);
    g_assert_cmphex(readl(ETR400 + RWP) & ~0xfff, ==, PAGE(5));

    stm_send(500);
    sink_stop(ETR400);
    offset = readl(ETR400 + RWP) - PAGE(9);
    assert_reg(ETR400 + STS, STS_READY | STS_FULL);
    assert_reg(ETR400 + RRP, PAGE(9) + offset);
    append_memory(frames, PAGE(9) + offset, 0x1000 - offset);
    append_memory(frames, PAGE(5), 0x1000);
    append_memory(frames, PAGE(9), offset);
    assert_last_sent(frames, 0x1c00);

    read_back = tmc_drain(ETR400);
    g_assert_cmpmem(read_back->data, read_back->len, frames->data, frames->len);
}

static void test_memory_errors(void)
{
    static const uint64_t not_ram[] = { UART, FLASH, ETR400, 512 * GiB };

    for (size_t i = 0; i < ARRAY_SIZE(not_ram); i++) {
        start(ETR400, not_ram[i], 0x1000, 0);
        assert_reg(ETR400 + STS, STS_EMPTY);
        assert_memory_error(ETR400);
    }
    start(ETR400, RAM, 0, 0);
    assert_memory_error(ETR400);

    /* A write pointer outside the buffer */
    start(ETR600, RAM, 0x1000, 0);
    writel(ETR600 + CTL, 0);
    writel(ETR600 + RWP, PAGE(7));
    writel(ETR600 + CTL, 1);
    assert_memory_error(ETR600);
    assert_reg(PAGE(7), 0);
}

static bool is_spinning(void)
{
    g_autofree char *registers = qtest_hmp(global_qtest, "info registers");

    return strstr(registers, "PC=0000000041000000");
}

/* The CPU is in "b ." at RAM, until it runs the trace instead. */
static void test_over_code(void)
{
    fabric_start("-accel tcg -device loader,addr=0x41000000,cpu-num=0 "
                 "-device loader,addr=0x41000000,data=0x14000000,data-len=4");
    fabric_open();
    start(ETR400, RAM, 0x1000, 0);
    g_assert_true(is_spinning());
    stm_send(50);
    sink_stop(ETR400);
    while (is_spinning()) {
        g_usleep(1000);
    }
    qtest_end();
}

static void test_bad_tables(void)
{
    const uint32_t entries[] = {
        0,
        entry(PAGE(1), LINK), /* to itself */
        entry(UART, LINK),
        entry(UART, LAST),
    };

    for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
        writel(PAGE(1), entries[i]);
        start(ETR400, PAGE(1), 0x1000, AXICTL_SCATTER_GATHER);
        assert_memory_error(ETR400);
    }
}

static void start_catu(uint32_t table)
{
    writel(CATU + CATU_CONTROL, 0);
    g_assert_true(readl(CATU + CATU_STATUS) & CATU_READY);
    writel(CATU + CATU_SLADDR, table);
    writel(CATU + CATU_INADDR, MiB);
    writel(CATU + CATU_MODE, 1);
    writel(CATU + CATU_CONTROL, 1);
    assert_reg(CATU + CATU_STATUS, 0);
}

/* The buffer straddles the second and third tables, and wraps. */
static void test_catu(void)
{
    g_autoptr(GByteArray) frames = g_byte_array_new();
    uint32_t offset;

    writeq(PAGE(0) + 511 * 8, PAGE(1) | 1);
    writeq(PAGE(1) + 255 * 8, PAGE(9) | 1);
    writeq(PAGE(1) + 511 * 8, PAGE(2) | 1);
    writeq(PAGE(2) + 510 * 8, PAGE(1) | 1);
    writeq(PAGE(2), PAGE(5) | 1);
    start_catu(PAGE(0));
    writel(CATU + CATU_SLADDR, 0);
    assert_reg(CATU + CATU_SLADDR, PAGE(0));

    start(ETR600, 3 * MiB - 0x200, 0x400, 0);
    stm_send(130);
    sink_stop(ETR600);
    assert_reg(ETR600 + STS, STS_READY | STS_FULL);
    offset = readl(ETR600 + RWP) - (3 * MiB - 0x200);
    g_assert_cmphex(offset, <, 0x200);
    append_memory(frames, PAGE(9) + 0xe00 + offset, 0x200 - offset);
    append_memory(frames, PAGE(5), 0x200);
    append_memory(frames, PAGE(9) + 0xe00, offset);
    assert_last_sent(frames, 0x300);
}

static void assert_catu_error(uint32_t table, uint64_t addr, uint32_t status)
{
    start_catu(table);
    start(ETR600, addr, 0x1000, 0);
    assert_memory_error(ETR600);
    assert_reg(CATU + CATU_STATUS, status);
}

static void test_catu_errors(void)
{
    writeq(PAGE(0) + 8, UART | 1);
    assert_catu_error(PAGE(0), MiB, CATU_ADDRERR);
    assert_catu_error(PAGE(0), MiB + 0x1000, 0);
    assert_catu_error(PAGE(0), 2 * MiB, CATU_ADDRERR);
    assert_catu_error(UART, MiB, CATU_AXIERR);

    /* Below INADDR, with a list that never ends */
    writeq(PAGE(1), PAGE(5) | 1);
    writeq(PAGE(1) + 511 * 8, PAGE(1) | 1);
    assert_catu_error(PAGE(1), 0, CATU_ADDRERR);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fabric_add_test("/etr/flat", test_flat);
    fabric_add_test("/etr/flat-wrap", test_flat_wrap);
    fabric_add_test("/etr/soc600-resumes", test_soc600_resumes);
    fabric_add_test("/etr/scatter-gather", test_scatter_gather);
    fabric_add_test("/etr/memory-errors", test_memory_errors);
    fabric_add_test("/etr/bad-tables", test_bad_tables);
    fabric_add_test("/catu/translate", test_catu);
    fabric_add_test("/catu/errors", test_catu_errors);
    qtest_add_func("/etr/over-code", test_over_code);
    fabric_add_migrating_test("/etr/migration/flat", test_flat_wrap);
    fabric_add_migrating_test("/etr/migration/scatter-gather",
                              test_scatter_gather);
    fabric_add_migrating_test("/catu/migration", test_catu);
    return g_test_run();
}
