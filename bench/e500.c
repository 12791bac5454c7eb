/*
 * What the e500 performance monitor costs, against unpatched QEMU
 *
 * The guests take turns at each workload, and the least CPU time that QEMU took
 * in any round counts.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "bench/common.h"
#include "bench/ratios.h"
#include "bench/turns.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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

static Ratios *ratios[N_SETUPS];

static void start(Guest *guest, const Setup *setup)
{
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();

    g_strv_builder_add_many(args, "--board",
                            setup->stock ? "mpc8544ds" : "e500v2", "--cpus=1",
                            "--memory=256M", NULL);
    if (!aslr) {
        g_strv_builder_add(args, "--append=norandmaps");
    }
    if (setup->cache_plugin) {
        g_strv_builder_add_many(args, "--qemu-arg=-plugin", "--qemu-arg",
                                CACHE_PLUGIN_PATH, NULL);
    }
    g_strv_builder_add(args, "--");
    if (setup->events) {
        g_strv_builder_add_many(args, "perf", "stat", "-x,", "--log-fd=1", "-e",
                                setup->events, NULL);
    }
    g_strv_builder_add(args, "sh");
    guest_start(guest, setup->stock ? STOCK_BUILD : NULL, args);
    guest_type(guest, PREPARE);
    guest_wait(guest);
}

/* A monitor that has counted nothing would look quick. */
static void stop(Guest *guest, const Setup *setup)
{
    g_auto(GStrv) counts = guest_stop(guest);

    for (char **count = counts; *count; count++) {
        check(g_ascii_strtoull(*count, NULL, 10), "an event was not counted");
    }
    check(*counts || !setup->events, "perf printed no counts");
}

static void run_batch(int batch)
{
    Guest guests[N_SETUPS];
    double best[N_SETUPS][N_WORKLOADS];
    int order[N_SETUPS] = { 0 }, count = 0;

    for (int s = 0; s < N_SETUPS; s++) {
        if (batch % setups[s].sparseness == 0) {
            insert_at_random(order, &count, s);
        }
    }
    for (int i = 0; i < count; i++) {
        start(&guests[order[i]], &setups[order[i]]);
    }
    /* Round 0 is slow, for QEMU has yet to translate the code. */
    for (int round = 0; round <= rounds; round++) {
        for (size_t w = 0; w < N_WORKLOADS; w++) {
            for (const int *s = order; s < order + count; s++) {
                if (round % setups[*s].sparseness == 0) {
                    best[*s][w] =
                        fmin(round ? best[*s][w] : INFINITY,
                             guest_run(&guests[*s], workloads[w].command));
                }
            }
        }
    }
    for (const int *s = order; s < order + count; s++) {
        stop(&guests[*s], &setups[*s]);
        ratios_add_batch(ratios[*s], best[*s], best[STOCK]);
    }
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
            mean[s] = ratios_mean(ratios[s], w, &error[s]);
            printf("%10.3f", mean[s]);
        }
    }
    printf("\n%-15s", "standard error");
    for (int s = CONTROL; s < N_SETUPS; s++) {
        printf("%10.3f", error[s]);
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

    parse_options(argc, argv, entries);
    check(batches > 0 && rounds >= setups[CACHE_PLUGIN].sparseness,
          "too few batches or rounds; try --help");
    for (int s = 0; s < N_SETUPS; s++) {
        ratios[s] = ratios_new(N_WORKLOADS);
    }
    for (int batch = 0; batch < batches; batch++) {
        fprintf(stderr, "e500: batch %d of %d\n", batch + 1, batches);
        run_batch(batch);
    }
    print_results();
    return EXIT_SUCCESS;
}
