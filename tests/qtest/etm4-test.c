/*
 * The memory-mapped ETMv4, programmed from outside its CPU.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "tests/qtest/libqtest-single.h"
#include "guest-code.h"

enum {
    ETM = 0x0b000000,
    TRCPRGCTLR = ETM + 0x004,
    TRCSTATR = ETM + 0x00c,
    TRCSYNCPR = ETM + 0x034,
    TRCVICTLR = ETM + 0x080,
    TRCCNTCTLR0 = ETM + 0x150,
    TRCCNTVR0 = ETM + 0x160,
    TRCIDR1 = ETM + 0x1e4,
    TRCIDR2 = ETM + 0x1e8,
    TRCOSLAR = ETM + 0x300,
    TRCOSLSR = ETM + 0x304,
    TRCPDSR = ETM + 0x314,
    TRCACVR0 = ETM + 0x400,
    TRCCLAIMSET = ETM + 0xfa0,
    TRCCLAIMCLR = ETM + 0xfa4,
    TRCLAR = ETM + 0xfb0,
    TRCLSR = ETM + 0xfb4,
    TRCDEVARCH = ETM + 0xfbc,
    TRCPIDR0 = ETM + 0xfe0,

    IDLE = 3,
};

#define UNLOCK_KEY 0xc5acce55

#define assert_reg(addr, expected) g_assert_cmphex(readl(addr), ==, (expected))

static void start(const char *args)
{
    g_autofree char *all =
        g_strconcat("-M virt,coresight=etm4 -nic none ", args, NULL);

    qtest_start(all);
}

/* The CPU calls and returns for ever: bl 1f; b .-4; 1: isb; ret. */
static void start_running(void)
{
    static const uint32_t code[] = { 0x94000002, 0x17ffffff, 0xd5033fdf,
                                     0xd65f03c0 };

    global_qtest =
        start_with_code(code, ARRAY_SIZE(code), "-M virt,coresight=etm4");
    writel(TRCLAR, UNLOCK_KEY);
}

static void wait_for(uint64_t reg, uint32_t value)
{
    while (readl(reg) != value) {
        g_usleep(100);
    }
}

static void test_reset_values(void)
{
    start("-cpu cortex-a53");
    assert_reg(TRCPIDR0, 0x5d);
    assert_reg(TRCDEVARCH, 0x47704a13);
    assert_reg(TRCIDR1, 0x4100f400);
    assert_reg(TRCSTATR, IDLE);
    assert_reg(TRCOSLSR, 0xa);
    assert_reg(TRCLSR, 3);
    /* Reading clears the sticky bit. */
    assert_reg(TRCPDSR, 0x23);
    assert_reg(TRCPDSR, 0x21);
    qtest_end();

    start("-accel tcg -S -cpu max -M virtualization=on");
    assert_reg(TRCDEVARCH, 0x47744a13);
    assert_reg(TRCIDR1, 0x4100f440);
    assert_reg(TRCIDR2, 0xb0001088);
    qtest_end();
}

static void test_locks_and_widths(void)
{
    start("");
    writel(TRCSYNCPR, 9);
    assert_reg(TRCSYNCPR, 0);
    writel(TRCLAR, UNLOCK_KEY);
    writel(TRCSYNCPR, 9);
    assert_reg(TRCSYNCPR, 9);

    writel(TRCCLAIMSET, 2);
    assert_reg(TRCCLAIMCLR, 2);

    writeq(TRCACVR0, 0x1122334455667788);
    writel(TRCACVR0 + 4, 0xffff0000);
    g_assert_cmphex(readq(TRCACVR0), ==, 0xffff000055667788);

    qtest_system_reset(global_qtest);
    assert_reg(TRCSYNCPR, 0);
    assert_reg(TRCCLAIMCLR, 0);
    qtest_end();
}

static void test_enable(void)
{
    start_running();
    writel(TRCCNTVR0, 1000);
    writel(TRCCNTCTLR0, 1);
    writel(TRCPRGCTLR, 1);
    assert_reg(TRCSTATR, IDLE);

    writel(TRCOSLAR, 0);
    wait_for(TRCSTATR, 0);
    wait_for(TRCCNTVR0, 0);
    writel(TRCPRGCTLR, 0);
    wait_for(TRCSTATR, IDLE);
    qtest_end();
}

/* Whatever is written while the CPU runs, the unit can still be stopped. */
static void test_random_writes(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    start_running();
    for (int i = 0; i < 200; i++) {
        writel(TRCPRGCTLR, 0);
        for (int n = 0; n < 40; n++) {
            uint32_t value = g_rand_int(rand);

            writel(ETM + 4 * g_rand_int_range(rand, 0, 0x1a4),
                   g_rand_boolean(rand) ? value : value & 0x8107078f);
        }
        writeq(TRCACVR0 + 8 * (i % 8), GUEST_CODE + 4 * (i % 5));
        writel(TRCVICTLR, i % 2 ? 0x201 : g_rand_int(rand));
        writel(TRCOSLAR, 0);
        writel(TRCPRGCTLR, 1);
        wait_for(TRCSTATR, 0);
    }
    writel(TRCPRGCTLR, 0);
    wait_for(TRCSTATR, IDLE);
    qtest_end();
}

static void assert_refused(const char *args, const char *message)
{
    g_autofree char *command = g_strdup_printf(
        "%s -M virt,coresight=etm4 -nodefaults -display none %s",
        getenv("QTEST_QEMU_BINARY"), args);
    g_autofree char *errors = NULL;
    int status;

    g_assert_true(
        g_spawn_command_line_sync(command, NULL, &errors, &status, NULL));
    g_assert_false(status == 0);
    g_assert_nonnull(strstr(errors, message));
}

static void test_bad_designs(void)
{
    assert_refused("-global coresight-trace-unit.counters=5",
                   "counters must be from 0 to 4");
    assert_refused("-global coresight-trace-unit.vmid-bytes=4",
                   "vmid-bytes must be 0 or 1 for ETMv4.0");
    assert_refused("-cpu max -global coresight-trace-unit.version=2",
                   "at least 4 with pointer authentication");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/etm4/reset-values", test_reset_values);
    g_test_add_func("/etm4/locks-and-widths", test_locks_and_widths);
    g_test_add_func("/etm4/enable", test_enable);
    g_test_add_func("/etm4/random-writes", test_random_writes);
    g_test_add_func("/etm4/bad-designs", test_bad_designs);
    return g_test_run();
}
