/*
 * The command "test": choose tests of the driver suite, and run them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/command.h"
#include "harness/config.h"
#include "harness/guest.h"
#include "harness/known-bugs.h"
#include "harness/paths.h"
#include "harness/qemu.h"
#include "harness/scratch.h"
#include "harness/test-case.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* Prints a line for each of the versions below, then the devices. */
#define SURVEY                                                                 \
    "exec >" GUEST_PRIVATE_DIR "/survey; uname -rv;"                           \
    "echo \"$(perf --version)\"; ls /sys/bus/coresight/devices 2>/dev/null; :"

static const char *const surveyed[] = { "kernel", "perf" };

typedef struct Request {
    char *junit, *shard, *out;
    char **excluded;
    gboolean list, keep, fail_known;
    unsigned shard_index, shard_count;
    char **shared; /* the OPTIONS as they were typed */
} Request;

static void request_clear(Request *r)
{
    g_free(r->junit);
    g_free(r->shard);
    g_free(r->out);
    g_strfreev(r->excluded);
    g_strfreev(r->shared);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* The arguments, less @own options and the patterns. */
static char **shared_options(char **argv, const GOptionEntry *own,
                             const Options *options)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_auto(GStrv) words = g_strdupv(argv);
    unsigned end = g_strv_length(words) - g_strv_length(options->command);

    end -= end > 1 && g_str_equal(words[end - 1], "--");
    for (unsigned i = g_strv_length(words); i > end; i--) {
        g_clear_pointer(&words[i - 1], g_free);
    }
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_ignore_unknown_options(context, true);
    g_option_context_add_main_entries(context, own, NULL);
    g_option_context_parse_strv(context, &words, NULL);
    return g_strdupv(words + 1);
}

static bool parse_shard(Request *r, GError **errp)
{
    g_auto(GStrv) parts = g_strsplit(r->shard ?: "1/1", "/", 2);
    guint64 index, count;

    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXINT, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL)) {
        return fail(errp, STATUS_BAD_INPUT,
                    "--shard takes I/N with I from 1 to N, not '%s'", r->shard);
    }
    r->shard_index = index - 1;
    r->shard_count = count;
    return true;
}

static Options *parse(int argc, char **argv, Request *r, GError **errp)
{
    const GOptionEntry own[] = {
        { "junit", 0, 0, G_OPTION_ARG_FILENAME, &r->junit,
          "Write the results as JUnit XML too", "FILE" },
        { "shard", 0, 0, G_OPTION_ARG_FILENAME, &r->shard,
          "Run the Ith of N parts", "I/N" },
        { "out", 0, 0, G_OPTION_ARG_FILENAME, &r->out,
          "Keep the files of failed tests here", "DIR" },
        { "keep", 0, 0, G_OPTION_ARG_NONE, &r->keep,
          "Keep the files of the other tests too" },
        { "exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &r->excluded,
          "Leave out the tests that match", "PATTERN" },
        { "fail-known", 0, 0, G_OPTION_ARG_NONE, &r->fail_known,
          "Let the known bugs of this kernel's version fail" },
        { "list", 0, 0, G_OPTION_ARG_NONE, &r->list, "Only name the tests" },
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) typed = g_strdupv(argv);
    g_autoptr(Options) o = options_parse(
        argc, argv, "[PATTERN...]",
        "Run the driver suite, or the tests that match a PATTERN, and print TAP.",
        own, errp);

    if (!o || !parse_shard(r, errp)) {
        return NULL;
    }
    if (o->elf || o->gdb || o->console) {
        fail(errp, STATUS_BAD_INPUT, "test cannot be used with --%s",
             o->elf   ? "elf"
             : o->gdb ? "gdb"
                      : "console");
        return NULL;
    }
    r->shared = shared_options(typed, own, o);
    return g_steal_pointer(&o);
}

/* A new directory, so nothing of the user's is ever in the way. */
static char *make_test_dir(const Request *r, const char *name, GError **errp)
{
    g_autofree char *top =
        r->out ? g_canonicalize_filename(r->out, NULL) : cache_path("failures");
    g_autofree char *base = g_strconcat(name, "-XXXXXX", NULL);
    g_autofree char *dir =
        g_build_filename(top, g_strdelimit(base, "/", '-'), NULL);

    if (g_mkdir_with_parents(top, 0777) || !g_mkdtemp_full(dir, 0777)) {
        fail(errp, STATUS_BAD_INPUT, "cannot write to %s: %s", top,
             g_strerror(errno));
        return NULL;
    }
    return g_steal_pointer(&dir);
}

/* The guest is the one that most tests have, so they can resume its boot. */
static char **survey_in(const Request *r, const Board *board, const char *dir,
                        GError **errp)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) words = NULL;
    g_autofree char **borrowed = NULL;
    g_autoptr(Options) options = NULL;
    g_autoptr(Guest) guest = NULL;
    char *argv[] = { "sh", "-c", SURVEY, NULL };
    g_autofree char *path = NULL;
    g_autofree char *text = NULL;

    g_strv_builder_add(builder, "test");
    test_case_add_options(builder, board, r->shared, dir);
    words = g_strv_builder_end(builder);
    /* Parsing drops words from its array without freeing them. */
    borrowed = g_memdup2(words, (g_strv_length(words) + 1) * sizeof(*words));
    options =
        options_parse(g_strv_length(words), borrowed, NULL, NULL, NULL, errp);
    guest = options ? guest_new(options, GUEST_WRITES_DISCARDED, errp) : NULL;
    guest_spare_input();
    if (!guest || guest_run(guest, argv, STDERR_FILENO, errp) < 0) {
        return NULL;
    }
    path = g_build_filename(guest_private_dir(guest), "survey", NULL);
    if (!g_file_get_contents(path, &text, NULL, NULL)) {
        text = g_strdup("");
    }
    return g_strsplit(text, "\n", -1);
}

/* Returns the lines that SURVEY prints. */
static char **survey(const Request *r, const Board *board, GError **errp)
{
    Scratch *scratch = scratch_new(errp);
    char **lines =
        scratch ? survey_in(r, board, scratch_dir(scratch, "survey"), errp)
                : NULL;

    g_clear_pointer(&scratch, scratch_free);
    return lines;
}

/* "sink" stands for "sink/tmc_etr0" too. */
static bool is_named(const char *name, char *const *patterns)
{
    g_autofree char *group = g_strndup(name, strcspn(name, "/"));

    return suite_matches(patterns, name) || suite_matches(patterns, group);
}

static void choose(GPtrArray *tests, const Request *r, char *const *patterns)
{
    for (unsigned i = 0, matched = 0; i < tests->len;) {
        const SuiteTest *test = tests->pdata[i];

        if ((!*patterns || is_named(test->name, patterns)) &&
            !is_named(test->name, r->excluded) &&
            matched++ % r->shard_count == r->shard_index) {
            i++;
        } else {
            g_ptr_array_remove_index(tests, i);
        }
    }
}

static void add_versions(Results *results, const Options *options, char **lines)
{
    g_autofree char *qemu = qemu_version(options->board->qemu);

    results_add_version(results, "sightline", VERSION);
    results_add_version(results, "qemu", qemu);
    results_add_version(results, "board", options->board->name);
    for (size_t i = 0; i < G_N_ELEMENTS(surveyed); i++) {
        results_add_version(results, surveyed[i], lines[i]);
    }
}

static bool run_test(const Request *r, const Board *board, GKeyFile *bugs,
                     const SuiteTest *test, Results *results, GError **errp)
{
    g_autofree char *dir = make_test_dir(r, test->name, errp);
    g_autofree char *options = shell_line((const char *const *)r->shared);
    g_autofree char *repeat =
        g_strdup_printf("sightline test %s%s%s%s", options, *options ? " " : "",
                        r->fail_known ? "--fail-known " : "", test->name);
    g_autofree char *reason = NULL;
    g_autofree char *bug = NULL;
    g_autoptr(GTimer) timer = g_timer_new();
    Result result = { .name = test->name, .dir = dir, .repeat = repeat };
    TestOutcome outcome = { 0 };
    bool ran =
        dir && test_case_run(test, board, r->shared, dir, &outcome, errp);
    g_autoptr(GPtrArray) reasons = outcome.reasons;

    if (ran) {
        result.seconds = g_timer_elapsed(timer, NULL);
        result.reason = reason = g_strjoinv("; ", (char **)reasons->pdata);
        if (outcome.verdict == VERDICT_FAIL && !r->fail_known) {
            bug = known_bugs_find(bugs, test->name, (char **)reasons->pdata);
        }
        result.bug = bug;
        result.verdict = bug ? VERDICT_KNOWN : outcome.verdict;
        results->own_faults += outcome.own_fault;
        results_add(results, &result);
    }
    if (dir && (!ran || (result.verdict != VERDICT_FAIL && !r->keep))) {
        remove_tree(dir);
    }
    return ran;
}

static int run_tests(const Request *r, const Options *options,
                     const GPtrArray *tests, char **lines)
{
    g_autoptr(GError) error = NULL;
    g_auto(Results) results = { 0 };
    g_autofree char *path = source_path(KNOWN_BUGS_FILE);
    g_autoptr(GKeyFile) bugs = known_bugs_load(path, lines[0], &error);
    const unsigned *counts = results.counts;

    if (!bugs) {
        return report(error);
    }
    results_begin(&results, tests->len);
    add_versions(&results, options, lines);
    for (unsigned i = 0; i < tests->len; i++) {
        if (!run_test(r, options->board, bugs, tests->pdata[i], &results,
                      &error)) {
            puts("Bail out!");
            return report(error);
        }
    }
    if (r->junit && !results_write_junit(&results, r->junit, &error)) {
        return report(error);
    }
    say("%u passed, %u failed, %u skipped, %u met known bugs",
        counts[VERDICT_PASS], counts[VERDICT_FAIL], counts[VERDICT_SKIP],
        counts[VERDICT_KNOWN]);
    if (results.own_faults && results.own_faults == counts[VERDICT_FAIL]) {
        return STATUS_OWN_FAULT;
    }
    return (counts[VERDICT_PASS] || counts[VERDICT_KNOWN]) &&
                   !counts[VERDICT_FAIL]
               ? STATUS_OK
               : STATUS_CHECK_FAILED;
}

int command_test(int argc, char **argv)
{
    g_auto(Request) r = { 0 };
    g_autoptr(GError) error = NULL;
    g_autoptr(Options) options = parse(argc, argv, &r, &error);
    g_auto(GStrv) lines = options ? survey(&r, options->board, &error) : NULL;
    g_autoptr(GPtrArray) tests = NULL;

    if (!lines) {
        return report(error);
    }
    if (options->dry_run) {
        return STATUS_OK;
    }
    if (g_strv_length(lines) < G_N_ELEMENTS(surveyed)) {
        say("the guest cannot run the suite's shell scripts");
        return STATUS_BAD_INPUT;
    }
    tests = suite_load(options->board->arch, lines + G_N_ELEMENTS(surveyed),
                       &error);
    if (!tests) {
        return report(error);
    }
    choose(tests, &r, options->command);
    if (!tests->len) {
        say("there is no such test for this board");
        return STATUS_CHECK_FAILED;
    }
    if (r.list) {
        for (unsigned i = 0; i < tests->len; i++) {
            puts(((SuiteTest *)tests->pdata[i])->name);
        }
        return STATUS_OK;
    }
    return run_tests(&r, options, tests, lines);
}
