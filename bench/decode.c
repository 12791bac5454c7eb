/*
 * How fast "sightline decode" is, against OpenCSD and against perf script
 *
 * Each figure is of a new process that writes to /dev/null. It is CPU time,
 * user and system, except where two threads are compared with one.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "bench/common.h"
#include "harness/config.h"
#include "harness/paths.h"
#include "tests/guest/shell.h"

#define USER "-e cs_etm//u -- "

/* For bash, after "perf record". Each runs over 100 million instructions. */
static const struct {
    const char *name, *command;
} workloads[] = {
    { "gzip", USER "gzip -c /tmp/binary" },
    { "xz", USER "xz -c /tmp/short" },
    { "sort", USER "sort --parallel=1 /tmp/text" },
    { "awk", USER "awk '{ n[$1]++; n[$2]++; n[$3]++ }' /tmp/text" },
    { "perl", USER "perl -ne '$n{$1}++ while /(\\d[a-f]0)/g' /tmp/few" },
    { "bash",
      USER "bash -c 'for i in {1..6000}; do s=${s: -40}$((i * i)); done'" },
    { "python",
      USER "python3 -c 'sum(len(str(i * i)) for i in range(70000))'" },
    { "kernel", "--kcore -e cs_etm//k -- dd if=/dev/zero of=/tmp/zeros bs=64 "
                "count=50000 status=none" },
    /* Not part of the comparison of engines. */
    { "collatz-trace", USER "./collatz 80000" },
    { "two-cpus", USER "sh -c 'for m in 1 2; do taskset $m gzip -c /tmp/binary "
                       "/tmp/binary /tmp/binary & done; wait'" },
};

static const size_t compared = G_N_ELEMENTS(workloads) - 2;

typedef struct Times {
    double cpu, wall;
} Times;

static int rounds = 5;

static char *recording_script(void)
{
    GString *script = g_string_new(
        "set -e; head -c 1000000 $(command -v python3) >/tmp/binary; "
        "head -c 150000 /tmp/binary >/tmp/short; "
        "od -An -tx2 -w16 /tmp/binary >/tmp/text; "
        "head -n 12000 /tmp/text >/tmp/few\n");

    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        g_string_append_printf(script,
                               "perf --buildid-dir $PWD/.debug record -q "
                               "--no-bpf-event -m,128M -o %s %s >/dev/null\n",
                               workloads[i].name, workloads[i].command);
    }
    return g_string_free(g_string_append(script, "touch recorded"), false);
}

/* Enter the directory of the cache that has the traces, made if need be. */
static void enter_traces(void)
{
    g_autofree char *script = recording_script();
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, script, -1);
    g_autofree char *name = g_strdup_printf("bench/decode-%.12s", digest);
    g_autofree char *directory = cache_path(name);

    g_assert_no_errno(g_mkdir_with_parents(directory, 0777));
    g_assert_no_errno(chdir(directory));
    if (g_file_test("recorded", G_FILE_TEST_EXISTS)) {
        return;
    }
    fprintf(stderr, "recording in %s\n", directory);
    g_free(
        output_of(ARGS("cp", BUILD_DIR "/tests/guest/workloads/collatz",
                       BUILD_DIR "/tests/guest/workloads/libcollatz.so", ".")));
    g_free(output_of(
        ARGS(sightline_program(), "run", "--", "bash", "-c", script)));
}

static double seconds(struct timeval time)
{
    return time.tv_sec + time.tv_usec / 1e6;
}

/* The best of TRIES. */
static Times measure(int tries, const char *const *argv)
{
    Times best = { INFINITY, INFINITY };

    while (tries--) {
        gint64 start = g_get_monotonic_time();
        struct rusage usage;
        int status;
        GPid pid;

        g_assert_true(g_spawn_async(NULL, (char **)argv, NULL,
                                    G_SPAWN_DO_NOT_REAP_CHILD |
                                        G_SPAWN_STDOUT_TO_DEV_NULL |
                                        G_SPAWN_STDERR_TO_DEV_NULL,
                                    NULL, NULL, &pid, NULL));
        g_assert_no_errno(wait4(pid, &status, 0, &usage));
        g_assert_cmpint(status, ==, 0);
        best.wall = MIN(best.wall, (g_get_monotonic_time() - start) / 1e6);
        best.cpu =
            MIN(best.cpu, seconds(usage.ru_utime) + seconds(usage.ru_stime));
    }
    return best;
}

#define decode(tries, ...)                                                     \
    measure(tries, ARGS(sightline_program(), "decode", __VA_ARGS__))

/* In millions. */
static double instructions_in(const char *input)
{
    g_autoptr(JsonObject) summary = decode_summary(input);
    double millions = json_object_get_int_member(summary, "instructions") / 1e6;

    /* Trace that has no code is passed over, much faster. */
    g_assert_cmpint(json_object_get_int_member(summary, "missing_code"), <,
                    1000);
    g_assert_cmpfloat(millions, >, 100);
    return millions;
}

static void compare_engines(void)
{
    double product = 1, worst = INFINITY;

    printf("%-10s %14s %12s %12s %7s\n", "Trace", "M instructions",
           "OpenCSD M/s", "native M/s", "Ratio");
    for (size_t i = 0; i < compared; i++) {
        const char *name = workloads[i].name;
        double size = instructions_in(name);
        double slow = decode(1, name, "--threads=1", "--engine=opencsd").cpu;
        double fast =
            decode(rounds, name, "--threads=1", "--engine=native").cpu;

        printf("%-10s %14.0f %12.1f %12.0f %7.1f\n", name, size, size / slow,
               size / fast, slow / fast);
        product *= slow / fast;
        worst = MIN(worst, slow / fast);
    }
    printf("geometric mean %.1f, worst %.1f\n\n",
           pow(product, 1 / (double)compared), worst);
}

static void compare_threads(void)
{
    double one = decode(rounds, "two-cpus", "--threads=1").wall;
    double two = decode(rounds, "two-cpus", "--threads=2").wall;

    printf("two CPUs: %.3f s on one thread, %.3f s on two, gain %.2f\n\n", one,
           two, one / two);
}

static void compare_with_perf(void)
{
    g_autofree char *perf = path_from(ARGS(SOURCE_DIR "/scripts/host-perf"));
    g_autofree char *cache = g_canonicalize_filename(".debug", NULL);
    double ours = decode(rounds, "python", "--format=branches").cpu;
    double theirs =
        measure(1, ARGS(perf, "--buildid-dir", cache, "script", "-i", "python",
                        "--itrace=b", "--ns", "-F",
                        "comm,pid,tid,cpu,time,flags,ip,addr,sym,symoff,dso"))
            .cpu;

    printf(
        "branches of python: perf script %.1f s, ours %.2f s, ratio %.1f\n\n",
        theirs, ours, theirs / ours);
}

static void time_formats(void)
{
    static const char *const formats[] = {
        "summary",  "packets", "ranges", "instructions", "branches", "calls",
        "perfetto", "folded",  "lcov",   "autofdo",      "bolt",     "snapshot",
    };
    double python = instructions_in("python"),
           collatz = instructions_in("collatz-trace");

    /* What an interrupted run left. */
    g_free(output_of(ARGS("rm", "-rf", "snapshot")));
    printf("%-14s %-8s %8s\n", "Format", "Trace", "M/s");
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const char *format = formats[i];
        bool profile = g_strv_contains(ARGS("lcov", "autofdo", "bolt"), format);
        bool directory = g_str_equal(format, "snapshot");
        double time = decode(1, profile ? "collatz-trace" : "python",
                             "--threads=1", "-f", format,
                             profile     ? "--binary=collatz"
                             : directory ? "--output=snapshot"
                                         : NULL)
                          .cpu;

        printf("%-14s %-8s %8.0f\n", format, profile ? "collatz" : "python",
               (profile ? collatz : python) / time);
    }
    g_free(output_of(ARGS("rm", "-r", "snapshot")));
}

int main(int argc, char **argv)
{
    const GOptionEntry entries[] = {
        { "rounds", 0, 0, G_OPTION_ARG_INT, &rounds,
          "Take the best of N for runs under a second (default 5)", "N" },
        G_OPTION_ENTRY_NULL,
    };

    parse_options(argc, argv, entries);
    check(rounds > 0, "--rounds must be positive");
    setvbuf(stdout, NULL, _IOLBF, 0);
    enter_traces();
    compare_engines();
    compare_threads();
    compare_with_perf();
    time_formats();
    return 0;
}
