/*
 * Which of a kernel's messages count as a fault
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/console.h"

#define CIRCULAR "WARNING: possible circular locking dependency detected"

/* @distance lines lie between @headline and a call trace. */
static void assert_fault(const char *headline, int distance,
                         const char *expected)
{
    Console *console = console_new();
    g_autofree char *first = g_strconcat("[    2.5][   T1] ", headline, NULL);

    console_take_line(console, first);
    for (int i = 0; i < distance; i++) {
        console_take_line(console, "[    2.5][   T1]        lock_acquire+0x4");
    }
    g_assert_null(console->fault);
    console_take_line(console, "[    2.5][   T1] Call trace:");
    g_assert_cmpstr(console->fault, ==, expected);
    console_free(console);
}

/* lockdep lists each lock's history before it comes to the call trace. */
static void test_lockdep(void)
{
    assert_fault(CIRCULAR, 150, "the guest kernel warned: " CIRCULAR);
}

static void test_harmless(void)
{
    assert_fault("WARNING: a driver's remark", 1000, NULL);
    assert_fault("sysrq: Show backtrace of all active CPUs", 1, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/console/lockdep", test_lockdep);
    g_test_add_func("/console/harmless", test_harmless);
    return g_test_run();
}
