/*
 * Faults that are asked for by QMP, the rule checker on the fabric, and
 * "info coresight".
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qobject/qdict.h"
#include "fabric.h"

#define CLAIMCLR 0xfa4
#define DBALO 0x118

#define DEVICES "/machine/coresight-devices/"

#define SET(device, property, format, ...)                                     \
    qtest_qmp_assert_success(                                                  \
        global_qtest,                                                          \
        "{'execute': 'qom-set', 'arguments': {'path': %s, 'property': %s, "    \
        "'value': " format "}}",                                               \
        DEVICES device, property, __VA_ARGS__)

static QDict *get(const char *path, const char *property)
{
    return qmp(
        "{'execute': 'qom-get', 'arguments': {'path': %s, 'property': %s}}",
        path, property);
}

static void assert_fault(const char *expected)
{
    g_autoptr(QDict) reply = get(DEVICES "tmc_etr1", "fault");

    g_assert_cmpstr(qdict_get_str(reply, "return"), ==, expected);
}

static int64_t breaches(void)
{
    g_autoptr(QDict) reply = get(DEVICES "checker", "breaches");

    return qdict_get_int(reply, "return");
}

static void start_etr(uint32_t address)
{
    writel(ETR400 + CTL, 0);
    writel(ETR400 + DBALO, address);
    writel(ETR400 + RSZ, 0x1000);
    sink_start(ETR400, CIRCULAR, FFCR_FORMAT);
}

static void test_memory_error(void)
{
    g_autoptr(GByteArray) frames = g_byte_array_new();

    SET("checker", "report", "%i", true);
    SET("tmc_etr1", "fault-after", "%d", 256);
    SET("tmc_etr1", "fault", "%s", "memory-error");
    start_etr(RAM);
    stm_send(10);
    assert_fault("memory-error");
    stm_send(100);
    assert_fault("none");
    assert_reg(ETR400 + STS, STS_MEMERR | STS_READY);
    assert_reg(ETR400 + RWP, RAM + 256);
    /* The guest was not to blame. */
    g_assert_cmpint(breaches(), ==, 0);

    start_etr(RAM);
    forget_sent();
    stm_send(100);
    sink_stop(ETR400);
    append_memory(frames, RAM, readl(ETR400 + RWP) - RAM);
    assert_all_sent(frames);
}

static void test_stuck_flush(void)
{
    uint32_t ffcr = FFCR_FORMAT | FFCR_STOP_ON_FLUSH | FFCR_FLUSH;

    SET("tmc_etb0", "stuck-flush", "%i", true);
    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    writel(ETB + FFCR, ffcr);
    assert_reg(ETB + FFCR, ffcr);
    assert_reg(ETB + FFSR, 0x1);
    g_assert_cmphex(readl(ETB + STS) & STS_READY, ==, 0);

    /* Disabling is the way out. */
    writel(ETB + CTL, 0);
    assert_reg(ETB + FFSR, 0x2);
    assert_reg(ETB + STS, STS_READY);

    SET("tmc_etb0", "stuck-flush", "%i", false);
    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    sink_stop(ETB);
}

static void test_claimed(void)
{
    fabric_start("-global coresight-funnel.claimed=on");
    fabric_open();
    writel(FUNNEL + CLAIMCLR, 0xf);
    assert_reg(FUNNEL + CLAIMCLR, 1);
    assert_reg(ETF + CLAIMCLR, 0);
    SET("tmc_etf0", "claimed", "%i", true);
    assert_reg(ETF + CLAIMCLR, 1);
    SET("tmc_etf0", "claimed", "%i", false);
    assert_reg(ETF + CLAIMCLR, 0);
    qtest_end();
}

static void test_rules(void)
{
    g_autofree char *path = NULL, *args = NULL, *log = NULL;

    close(g_file_open_tmp("rules-XXXXXX", &path, NULL));
    args = g_strdup_printf("-d guest_errors,trace:coresight_read -D %s "
                           "-global coresight-checker.allow=enabled:TR?",
                           path);
    fabric_start(args);
    writel(ETB + CTL, 1);
    fabric_open();
    writel(ETF + MODE, CIRCULAR);
    writel(ETF + TRG, 1);
    writel(ETB + MODE, HARDWARE_FIFO);
    writel(ETB + DBALO, 0);
    start_etr(UART);
    stm_send(4);
    readl(ETF + CTL);
    g_assert_cmpint(breaches(), ==, 5);
    qtest_end();

    g_assert_true(g_file_get_contents(path, &log, NULL, NULL));
    unlink(path);
    g_assert_cmpstr(
        log, ==,
        "rule software-lock: tmc_etb0 CTL: written under the software lock\n"
        "rule enabled: tmc_etf0 MODE: written while enabled\n"
        "rule reserved-value: tmc_etb0 MODE: there is no mode 2\n"
        "rule absent-register: tmc_etb0 DBALO: written, but absent or read-only\n"
        "rule bad-pointer: tmc_etr1 RWP: memory error with RRP 0x9000000 and RWP 0x9000000\n"
        "coresight_read tmc_etf0 CTL 0x1\n");
}

static void test_info(void)
{
    g_autofree char *before = NULL, *after = NULL;

    SET("checker", "report", "%i", true);
    sink_start(ETB, SOFTWARE_FIFO, FFCR_FORMAT);
    stm_send(10);
    before = qtest_hmp(global_qtest, "info coresight");
    g_assert_nonnull(strstr(before, "\ntmc_etf0: CLAIM=0x0 CTL=0x1 MODE=0x2 "));
    g_assert_nonnull(
        strstr(before, "\nete0: CLAIM=0x0 TRCPRGCTLR=0x0 TRCSTATR=0x3"));
    g_assert_nonnull(strstr(before, "\ntrbe0: TRBLIMITR_EL1=0x0 "));

    /* Looking changes nothing, and breaks no rule. */
    after = qtest_hmp(global_qtest, "info coresight");
    g_assert_cmpstr(before, ==, after);
    g_assert_cmpint(breaches(), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fabric_add_test("/lab/memory-error", test_memory_error);
    fabric_add_test("/lab/stuck-flush", test_stuck_flush);
    qtest_add_func("/lab/claimed", test_claimed);
    qtest_add_func("/lab/rules", test_rules);
    fabric_add_test("/lab/info", test_info);
    return g_test_run();
}
