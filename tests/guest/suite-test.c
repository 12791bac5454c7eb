/*
 * "sightline test": choosing tests, and reporting what passes and what fails.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"

static void test_choice(void)
{
    g_autoptr(Outcome) first =
        sightline("test", "--list", "--shard=1/2", "--exclude=*-stop",
                  "perf-s*", "probe", "trbe-fault");
    g_autoptr(Outcome) second =
        sightline("test", "--shard", "2/2", "--list", "--exclude", "*-stop",
                  "--", "perf-s*", "probe", "trbe-fault");
    g_autoptr(Outcome) none = sightline("test", "nonesuch");
    g_autoptr(Outcome) bad = sightline("test", "--shard=3/2");

    g_assert_cmpstr(first->out, ==,
                    "perf-snapshot\nprobe\ntrbe-fault/translation\n");
    g_assert_cmpstr(second->out, ==,
                    "perf-system-wide\ntrbe-fault/external-abort\n");
    assert_status(none, 1);
    assert_status(bad, 2);
}

static void test_pass(void)
{
    g_autoptr(Outcome) o = sightline("test", "--junit", "pass.xml", "--out",
                                     "passed", "--env=A=b c", "probe");

    assert_status(o, 0);
    assert_contains(o->out, "TAP version 13\n1..1\n");
    assert_contains(o->out, "\n# perf: perf version ");
    assert_contains(o->out, "\nok 1 - probe\n");
    assert_script(
        "grep -q 'tests=\"1\" failures=\"0\"' pass.xml; rmdir passed");
}

static void test_fail(void)
{
    g_autoptr(Outcome) o =
        sightline("test", "--junit=fail.xml", "--out=failed", "--append",
                  "module_blacklist=coresight_trbe <&", "probe");

    assert_status(o, 1);
    assert_contains(o->out, "\nnot ok 1 - probe\n# trbe has no driver\n");
    assert_contains(o->out, "# repeat: sightline test --append "
                            "'module_blacklist=coresight_trbe <&' probe\n");
    assert_script(
        "grep -q 'failures=\"1\"' fail.xml; grep -q '&lt;&amp;' fail.xml;"
        "grep -q 'coresight_trbe is blacklisted' failed/probe-*/console");
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    g_test_add_func("/suite/choice", test_choice);
    g_test_add_func("/suite/pass", test_pass);
    g_test_add_func("/suite/fail", test_fail);
    return g_test_run();
}
