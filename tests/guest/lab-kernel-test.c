/*
 * The driver suite on kernels that are built for it: it catches real bugs, and
 * it runs most of the drivers. One program, because they share a build tree.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"
#include "harness/config.h"

#define BUILD_KERNEL SOURCE_DIR "/tests/guest/build-kernel"
#define PATCHES SOURCE_DIR "/kernel-drivers/"
#define MIN_PERCENT 85

/* Small, because KASAN writes to an eighth of it at boot. */
#define MEMORY "--memory=512M"

typedef struct Bug {
    const char *name; /* of its patch */
    const char *board, *test, *symptom;
} Bug;

/* Linux 6.12 has these, and fixes/ has a patch for each. */
static const Bug open_bugs[] = {
    { "trbe-idle", "soc", "trbe-idle", "not verified: the trace " },
    { "trbe-stale-abort", "soc", "trbe-fault/external-abort",
      "lost every full buffer" },
    { "etf-freed-buffer", "soc", "sysfs-claimed/tmc_etf0",
      "free_large_kmalloc" },
    {},
};

/* Linux has fixed these, and bugs/ puts them back. */
static const Bug old_bugs[] = {
    { "etf-barrier-overrun", "soc", "perf-wrap/tmc_etf0",
      "global-out-of-bounds in tmc_update_etf_buffer" },
    { "idr1-under-os-lock", "etm4", "os-lock", "rule os-lock: etm0 TRCIDR1" },
    { "reserved-selectors", "etm4", "etm-idle", "absent-register" },
    { "sequencer-underflow", "etm4", "small-unit", "of no sequencer" },
    { "stale-aux-handle", "soc", "trbe-no-space", "etm_event_stop" },
    {},
};

static void assert_test(const Bug *bug, const char *kernel, bool has_bug)
{
    g_autoptr(Outcome) o =
        sightline("test", "--board", bug->board, "--kernel", kernel, MEMORY,
                  "--fail-known", "--out=failures", bug->test);

    g_printerr("%s", o->out);
    assert_status(o, has_bug);
    assert_contains(o->out, has_bug ? bug->symptom : "\nok 1 - ");
}

/* The patches are independent, so one build has all of those in @dir. */
static char *build_patched(const char *dir, const Bug *bugs)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(argv, g_strdup(BUILD_KERNEL));
    g_ptr_array_add(argv, g_strdup("lab"));
    for (; bugs->name; bugs++) {
        g_ptr_array_add(argv,
                        g_strconcat(PATCHES, dir, bugs->name, ".patch", NULL));
    }
    g_ptr_array_add(argv, NULL);
    return path_from((const char *const *)argv->pdata);
}

static void assert_tests(const Bug *bugs, const char *tree, bool has_bug)
{
    for (; bugs->name; bugs++) {
        assert_test(bugs, tree, has_bug);
    }
}

static void test_unmodified(void)
{
    g_autofree char *tree = path_from(ARGS(BUILD_KERNEL, "lab"));

    assert_tests(open_bugs, tree, true);
    assert_tests(old_bugs, tree, false);
}

static void test_expected(void)
{
    g_autofree char *tree = path_from(ARGS(BUILD_KERNEL, "lab"));
    g_autoptr(Outcome) o =
        sightline("test", "--board=soc", "--kernel", tree, MEMORY,
                  "--junit=known.xml", "sysfs-claimed/tmc_etf0");

    assert_status(o, 0);
    assert_contains(o->out, "\nnot ok 1 - sysfs-claimed/tmc_etf0"
                            " # TODO known bug etf-freed-buffer\n");
    assert_script("grep -q 'failures=\"0\" skipped=\"1\"' known.xml");
}

static void test_fixed(void)
{
    g_autofree char *tree = build_patched("fixes/", open_bugs);

    assert_tests(open_bugs, tree, false);
}

static void test_put_back(void)
{
    g_autofree char *tree = build_patched("bugs/", old_bugs);

    assert_tests(old_bugs, tree, true);
}

static void test_mtpmr(void)
{
    static const Bug bug = { "mtpmr", "e500v2", "count", "not verified" };
    const char *script = SOURCE_DIR "/scripts/e500-guest";

    for (int has_bug = 0; has_bug < 2; has_bug++) {
        g_autofree char *dir =
            path_from(ARGS(script, "series", bug.board, "6.12",
                           has_bug ? "unmodified" : "patched"));
        g_autofree char *vmlinux = g_build_filename(dir, "vmlinux", NULL);

        assert_test(&bug, vmlinux, has_bug);
    }
}

static void run_for_coverage(const char *tree, const char *out,
                             const char *const *args)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(Outcome) o = NULL;
    g_auto(GStrv) all = NULL;

    g_strv_builder_add_many(builder, "test", "--kernel", tree, MEMORY,
                            "--exclude=perf-tests", "--keep", "--out", out,
                            NULL);
    g_strv_builder_addv(builder, (const char **)args);
    all = g_strv_builder_end(builder);
    o = finish(start_sightline((const char *const *)all), NULL);
    g_printerr("%s", o->out);
    assert_status(o, 0);
}

static void assert_coverage(const char *tree, const char *out,
                            const char *const *files)
{
    g_autoptr(Outcome) report = finish(
        start_program(ARGS(SOURCE_DIR "/scripts/coverage", tree, out)), NULL);

    g_printerr("%s", report->out);
    assert_status(report, 0);
    for (; *files; files++) {
        assert_contains(report->out, *files);
        g_assert_cmpfloat(
            g_ascii_strtod(strstr(report->out, *files) + strlen(*files), NULL),
            >=, MIN_PERCENT);
    }
}

static void test_coresight_coverage(void)
{
    g_autofree char *tree = path_from(ARGS(BUILD_KERNEL, "lab"));

    run_for_coverage(tree, "lab", ARGS("--board=soc"));
    run_for_coverage(tree, "lab", ARGS("--board=etm4"));
    /* Under ACPI, other drivers bind. */
    run_for_coverage(tree, "lab",
                     ARGS("--board=soc", "--acpi", "probe", "reload",
                          "sysfs-sink/tmc_etr0"));
    assert_coverage(tree, "lab",
                    ARGS("coresight-trbe.c", "coresight-etm4x-core.c",
                         "coresight-tmc-core.c", "coresight-tmc-etf.c",
                         "coresight-tmc-etr.c"));
}

static void test_e500_coverage(void)
{
    g_autofree char *tree = path_from(ARGS(BUILD_KERNEL, "e500"));

    run_for_coverage(tree, "e500", ARGS("--board=e5500"));
    run_for_coverage(tree, "e500", ARGS("--board=e6500"));
    assert_coverage(tree, "e500", ARGS("core-fsl-emb.c"));
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    g_test_add_func("/lab-kernel/bugs/unmodified", test_unmodified);
    g_test_add_func("/lab-kernel/bugs/expected", test_expected);
    g_test_add_func("/lab-kernel/bugs/fixed", test_fixed);
    g_test_add_func("/lab-kernel/bugs/put-back", test_put_back);
    g_test_add_func("/lab-kernel/bugs/e500-mtpmr", test_mtpmr);
    g_test_add_func("/lab-kernel/coverage/coresight", test_coresight_coverage);
    g_test_add_func("/lab-kernel/coverage/e500", test_e500_coverage);
    return g_test_run();
}
