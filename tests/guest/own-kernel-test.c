/*
 * The driver developer's loop: edit, build with O=, run.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"
#include "harness/config.h"

/* Build with @statement in the TRBE driver's probe, and run dmesg. */
static Outcome *run_with(const char *statement)
{
    g_autofree char *edit = g_strdup_printf(
        "/^static int arm_trbe_device_probe/,/^}/s/^\\tint ret;/& %s/",
        statement);
    g_autofree char *tree =
        path_from(ARGS(SOURCE_DIR "/tests/guest/build-kernel", "plain", edit));

    return sightline("run", "--kernel", tree, "dmesg");
}

static void test_edit(void)
{
    g_autoptr(Outcome) first = run_with("pr_info(\"first try\\\\n\");");
    g_autoptr(Outcome) second = run_with("pr_info(\"second try\\\\n\");");

    assert_status(first, 0);
    assert_contains(first->out, "arm_trbe: first try");
    assert_status(second, 0);
    assert_contains(second->out, "arm_trbe: second try");
    g_assert_null(strstr(second->out, "first try"));
}

static void test_warning(void)
{
    g_autoptr(Outcome) o = run_with("WARN_ON(1);");

    assert_status(o, 123);
    assert_contains(o->err, "sightline: the guest kernel warned");
    assert_contains(o->err, "arm_trbe_device_probe");
}

static void test_oops(void)
{
    g_autoptr(Outcome) o = run_with("WRITE_ONCE(*(int *)8, 1);");

    assert_status(o, 123);
    assert_contains(o->err, "oopsed: Unable to handle kernel NULL pointer");
    assert_contains(o->err, "arm_trbe_device_probe");
}

/* This is here because it makes another root, which is slow too. */
static void test_package(void)
{
    g_autoptr(Outcome) o = sightline("run", "--package", "lua5.4", "--",
                                     "lua5.4", "-e", "print(6 * 7)");
    g_autoptr(Outcome) bad = sightline("run", "--package", "lua5.x", "true");

    assert_status(o, 0);
    g_assert_cmpstr(o->out, ==, "42\n");
    assert_status(bad, 125);
    assert_contains(bad->err, "lua5.x");
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    g_test_add_func("/own-kernel/edit", test_edit);
    g_test_add_func("/own-kernel/warning", test_warning);
    g_test_add_func("/own-kernel/oops", test_oops);
    g_test_add_func("/own-kernel/package", test_package);
    return g_test_run();
}
