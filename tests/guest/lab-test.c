/*
 * Linux on devices that lose power, fail, have errata and check its manners.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/verify-common.h"

#define CORTEX_A510(revision) "--cpu=max,midr=0x410fd46" #revision

/* Linux works around an erratum on @cpu, and not on QEMU's "max". */
typedef struct Erratum {
    const char *name, *cpu, *options[3];
} Erratum;

/* With one CPU, perf keeps ahead of the fills however busy the host is. */
#define USER_TRACE "--board=trbe", "--event=cs_etm//u", "--cpus=1"

static const Erratum errata[] = {
    { "overwrite", "--cpu=neoverse-n2", { USER_TRACE } },
    { "out-of-range", "--cpu=neoverse-n2", { USER_TRACE } },
    { "tsb", "--cpu=neoverse-n2", { USER_TRACE } },
    { "lost-write", CORTEX_A510(2), { USER_TRACE } },
    /*
     * Only the kernel's own trace is allowed so soon after enabling. On one
     * CPU, perf would end each corrupt buffer before its first whole sync.
     */
    { "enable",
      CORTEX_A510(2),
      { "--event=cs_etm//", "--allow-loss", "--cpus=2" } },
    /* The workaround is to use an ETR, which wraps where TRBE would fill. */
    { "corrupt",
      CORTEX_A510(0),
      { "--board=soc", "--allow-loss", "--cpus=1" } },
};

static void test_device_command(void)
{
    g_autoptr(Outcome) outcome = sightline(
        "run", "--timeout=600", "sh", "-c",
        "sightline-device trbe1.fault-after=100 trbe1.fault=translation"
        "    trbe1.fault trbe1.hold-back;"
        "perf record -q -o /tmp/data -e cs_etm//u -C 1 taskset 2 true;"
        "sightline-device trbe1.fault trbe1.bytes-written trbe0.bytes-written;"
        "for bad in trbe9.fault trbe0.fault=x ete0.realized=off trbe0.align=1 ../x.y; do"
        "    sightline-device $bad || echo refused;"
        "done");

    assert_status(outcome, 0);
    assert_contains(outcome->err, "no fault is called 'x'");
    g_assert_true(g_pattern_match_simple(
        "translation\noff\nnone\n*\n0\nrefused\nrefused\nrefused\nrefused\nrefused\n",
        outcome->out));
}

static void test_strict(void)
{
    g_autoptr(Outcome) outcome =
        sightline("run", "--timeout=600", "--board=etm4", "--strict",
                  "--set=checker.allow=software-lock,os-lock:TRCIDR2", "true");

    assert_status(outcome, 123);
    assert_contains(outcome->err,
                    "rule os-lock: etm1 TRCIDR0: read through memory "
                    "under the OS lock, in etm4_init_arch_data");
    g_assert_null(strstr(outcome->err, "TRCIDR2"));
}

static void test_timeout_keeps_open_file(void)
{
    g_autoptr(Outcome) outcome = NULL;

    prepare_guest();
    outcome = sightline("run", "--timeout=20", "sh", "-c",
                        "exec >open; echo kept; exec sleep 9999");
    assert_status(outcome, 124);
    assert_file("open", "kept\n");
}

/* The driver saves and restores the trace unit, and breaks no rule. */
static void test_idle(void)
{
    verify("--board=etm4-sysreg", "--strict", "--set=power.idle-states=on",
           "--set=trace-unit.power-loss=on", "--perf-arg=-a", "sh", "-c",
           ("before=$(sightline-device etm0.power-losses);"
            "until [ $(sightline-device etm0.power-losses) -gt $before ]; do"
            "    sleep 0.1;"
            "done"));
}

#define FILLS(e, setting, cpu)                                                 \
    setting, cpu, (e)->options[0], (e)->options[1], (e)->options[2],           \
        "--perf-arg=--mmap-pages=,512K", "./workload", "calls", "300000"

static void test_erratum(const void *data)
{
    const Erratum *e = data;
    g_autofree char *on = g_strdup_printf("--set=trbe.erratum-%s=on", e->name);
    g_autoptr(Outcome) damaged =
        sightline("verify", "--timeout=600", FILLS(e, on, "--cpu=max"));

    g_test_message("%s", damaged->out);
    g_assert_true(damaged->status == 1 || damaged->status == 123);
    verify(FILLS(e, on, e->cpu));
}

int main(int argc, char **argv)
{
    verify_test_init(&argc, &argv);
    if (!g_test_slow()) {
        g_test_add_func("/device-command", test_device_command);
        return g_test_run();
    }
    g_test_add_func("/strict", test_strict);
    g_test_add_func("/timeout", test_timeout_keeps_open_file);
    g_test_add_func("/idle", test_idle);
    for (size_t i = 0; i < G_N_ELEMENTS(errata); i++) {
        g_autofree char *path = g_strconcat("/errata/", errata[i].name, NULL);

        g_test_add_data_func(path, &errata[i], test_erratum);
    }
    return g_test_run();
}
