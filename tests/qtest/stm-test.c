/*
 * The System Trace Macrocell.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "fabric.h"

#define STMSYNCR 0xe90
#define CHANNEL(n) (STIMULUS + (n)*256)

#define SYNC "FFFFFFFFFFFFFFFFFFFFF0F003"

/* Stop the ETB and return what it has from the STM, a digit for each nibble. */
static char *nibbles(void)
{
    GString *text = g_string_new("");
    g_autoptr(GByteArray) frames = NULL;
    g_autoptr(GByteArray) bytes = NULL;

    sink_stop(ETB);
    frames = tmc_drain(ETB);
    bytes = deformat(frames, STM_ID);
    for (unsigned i = 0; i < bytes->len; i++) {
        g_string_append_printf(text, "%X%X", bytes->data[i] & 0xf,
                               bytes->data[i] >> 4);
    }
    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    return g_string_free(text, false);
}

#define assert_nibbles(expected)                                               \
    do {                                                                       \
        g_autofree char *text = nibbles();                                     \
        g_assert_cmpstr(text, ==, (expected));                                 \
    } while (0)

static void test_packets(void)
{
    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    writeb(CHANNEL(0) + 0x18, 0xab);
    assert_nibbles(SYNC "1404AB");
    writew(CHANNEL(5) + 0x98, 0x1234);
    assert_nibbles("30551234");
    writel(CHANNEL(0xfffe) + 0x08, 0x89abcdef);
    assert_nibbles("F3FFFEFA89ABCDEF");
    writeq(CHANNEL(0xfffe) + 0x18, 0x0123456789abcdef);
    assert_nibbles("70123456789ABCDEF0");
    writeb(CHANNEL(0xfffe) + 0xe8, 1);
    assert_nibbles("FE");
    writeb(CHANNEL(0xfffe) + 0xf8, 1);
    assert_nibbles("F06000");
    writeb(CHANNEL(0xfffe) + 0x20, 1);
    assert_nibbles("");
}

static void test_timestamps(void)
{
    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    writeb(CHANNEL(0) + 0x10, 0xab);
    assert_nibbles(SYNC "1404AB");

    writel(STM + STMTCSR, STM_ID << 16 | 3);
    clock_step(0x12345);
    writeb(CHANNEL(0) + 0x10, 0xab);
    assert_nibbles(SYNC "140F4ABE0000000000012345");
    clock_step(0x100);
    writeb(CHANNEL(0) + 0x60, 0);
    assert_nibbles("E34450");
}

static void test_enables(void)
{
    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    writel(STM + STMSPER, 1 << 2);
    writeb(CHANNEL(1) + 0x18, 1);
    writeb(CHANNEL(34) + 0x18, 2);
    writel(STM + STMTCSR, STM_ID << 16);
    writeb(CHANNEL(34) + 0x18, 3);
    assert_nibbles(SYNC "1403224020");
}

static void test_periodic_sync(void)
{
    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    writel(STM + STMSYNCR, 18);
    for (int i = 1; i <= 3; i++) {
        writeb(CHANNEL(0) + 0x18, i);
    }
    assert_nibbles(SYNC "1404014020" SYNC "140403");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fabric_add_test("/stm/packets", test_packets);
    fabric_add_test("/stm/timestamps", test_timestamps);
    fabric_add_test("/stm/enables", test_enables);
    fabric_add_test("/stm/periodic-sync", test_periodic_sync);
    return g_test_run();
}
