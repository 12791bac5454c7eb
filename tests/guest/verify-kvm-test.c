/*
 * Trace verifies around a KVM guest, with and without VHE.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/verify-common.h"

/* Of the two loops in workloads/hypervisor.c, each. */
#define LOOP_INSTRUCTIONS (10 * 2000)

typedef struct Case {
    const char *name;
    const char *board;
    bool vhe;
    /* The guest's loops that are in the trace of the stable, latest kernel */
    unsigned loops[2];
} Case;

/*
 * Nothing can hide a guest from ETMv4.0. With FEAT_TRF, the latest kernel lets
 * a guest be traced, except into a TRBE that it must drain to switch worlds.
 */
static const Case cases[] = {
    { "/kvm/vhe", "--board=trbe", true, { 0, 2 } },
    { "/kvm/nvhe", "--board=trbe", false, { 0, 0 } },
    { "/kvm/etm4", "--board=etm4", false, { 2, 2 } },
};

static void test_guest(const void *data)
{
    const Case *c = data;
    VerifyResult result =
        verify(c->board, c->vhe ? "--el=2" : "--append=kvm-arm.mode=nvhe",
               "--event=cs_etm//", "--perf-arg=--no-all-cpus", "./hypervisor");

    /* Only the reference has the guest's code, and a few patched branches. */
    g_assert_cmpuint(result.changed / LOOP_INSTRUCTIONS, ==,
                     c->loops[g_str_equal(test_kernel(), "latest")]);
}

int main(int argc, char **argv)
{
    verify_test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_add_data_func(cases[i].name, &cases[i], test_guest);
    }
    return g_test_run();
}
