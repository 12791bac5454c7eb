/*
 * Debian's kernels pass the driver suite on each board.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"

static const char *kernel;

static void test_board(const void *board)
{
    /* perf-suite-test.c runs those. */
    g_autoptr(Outcome) o = sightline("test", "--board", board, "--kernel",
                                     kernel, "--exclude=perf-tests");

    g_printerr("%s", o->out);
    assert_status(o, 0);
}

/* The first argument is "stable" or "latest". */
int main(int argc, char **argv)
{
    static const char *const boards[] = { "trbe",  "etm4",   "etm4-sysreg",
                                          "soc",   "e500v2", "e500mc",
                                          "e5500", "e6500" };

    kernel = argv[1];
    guest_test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        g_autofree char *path = g_strconcat("/whole-suite/", boards[i], NULL);

        g_test_add_data_func(path, boards[i], test_board);
    }
    return g_test_run();
}
