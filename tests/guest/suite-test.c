/*
 * "sightline test": choosing tests, and reporting what passes and what fails.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/config.h"
#include "harness/known-bugs.h"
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

/* For git bisect, this says nothing of the kernel. */
static void test_own_fault(void)
{
    GSubprocess *process =
        start_sightline(ARGS("test", "--out=killed", "perf-tests/plain"));
    g_autoptr(Outcome) o = NULL;

    assert_script("until [ -e killed/*/output ]; do sleep 0.1; done\n"
                  "pkill -KILL -f \"^[^ ]*/qemu-system.*$PWD/killed/\"");
    o = finish(process, NULL);
    assert_status(o, 125);
    assert_contains(o->out, "# sightline: QEMU was killed by SIGKILL\n");
}

static void assert_bug(const char *release, const char *test,
                       const char *const *reasons, const char *expected)
{
    g_autoptr(GKeyFile) bugs =
        known_bugs_load(SOURCE_DIR "/" KNOWN_BUGS_FILE, release, NULL);
    g_autofree char *bug = known_bugs_find(bugs, test, (char *const *)reasons);

    g_assert_cmpstr(bug, ==, expected);
}

static void test_known_bugs(void)
{
    const char *test = "exclusive/tmc_etr0";
    const char *known = "holder.data holds no trace";
    const char *other = "sightline: the guest kernel warned: BUG: KASAN";
    const char *newer =
        "sightline: rule no-barrier: trbe1 TRBLIMITR_EL1: early, in trbe_reset_local";

    assert_bug("6.12.117+deb13", test, ARGS(known), "catu-left-enabled");
    assert_bug("7.3-arm64", test, ARGS(known), NULL);
    assert_bug("6.12", test, ARGS(known, other), NULL);
    assert_bug("6.12", test, ARGS(other, known), NULL);
    assert_bug("7.3", "hotplug", ARGS(newer), "trbe-late-drain");
    assert_bug("6.12.117", "hotplug", ARGS(newer), NULL);
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    g_test_add_func("/suite/choice", test_choice);
    g_test_add_func("/suite/pass", test_pass);
    g_test_add_func("/suite/fail", test_fail);
    g_test_add_func("/suite/own-fault", test_own_fault);
    g_test_add_func("/suite/known-bugs", test_known_bugs);
    return g_test_run();
}
