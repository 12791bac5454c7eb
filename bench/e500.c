/*
 * What the e500 performance monitor costs, against unpatched QEMU
 *
 * A batch boots one guest for each setup. They take turns at each workload, so
 * that whatever else the host does affects all alike, and the least CPU time
 * that QEMU took in any round counts. Two processes of one program still differ
 * by where their memory lies, so the result is a mean over many batches.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/config.h"
#include "tests/guest/common.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define STOCK_BUILD BUILD_DIR "/../stock/build"
#define CACHE_PLUGIN_PATH BUILD_DIR "/bench/libcache.so"

typedef struct Setup {
    const char *name;
    bool stock;
    /* What perf counts, or NULL for no perf */
    const char *events;
    bool cache_plugin;
    /* How many times fewer batches and rounds are enough, being far apart */
    int sparseness;
} Setup;

enum {
    STOCK,
    CONTROL,
    IDLE,
    COUNTING,
    CACHE_MODEL,
    CACHE_PLUGIN,
    N_SETUPS
};

static const Setup setups[N_SETUPS] = {
    [STOCK] = { "stock", .stock = true, .sparseness = 1 },
    /* The same again: how far it is from 1 is the method's own error. */
    [CONTROL] = { "control", .stock = true, .sparseness = 1 },
    [IDLE] = { "idle", .sparseness = 1 },
    [COUNTING] = { "counting", .events = "instructions,cycles,branches",
                   .sparseness = 1 },
    [CACHE_MODEL] = { "caches", .events = "cache-misses,L1-icache-load-misses",
                      .sparseness = 3 },
    [CACHE_PLUGIN] = { "plugin", .stock = true, .cache_plugin = true,
                       .sparseness = 6 },
};

static const struct {
    const char *name, *command;
} workloads[] = {
    { "gzip", "head -c 40000 /tmp/data | gzip >/dev/null" },
    { "bzip2", "head -c 20000 /tmp/data | bzip2 >/dev/null" },
    { "sha512", "sha512sum /tmp/data >/dev/null" },
    { "sort", "sort /tmp/lines >/dev/null" },
    { "shell", "i=0; while [ $i -lt 300 ]; do i=$((i + 1)); done" },
    { "syscalls", "dd if=/dev/zero of=/dev/null bs=1 count=3000 2>/dev/null" },
};

enum {
    N_WORKLOADS = G_N_ELEMENTS(workloads)
};

#define PREPARE                                                                \
    "head -c 150000 /bin/busybox >/tmp/data; seq 1000 | rev >/tmp/lines"

/* QEMU translates PowerPC code anew for each address that it is loaded at. */
static gboolean aslr;
static int batches = 15, rounds = 8;

/* By setup, a logarithm for each batch: of each workload, then their mean */
static GArray *ratios[N_SETUPS][N_WORKLOADS + 1];

typedef struct Guest {
    GSubprocess *process;
    GDataInputStream *output;
    clockid_t cpu_time;
    double best[N_WORKLOADS];
} Guest;

static void check(bool good, const char *what)
{
    if (!good) {
        fprintf(stderr, "e500: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static void run(Guest *guest, const char *command)
{
    g_autofree char *reply = NULL;

    g_output_stream_printf(g_subprocess_get_stdin_pipe(guest->process), NULL,
                           NULL, NULL, "%s; echo $?\n", command);
    reply = g_data_input_stream_read_line(guest->output, NULL, NULL, NULL);
    check(!g_strcmp0(reply, "0"), "a command failed in the guest");
}

static void start(Guest *guest, const Setup *setup)
{
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *pid_file = NULL;
    g_autofree char *pid = NULL;
    g_auto(GStrv) argv = NULL;

    close(g_file_open_tmp("e500-bench-XXXXXX", &pid_file, NULL));
    g_strv_builder_add_many(builder, sightline_program(), "run", "--board",
                            setup->stock ? "mpc8544ds" : "e500v2", "--cpus=1",
                            "--memory=256M", "--qemu-arg=-pidfile",
                            "--qemu-arg", pid_file, NULL);
    if (!aslr) {
        g_strv_builder_add(builder, "--append=norandmaps");
    }
    if (setup->cache_plugin) {
        g_strv_builder_add_many(builder, "--qemu-arg=-plugin", "--qemu-arg",
                                CACHE_PLUGIN_PATH, NULL);
    }
    g_strv_builder_add(builder, "--");
    if (setup->events) {
        g_strv_builder_add_many(builder, "perf", "stat", "-x,", "--log-fd=1",
                                "-e", setup->events, NULL);
    }
    g_strv_builder_add(builder, "sh");
    argv = g_strv_builder_end(builder);
    if (setup->stock) {
        g_subprocess_launcher_setenv(launcher, "SIGHTLINE_QEMU_BUILD",
                                     STOCK_BUILD, true);
    }
    guest->process =
        g_subprocess_launcher_spawnv(launcher, (const char **)argv, NULL);
    check(guest->process, "cannot start sightline");
    guest->output =
        g_data_input_stream_new(g_subprocess_get_stdout_pipe(guest->process));
    run(guest, PREPARE);
    check(g_file_get_contents(pid_file, &pid, NULL, NULL) &&
              !clock_getcpuclockid(strtol(pid, NULL, 10), &guest->cpu_time),
          "cannot find QEMU's process");
}

static double cpu_seconds(const Guest *guest)
{
    struct timespec now;

    clock_gettime(guest->cpu_time, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static void measure(Guest *guest, size_t workload)
{
    double before = cpu_seconds(guest), seconds;

    run(guest, workloads[workload].command);
    seconds = cpu_seconds(guest) - before;
    if (!guest->best[workload] || seconds < guest->best[workload]) {
        guest->best[workload] = seconds;
    }
}

/* A monitor that has counted nothing would look quick. */
static void stop(Guest *guest, const Setup *setup)
{
    char *line;
    unsigned counts = 0;

    g_output_stream_close(g_subprocess_get_stdin_pipe(guest->process), NULL,
                          NULL);
    while ((line = g_data_input_stream_read_line(guest->output, NULL, NULL,
                                                 NULL))) {
        check(g_ascii_strtoull(line, NULL, 10) > 0, "an event was not counted");
        counts++;
        g_free(line);
    }
    check(counts || !setup->events, "perf printed no counts");
    check(g_subprocess_wait_check(guest->process, NULL, NULL),
          "a guest failed");
    g_object_unref(guest->output);
    g_object_unref(guest->process);
}

static void record(int setup, const Guest *guest, const Guest *stock)
{
    double mean = 0;

    for (size_t w = 0; w < N_WORKLOADS; w++) {
        double ratio = log(guest->best[w] / stock->best[w]);

        g_array_append_val(ratios[setup][w], ratio);
        mean += ratio;
    }
    mean /= N_WORKLOADS;
    g_array_append_val(ratios[setup][N_WORKLOADS], mean);
}

static void run_batch(int batch)
{
    Guest guests[N_SETUPS] = { 0 };
    int order[N_SETUPS] = { 0 }, count = 0;

    /* No setup is always the first, or always follows the same other one. */
    for (int s = 0; s < N_SETUPS; s++) {
        if (batch % setups[s].sparseness == 0) {
            int place = g_random_int_range(0, ++count);

            order[count - 1] = order[place];
            order[place] = s;
        }
    }
    for (int i = 0; i < count; i++) {
        start(&guests[order[i]], &setups[order[i]]);
    }
    /* Round 0 is slow, for QEMU has yet to translate the code. */
    for (int round = 0; round <= rounds; round++) {
        for (size_t w = 0; w < N_WORKLOADS; w++) {
            for (int i = 0; i < count; i++) {
                if (round % setups[order[i]].sparseness == 0) {
                    measure(&guests[order[i]], w);
                }
            }
        }
    }
    for (int i = 0; i < count; i++) {
        stop(&guests[order[i]], &setups[order[i]]);
        record(order[i], &guests[order[i]], &guests[STOCK]);
    }
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

/*
 * The mean without the highest and the lowest fifth, and its standard error
 * after Tukey and McLaughlin.
 */
static double trimmed_mean(GArray *samples, double *error)
{
    const double *x = (double *)samples->data;
    unsigned n = samples->len, cut = n / 5, kept = n - 2 * cut;
    double sum = 0, center, squares = 0;

    g_array_sort(samples, compare_doubles);
    for (unsigned i = cut; i < n - cut; i++) {
        sum += x[i];
    }
    center = (sum + cut * (x[cut] + x[n - cut - 1])) / n;
    for (unsigned i = 0; i < n; i++) {
        squares += pow(x[CLAMP(i, cut, n - cut - 1)] - center, 2);
    }
    *error = kept > 1 ? sqrt(squares / (kept * (kept - 1))) : INFINITY;
    return sum / kept;
}

static void print_results(void)
{
    double mean[N_SETUPS], error[N_SETUPS];

    printf("%-15s", "");
    for (int s = CONTROL; s < N_SETUPS; s++) {
        printf("%10s", setups[s].name);
    }
    for (size_t w = 0; w <= N_WORKLOADS; w++) {
        printf("\n%-15s",
               w < N_WORKLOADS ? workloads[w].name : "geometric mean");
        for (int s = CONTROL; s < N_SETUPS; s++) {
            mean[s] = exp(trimmed_mean(ratios[s][w], &error[s]));
            printf("%10.3f", mean[s]);
        }
    }
    printf("\n%-15s", "standard error");
    for (int s = CONTROL; s < N_SETUPS; s++) {
        printf("%10.3f", mean[s] * error[s]);
    }
    printf("\nthe cache models take %.2f of the time of QEMU's cache plugin\n",
           mean[CACHE_MODEL] / mean[CACHE_PLUGIN]);
}

int main(int argc, char **argv)
{
    const GOptionEntry entries[] = {
        { "batches", 0, 0, G_OPTION_ARG_INT, &batches,
          "Boot the guests N times (15)", "N" },
        { "rounds", 0, 0, G_OPTION_ARG_INT, &rounds,
          "Repeat each workload N times in a batch, at least 6 (8)", "N" },
        { "aslr", 0, 0, G_OPTION_ARG_NONE, &aslr,
          "Randomize addresses, so that translation dominates" },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);

    g_option_context_add_main_entries(context, entries, NULL);
    check(g_option_context_parse(context, &argc, &argv, NULL) && batches > 0 &&
              rounds >= setups[CACHE_PLUGIN].sparseness,
          "bad options; try --help");
    for (int s = 0; s < N_SETUPS; s++) {
        for (size_t w = 0; w <= N_WORKLOADS; w++) {
            ratios[s][w] = g_array_new(false, false, sizeof(double));
        }
    }
    for (int batch = 0; batch < batches; batch++) {
        fprintf(stderr, "e500: batch %d of %d\n", batch + 1, batches);
        run_batch(batch);
    }
    print_results();
    return EXIT_SUCCESS;
}
