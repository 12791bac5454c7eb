/*
 * The CoreSight tests that Debian's perf ships, on each board.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/verify-common.h"
#include "harness/config.h"

/* Prints how many tests there are, and runs them one by one. */
static const char script[] =
    "cd /tmp\n"
    "find /usr/lib/perf-core/tests/shell -path '*coresight*.sh' \\\n"
    "    ! -path '*/shell/lib/*' | wc -l\n"
    "perf test --verbose coresight 2>&1\n";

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

static void test_board(const void *board)
{
    g_autoptr(Outcome) perf = NULL;
    g_autoptr(Outcome) run = NULL;

    if (g_str_equal(test_kernel(), "stable")) {
        run = sightline("run", "--timeout=3000", "--board", board, "--", "sh",
                        "-c", script);
    } else {
        /* These tests look for perf's own symbols, and call objdump. */
        perf = finish(
            start_program(ARGS(SOURCE_DIR "/scripts/arm-test-files", "perf")),
            NULL);
        assert_status(perf, 0);
        /* The callchain test needs VHE: see docs/boards.md. */
        run = sightline("run", "--timeout=3000", "--board", board, "--cpu=max",
                        "--kernel", test_kernel(), "--perf",
                        g_strchomp(perf->out), "--package=binutils", "--", "sh",
                        "-c", script);
    }
    g_printerr("%s", run->out);
    assert_status(run, 0);
    g_assert_cmpuint(count_passes(run->out), >, 0);
    g_assert_cmpuint(count_passes(run->out), ==,
                     g_ascii_strtoull(run->out, NULL, 10));
}

int main(int argc, char **argv)
{
    verify_test_init(&argc, &argv);
    g_test_add_data_func("/perf-suite/trbe", "trbe", test_board);
    g_test_add_data_func("/perf-suite/etm4", "etm4", test_board);
    g_test_add_data_func("/perf-suite/soc", "soc", test_board);
    return g_test_run();
}
