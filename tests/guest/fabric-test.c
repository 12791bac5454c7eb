/*
 * The stock drivers on the boards "etm4" and "soc".
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/sysfs-capture.h"

#define ETM4 ARGS("--board=etm4")
#define SOC ARGS("--board=soc")

static void test_devices(void)
{
    assert_devices(ETM4, "etm0 etm1 funnel0 funnel1 replicator0 tmc_etf0 "
                         "tmc_etr0 tpiu0");
    assert_devices(SOC, "catu0 cti_cpu0 cti_cpu1 cti_sys0 cti_sys1 etb0 ete0 "
                        "ete1 funnel0 funnel1 funnel2 replicator0 replicator1 "
                        "replicator2 replicator3 stm0 tmc_etb0 tmc_etf0 "
                        "tmc_etr0 tmc_etr1 tpiu0 trbe0 trbe1");
}

static void test_dry_run(void)
{
    g_autoptr(Outcome) good = sightline("run", "--board=etm4", "--dry-run");
    g_autoptr(Outcome) bad = NULL;

    assert_status(good, 0);
    assert_contains(good->out, " -machine virt,coresight=etm4,");
    assert_contains(good->out,
                    "\netm1: ETMv4 at 0x0b001000\n`- funnel0 port 1");

    put_file("a,b.dtb", "/dts-v1/;\n");
    bad = sightline("verify", "--topology=a,b.dtb", "--", "true");
    assert_status(bad, 2);
    assert_contains(bad->err, "sightline: a,b.dtb: not a device tree blob");
}

static void test_defaults(void)
{
    verify("--board=etm4", "--", "sh", "-c", "ls / | wc");
    verify("--board=etm4", "--perf-arg=--no-all-cpus", "--", "ls", "/");
}

static void test_etr(const void *event)
{
    VerifyResult result = verify("--board=soc", "--event", event, "--",
                                 "./workload", "calls", "200000");

    /* More than one table of the CATU covers. */
    g_assert_cmpuint(result.trace_bytes, >, 1 << 20);
}

/* The loop makes more trace than a RAM holds between two task switches. */
static void test_wrapped_ram(const void *event)
{
    VerifyResult result = verify("--board=soc", "--allow-loss", "--event",
                                 event, "--", "./workload", "calls", "200000");

    g_assert_cmpuint(result.lost, >, 0);
}

static void test_wrapped_etr(void)
{
    VerifyResult result =
        verify("--board=etm4", "--allow-loss", "--perf-arg=--mmap-pages=,64K",
               "--", "./workload", "calls", "1000000");

    g_assert_cmpuint(result.lost, >, 0);
}

static void test_shared_etr(void)
{
    verify("--board=etm4", "--cpus=4", "--", "./workload", "threads");
}

static void assert_instruction_trace(const char *file, bool from_tpiu)
{
    g_autofree char *packets = list_packets(file, from_tpiu);

    assert_contains(packets, "I_ASYNC");
    assert_contains(packets, "I_ATOM_F");
    assert_contains(packets, "I_EXCEPT");
}

static void test_sysfs(void)
{
    g_free(run_in_sysfs(ETM4, "for sink in tmc_etf0 tmc_etr0; do\n"
                              "    start $sink etm0\n"
                              "    taskset 1 true\n"
                              "    stop $sink etm0\n"
                              "done\n"
                              /* Below 1 MiB, the buffer is flat. */
                              "mv $out/tmc_etr0.bin $out/scattered.bin\n"
                              "echo 0x40000 >tmc_etr0/buffer_size\n"
                              "start tmc_etr0 etm0\n"
                              "taskset 1 true\n"
                              "stop tmc_etr0 etm0\n"));
    assert_instruction_trace("tmc_etf0.bin", false);
    assert_instruction_trace("scattered.bin", false);
    assert_instruction_trace("tmc_etr0.bin", false);
}

static void test_tpiu(void)
{
    g_free(run_in_sysfs(ARGS("--board=etm4", "--cpus=1",
                             "--set=tpiu.chardev=probe", "--qemu-arg=-chardev",
                             "--qemu-arg=file,id=probe,path=port.bin"),
                        "start tpiu0 etm0\n"
                        "stop tpiu0 etm0\n"));
    assert_instruction_trace("port.bin", true);
}

/*
 * Event 0 of the trace unit goes to the sink's trigger input. Linux lets a
 * trigger stop the older ETB, and newer kernels a TMC as well.
 */
static void test_cross_trigger(void)
{
    g_autofree char *out =
        run_in_sysfs(SOC, "sink=etb0 trigger=3\n"
                          "if [ -e tmc_etb0/stop_on_flush ]; then\n"
                          "    sink=tmc_etb0 trigger=1\n"
                          "    echo 1 >$sink/stop_on_flush\n"
                          "fi\n"
                          "run() {\n"
                          "    start $sink ete0\n"
                          "    taskset 1 true\n"
                          "    cat $sink/mgmt/ffsr\n"
                          "    stop $sink ete0\n"
                          "}\n"
                          "echo 0 4 >cti_cpu0/channels/trigin_attach\n"
                          "echo 0 $trigger >cti_sys1/channels/trigout_attach\n"
                          "run\n"
                          "echo 1 >ete0/event\n"
                          "run\n");

    g_assert_cmpstr(out, ==, "0x0\n0x2\n");
}

int main(int argc, char **argv)
{
    verify_test_init(&argc, &argv);
    g_test_add_func("/fabric/devices", test_devices);
    g_test_add_func("/fabric/dry-run", test_dry_run);
    g_test_add_func("/fabric/defaults", test_defaults);
    g_test_add_data_func("/fabric/sink/catu", "cs_etm/@tmc_etr0/u", test_etr);
    g_test_add_data_func("/fabric/sink/etf", "cs_etm/@tmc_etf0/u",
                         test_wrapped_ram);
    g_test_add_func("/fabric/sysfs", test_sysfs);
    g_test_add_func("/fabric/tpiu", test_tpiu);
    g_test_add_func("/fabric/cross-trigger", test_cross_trigger);
    if (g_test_slow()) {
        g_test_add_func("/fabric/shared-etr", test_shared_etr);
        g_test_add_data_func("/fabric/sink/scatter-gather",
                             "cs_etm/@tmc_etr1/u", test_etr);
        g_test_add_data_func("/fabric/sink/etb", "cs_etm/@tmc_etb0/u",
                             test_wrapped_ram);
        g_test_add_data_func("/fabric/sink/etb10", "cs_etm/@etb0/u",
                             test_wrapped_ram);
        g_test_add_func("/fabric/wrapped-etr", test_wrapped_etr);
    }
    return g_test_run();
}
