/*
 * How much slower real programs run with trace hardware than on unpatched QEMU.
 *
 * By default all guests run a workload at once, in turns of milliseconds, and
 * what counts is QEMU's CPU time, over all its threads.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "bench/common.h"
#include "bench/ratios.h"
#include "bench/turns.h"
#include "bench/workloads.h"
#include "decoder/sightline.h"

#include <stdio.h>

/* What a set-up's perf.data must hold. */
typedef enum Keeps {
    KEEPS_NO_TRACE,
    /* Snapshots, in which a filter may have left nothing */
    KEEPS_FILTERED,
    KEEPS_SNAPSHOTS,
    KEEPS_ALL,
} Keeps;

typedef struct Setup {
    const char *name;
    const char *board;
    /* The options of perf record, or NULL for no perf. */
    const char *record;
    Keeps keeps;
    const char *qemu_build;
} Setup;

#define SNAPSHOT(terms) "--snapshot -e cs_etm/" terms "/"
/* A decoder needs the context IDs, which perf asks for by itself. */
#define PLAIN "timestamp=0"

/* The first is the baseline. */
static const Setup setups[] = {
    { "stock", "virt", .qemu_build = STOCK_BUILD },
    /* The same again: how far it is from 1 is the method's own error. */
    { "control", "virt", .qemu_build = STOCK_BUILD },
    /* What perf -a costs the guest with no trace at all. */
    { "dummy", "virt", "-a --switch-events -e dummy",
      .qemu_build = STOCK_BUILD },
    { "off", "trbe" },
    { "trbe", "trbe", "-a " SNAPSHOT(PLAIN), KEEPS_SNAPSHOTS },
    /* Here the guest's driver has work to do at each fork and task switch. */
    { "command", "trbe", SNAPSHOT(PLAIN), KEEPS_SNAPSHOTS },
    { "etr", "etm4", "-a " SNAPSHOT(PLAIN), KEEPS_SNAPSHOTS },
    { "rich", "trbe", "-a " SNAPSHOT("timestamp=1,contextid,retstack"),
      KEEPS_SNAPSHOTS },
    { "cycles", "trbe", "-a " SNAPSHOT(PLAIN ",cycacc"), KEEPS_SNAPSHOTS },
    { "strobing", "trbe", "-a " SNAPSHOT(PLAIN ",autofdo"), KEEPS_SNAPSHOTS },
    { "filter", "trbe",
      "-a " SNAPSHOT(PLAIN) " --filter 'filter kernel_restart'",
      KEEPS_FILTERED },
    { "file", "trbe", "-m,16M --realtime=1 -e cs_etm//u", KEEPS_ALL },
};

#define MAX_COLUMNS (2 * G_N_ELEMENTS(setups))

/* A set-up that was chosen. */
typedef struct Column {
    Setup setup;
    double bits_per_instruction;
    Ratios *ratios;
} Column;

static Column columns[MAX_COLUMNS];
static const Workload *rows[N_WORKLOADS];
static double stock_seconds[N_WORKLOADS];
static int n_columns, n_rows;

static int batches = 3, rounds = 1, size = 2;
static char *cpu, *cpus, *other_build, **workload_options;
static gboolean held_out, by_clock;
static char **setup_names, **workload_names;

static bool is_named(char **names, const char *name)
{
    return names && g_strv_contains((const char *const *)names, name);
}

static void choose(void)
{
    unsigned named = 0;

    for (const Workload *w = workloads; w < workloads + N_WORKLOADS; w++) {
        if (workload_names ? is_named(workload_names, w->name)
                           : w->held_out == held_out) {
            rows[n_rows++] = w;
        }
    }
    for (const Setup *s = setups; s < setups + G_N_ELEMENTS(setups); s++) {
        if (s != setups && setup_names && !is_named(setup_names, s->name)) {
            continue;
        }
        columns[n_columns++].setup = *s;
        named += is_named(setup_names, s->name);
        if (other_build && !s->qemu_build) {
            Setup *other = &columns[n_columns++].setup;

            *other = *s;
            other->name = "(other)";
            other->qemu_build = other_build;
        }
    }
    check(!setup_names || named == g_strv_length(setup_names),
          "no such set-up");
    check(!workload_names || (unsigned)n_rows == g_strv_length(workload_names),
          "no such workload");
    for (Column *c = columns; c < columns + n_columns; c++) {
        c->ratios = ratios_new(n_rows);
    }
}

static bool takes_snapshots(const Setup *setup)
{
    return setup->keeps == KEEPS_FILTERED || setup->keeps == KEEPS_SNAPSHOTS;
}

/* The workloads run in a shell that is perf's command. */
static void start(Guest *guest, int column, bool decodable)
{
    const Setup *setup = &columns[column].setup;
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    g_autofree char *shell =
        setup->record
            ? g_strdup_printf(
                  "exec perf record -q -N -B --no-bpf-event -o %d %s %s "
                  "bash -e",
                  column, decodable && takes_snapshots(setup) ? "--kcore" : "",
                  setup->record)
            : g_strdup("exec bash -e");

    g_strv_builder_addv(args, (const char **)workload_options);
    /* Where code lies changes QEMU's speed by several percent. */
    g_strv_builder_add(args, "--append=nokaslr norandmaps");
    g_strv_builder_add_many(args, "--board", setup->board, "--cpu",
                            cpu ?: "max", "--cpus", cpus ?: "2", "sh", "-c",
                            shell, NULL);
    guest_start(guest, setup->qemu_build, args);
}

/* Returns whether the file holds any. */
static bool check_trace(const char *path, const Setup *setup)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SlRecording) recording = sl_recording_open(path, NULL, &error);
    g_autofree char *stopped =
        g_strconcat(setup->name, ": a trace buffer stopped", NULL);
    const SlStream *streams;
    bool traced = false;
    size_t n;

    g_assert_no_error(error);
    streams = sl_recording_streams(recording, &n);
    for (const SlStream *s = streams; s < streams + n; s++) {
        for (const SlChunk *c = s->chunks; c < s->chunks + s->n_chunks; c++) {
            check(!(c->flags & SL_CHUNK_TRUNCATED), stopped);
            check(!c->missing || takes_snapshots(setup), "trace was lost");
            traced |= c->size > 0;
        }
    }
    check(traced || setup->keeps == KEEPS_FILTERED, "nothing was traced");
    return traced;
}

static double bits_per_instruction(const char *path)
{
    g_autoptr(JsonObject) summary = decode_summary(path);

    return 8.0 * json_object_get_int_member(summary, "trace_bytes") /
           json_object_get_int_member(summary, "instructions");
}

static void stop(Guest *guest, int column, bool decodable)
{
    Column *c = &columns[column];
    g_autofree char *path = g_strdup_printf("%d", column);

    g_strfreev(guest_stop(guest));
    if (c->setup.keeps != KEEPS_NO_TRACE) {
        if (check_trace(path, &c->setup) && decodable) {
            c->bits_per_instruction = bits_per_instruction(path);
        }
        outcome_free(finish(start_program(ARGS("rm", "-r", path)), NULL));
    }
}

/* Adds to the time of each guest. */
static void run_workload(Guest *guests, const int *order, int row,
                         double *seconds)
{
    /* A small run comes first, to read files and translate code. */
    g_autofree char *prepare = g_strdup_printf(
        "work() { %s; } >/dev/null; n=1 work; n=%d", rows[row]->command, size);

    /* One at a time, or the host could starve a CPU that saves trace. */
    for (int i = 0; i < n_columns; i++) {
        guest_run(&guests[i], prepare);
    }
    for (int round = 0; round < rounds; round++) {
        if (by_clock) {
            guests_run_by_clock(guests, n_columns, "work", seconds);
        } else {
            guests_run_in_slices(guests, n_columns, "work", seconds);
        }
    }
    for (int i = 0; i < n_columns; i++) {
        if (takes_snapshots(&columns[order[i]].setup)) {
            guest_run(&guests[i], "kill -USR2 $PPID; sleep 0.1");
        }
    }
}

static void run_batch(bool decodable)
{
    Guest guests[MAX_COLUMNS];
    double times[MAX_COLUMNS][N_WORKLOADS] = { 0 };
    int order[MAX_COLUMNS] = { 0 };

    for (int count = 0; count < n_columns;) {
        insert_at_random(order, &count, count);
    }
    for (int i = 0; i < n_columns; i++) {
        start(&guests[i], order[i], decodable);
    }
    for (int row = 0; row < n_rows; row++) {
        double seconds[MAX_COLUMNS] = { 0 };

        run_workload(guests, order, row, seconds);
        for (int i = 0; i < n_columns; i++) {
            times[order[i]][row] = seconds[i] / rounds;
        }
        stock_seconds[row] += times[0][row] / batches;
    }
    for (int i = 0; i < n_columns; i++) {
        stop(&guests[i], order[i], decodable);
        ratios_add_batch(columns[order[i]].ratios, times[order[i]], times[0]);
    }
}

static void print_results(void)
{
    double error = 0;

    printf("%-10s", "");
    for (int row = 0; row < n_rows; row++) {
        printf("%10s", rows[row]->name);
    }
    printf(" geo. mean its error bits/insn\n%-10s", "seconds");
    for (int row = 0; row < n_rows; row++) {
        printf("%10.3f", stock_seconds[row]);
    }
    for (Column *c = columns + 1; c < columns + n_columns; c++) {
        printf("\n%-10s", c->setup.name);
        for (int row = 0; row <= n_rows; row++) {
            printf("%10.3f", ratios_mean(c->ratios, row, &error));
        }
        printf("%10.3f", error);
        if (c->bits_per_instruction) {
            printf("%10.2f", c->bits_per_instruction);
        }
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    const GOptionEntry entries[] = {
        { "batches", 0, 0, G_OPTION_ARG_INT, &batches,
          "Boot the guests N times (3)", "N" },
        { "rounds", 0, 0, G_OPTION_ARG_INT, &rounds,
          "Repeat each workload N times in a batch (1)", "N" },
        { "cpu", 0, 0, G_OPTION_ARG_STRING, &cpu, "Of each guest (max)",
          "MODEL" },
        { "cpus", 0, 0, G_OPTION_ARG_STRING, &cpus, "Of each guest (2)", "N" },
        { "size", 0, 0, G_OPTION_ARG_INT, &size, "The amount of work (2)",
          "N" },
        { "held-out", 0, 0, G_OPTION_ARG_NONE, &held_out,
          "The workloads that were not used for tuning" },
        { "by-clock", 0, 0, G_OPTION_ARG_NONE, &by_clock,
          "Compare elapsed time, not CPU time, one guest after another" },
        { "setup", 0, 0, G_OPTION_ARG_STRING_ARRAY, &setup_names,
          "Only this set-up; may be repeated", "NAME" },
        { "workload", 0, 0, G_OPTION_ARG_STRING_ARRAY, &workload_names,
          "Only this workload; may be repeated", "NAME" },
        { "other", 0, 0, G_OPTION_ARG_FILENAME, &other_build,
          "Also time the QEMU in this build directory, an absolute path",
          "DIR" },
        G_OPTION_ENTRY_NULL,
    };

    parse_options(argc, argv, entries);
    check(batches > 0 && rounds > 0 && size > 0,
          "--batches, --rounds and --size must be positive");
    choose();
    workload_options = prepare_workloads();
    enter_scratch_directory();

    for (int batch = 0; batch < batches; batch++) {
        g_printerr("slowdown: batch %d of %d\n", batch + 1, batches);
        /* Copying the kernel's code takes seconds, so once must do. */
        run_batch(batch == 0);
    }
    print_results();
    return EXIT_SUCCESS;
}
