/*
 * How long "sightline run -- true" takes when it resumes a saved guest, against
 * when it boots one.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <stdio.h>
#include <sys/resource.h>

#include "tests/guest/common.h"

typedef struct Cost {
    double wall, cpu;
} Cost;

static double children_cpu(void)
{
    struct rusage usage;

    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void add_run(Cost *cost, const char *board, const char *mode)
{
    g_autoptr(GTimer) timer = g_timer_new();
    double cpu = children_cpu();
    g_autoptr(Outcome) o = sightline("run", "--board", board, mode, "true");

    assert_status(o, 0);
    cost->wall += g_timer_elapsed(timer, NULL);
    cost->cpu += children_cpu() - cpu;
}

static void measure(const char *board, int rounds)
{
    Cost unused = { 0 }, cold = { 0 }, warm = { 0 };

    add_run(&unused, board, "--");
    for (int i = 0; i < rounds; i++) {
        add_run(&cold, board, "--cold");
        add_run(&warm, board, "--");
    }
    printf("%-8s %6.2f %6.2f %6.2f   %6.2f %6.2f %6.2f\n", board,
           cold.wall / rounds, warm.wall / rounds, warm.wall / cold.wall,
           cold.cpu / rounds, warm.cpu / rounds, warm.cpu / cold.cpu);
}

int main(int argc, char **argv)
{
    int rounds = 5;
    const GOptionEntry entries[] = {
        { "rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "Default: 5", "N" },
        { NULL },
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[BOARD...]");
    g_autoptr(GError) error = NULL;
    const char *const *boards = ARGS("trbe", "etm4", "soc");

    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error)) {
        g_printerr("%s\n", error->message);
        return 2;
    }
    enter_scratch_directory();
    printf("         seconds                CPU seconds\n"
           "board      cold   warm  ratio     cold   warm  ratio\n");
    for (boards = argc > 1 ? (const char *const *)argv + 1 : boards; *boards;
         boards++) {
        measure(*boards, MAX(rounds, 1));
    }
    return 0;
}
