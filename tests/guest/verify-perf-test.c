/*
 * The guest's own perf decodes each kind of recording, and its branch samples
 * are the branches of the reference.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/verify/scope.h"
#include "tests/guest/verify-common.h"

#include <string.h>

static const char decode[] = "set -e; cd $1;"
                             "perf report --stdio --itrace=i1000i >report;"
                             "perf report -D >dump;"
                             "perf script --itrace=b -F ip,addr >branches";

/* perf remarks on records that a snapshot no longer holds, and on the fill. */
#define WRAP_REMARKS                                                           \
    "^(CS ETM: Couldn't find auxtrace buffer.*\n|Warning:\n|\n|"               \
    "AUX data detected collision.*\n)*$"

typedef struct Branch {
    uint64_t from, to;
    uint32_t order;
} Branch;

typedef struct Mode {
    const char *name;
    const char *const *options;
    bool tail_only;
} Mode;

static int compare_order(const void *a, const void *b)
{
    return (int)(((const Branch *)a)->order - ((const Branch *)b)->order);
}

/* Those that were taken, and not parted from their target by an exception. */
static void add_branches(GArray *branches, const Scope *scope, unsigned cpu)
{
    uint64_t end = 0;
    Walk walk;

    for (walk_init(&walk, scope, cpu); walk.at.kind != STEP_END;
         walk_advance(&walk, walk.size)) {
        bool owed = walk.at.kind == STEP_INSNS && walk.duty == DUTY_MUST;
        Branch branch = { end - 4, walk.at.pc, walk.context->order };

        if (owed && end && walk.at.pc != end) {
            g_array_append_val(branches, branch);
        }
        end = owed ? walk.at.pc + walk.size : 0;
    }
}

static GArray *executed_branches(const char *dir)
{
    const VerifyOptions options = { .owner = VERIFY_PERF };
    g_autofree char *file = g_build_filename(dir, "perf.data", NULL);
    g_autofree char *path = g_build_filename(dir, "reference", NULL);
    g_autoptr(SlRecording) recording = open_kept(dir, file);
    g_autoptr(Reference) reference = reference_open(path, NULL);
    g_autoptr(Scope) scope = scope_new(recording, reference, &options, NULL);
    GArray *branches = g_array_new(false, false, sizeof(Branch));

    for (unsigned cpu = 0; cpu < reference->header.n_cpus; cpu++) {
        add_branches(branches, scope, cpu);
    }
    g_array_sort(branches, compare_order);
    return branches;
}

static char *read_output(const char *dir, const char *name)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    char *text;

    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

/* perf shows the ends of trace as branches from and to 0, and ISB as one. */
static GArray *sampled_branches(const char *dir)
{
    g_autofree char *text = read_output(dir, "branches");
    GArray *branches = g_array_new(false, false, sizeof(Branch));

    for (char *at = text; *at; at++) {
        Branch branch = { .from = g_ascii_strtoull(at, &at, 16) };

        at += strspn(at, " =>");
        branch.to = g_ascii_strtoull(at, &at, 16);
        g_assert_true(*at == '\n');
        if (branch.from && branch.to && branch.to != branch.from + 4) {
            g_array_append_val(branches, branch);
        }
    }
    return branches;
}

static void check_branches(const Mode *mode)
{
    g_autoptr(GArray) executed = executed_branches(mode->name);
    g_autoptr(GArray) sampled = sampled_branches(mode->name);
    unsigned skip = mode->tail_only ? executed->len - sampled->len : 0;

    g_test_message("%u samples of %u branches", sampled->len, executed->len);
    g_assert_cmpuint(sampled->len, >, 1000);
    g_assert_cmpuint(sampled->len, <=, executed->len - mode->tail_only);
    for (unsigned i = 0; i < sampled->len; i++) {
        const Branch *sample = &g_array_index(sampled, Branch, i);
        const Branch *branch = &g_array_index(executed, Branch, skip + i);

        g_assert_cmphex(sample->from, ==, branch->from);
        g_assert_cmphex(sample->to, ==, branch->to);
    }
    g_assert_cmpuint(skip + sampled->len, ==, executed->len);
}

/* A warning of the kernel's would end either command with status 123. */
static void test_mode(const void *data)
{
    const Mode *mode = data;
    g_autoptr(Outcome) run = NULL;
    g_autofree char *report = NULL;
    g_autofree char *dump = NULL;

    run_verify(0, mode->options);
    run = sightline("run", "--kernel", test_kernel(), "--", "sh", "-c", decode,
                    "sh", mode->name);
    assert_status(run, 0);
    if (mode->tail_only) {
        g_assert_true(g_regex_match_simple(WRAP_REMARKS, run->err, 0, 0));
    } else {
        g_assert_cmpstr(run->err, ==, "");
    }

    report = read_output(mode->name, "report");
    assert_contains(report, mode->tail_only ? "collatz" : "libc.so.6");
    dump = read_output(mode->name, "dump");
    assert_contains(dump, "I_ATOM_F");
    g_assert_null(strstr(dump, "I_BAD"));
    g_assert_null(strstr(dump, "I_RESERVED"));
    check_branches(mode);
}

int main(int argc, char **argv)
{
    /* perf cannot read a thread that has used two TRBEs: see docs/boards.md */
    const Mode modes[] = {
        { "thread",
          ARGS("--out=thread", "--cpus=1", "--perf-arg=--per-thread", "ls") },
        { "cpu", ARGS("--out=cpu", "ls") },
        { "snapshot", ARGS("--out=snapshot", "--perf-arg=-Se", "ls") },
        /* This makes about one and a half buffers of trace. */
        { "wrapped",
          ARGS("--out=wrapped", "--cpus=1", "--allow-loss",
               "--perf-arg=--per-thread", "--perf-arg=-Se",
               "--perf-arg=--mmap-pages=,64K", "./workload", "calls", "10000"),
          true },
    };

    verify_test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autofree char *path = g_strconcat("/perf/", modes[i].name, NULL);

        g_test_add_data_func(path, &modes[i], test_mode);
    }
    return g_test_run();
}
