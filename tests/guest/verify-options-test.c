/*
 * Each option of the cs_etm event has its effect on the trace, which verifies.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/sysfs-capture.h"

#include <string.h>

#define STROBE_WINDOW 5000 /* cycles, in all of the kernel's presets */

typedef struct Census {
    uint64_t instructions, trace_bytes;
    uint64_t returns, taken_jumps; /* direct */
    uint64_t addresses;            /* packets */
    uint64_t timestamps;
    uint64_t context_ids, vmids, nonzero_ids;
    uint64_t cycle_counts, cycles, least_cycles;
    uint64_t run, longest_run; /* instructions between Trace On elements */
    bool formatted;
} Census;

static void count_element(void *opaque, const SlThread *thread,
                          const SlElement *e)
{
    Census *census = opaque;

    if (e->kind == SL_ELEMENT_RANGE) {
        census->instructions += e->count;
        census->returns += e->last == SL_INSN_RETURN;
        census->taken_jumps +=
            e->flags & SL_RANGE_TAKEN &&
            (e->last == SL_INSN_JUMP || e->last == SL_INSN_CALL);
        census->run += e->count;
        census->longest_run = MAX(census->longest_run, census->run);
    } else if (e->kind == SL_ELEMENT_TRACE_ON) {
        census->run = 0;
    } else if (e->kind == SL_ELEMENT_TIMESTAMP) {
        census->timestamps++;
    } else if (e->kind == SL_ELEMENT_CONTEXT) {
        census->context_ids += e->context.has_context_id;
        census->vmids += e->context.has_vmid;
        census->nonzero_ids += e->context.context_id || e->context.vmid;
    } else if (e->kind == SL_ELEMENT_CYCLES && e->count) {
        census->cycle_counts++;
        census->cycles += e->count;
        census->least_cycles = MIN(census->least_cycles, e->count);
    }
}

static void count_packet(void *opaque, uint64_t offset, const uint8_t *bytes,
                         size_t size, const char *text)
{
    Census *census = opaque;

    /* From Exact Match to Long Address. */
    census->addresses += size && bytes[0] >= 0x90 && bytes[0] <= 0x9e;
}

static void count_packets(Census *census)
{
    g_autoptr(SlRecording) recording = open_kept("kept", "kept/perf.data");
    size_t n;
    const SlStream *streams = sl_recording_streams(recording, &n);

    for (const SlStream *stream = streams; stream < streams + n; stream++) {
        for (size_t i = 0; i < stream->n_chunks; i++) {
            census->formatted |= stream->chunks[i].framing != SL_FRAMING_NONE;
            g_assert_true(sl_chunk_list_packets(
                &stream->chunks[i], 0, UINT64_MAX, count_packet, census, NULL));
        }
    }
}

/* Per thread, because perf adds no options of its own then. */
static Census trace_on(const char *machine, const char *terms)
{
    g_autofree char *event = g_strdup_printf("cs_etm/%s/u", terms);
    VerifyResult result =
        verify(machine, "--event", event, "--perf-arg=--per-thread",
               "--out=kept", "--", "./workload", "calls", "100000");
    Census census = { .trace_bytes = result.trace_bytes,
                      .least_cycles = UINT64_MAX };

    for_each_element("kept", count_element, &census);
    count_packets(&census);
    g_assert_cmpuint(census.instructions, ==, result.decoded);
    return census;
}

static Census trace_with(const char *terms)
{
    return trace_on("--board=trbe", terms);
}

static const Census *plain(void)
{
    static Census census;

    if (!census.instructions) {
        census = trace_with("");
    }
    return &census;
}

static void test_none(void)
{
    g_assert_cmpuint(plain()->timestamps, ==, 0);
    g_assert_cmpuint(plain()->context_ids + plain()->vmids, ==, 0);
    g_assert_cmpuint(plain()->cycle_counts, ==, 0);
    g_assert_cmpuint(plain()->addresses, >, plain()->returns);
    g_assert_false(plain()->formatted);
}

static void test_timestamp(void)
{
    g_assert_cmpuint(trace_with("timestamp=1").timestamps, >, 100);
}

/*
 * The latest kernel takes N to ask for a timestamp every 2^(N-1) cycles. Each
 * return from the kernel adds one.
 */
static void test_timestamp_interval(void)
{
    Census often = trace_with("timestamp=10");
    Census seldom = trace_with("timestamp=15");

    g_assert_cmpfloat_with_epsilon(often.instructions / 512.0 /
                                       (often.timestamps - seldom.timestamps),
                                   1, 0.1);
}

/* verify has compared the IDs with the registers. */
static void test_context_id(void)
{
    Census vhe = trace_with("contextid");
    Census el1 = trace_on("--el=1", "contextid");
    Census both = trace_with("contextid1,contextid2");

    g_assert_true(vhe.vmids && !vhe.context_ids && vhe.nonzero_ids);
    g_assert_true(el1.context_ids && !el1.vmids && el1.nonzero_ids);
    g_assert_true(both.context_ids && both.vmids);
}

static void test_return_stack(void)
{
    Census census = trace_with("retstack");

    /* Nearly every return goes without its address. */
    g_assert_cmpuint(census.addresses + census.returns * 9 / 10, <,
                     plain()->addresses);
}

static void test_branch_broadcast(void)
{
    Census census = trace_with("branch_broadcast");

    g_assert_cmpuint(census.addresses, >,
                     plain()->addresses + census.taken_jumps * 9 / 10);
}

/* A cycle is an instruction, and the kernel's count too. */
static void test_cycles(void)
{
    Census usual = trace_with("cycacc");
    Census coarse = trace_with("cycacc,cc_threshold=2000");

    g_assert_cmpuint(usual.least_cycles, ==, 256);
    g_assert_cmpuint(usual.cycles, >, usual.instructions * 9 / 10);
    g_assert_cmpuint(coarse.least_cycles, ==, 2000);
    g_assert_cmpuint(coarse.cycle_counts * 4, <, usual.cycle_counts);
}

static void test_sink(void)
{
    g_assert_false(trace_on("--board=soc", "").formatted);
    g_assert_true(trace_on("--board=soc", "@tmc_etr0").formatted);
}

/* Presets 1 and 4 have periods of 2 and 16 windows. */
static void test_strobing(void)
{
    Census dense = trace_with("autofdo,preset=1");
    Census sparse = trace_with("autofdo,preset=4");

    g_assert_cmpuint(dense.longest_run, >=, STROBE_WINDOW * 9 / 10);
    g_assert_cmpuint(dense.longest_run, <=, STROBE_WINDOW * 11 / 10);
    g_assert_cmpuint(dense.instructions, <, plain()->instructions * 6 / 10);
    g_assert_cmpuint(sparse.instructions, <, plain()->instructions / 10);
}

/* It signals at the address in its parameter, and a CTI has the sink stop. */
static void test_panic_stop(void)
{
    g_autofree char *out = run_in_sysfs(
        ARGS("--board=soc", "--cpus=1"),
        "mountpoint -q /sys/kernel/config ||\n"
        "    mount -t configfs none /sys/kernel/config\n"
        "cd /sys/kernel/config/cs-syscfg\n"
        "sed -n 's/\\(.*\\) T __arm64_sys_sync$/0x\\1/p' /proc/kallsyms \\\n"
        "    >features/gen_etrig/params/address/value\n"
        "echo 1 >configurations/panicstop/enable\n"
        "cd $OLDPWD\n"
        "echo 0 4 >cti_cpu0/channels/trigin_attach\n"
        "echo 0 1 >cti_sys1/channels/trigout_attach\n"
        "echo 1 >tmc_etb0/stop_on_flush\n"
        "start tmc_etb0 ete0\n"
        "cat tmc_etb0/mgmt/ffsr\n"
        "sync\n"
        "cat tmc_etb0/mgmt/ffsr\n");

    g_assert_cmpstr(out, ==, "0x0\n0x2\n");
}

/* Every task is owed then, perf too. */
static void test_system_wide(void)
{
    VerifyResult result = verify("--event=cs_etm//", "--allow-loss",
                                 "--perf-arg=-a", "--", "true");

    g_assert_cmpuint(result.decoded, >, 1000000);
}

int main(int argc, char **argv)
{
    verify_test_init(&argc, &argv);
    g_test_add_func("/option/none", test_none);
    g_test_add_func("/option/timestamp", test_timestamp);
    g_test_add_func("/option/contextid", test_context_id);
    g_test_add_func("/option/retstack", test_return_stack);
    g_test_add_func("/option/branch_broadcast", test_branch_broadcast);
    g_test_add_func("/option/cycacc", test_cycles);
    g_test_add_func("/option/sinkid", test_sink);
    g_test_add_func("/option/autofdo", test_strobing);
    g_test_add_func("/option/system-wide", test_system_wide);
    if (g_str_equal(test_kernel(), "latest")) {
        g_test_add_func("/option/timestamp-interval", test_timestamp_interval);
        g_test_add_func("/option/panicstop", test_panic_stop);
    }
    return g_test_run();
}
