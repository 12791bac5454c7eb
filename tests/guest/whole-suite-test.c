/*
 * Debian's kernel passes the driver suite on each board.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"

static void test_board(const void *board)
{
    g_autoptr(Outcome) o = sightline("test", "--board", board);

    g_printerr("%s", o->out);
    assert_status(o, 0);
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    g_test_add_data_func("/whole-suite/trbe", "trbe", test_board);
    g_test_add_data_func("/whole-suite/etm4", "etm4", test_board);
    g_test_add_data_func("/whole-suite/soc", "soc", test_board);
    g_test_add_data_func("/whole-suite/e500v2", "e500v2", test_board);
    return g_test_run();
}
