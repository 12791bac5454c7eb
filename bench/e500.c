/*
 * What the e500 performance monitor costs, against unpatched QEMU
 *
 * One guest runs for each setup, and they take turns at each workload, so that
 * whatever else the host does affects all alike. A result is the least CPU time
 * that QEMU took in any round.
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
} Setup;

enum {
    STOCK,
    IDLE,
    COUNTING,
    CACHE_MODEL,
    CACHE_PLUGIN,
    N_SETUPS
};

static const Setup setups[N_SETUPS] = {
    [STOCK] = { "stock", .stock = true },
    [IDLE] = { "idle" },
    [COUNTING] = { "counting", .events = "instructions,cycles,branches" },
    [CACHE_MODEL] = { "caches",
                      .events = "cache-misses,L1-icache-load-misses" },
    [CACHE_PLUGIN] = { "plugin", .stock = true, .cache_plugin = true },
};

static const struct {
    const char *name, *command;
} workloads[] = {
    { "gzip", "head -c 150000 /tmp/data | gzip >/dev/null" },
    { "bzip2", "head -c 60000 /tmp/data | bzip2 >/dev/null" },
    { "sha512", "sha512sum /tmp/data >/dev/null" },
    { "sort", "sort /tmp/lines >/dev/null" },
    { "shell", "i=0; while [ $i -lt 1000 ]; do i=$((i + 1)); done" },
    { "syscalls", "dd if=/dev/zero of=/dev/null bs=1 count=10000 2>/dev/null" },
};

#define PREPARE                                                                \
    "head -c 500000 /bin/busybox >/tmp/data; seq 3000 | rev >/tmp/lines"

/* QEMU translates PowerPC code anew for each address that it is loaded at. */
static gboolean aslr;

typedef struct Guest {
    GSubprocess *process;
    GDataInputStream *output;
    clockid_t cpu_time;
    double best[G_N_ELEMENTS(workloads)];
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
                            "--qemu-arg=-pidfile", "--qemu-arg", pid_file,
                            NULL);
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
}

static void print_results(const Guest *guests)
{
    const size_t count = G_N_ELEMENTS(workloads);
    double mean[N_SETUPS] = { 0 };

    printf("%-10s%9s", "", "stock, s");
    for (int s = IDLE; s < N_SETUPS; s++) {
        printf("%10s", setups[s].name);
    }
    for (size_t w = 0; w < count; w++) {
        printf("\n%-10s%9.2f", workloads[w].name, guests[STOCK].best[w]);
        for (int s = IDLE; s < N_SETUPS; s++) {
            double ratio = guests[s].best[w] / guests[STOCK].best[w];

            printf("%10.2f", ratio);
            mean[s] += log(ratio) / count;
        }
    }
    printf("\n%-19s", "geometric mean");
    for (int s = IDLE; s < N_SETUPS; s++) {
        printf("%10.3f", exp(mean[s]));
    }
    printf("\nthe cache models take %.2f of the time of QEMU's cache plugin\n",
           exp(mean[CACHE_MODEL] - mean[CACHE_PLUGIN]));
}

int main(int argc, char **argv)
{
    Guest guests[N_SETUPS] = { 0 };
    int rounds = 20;
    const GOptionEntry entries[] = {
        { "rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "Default: 20", "N" },
        { "aslr", 0, 0, G_OPTION_ARG_NONE, &aslr,
          "Randomize addresses, so that translation dominates" },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);

    g_option_context_add_main_entries(context, entries, NULL);
    check(g_option_context_parse(context, &argc, &argv, NULL) && rounds > 0,
          "bad options; try --help");
    for (int s = 0; s < N_SETUPS; s++) {
        start(&guests[s], &setups[s]);
    }
    for (int round = 0; round < rounds; round++) {
        for (size_t w = 0; w < G_N_ELEMENTS(workloads); w++) {
            for (int s = 0; s < N_SETUPS; s++) {
                /* The plugin is so far behind that noise does not matter. */
                if (s != CACHE_PLUGIN || round < 3) {
                    measure(&guests[s], w);
                }
            }
        }
    }
    for (int s = 0; s < N_SETUPS; s++) {
        stop(&guests[s], &setups[s]);
    }
    print_results(guests);
    return EXIT_SUCCESS;
}
