/*
 * Each form of address filter selects its code, and the trace verifies.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/verify-common.h"

#include <string.h>

#define ROUNDS 10 /* of "workload stages" */

typedef struct Case {
    const char *name;
    const char *const *args;
    const char *function;      /* is entered... */
    unsigned entries;          /* ...this often, or at all if 0 */
    const char *const *absent; /* functions with no trace past their start */
} Case;

typedef struct Tally {
    const Case *test;
    unsigned entries;
} Tally;

#define STAGES "--out=kept", "--", "./workload", "stages"

static void note_range(void *opaque, const SlThread *thread, const SlElement *e)
{
    Tally *tally = opaque;
    SlLocation place;

    if (e->kind != SL_ELEMENT_RANGE) {
        return;
    }
    sl_space_locate(thread->space, e->range.start, &place);
    if (!place.symbol) {
        return;
    }
    if (place.start == e->range.start) {
        tally->entries += g_str_equal(place.symbol, tally->test->function);
    } else if (g_strv_contains(tally->test->absent, place.symbol)) {
        /* Its first block may follow a filter's range, which ends too late. */
        g_error("%s() was traced", place.symbol);
    }
}

static void test_filter(const void *data)
{
    Tally tally = { data };

    run_verify(0, tally.test->args);
    for_each_element("kept", note_range, &tally);
    g_assert_cmpuint(tally.entries, >, 0);
    if (tally.test->entries) {
        g_assert_cmpuint(tally.entries, ==, tally.test->entries);
    }
}

/* The unit has four pairs of comparators. */
static void test_too_many(void)
{
    g_autoptr(Outcome) run = sightline("verify", "--kernel", test_kernel(),
                                       "--filter=filter spin @ ./workload",
                                       "--filter=filter calls @ ./workload",
                                       "--filter=filter end @ ./workload",
                                       "--filter=filter twist @ ./workload",
                                       "--filter=filter begin @ ./workload",
                                       "--", "./workload", "stages");

    assert_status(run, 1);
    assert_contains(run->err, "not verified");
}

int main(int argc, char **argv)
{
    const Case cases[] = {
        { "range", ARGS("--filter=filter spin @ ./workload", STAGES), "spin",
          2 * ROUNDS, ARGS("calls", "shift", "collatz", "main") },
        { "ranges",
          ARGS("--filter=filter collatz @ ./workload",
               "--filter=filter end @ ./workload", STAGES),
          "end", ROUNDS, ARGS("calls", "spin", "main") },
        { "span", ARGS("--filter=filter twist / collatz @ ./workload", STAGES),
          "shift", 0, ARGS("calls", "spin", "main") },
        { "file", ARGS("--filter=filter * @ ./workload", STAGES), "main", 1,
          ARGS("usleep", "clock_nanosleep") },
        { "start-stop",
          ARGS("--filter=start begin @ ./workload, stop end @ ./workload",
               "--perf-arg=--per-thread", STAGES),
          "spin", 2 * ROUNDS, ARGS("calls", "shift", "collatz") },
        { "start",
          ARGS("--filter=start begin @ ./workload", "--cpus=1", STAGES),
          "calls", ROUNDS - 1, ARGS("_start") },
        { "children",
          ARGS("--filter=filter spin @ ./workload", "--out=kept", "--", "sh",
               "-c", "./workload spin 9 | ./workload spin 9"),
          "spin", 2, ARGS("main") },
        { "kernel",
          ARGS("--event=cs_etm//k", "--filter=filter hrtimer_nanosleep",
               STAGES),
          "hrtimer_nanosleep", ROUNDS, ARGS("schedule", "el0_svc") },
        { "t32",
          ARGS("--filter=filter spin @ ./workload-t32", "--out=kept", "--",
               "./workload-t32", "stages"),
          "spin", 2 * ROUNDS, ARGS("calls", "main") },
    };

    verify_test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/filter/", cases[i].name, NULL);

        g_test_add_data_func(path, &cases[i], test_filter);
    }
    g_test_add_func("/filter/too-many", test_too_many);
    return g_test_run();
}
