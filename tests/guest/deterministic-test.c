/*
 * --deterministic: two runs on two CPUs give the same trace.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/config.h"
#include "tests/guest/common.h"

#include <unistd.h>

static void race(const char *directory, const char *option)
{
    g_autofree char *probe =
        g_strconcat("--set=trace-unit.probe=", directory, NULL);
    g_autoptr(Outcome) outcome = NULL;

    g_assert_no_errno(g_mkdir_with_parents(directory, 0777));
    outcome = sightline("run", "--timeout=300", "--cpus=2", option, probe,
                        "--elf", (BUILD_DIR "/tests/guest/workloads/race.elf"));
    assert_status(outcome, 0);
}

static void test_bare(void)
{
    race("first", "--deterministic");
    race("second", "--deterministic");
    race("free", "--cold");
    assert_script(
        "for f in cpu0.bin cpu1.bin; do"
        "  cmp first/$f second/$f && ! cmp -s first/$f free/$f || exit 1;"
        "done");
}

/* The run changes its directory, so each starts from a new one. */
static char *record(const char *output)
{
    g_autoptr(GBytes) input = g_bytes_new_static("input\n", 6);
    g_autoptr(Outcome) outcome = NULL;
    g_autofree char *keep = g_strconcat("mv perf.data ../", output, NULL);

    assert_script("rm -rf work && mkdir -p work/old/deep && cd work &&"
                  "echo 1 | tee old/deep/file >grows && ln -s grows link");
    g_assert_no_errno(chdir("work"));
    outcome = finish(
        start_sightline(ARGS(
            "run", "--timeout=1200", "--cpus=2", "--deterministic", "sh", "-ec",
            ("rm -r old; mkdir new; cat >new/file; echo 2 >>grows; ln -sf new link;"
             "perf record -a -e cs_etm// -- sh -c 'ls / | sort | wc; sleep 0.05';"
             "date +%s.%N; od -N8 /dev/urandom"))),
        input);
    assert_status(outcome, 0);
    assert_file("link/file", "input\n");
    assert_file("grows", "1\n2\n");
    g_assert_false(g_file_test("old", G_FILE_TEST_EXISTS));
    assert_script(keep);
    g_assert_no_errno(chdir(".."));
    return g_steal_pointer(&outcome->out);
}

static void test_linux(void)
{
    g_autofree char *first = record("first.data");
    g_autofree char *second = record("second.data");

    g_assert_cmpstr(first, ==, second);
    assert_script(
        "cmp first.data second.data && [ $(wc -c <first.data) -gt 1000000 ]");
}

static void test_too_large(void)
{
    g_autoptr(Outcome) outcome =
        sightline("run", "--deterministic", "--memory=128M", "true");

    assert_status(outcome, 125);
    assert_contains(outcome->err, "does not fit");
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    if (g_test_slow()) {
        g_test_add_func("/linux", test_linux);
    } else {
        g_test_add_func("/bare", test_bare);
        g_test_add_func("/too-large", test_too_large);
    }
    return g_test_run();
}
