/*
 * Programs verify, on the default board.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/gdb.h"
#include "tests/guest/verify-common.h"

#include <string.h>

/* Switching a static key patches the scheduler's text, on and off again. */
static const char patch_kernel[] =
    "for on in 1 0; do"
    "    echo $on >/proc/sys/kernel/sched_schedstats; sleep 0.01; "
    "done";

static void test_ls(void)
{
    g_autoptr(Outcome) run =
        sightline("verify", "--kernel", test_kernel(), "--", "ls", "/");

    assert_status(run, 0);
    assert_contains(run->out, "verified: every decoded instruction");
    assert_contains(run->err, "\nusr\n");
    g_assert_true(g_regex_match_simple("\nchanged +0\n", run->out, 0, 0));
    g_assert_null(strstr(run->out, "usr"));
}

static void test_pipeline(void)
{
    VerifyResult result =
        verify("--", "sh", "-c", "ls /usr | sort -r | wc -l; ./workload jit");

    /* Ten times, versions of 1 to 10 instructions. */
    g_assert_cmpuint(result.changed, ==, 550);
}

static void test_threads(void)
{
    VerifyResult result = verify("--cpus=4", "--", "./workload", "threads");

    /* Each turn of each thread makes calls, and takes a fault or a trap. */
    g_assert_cmpuint(result.exceptions, >, 6 * 60 * 4);
}

/* One AUX buffer then holds the trace of two TRBEs. */
static void test_task_moves(void)
{
    verify("--perf-arg=--per-thread", "--", "taskset", "1", "taskset", "2",
           "true");
}

/* With one CPU, perf's priority keeps it ahead however busy the host is. */
static void test_fills(void)
{
    VerifyResult result = verify("--cpus=1", "--perf-arg=--mmap-pages=,2M",
                                 "--", "./workload", "calls", "6000000");

    g_assert_cmpuint(result.decoded, >, 100000000);
    g_assert_cmpuint(result.fills, >=, 20);
}

static uint64_t number_after(const char *text, const char *label)
{
    assert_contains(text, label);
    return g_ascii_strtoull(strstr(text, label) + strlen(label), NULL, 10);
}

static void test_memory(void)
{
    static const char script[] =
        "cached() { awk '$1 == \"Cached:\" { print $2 }' /proc/meminfo; };"
        "before=$(cached); ./workload calls 20000000;"
        "echo grew by $((($(cached) - before) * 1024))";
    g_autoptr(Outcome) run = sightline(
        "verify", "--kernel", test_kernel(), "--engine=native", "--cpus=1",
        "--perf-arg=--mmap-pages=,8M", "--", "sh", "-c", script);

    assert_status(run, 0);
    g_assert_cmpuint(number_after(run->err, "grew by"), <,
                     number_after(run->out, "trace_bytes") / 2);
}

/* perf is spared megabytes of symbols, but the command can read them. */
static void test_kernel_symbols(void)
{
    static const char script[] = "head -n1 /proc/$PPID/io /proc/kallsyms "
                                 "/proc/sys/kernel/kptr_restrict";
    g_autoptr(Outcome) run = sightline("verify", "--kernel", test_kernel(),
                                       "--", "sh", "-c", script);

    assert_status(run, 0);
    g_assert_cmpuint(number_after(run->err, "rchar:"), <, 1 << 20);
    assert_contains(run->err, "kallsyms <==\nffff");
    assert_contains(run->err, "kptr_restrict <==\n0\n");
}

static void count_types(void *opaque, const SlThread *thread,
                        const SlElement *e)
{
    unsigned *counts = opaque;

    if (e->kind == SL_ELEMENT_EXCEPTION) {
        counts[e->exception.type % 16]++;
    }
}

static void test_kernel_trace(const void *event)
{
    VerifyResult result = verify("--event", event, "--allow-loss", "--out=kept",
                                 "--", "sh", "-c", patch_kernel);
    unsigned counts[16] = { 0 };

    g_assert_cmpuint(result.changed, >, 0);
    for_each_element("kept", count_types, counts);
    g_assert_cmpuint(counts[12], >, 0); /* data faults */
    g_assert_cmpuint(counts[14], >, 0); /* interrupts */
}

/* The kernel runs on from a fill until its handler has a new buffer ready. */
static void test_loss_fails(void)
{
    VerifyResult result =
        run_verify(1, ARGS("--event=cs_etm//", "--perf-arg=--mmap-pages=,64K",
                           "--", "ls"));

    g_assert_cmpuint(result.fills, >, 0);
    g_assert_cmpuint(result.lost, >, 0);
    g_assert_cmpuint(result.decoded, >, 0);
}

static void test_kept_after_warning(void)
{
    g_autoptr(Outcome) run =
        sightline("verify", "--kernel", test_kernel(), "--out=warned", "--",
                  "sh", "-c", "echo 512 >/proc/sys/kernel/tainted");
    unsigned counts[16] = { 0 };

    assert_status(run, 123);
    for_each_element("warned", count_types, counts);
    g_assert_cmpuint(counts[2], >, 0); /* system calls */
}

static void test_bare(void)
{
    VerifyResult result = verify("--elf", "timer.elf");

    g_assert_cmpuint(result.exceptions, >=, 50);
    g_assert_cmpuint(result.changed, ==, 1);
}

/* Step, and run to a breakpoint, through branches, faults and interrupts. */
static void test_debugger(const void *board)
{
    GSubprocess *process = start_sightline(
        ARGS("verify", "--gdb", "--elf=timer.elf", "--cpus=1", "--timeout=600",
             "--qemu-arg=-icount", "--qemu-arg=0", "--board", board));
    FILE *gdb = gdb_attach(process);
    g_autoptr(Outcome) outcome = NULL;

    for (int round = 0; round < 8; round++) {
        /* The two vectors that timer.S uses. */
        g_autofree char *point =
            g_strdup_printf("Z0,%x,4", 0x40200a00 + round % 2 * 0x80);

        for (int step = 0; step < 50 + round; step++) {
            gdb_expect(gdb, "s", "T05");
        }
        gdb_expect(gdb, point, "OK");
        gdb_expect(gdb, "c", "T05");
        *point = 'z';
        gdb_expect(gdb, point, "OK");
    }
    gdb_detach(gdb);
    outcome = finish(process, NULL);
    assert_status(outcome, 0);
}

static void test_bad_usage(void)
{
    const struct {
        const char *const *args;
        const char *message;
    } cases[] = {
        { ARGS("verify"), "name a command" },
        { ARGS("verify", "--event=cycles", "ls"), "not 'cycles'" },
        { ARGS("verify", "--engine=steam", "ls"), "steam" },
        { ARGS("verify", "--elf=timer.elf", "--filter=x"), "with --elf" },
        { ARGS("verify", "--out=.", "ls"), "would replace ./perf.data" },
        { ARGS("verify", "no-such-program"), "no-such-program" },
    };

    put_file("perf.data", "the user's");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) run = finish(start_sightline(cases[i].args), NULL);

        assert_status(run, 2);
        assert_contains(run->err, cases[i].message);
    }
    assert_file("perf.data", "the user's");
}

int main(int argc, char **argv)
{
    verify_test_init(&argc, &argv);
    g_test_add_func("/verify/ls", test_ls);
    g_test_add_func("/verify/pipeline", test_pipeline);
    g_test_add_func("/verify/threads", test_threads);
    g_test_add_func("/verify/task-moves", test_task_moves);
    g_test_add_func("/verify/fills", test_fills);
    g_test_add_func("/verify/memory", test_memory);
    g_test_add_func("/verify/kernel-symbols", test_kernel_symbols);
    g_test_add_data_func("/verify/kernel", "cs_etm//k", test_kernel_trace);
    g_test_add_data_func("/verify/both", "cs_etm//", test_kernel_trace);
    g_test_add_func("/verify/loss-fails", test_loss_fails);
    g_test_add_func("/verify/kept-after-warning", test_kept_after_warning);
    g_test_add_func("/verify/bare", test_bare);
    g_test_add_data_func("/verify/debugger/ete", "trbe", test_debugger);
    g_test_add_data_func("/verify/debugger/etm4", "etm4", test_debugger);
    g_test_add_func("/verify/bad-usage", test_bad_usage);
    return g_test_run();
}
