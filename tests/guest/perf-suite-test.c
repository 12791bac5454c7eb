/*
 * The CoreSight tests that Debian's perf ships pass on each board, with no
 * skip.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/verify-common.h"
#include "harness/config.h"

/* These tests look for perf's own symbols, and call objdump. */
static void add_latest_perf(GStrvBuilder *args)
{
    g_autofree char *perf =
        path_from(ARGS(SOURCE_DIR "/scripts/arm-test-files", "perf"));

    g_strv_builder_add_many(args, "--perf", perf, "--package=binutils", NULL);
}

static void test_board(const void *board)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(Outcome) run = NULL;
    g_auto(GStrv) args = NULL;

    g_strv_builder_add_many(builder, "test", "--board", board, "--kernel",
                            test_kernel(), NULL);
    if (g_str_equal(test_kernel(), "latest")) {
        add_latest_perf(builder);
    }
    g_strv_builder_add(builder, "perf-tests");
    args = g_strv_builder_end(builder);
    run = finish(start_sightline((const char *const *)args), NULL);

    g_printerr("%s", run->out);
    assert_status(run, 0);
    g_assert_nonnull(strstr(run->err, "2 passed, 0 failed, 0 skipped"));
}

int main(int argc, char **argv)
{
    verify_test_init(&argc, &argv);
    for (const char *const *board = ARGS("trbe", "etm4", "etm4-sysreg", "soc");
         *board; board++) {
        g_autofree char *path = g_strconcat("/perf-suite/", *board, NULL);

        g_test_add_data_func(path, g_intern_string(*board), test_board);
    }
    return g_test_run();
}
