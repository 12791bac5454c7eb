/*
 * Linux's driver and perf on an e500 board
 *
 *   perf-test WORKLOAD BOARD [KERNEL]
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"

#include <json-glib/json-glib.h>
#include <stdint.h>
#include <string.h>

#define STAT "perf stat -x, --log-fd 1 "

static const char *board, *kernel;

static bool is_board(const char *name)
{
    return g_str_equal(board, name);
}

/* Run a shell script, and return the lines of its output. */
static char **run_script(const char *script)
{
    g_autoptr(Outcome) outcome =
        sightline("run", "--board", board, "--kernel", kernel, "--timeout=600",
                  "--", "sh", "-ec", script);

    assert_status(outcome, 0);
    g_test_message("%s", outcome->out);
    return g_strsplit(g_strchomp(outcome->out), "\n", -1);
}

/* The number that a line starts with */
static double number(const char *line)
{
    char *end;
    double value;

    g_assert_nonnull(line);
    value = g_ascii_strtod(line, &end);
    g_assert_true(end != line);
    return value;
}

#define assert_near(value, expected, fraction)                                 \
    g_assert_cmpfloat_with_epsilon(value, expected, (expected) * (fraction))

/*
 * The arguments are of one length and nothing is random: only the loop grows.
 * But an interrupt can fail a stwcx. in the C library, which then runs a few
 * more instructions. So of three runs, each on one line, the shortest counts.
 */
static void test_loop(void)
{
    g_auto(GStrv) lines =
        run_script("echo 0 >/proc/sys/kernel/randomize_va_space\n"
                   "for n in 1000000 9000000; do for i in 1 2 3; do\n" STAT
                   "-e instructions:u,branches:u,cycles:u ./workload loop $n |"
                   "    cut -d, -f1 | xargs\n"
                   "done | sort -n | head -n 1 | tr ' ' '\\n'; done");

    g_assert_cmpfloat(number(lines[3]) - number(lines[0]), ==, 4 * 8000000);
    g_assert_cmpfloat(number(lines[4]) - number(lines[1]), ==, 2 * 8000000);
    g_assert_cmpfloat(number(lines[5]), ==, number(lines[3]));
}

static void test_sampling(void)
{
    g_auto(GStrv) lines = run_script(
        "perf record -q -o /tmp/data -e instructions:u -c 10000 ./workload split 2500000\n"
        "perf script -i /tmp/data -F ip | wc -l\n"
        "perf report -q -i /tmp/data --stdio --sort symbol");

    assert_near(number(lines[0]), 4 * 4 * 2500000 / 10000.0, 0.01);
    assert_contains(lines[1], "three_parts");
    g_assert_cmpfloat_with_epsilon(number(lines[1]), 75, 2);
    assert_contains(lines[2], "one_part");
    g_assert_cmpfloat_with_epsilon(number(lines[2]), 25, 2);
}

/* Starting the program and the kernel's interrupts add a few misses. */
static void test_models(void)
{
    g_auto(GStrv) lines =
        run_script("for size in 16 64; do " STAT
                   "-e cache-misses:u ./workload walk $size 500; done\n"
                   "for kind in steady random; do " STAT
                   "-e branch-misses:u ./workload $kind 1000000; done");
    double thrashing = 500.0 * 64 * 1024 / (is_board("e500v2") ? 32 : 64);

    g_assert_cmpfloat(number(lines[0]), <, thrashing / 50);
    assert_near(number(lines[1]), thrashing, 0.02);
    g_assert_cmpfloat(number(lines[2]), <, 10000);
    assert_near(number(lines[3]), 500000, 0.02);
}

/* Eight events share the counters, and perf scales each count to the whole. */
static void test_multiplexing(void)
{
    g_auto(GStrv) lines = run_script(
        STAT
        "-e r2:u,r2:u,r2:u,r2:u,r2:u,r2:u,r2:u,r2:u ./workload loop 200000000");
    double total_share = 0;

    g_assert_cmpuint(g_strv_length(lines), ==, 8);
    for (int i = 0; i < 8; i++) {
        g_auto(GStrv) fields = g_strsplit(lines[i], ",", -1);

        assert_near(number(fields[0]), 4 * 200000000.0, 0.5);
        g_assert_cmpfloat(number(fields[4]), <, 100);
        total_share += number(fields[4]) / 100;
    }
    assert_near(total_share, is_board("e6500") ? 6 : 4, 0.05);
}

static void test_groups(void)
{
    int limit = is_board("e500v2") ? 128 : is_board("e6500") ? 512 : 256;
    g_autofree char *script =
        g_strdup_printf("./workload group 1 2 12 15\n"
                        "./workload group 1 2 12 15 1 2 12\n"
                        "./workload group %d %d\n"
                        "./workload group 0x100000002\n"
                        "./workload group 0x10000004c 77 2 2\n"
                        "./workload group 76 77 78",
                        limit - 1, limit);
    g_auto(GStrv) lines = run_script(script);

    g_assert_cmpstr(lines[0], ==, "scheduled");
    g_assert_cmpstr(lines[1], ==,
                    is_board("e6500") ? "event 7: EINVAL" : "event 5: EINVAL");
    g_assert_cmpstr(lines[2], ==, "event 2: EINVAL");
    g_assert_cmpstr(lines[3], ==, "event 1: EINVAL");
    if (is_board("e6500")) {
        g_assert_cmpstr(lines[4], ==, "event 1: EINVAL");
    } else {
        g_assert_cmpstr(lines[4], ==, "scheduled");
        g_assert_cmpstr(lines[5], ==, "event 3: EINVAL");
    }
}

/* The driver never moves an event to make room for a threshold event. */
static void test_restricted_counters(void)
{
    g_auto(GStrv) lines = NULL;

    if (is_board("e6500")) {
        g_test_skip("the e6500 has no threshold events");
        return;
    }
    lines = run_script("./workload crowded 2 2; ./workload crowded 2 76");
    g_assert_cmpstr(lines[0], ==, "scheduled");
    g_assert_cmpstr(lines[1], ==, "never scheduled");
}

/* The scheduler runs with interrupts off, which a 64-bit kernel only notes. */
static void test_interrupts_off(void)
{
    g_auto(GStrv) lines = run_script(
        "perf record -q -o /tmp/data -e instructions:k -c 50021 ./workload yield 50000\n"
        "perf script -i /tmp/data -F ip,sym >/tmp/samples\n"
        "wc -l </tmp/samples; grep -c 'pick_\\(next_\\)\\?task_fair' /tmp/samples || :");

    g_assert_cmpfloat(number(lines[0]), >, 100);
    if (is_board("e500v2") || is_board("e500mc")) {
        g_assert_cmpfloat(number(lines[1]), ==, 0);
    } else {
        g_assert_cmpfloat(number(lines[1]), >, 0);
    }
}

static JsonNode *verify(int status, const char *option, const char *script)
{
    g_autoptr(Outcome) outcome =
        sightline("verify", "--board", board, "--kernel", kernel, "--cpus=3",
                  "--timeout=600", "--json", option, "--", "sh", "-c", script);

    g_test_message("%s", outcome->out);
    assert_status(outcome, status);
    return json_from_string(outcome->out, NULL);
}

static int64_t member(JsonNode *result, const char *name)
{
    return json_object_get_int_member(json_node_get_object(result), name);
}

static void test_verify(const void *option)
{
    g_autoptr(JsonNode) result = verify(
        0, option,
        "./workload mixed 100 && head -c 100000 /bin/busybox | gzip | sha256sum");

    g_assert_cmpint(member(result, "mismatches"), ==, 0);
    g_assert_cmpint(member(result, "executed"), >, 10000000);
    g_assert_cmpint(member(result, "decoded"), ==, member(result, "executed"));
}

/* Told to ignore the shell's children, perf counts less than ran. */
static void test_verify_fails(void)
{
    g_autoptr(JsonNode) result = verify(1, "--perf-arg=--no-inherit", "ls; :");

    g_assert_cmpint(member(result, "mismatches"), >=, 4);
}

static void test_verify_refuses(void)
{
    g_autoptr(Outcome) modelled = sightline(
        "verify", "--board", board, "--event=cache-misses", "--", "true");
    g_autoptr(Outcome) many = sightline(
        "verify", "--board", board, "--event=r1,r3,r8,r9,ra,rd", "--", "true");

    assert_status(modelled, 2);
    assert_contains(modelled->err, "cannot count 'cache-misses'");
    assert_status(many, 2);
    assert_contains(many->err, "besides instructions");
}

static void test_other_core(void)
{
    g_autoptr(Outcome) outcome =
        sightline("run", "--board", board, "--timeout=600", "--cpu",
                  is_board("e500mc") ? "e500v2" : "e500mc", "--", "true");

    assert_status(outcome, 125);
    assert_contains(outcome->err, "name it with --board");
}

static void test_streams(void)
{
    g_autoptr(GBytes) input = g_bytes_new_static("\0\1\377", 3);
    g_autoptr(Outcome) outcome =
        finish(start_sightline(ARGS("run", "--board", board, "--kernel", kernel,
                                    "--", "sh", "-c",
                                    "tee copy; echo complaint >&2; exit 7")),
               input);

    assert_status(outcome, 7);
    g_assert_cmpmem(outcome->out, outcome->out_size, "\0\1\377", 3);
    assert_contains(outcome->err, "complaint\n");
    g_assert_true(g_file_test("copy", G_FILE_TEST_IS_REGULAR));
}

/* Where init's stack lies tells one boot from another. */
static void test_resume(void)
{
    const char *script = "for cpu in 1 2; do taskset $cpu sleep 0.01; done\n"
                         "cut -d ' ' -f 28 /proc/1/stat";
    g_auto(GStrv) first = run_script(script);
    g_auto(GStrv) resumed = run_script(script);

    g_assert_cmpfloat(number(first[0]), >, 0);
    g_assert_cmpstr(resumed[0], ==, first[0]);
}

int main(int argc, char **argv)
{
    g_autoptr(GFile) workload = g_file_new_for_path(argv[1]);
    g_autoptr(GFile) copy = NULL;

    guest_test_init(&argc, &argv);
    board = argv[2];
    kernel = argv[3] ?: "stable";
    copy = g_file_new_for_path("workload");
    g_assert_true(g_file_copy(workload, copy, 0, NULL, NULL, NULL, NULL));

    g_test_add_func("/e500/streams", test_streams);
    g_test_add_func("/e500/resume", test_resume);
    g_test_add_func("/e500/other-core", test_other_core);
    g_test_add_func("/e500/loop", test_loop);
    g_test_add_func("/e500/sampling", test_sampling);
    g_test_add_func("/e500/models", test_models);
    g_test_add_func("/e500/multiplexing", test_multiplexing);
    g_test_add_func("/e500/groups", test_groups);
    g_test_add_func("/e500/restricted-counters", test_restricted_counters);
    g_test_add_func("/e500/interrupts-off", test_interrupts_off);
    g_test_add_data_func("/e500/verify/default", "--memory=1G", test_verify);
    g_test_add_data_func("/e500/verify/operations",
                         "--event=micro-ops,r1a,block-operations", test_verify);
    g_test_add_data_func("/e500/verify/flow",
                         "--event=cycles,taken-branches,calls-and-traps",
                         test_verify);
    g_test_add_func("/e500/verify/fails", test_verify_fails);
    g_test_add_func("/e500/verify/refuses", test_verify_refuses);
    return g_test_run();
}
