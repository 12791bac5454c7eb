/*
 * The Embedded Trace Buffer.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "fabric.h"

#define RDP 0x004
#define STS_ACQCOMP 0x4
#define STS_FTEMPTY 0x8

/* All of the RAM, from word @start on, as Linux reads it. */
static GByteArray *read_ram(uint32_t start)
{
    GByteArray *bytes = g_byte_array_new();

    writel(ETB10 + RRP, start);
    for (unsigned i = 0; i < SINK_RAM_SIZE / 4; i++) {
        uint32_t word = GUINT32_TO_LE(readl(ETB10 + RRD));

        g_byte_array_append(bytes, (uint8_t *)&word, sizeof(word));
    }
    assert_reg(ETB10 + RRP, start);
    return bytes;
}

/* Wherever in a frame the trace ends, the zeros after it are not trace. */
static void test_capture(void)
{
    assert_reg(ETB10 + RDP, SINK_RAM_SIZE / 4);
    assert_reg(ETB10 + STS, STS_FTEMPTY);
    stm_send(1);
    for (unsigned count = 1; count <= 8; count++) {
        g_autoptr(GByteArray) frames = NULL;

        forget_sent();
        writel(ETB10 + RWP, 0);
        sink_start(ETB10, CIRCULAR, FFCR_FORMAT);
        stm_send(count);
        assert_reg(ETB10 + STS, 0);
        writel(ETB10 + RWP, 100);
        sink_stop(ETB10);
        assert_reg(ETB10 + STS, STS_ACQCOMP | STS_FTEMPTY);
        g_assert_cmpuint(readl(ETB10 + RWP) % 4, ==, 0);
        frames = read_ram(0);
        assert_all_sent(frames);
    }
}

static void test_wrap(void)
{
    g_autoptr(GByteArray) frames = NULL;

    sink_start(ETB10, CIRCULAR, FFCR_FORMAT);
    stm_send(300);
    writel(ETB10 + CTL, 0);
    assert_reg(ETB10 + STS, STS_FULL | STS_ACQCOMP | STS_FTEMPTY);
    frames = read_ram(readl(ETB10 + RWP));
    assert_last_sent(frames, SINK_RAM_SIZE * 3 / 4);

    writel(ETB10 + CTL, 1);
    assert_reg(ETB10 + STS, 0);
}

static void test_ram_access(void)
{
    writel(ETB10 + RWP, UINT32_MAX);
    writel(ETB10 + RWD, 1);
    writel(ETB10 + RWD, 2);
    assert_reg(ETB10 + RWP, 1);
    writel(ETB10 + RRP, SINK_RAM_SIZE / 4 - 1);
    assert_reg(ETB10 + RRD, 1);
    assert_reg(ETB10 + RRD, 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fabric_add_test("/etb10/capture", test_capture);
    fabric_add_test("/etb10/wrap", test_wrap);
    fabric_add_test("/etb10/ram-access", test_ram_access);
    fabric_add_migrating_test("/etb10/migration", test_wrap);
    return g_test_run();
}
