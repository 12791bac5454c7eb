/*
 * The Trace Port Interface Unit and its probe.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "fabric.h"

#define TRIGGER_COUNTER 0x104
#define FSCR 0x308
#define STMSPTRIGCSR 0xe70

static char *capture;

static void start(void)
{
    g_autofree char *args = NULL;

    close(g_file_open_tmp(NULL, &capture, NULL));
    args = g_strdup_printf("-chardev file,id=probe,path=%s "
                           "-global coresight-tpiu.chardev=probe",
                           capture);
    fabric_start(args);
    fabric_open();
}

/* The captured frames. A sync is first, and then after every @period frames. */
static GByteArray *finish(unsigned period)
{
    GByteArray *frames = g_byte_array_new();
    g_autofree uint8_t *bytes = NULL;
    size_t size, since_sync = period;

    qtest_end();
    g_assert_true(g_file_get_contents(capture, (char **)&bytes, &size, NULL));
    unlink(capture);
    g_free(capture);
    for (size_t i = 0; i < size;) {
        if (!memcmp(bytes + i, "\xff\xff\xff\x7f", 4)) {
            since_sync = 0;
            i += 4;
        } else {
            since_sync++;
            g_assert_cmpuint(since_sync, <=, period);
            g_assert_cmpuint(i + 16, <=, size);
            g_byte_array_append(frames, bytes + i, 16);
            i += 16;
        }
    }
    return frames;
}

static void test_capture(void)
{
    g_autoptr(GByteArray) frames = NULL;

    start();
    assert_reg(TPIU + FFSR, 0);
    writel(TPIU + FSCR, 5);
    stm_send(40);
    frames = finish(5);
    assert_all_sent(frames);
}

/* Linux stops the TPIU when it finds it, and never starts it. */
static void test_probe_restarts(void)
{
    g_autoptr(GByteArray) frames = NULL;

    start();
    sink_stop(TPIU);
    stm_send(100);
    assert_reg(TPIU + FFSR, 0);
    frames = finish(64);
    assert_all_sent(frames);
}

static void test_trigger(void)
{
    g_autoptr(GByteArray) frames = NULL;

    start();
    writel(TPIU + FFCR, FFCR_STOP_ON_TRIGGER);
    writel(TPIU + TRIGGER_COUNTER, 40);
    writel(STM + STMSPTRIGCSR, 0x10);
    writel(STIMULUS + 0x78, 0);
    assert_reg(TPIU + FFSR, 0);
    stm_send(100);
    assert_reg(TPIU + FFSR, 2);
    frames = finish(64);
    g_assert_cmpuint(frames->len, >=, 160);
    g_assert_cmpuint(frames->len, <=, 160 + 64);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    qtest_add_func("/tpiu/capture", test_capture);
    qtest_add_func("/tpiu/probe-restarts", test_probe_restarts);
    qtest_add_func("/tpiu/trigger", test_trigger);
    return g_test_run();
}
