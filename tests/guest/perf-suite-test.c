/*
 * The CoreSight tests that Debian's perf ships, on each board.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/verify-common.h"
#include "harness/config.h"

/* Two tests depend on the scheduler and the clock: see docs/boards.md. */
#define TOUCHY "callchain|trace data recording"

typedef struct Part {
    const char *name;
    /* Selects lines of "perf test list". */
    const char *filter;
    const char *cpu_mask;
    const char *const *options;
} Part;

typedef struct Case {
    const char *board;
    const Part *part;
} Case;

/* Prints how many tests it has chosen, and runs them one by one. */
static const char script[] =
    "cd /tmp\n"
    "tests=$(perf test list coresight 2>&1 | eval \"$1\" | cut -d : -f 1)\n"
    "echo $tests | wc -w\n"
    "for n in $tests; do taskset $2 perf test --verbose $n 2>&1; done\n";

static unsigned count_passes(const char *output)
{
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    unsigned count = 0;

    for (char **line = lines; *line; line++) {
        count +=
            g_regex_match_simple("^ *[0-9]+: .*CoreSight.*: Ok$", *line, 0, 0);
    }
    return count;
}

/* These tests look for perf's own symbols, call objdump and need VHE. */
static void add_latest_perf(GStrvBuilder *args)
{
    g_autoptr(Outcome) perf = finish(
        start_program(ARGS(SOURCE_DIR "/scripts/arm-test-files", "perf")),
        NULL);

    assert_status(perf, 0);
    g_strv_builder_add_many(args, "--perf", g_strchomp(perf->out),
                            "--package=binutils", NULL);
}

static void test_part(const void *data)
{
    const Case *c = data;
    bool latest = g_str_equal(test_kernel(), "latest");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(Outcome) run = NULL;
    g_auto(GStrv) args = NULL;

    g_strv_builder_add_many(builder, "run", "--timeout=3000", "--board",
                            c->board, "--kernel", test_kernel(), NULL);
    if (latest) {
        add_latest_perf(builder);
    }
    /* Pointer authentication would take a third of the guest's time. */
    if (latest || !g_str_equal(c->board, "etm4")) {
        g_strv_builder_add(builder, "--cpu=max,pauth=off");
    }
    g_strv_builder_addv(builder, (const char **)c->part->options);
    g_strv_builder_add_many(builder, "sh", "-c", script, "sh", c->part->filter,
                            c->part->cpu_mask, NULL);
    args = g_strv_builder_end(builder);
    run = finish(start_sightline((const char *const *)args), NULL);

    g_printerr("%s", run->out);
    assert_status(run, 0);
    g_assert_cmpuint(count_passes(run->out), >, 0);
    g_assert_cmpuint(count_passes(run->out), ==,
                     g_ascii_strtoull(run->out, NULL, 10));
}

int main(int argc, char **argv)
{
    const Part parts[] = {
        { "plain", "grep -Ev '" TOUCHY "'", "3", ARGS("--") },
        { "touchy", "grep -E '" TOUCHY "'", "1",
          ARGS("--qemu-arg=-icount", "--qemu-arg=0", "--") },
    };

    verify_test_init(&argc, &argv);
    for (const char *const *board = ARGS("trbe", "etm4", "soc"); *board;
         board++) {
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
            g_autofree char *path =
                g_strdup_printf("/perf-suite/%s/%s", *board, parts[i].name);
            Case c = { *board, &parts[i] };

            g_test_add_data_func_full(path, g_memdup2(&c, sizeof(c)), test_part,
                                      g_free);
        }
    }
    return g_test_run();
}
