/*
 * How much slower real programs run with trace hardware than on unpatched QEMU.
 *
 * Each round boots one guest for each set-up in turn, and repeats each workload
 * in it. The clock is the guest's, which is the host's; it starts once perf
 * has set the event up, and runs while perf copies trace out.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <math.h>
#include <stdio.h>

#include "decoder/sightline.h"
#include "tests/guest/common.h"
#include "harness/config.h"

typedef struct Workload {
    const char *name;
    /* Not looked at while tuning. */
    bool held_out;
    /* For bash. The work grows with $n. */
    const char *command;
} Workload;

typedef struct Setup {
    const char *name;
    const char *board;
    /* The options of perf record, or NULL for no trace. */
    const char *record;
} Setup;

static const Workload workloads[] = {
    { "xz", false,
      "head -c $((n * 90000)) /usr/bin/sqlite3 /usr/bin/perf | xz -T1" },
    { "lua", false,
      "lua5.4 -e \"t = {} for i = 1, $n * 9000 do "
      "t[i] = ('%d'):format(i * 7919 % 10007):rep(3) end table.sort(t)\"" },
    { "sqlite", false,
      "sqlite3 :memory: \"create table t as with recursive c(i) as (select 1 "
      "union all select i + 1 from c where i < $n * 15000) select i, "
      "hex(i * 7919 % 10007) s from c; create index x on t(s); "
      "select count(distinct s) from t\"" },
    { "python", false,
      "python3 -S -c \"d = {}\nfor i in range($n * 30000): "
      "d[str(i % 997)] = d.get(str(i % 991), 0) + i\"" },
    { "syscalls", false,
      "dd if=/dev/zero of=/dev/null bs=1 count=$((n * 20000)) status=none" },
    { "fork-exec", false, "for ((i = 0; i < n * 8; i++)); do /bin/true; done" },
    { "armhf", false,
      "head -c $((n * 100000)) /usr/bin/perf | \"$ARMHF\"/busybox bzip2" },
    { "perl", true,
      "perl -e \"for (1 .. $n * 20000) { \\$h{\\$_ % 97} .= \\$1 "
      "if (\\$_ * 7919) =~ /(\\d)\\1/ }\"" },
    { "sort", true, "seq $((n * 40000)) | sort -r --parallel=1" },
};

#define SNAPSHOT "--kcore --snapshot=e -m,16M -e "

static const Setup setups[] = {
    { "stock", "virt" },
    { "off", "trbe" },
    { "trbe", "trbe", SNAPSHOT "cs_etm/timestamp=0,contextid=0/" },
    /* Here the guest's driver has no work to do at a fork or a task switch. */
    { "trbe-all", "trbe", "-a " SNAPSHOT "cs_etm/timestamp=0/" },
    { "etr", "etm4", SNAPSHOT "cs_etm/timestamp=0,contextid=0/" },
    { "rich", "trbe", SNAPSHOT "cs_etm/timestamp=1,contextid,retstack/" },
    { "cycles", "trbe", SNAPSHOT "cs_etm/timestamp=0,cycacc/" },
    { "strobing", "trbe", SNAPSHOT "cs_etm/timestamp=0,autofdo/" },
    { "filter", "trbe", SNAPSHOT "cs_etm// --filter 'filter kernel_restart'" },
    { "file", "trbe", "-m,64M -e cs_etm//u" },
};

#define WORKLOADS G_N_ELEMENTS(workloads)
#define SETUPS G_N_ELEMENTS(setups)
#define MAX_ROUNDS 25
#define REPEATS 4

typedef struct Result {
    double seconds[MAX_ROUNDS];
    uint64_t bytes;
    double bits_per_instruction;
} Result;

static Result results[SETUPS][WORKLOADS];

static int rounds = 3;
static char *cpus, *armhf;
static int size = 2;
static gboolean held_out;
static char **setup_names, **workload_names;

static bool is_chosen(char **names, const char *name)
{
    return !names || g_strv_contains((const char *const *)names, name);
}

static bool runs_workload(size_t w)
{
    return workload_names ? is_chosen(workload_names, workloads[w].name)
                          : workloads[w].held_out == held_out;
}

static bool runs_setup(size_t s)
{
    return s == 0 || is_chosen(setup_names, setups[s].name);
}

/* A small run comes first, so that files are read and code is translated. */
static char *make_script(const Setup *setup)
{
    GString *script = g_string_new("set -e; export ARMHF=$0\n");

    for (size_t w = 0; w < WORKLOADS; w++) {
        g_autofree char *timed = g_strdup_printf(
            "set -e; work() { %s; }; n=1; work >/dev/null; n=%d; "
            "for _ in {1..%d}; do start=$EPOCHREALTIME; work >/dev/null; "
            "echo $start $EPOCHREALTIME; done",
            workloads[w].command, size, REPEATS);
        g_autofree char *quoted = g_shell_quote(timed);

        if (!runs_workload(w)) {
            continue;
        }
        if (setup->record) {
            g_string_append_printf(
                script, "perf record -q -N -B --no-bpf-event -o %s %s -- ",
                workloads[w].name, setup->record);
        }
        g_string_append_printf(script, "bash -c %s\n", quoted);
    }
    return g_string_free(script, false);
}

static double quickest_repeat(char **times)
{
    double quickest = INFINITY;

    for (int i = 0; i < REPEATS; i++) {
        double start = g_ascii_strtod(*times, times);

        quickest = fmin(quickest, g_ascii_strtod(*times, times) - start);
    }
    return quickest;
}

/* A snapshot keeps only the end of the trace, which gives the density. */
static void read_trace(const char *path, Result *result)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Outcome) summary = sightline("decode", path, "--json");
    g_autoptr(SlRecording) recording = sl_recording_open(path, NULL, &error);
    const char *count = strstr(summary->out, "\"instructions\"");
    const SlStream *streams;
    uint64_t kept = 0;
    size_t n;

    g_assert_no_error(error);
    streams = sl_recording_streams(recording, &n);
    result->bytes = 0;
    for (const SlStream *s = streams; s < streams + n; s++) {
        for (const SlChunk *c = s->chunks; c < s->chunks + s->n_chunks; c++) {
            if (c->flags & SL_CHUNK_TRUNCATED) {
                g_printerr("%s: the trace buffer stopped\n", path);
                exit(EXIT_FAILURE);
            }
            result->bytes += c->size + c->missing;
            kept += c->size;
        }
    }
    g_assert_nonnull(count);
    result->bits_per_instruction =
        8.0 * kept / g_ascii_strtod(strchr(count, ':') + 1, NULL);
    outcome_free(finish(start_program(ARGS("rm", "-r", path)), NULL));
}

static void run_setup(size_t s, int round)
{
    g_autofree char *script = make_script(&setups[s]);
    g_autofree char *host = g_path_get_dirname(sightline_program());
    g_autofree char *stock = g_build_filename(host, "../../stock/build", NULL);
    g_autoptr(Outcome) outcome = NULL;
    char *times;

    g_printerr("round %d of %d: %s\n", round + 1, rounds, setups[s].name);
    if (s == 0) {
        g_setenv("SIGHTLINE_QEMU_BUILD", stock, true);
    }
    outcome = sightline("run", "--cold", "--board", setups[s].board, "--cpu",
                        "max", "--cpus", cpus ?: "2", "--package", "lua5.4",
                        "--package", "sqlite3", "--package", "xz-utils",
                        "--share", armhf, "--", "bash", "-c", script, armhf);
    g_unsetenv("SIGHTLINE_QEMU_BUILD");
    assert_status(outcome, 0);

    times = outcome->out;
    for (size_t w = 0; w < WORKLOADS; w++) {
        if (runs_workload(w)) {
            results[s][w].seconds[round] = quickest_repeat(&times);
            if (setups[s].record) {
                read_trace(workloads[w].name, &results[s][w]);
            }
        }
    }
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

/* Noise only ever adds time, so the quickest round is the best estimate. */
static void report(size_t s)
{
    double log_sum = 0, worst = 0;
    int count = 0;

    for (size_t w = 0; w < WORKLOADS; w++) {
        Result *r = &results[s][w];
        double ratio;

        if (!runs_workload(w)) {
            continue;
        }
        qsort(r->seconds, rounds, sizeof(double), compare_doubles);
        ratio = r->seconds[0] / results[0][w].seconds[0];
        printf("%-9s %-10s %7.3f %6.3f %5.1f%%", setups[s].name,
               workloads[w].name, r->seconds[0], ratio,
               100 * (r->seconds[rounds - 1] / r->seconds[0] - 1));
        if (setups[s].record) {
            printf(" %11" G_GUINT64_FORMAT " %9.2f", r->bytes,
                   r->bits_per_instruction);
        }
        printf("\n");
        log_sum += log(ratio);
        worst = MAX(worst, ratio);
        count++;
    }
    printf("%-9s geometric mean     %6.3f (worst %.3f)\n\n", setups[s].name,
           exp(log_sum / count), worst);
}

int main(int argc, char **argv)
{
    const GOptionEntry entries[] = {
        { "rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "Default: 3", "N" },
        { "cpus", 0, 0, G_OPTION_ARG_STRING, &cpus, "Default: 2", "N" },
        { "size", 0, 0, G_OPTION_ARG_INT, &size,
          "The amount of work. Default: 2", "N" },
        { "held-out", 0, 0, G_OPTION_ARG_NONE, &held_out,
          "The workloads that were not used for tuning" },
        { "setup", 0, 0, G_OPTION_ARG_STRING_ARRAY, &setup_names,
          "Only this set-up; may be repeated", "NAME" },
        { "workload", 0, 0, G_OPTION_ARG_STRING_ARRAY, &workload_names,
          "Only this workload; may be repeated", "NAME" },
        { NULL },
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Outcome) fetch = NULL;

    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error)) {
        g_printerr("%s\n", error->message);
        return 2;
    }
    rounds = CLAMP(rounds, 1, MAX_ROUNDS);
    fetch = finish(
        start_program(ARGS(SOURCE_DIR "/scripts/arm-test-files", "armhf")),
        NULL);
    assert_status(fetch, 0);
    armhf = g_strchomp(fetch->out);
    enter_scratch_directory();

    for (int round = 0; round < rounds; round++) {
        for (size_t s = 0; s < SETUPS; s++) {
            if (runs_setup(s)) {
                run_setup(s, round);
            }
        }
    }
    printf(
        "set-up    workload   seconds  ratio spread       bytes bits/insn\n");
    for (size_t s = 0; s < SETUPS; s++) {
        if (runs_setup(s)) {
            report(s);
        }
    }
    return 0;
}
