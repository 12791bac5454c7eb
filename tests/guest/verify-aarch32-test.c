/*
 * 32-bit programs verify, as A32 and T32, and so does the native engine.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/verify-common.h"

static const char programs[] =
    "set -e; for w in ./workload-a32 ./workload-t32; do"
    "    $w threads; $w jit; "
    "done";

static void count_ranges(void *opaque, const SlThread *thread,
                         const SlElement *e)
{
    uint64_t *instructions = opaque;

    if (e->kind == SL_ELEMENT_RANGE) {
        instructions[e->isa] += e->count;
    }
}

static void test_programs(const void *data)
{
    const char *const *options = data;
    VerifyResult result = verify(options[0], options[1], options[2],
                                 "--out=kept", "--", "sh", "-c", programs);
    uint64_t instructions[SL_ISA_OTHER + 1] = { 0 };

    g_assert_cmpuint(result.changed, >=, 2 * 550);
    for_each_element("kept", count_ranges, instructions);
    g_assert_cmpuint(instructions[SL_ISA_A32], >, 1000000);
    g_assert_cmpuint(instructions[SL_ISA_T32], >, 1000000);
}

int main(int argc, char **argv)
{
    verify_test_init(&argc, &argv);
    g_test_add_data_func(
        "/aarch32/ete",
        ARGS("--board=trbe", "--event=cs_etm//u", "--engine=opencsd"),
        test_programs);
    g_test_add_data_func(
        "/aarch32/etm4",
        ARGS("--board=etm4", "--event=cs_etm/retstack/u", "--engine=opencsd"),
        test_programs);
    g_test_add_data_func("/aarch32/native",
                         ARGS("--board=trbe",
                              "--event=cs_etm/retstack,cycacc/u",
                              "--engine=native"),
                         test_programs);
    return g_test_run();
}
