/*
 * A machine that is past a limit is refused at once.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"

static void assert_refused(const char *board, const char *option,
                           const char *cause)
{
    g_autoptr(Outcome) o = sightline("run", board, option, "true");

    assert_status(o, 125);
    assert_contains(o->err, cause);
}

static void test_refusals(void)
{
    assert_refused("--board=soc", "--cpus=513", "512");
    assert_refused("--board=soc", "--set=tmc.ram-size=8M", "to 4M");
    assert_refused("--board=soc", "--set=trace-unit.address-pairs=9",
                   "address-pairs");
    assert_script("truncate --size=1T large.dtb");
    assert_refused("--topology", "large.dtb", "large.dtb");
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    g_test_add_func("/limits/refusals", test_refusals);
    return g_test_run();
}
