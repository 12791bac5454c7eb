/*
 * A large machine boots and traces, and one past a limit is refused at once.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/verify-common.h"

/*
 * Each CPU runs a part of the command, so each is traced. A shared ETR must
 * hold all of that until the end.
 */
static void test_many_cpus(const void *board)
{
    verify("--board", board, "--cpus=128", "--timeout=1200", "--memory=3G",
           "--perf-arg=--mmap-pages=,8M", "--", "sh", "-ec",
           "for cpu in $(seq 0 127); do taskset -c $cpu true; done");
}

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
    assert_refused("--topology", "large.dtb", "at most 4 MiB");
    assert_refused("--board=e500v2", "--cpus=16", "1 to 15");
    assert_refused("--board=e6500", "--cpus=33", "1 to 32");
    assert_script("mkdir $(seq 11)\n"
                  "\"$SIGHTLINE\" run $(seq -f --share=%g 10) true\n"
                  "\"$SIGHTLINE\" run $(seq -f --share=%g 11) true 2>&1 |"
                  "    grep 'up to 10 times'");
}

int main(int argc, char **argv)
{
    verify_test_init(&argc, &argv);
    g_setenv("SIGHTLINE", sightline_program(), true);
    g_test_add_data_func("/limits/128-cpus/trbe", "trbe", test_many_cpus);
    g_test_add_data_func("/limits/128-cpus/etm4", "etm4", test_many_cpus);
    g_test_add_func("/limits/refusals", test_refusals);
    return g_test_run();
}
