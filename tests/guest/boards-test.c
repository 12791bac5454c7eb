/*
 * The stock drivers under ACPI and hotplug, on real boards, and with the STM.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/sysfs-capture.h"
#include "harness/config.h"

#define WORKLOADS BUILD_DIR "/tests/guest/workloads"

typedef struct Machine {
    const char *name;
    const char *devices;
} Machine;

static const Machine acpi_boards[] = {
    { "trbe", "ete0 ete1 trbe0 trbe1" },
    { "etm4", "etm0 etm1 funnel0 funnel1 replicator0 tmc_etf0 tmc_etr0 tpiu0" },
    { "soc", "catu0 ete0 ete1 funnel0 funnel1 funnel2 replicator0 replicator1 "
             "replicator2 replicator3 stm0 tmc_etb0 tmc_etf0 tmc_etr0 tmc_etr1 "
             "tpiu0 trbe0 trbe1" },
};

static const Machine real_boards[] = {
    { "juno-r2",
      "cti_cpu0 cti_cpu1 cti_cpu2 cti_cpu3 cti_cpu4 cti_cpu5 cti_sys0 cti_sys1 "
      "cti_sys2 etm0 etm1 etm2 etm3 etm4 etm5 funnel0 funnel1 funnel2 funnel3 "
      "funnel4 replicator0 stm0 tmc_etf0 tmc_etf1 tmc_etr0 tpiu0" },
    { "hi3660-hikey960",
      "etm0 etm1 etm2 etm3 etm4 etm5 etm6 etm7 funnel0 funnel1 funnel2 funnel3 "
      "replicator0 tmc_etf0 tmc_etf1 tmc_etf2 tmc_etr0 tpiu0" },
    { "apq8016-sbc",
      "cti_cpu0 cti_cpu1 cti_cpu2 cti_cpu3 cti_sys0 cti_sys1 etm0 etm1 etm2 etm3 "
      "funnel0 funnel1 replicator0 stm0 tmc_etf0 tmc_etr0 tpiu0" },
};

static void test_acpi(const void *data)
{
    const Machine *m = data;
    const char *const *options = ARGS("--acpi", "--board", m->name);

    g_free(run_in_sysfs(options, "test -e /sys/firmware/acpi/tables/DSDT"));
    assert_devices(options, m->devices);
    /* On TRBE, a buffer that fills needs the MADT's interrupt. */
    verify("--acpi", "--board", m->name, "--allow-loss",
           "--perf-arg=--mmap-pages=,1M", "--", "./workload", "calls",
           "500000");
}

static void test_acpi_catu(void)
{
    verify("--acpi", "--board=soc", "--event=cs_etm/@tmc_etr0/u", "--", "ls",
           "/");
}

static void test_system_registers(void)
{
    assert_devices(ARGS("--board=etm4-sysreg"), acpi_boards[1].devices);
    verify("--board=etm4-sysreg", "--", "ls", "/");
}

static void test_modern_cpu(void)
{
    verify("--board=etm4", "--cpu=max", "--", "ls", "/");
}

/* Its trampolines are kernel code that kcore lacks. */
static void test_kpti(void)
{
    VerifyResult result =
        verify("--board=etm4", "--append=kpti=on", "--event=cs_etm//", "true");

    g_assert_cmpuint(result.changed, >, 1000);
}

static void test_real_board(const void *data)
{
    const Machine *m = data;
    g_autofree char *dtbs =
        path_from(ARGS(SOURCE_DIR "/scripts/arm-test-files", "dtbs"));
    g_autofree char *option =
        g_strdup_printf("--topology=%s/%s.dtb", dtbs, m->name);

    assert_devices(ARGS(option), m->devices);
    verify(option, "--", "ls", "/");
}

/* Not with write(), which makes the driver trip UBSAN: see docs/devices.md. */
static void test_stm(void)
{
    g_autofree char *packets = NULL;

    if (g_str_equal(test_kernel(), "stable")) {
        g_test_skip("this kernel has no protocol driver for the STM");
        return;
    }
    g_free(
        run_in_sysfs(ARGS("--board=soc", "--share", WORKLOADS),
                     "modprobe stm_p_basic\n"
                     "mountpoint -q /sys/kernel/config ||\n"
                     "    mount -t configfs none /sys/kernel/config\n"
                     "policy=/sys/kernel/config/stp-policy/stm0:p_basic.test\n"
                     "mkdir $policy $policy/default\n"
                     "echo 320 335 >$policy/default/channels\n"
                     "start tmc_etr0 stm0\n"
                     "taskset 2 '" WORKLOADS "/stm-writer'\n"
                     "stop tmc_etr0 stm0\n"));
    packets = list_packets("tmc_etr0.bin", false);
    assert_contains(packets, "Master=0x41");
    assert_contains(packets, "Chan=0x0140");
    assert_contains(packets, "D64MTS");
    assert_contains(packets, "Data=0x0123456789abcdef");
    assert_contains(packets, "Chan=0x0141");
    assert_contains(packets, "Data=0xbeef");
    assert_contains(packets, "FLAG");
}

static void add_machines(const char *prefix, const Machine *machines,
                         size_t count, GTestDataFunc test)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strconcat(prefix, machines[i].name, NULL);

        g_test_add_data_func(path, &machines[i], test);
    }
}

/*
 * An event of all CPUs, as on "etm4", ends for good on one that goes. On a
 * Cortex-A57, KVM would warn: see kvm-vector-slot in known-bugs.ini.
 */
static void test_hotplug(const void *board)
{
    verify("--board", board, "--cpu=max", "--", "taskset", "1", "sh", "-ec",
           ("online=/sys/devices/system/cpu/cpu1/online; taskset 2 ls /;"
            "echo 0 >$online; ls /; echo 1 >$online; taskset $0 ls /"),
           g_str_equal(board, "etm4") ? "1" : "2");
}

int main(int argc, char **argv)
{
    verify_test_init(&argc, &argv);
    add_machines("/boards/acpi/", acpi_boards, G_N_ELEMENTS(acpi_boards),
                 test_acpi);
    g_test_add_func("/boards/acpi/catu", test_acpi_catu);
    g_test_add_func("/boards/etm4/system-registers", test_system_registers);
    g_test_add_func("/boards/etm4/modern-cpu", test_modern_cpu);
    g_test_add_func("/boards/etm4/kpti", test_kpti);
    add_machines("/boards/real/", real_boards, G_N_ELEMENTS(real_boards),
                 test_real_board);
    g_test_add_func("/boards/stm", test_stm);
    g_test_add_data_func("/boards/hotplug/trbe", "trbe", test_hotplug);
    g_test_add_data_func("/boards/hotplug/etm4", "etm4", test_hotplug);
    return g_test_run();
}
