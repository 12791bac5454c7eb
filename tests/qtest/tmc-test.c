/*
 * The TMC with its own RAM: as an ETB and as an ETF.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "fabric.h"

#define LBUFLEVEL 0x02c
#define CBUFLEVEL 0x030
#define BUFWM 0x034
#define STMSPTRIGCSR 0xe70

static void test_states(void)
{
    assert_reg(ETB + RSZ, SINK_RAM_SIZE / 4);
    assert_reg(ETB + STS, STS_READY);
    stm_send(4);
    assert_reg(ETB + RWP, 0);

    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    assert_reg(ETB + STS, STS_EMPTY);
    assert_reg(ETB + FFSR, 0);
    stm_send(4);
    assert_reg(ETB + STS, 0);
    assert_reg(ETB + RRD, UINT32_MAX);
    writel(ETB + MODE, SOFTWARE_FIFO);
    assert_reg(ETB + MODE, CIRCULAR);

    /* perf flushes again when the TMC has stopped. */
    for (int i = 0; i < 2; i++) {
        sink_stop(ETB);
        stm_send(4);
        assert_reg(ETB + STS, STS_READY);
        assert_reg(ETB + CTL, 1);
        assert_reg(ETB + RWP, 48);
    }

    writel(ETB + LAR, 0);
    assert_reg(ETB + RRD, UINT32_MAX);
    writel(ETB + LAR, UNLOCK_KEY);
    g_byte_array_unref(tmc_drain(ETB));
    assert_reg(ETB + STS, STS_READY | STS_EMPTY);

    writel(ETB + CTL, 0);
    writel(ETB + MODE, HARDWARE_FIFO);
    assert_reg(ETB + MODE, CIRCULAR);
}

/* RWP is kept, so later runs cross the top of the RAM without being full. */
static void test_runs(void)
{
    for (int run = 0; run < 3; run++) {
        g_autoptr(GByteArray) frames = NULL;

        forget_sent();
        sink_start(ETF, CIRCULAR, FFCR_FORMAT);
        assert_reg(ETF + RRP, readl(ETF + RWP));
        stm_send(70);
        sink_stop(ETF);
        assert_reg(ETF + STS, STS_READY);
        frames = tmc_drain(ETF);
        assert_all_sent(frames);
    }
}

static void test_wrap(void)
{
    g_autoptr(GByteArray) frames = NULL;

    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    stm_send(300);
    sink_stop(ETB);
    assert_reg(ETB + STS, STS_READY | STS_FULL);
    assert_reg(ETB + RRP, readl(ETB + RWP));
    frames = tmc_drain(ETB);
    g_assert_cmpuint(frames->len, ==, SINK_RAM_SIZE);
    assert_last_sent(frames, SINK_RAM_SIZE * 3 / 4);

    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    assert_reg(ETB + STS, STS_EMPTY);
}

/* perf does this when its buffer has no room for everything. */
static void test_skip(void)
{
    g_autoptr(GByteArray) frames = NULL;

    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    stm_send(300);
    sink_stop(ETB);
    writel(ETB + RRP, (readl(ETB + RWP) + SINK_RAM_SIZE / 2) % SINK_RAM_SIZE);
    frames = tmc_drain(ETB);
    g_assert_cmpuint(frames->len, ==, SINK_RAM_SIZE / 2);
    assert_last_sent(frames, SINK_RAM_SIZE / 4);
}

static void test_software_fifo(void)
{
    g_autoptr(GByteArray) frames = g_byte_array_new();

    writel(ETB + BUFWM, SINK_RAM_SIZE / 8);
    sink_start(ETB, SOFTWARE_FIFO, FFCR_FORMAT);
    for (int i = 0; i < 4; i++) {
        g_autoptr(GByteArray) part = NULL;

        stm_send(60);
        writel(ETB + FFCR, FFCR_FORMAT | FFCR_FLUSH);
        assert_reg(ETB + STS, STS_FULL);
        part = tmc_drain(ETB);
        assert_reg(ETB + STS, STS_EMPTY);
        assert_reg(ETB + CBUFLEVEL, 0);
        assert_reg(ETB + LBUFLEVEL, part->len / 4);
        g_byte_array_append(frames, part->data, part->len);
    }
    assert_all_sent(frames);
}

static void test_hardware_fifo(void)
{
    g_autoptr(GByteArray) frames = NULL;

    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    sink_start(ETF, CIRCULAR, FFCR_FORMAT);
    stm_send(10);
    sink_start(ETF, HARDWARE_FIFO, FFCR_FORMAT);
    sink_stop(ETF);
    stm_send(10);
    assert_reg(ETB + RWP, 0);

    forget_sent();
    sink_start(ETF, HARDWARE_FIFO, FFCR_FORMAT);
    stm_send(10);
    sink_stop(ETB);
    frames = tmc_drain(ETB);
    assert_all_sent(frames);
}

static void test_unformatted(void)
{
    static const uint8_t stop_sequence[16] = { 0x01 };
    g_autoptr(GByteArray) bytes = NULL;
    size_t size;

    /* The STM's sync would look like RRD's sign for "empty". */
    stm_send(1);
    forget_sent();
    sink_start(ETB, CIRCULAR, 0);
    stm_send(10);
    sink_stop(ETB);
    size = sent()->len;
    bytes = tmc_drain(ETB);
    g_assert_cmpuint(bytes->len, ==, ROUND_UP(size + 1, 16));
    g_assert_cmpmem(bytes->data, size, sent()->data, size);
    g_assert_cmpmem(bytes->data + size, bytes->len - size, stop_sequence,
                    bytes->len - size);
}

/* A trigger on the trace bus: TRG + 1 words later, the TMC stops. */
static void test_trigger(void)
{
    uint32_t at_trigger;

    writel(ETB + TRG, 63);
    sink_start(ETB, CIRCULAR, FFCR_FORMAT | FFCR_STOP_ON_TRIGGER);
    stm_send(10);
    at_trigger = readl(ETB + RWP);
    writel(STM + STMSPTRIGCSR, 0x10);
    writel(STIMULUS + 0x78, 0);
    stm_send(20);
    assert_reg(ETB + STS, STS_TRIGGERED);
    stm_send(50);
    assert_reg(ETB + STS, STS_TRIGGERED | STS_READY);
    /* The frame that was begun is padded. */
    g_assert_cmpuint(readl(ETB + RWP) - at_trigger, >=, 256);
    g_assert_cmpuint(readl(ETB + RWP) - at_trigger, <=, 256 + 32);
}

static void test_ram_access(void)
{
    writel(ETB + RWP, SINK_RAM_SIZE + 16);
    writel(ETB + RRP, 16);
    writel(ETB + RWD, 0x12345678);
    assert_reg(ETB + RWP, 20);
    assert_reg(ETB + RRD, 0x12345678);
    assert_reg(ETB + RRD, UINT32_MAX);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fabric_add_test("/tmc/states", test_states);
    fabric_add_test("/tmc/runs", test_runs);
    fabric_add_test("/tmc/wrap", test_wrap);
    fabric_add_test("/tmc/skip", test_skip);
    fabric_add_test("/tmc/software-fifo", test_software_fifo);
    fabric_add_test("/tmc/hardware-fifo", test_hardware_fifo);
    fabric_add_test("/tmc/unformatted", test_unformatted);
    fabric_add_test("/tmc/trigger", test_trigger);
    fabric_add_test("/tmc/ram-access", test_ram_access);
    return g_test_run();
}
