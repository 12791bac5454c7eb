/*
 * Run one test of the driver suite. It takes a "sightline run" or "sightline
 * verify" of its own, so whatever it does to the kernel ends with it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/test-case.h"
#include "harness/breaches.h"
#include "harness/command.h"
#include "harness/paths.h"

#include <gio/gio.h>
#include <json-glib/json-glib.h>
#include <sys/prctl.h>

#define DEFAULT_TIMEOUT "--timeout=600"
#define SKIP_STATUS "77"

/* Every Linux trips these, on the board etm4 or at EL1: see docs/rules.md. */
#define ALLOWED_BREACHES                                                       \
    "checker.allow=software-lock:TRCOSLAR,os-lock,absent-register:TRCVMIDCCTLR0"

static volatile sig_atomic_t interrupted, child;

static void on_interrupt(int signal)
{
    interrupted = true;
    if (child) {
        kill(child, SIGTERM);
    }
}

static void die_with_parent(void *unused)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* Run this program with its output in the file @log. Returns its status. */
static int run_self(const char *const *argv, const char *log, GError **errp)
{
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_autoptr(GSubprocess) process = NULL;
    sighandler_t usual;

    g_subprocess_launcher_set_stdout_file_path(launcher, log);
    g_subprocess_launcher_set_child_setup(launcher, die_with_parent, NULL,
                                          NULL);
    process = g_subprocess_launcher_spawnv(launcher, argv, errp);
    if (!process) {
        return -1;
    }
    child = strtol(g_subprocess_get_identifier(process) ?: "0", NULL, 10);
    usual = signal(SIGINT, on_interrupt);
    g_subprocess_wait(process, NULL, NULL);
    signal(SIGINT, usual);
    child = 0;
    return g_subprocess_get_if_exited(process)
               ? g_subprocess_get_exit_status(process)
               : STATUS_SIGNAL + g_subprocess_get_term_sig(process);
}

static char *last_line(const char *path)
{
    g_autofree char *text = NULL;

    if (!g_file_get_contents(path, &text, NULL, NULL)) {
        return g_strdup("");
    }
    g_strchomp(text);
    return g_strdup(strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text);
}

/* Each broken rule, and then the last line unless it only sums those up. */
static void add_reasons_in_log(GPtrArray *reasons, const char *path)
{
    g_autofree char *last = last_line(path);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = g_strsplit(
        g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
    bool has_rule = false;

    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "sightline: rule ")) {
            g_ptr_array_add(reasons, g_strdup(*line));
            has_rule = true;
        }
    }
    if (!has_rule || !g_str_has_suffix(last, BREACHES_SUMMARY)) {
        g_ptr_array_add(reasons, g_steal_pointer(&last));
    }
}

void test_case_add_options(GStrvBuilder *argv, const Board *board,
                           char *const *options, const char *dir)
{
    g_autofree char *suite = source_path(SUITE_DIR);
    g_autofree char *share = g_strconcat(dir, ":rw", NULL);
    g_autofree char *console = g_build_filename(dir, "console", NULL);

    g_strv_builder_add(argv, DEFAULT_TIMEOUT);
    if (board->has_trace) {
        g_strv_builder_add_many(argv, "--strict", "--set", ALLOWED_BREACHES,
                                NULL);
    }
    g_strv_builder_addv(argv, (const char **)options);
    g_strv_builder_add_many(argv, "--share", suite, "--share", share,
                            "--console", console, NULL);
}

static char **make_argv(const char *self, const SuiteTest *test,
                        const Board *board, char *const *options,
                        const char *dir)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_autofree char *runner = source_path(SUITE_DIR "/run-test");
    g_autofree char *out = g_build_filename(dir, "verify", NULL);

    g_strv_builder_add(argv, self);
    if (test->verify) {
        g_strv_builder_add(argv, "verify");
        g_strv_builder_addv(argv, (const char **)test->verify);
        if (board->has_trace) {
            g_strv_builder_add_many(argv, "--out", out, NULL);
        }
    } else {
        g_strv_builder_add_many(argv, "run", "--share=.", NULL);
    }
    test_case_add_options(argv, board, options, dir);
    if (test->options) {
        g_strv_builder_addv(argv, (const char **)test->options);
    }
    g_strv_builder_add_many(argv, "--", "sh", runner, dir, test->script,
                            test->argument, NULL);
    return g_strv_builder_end(argv);
}

/* Each NAME.data that the script has left must hold whole, real trace. */
static char *check_recordings(const char *self, const char *dir)
{
    g_autoptr(GDir) files = g_dir_open(dir, 0, NULL);
    const char *name;

    while (files && (name = g_dir_read_name(files))) {
        g_autofree char *path = g_build_filename(dir, name, NULL);
        g_autofree char *log = g_strconcat(path, ".log", NULL);
        g_autofree char *json = g_strconcat(path, ".json", NULL);
        const char *argv[] = {
            self, "decode", path, "--json", "-o", json, NULL
        };
        g_autoptr(JsonParser) parser = json_parser_new();

        if (!g_str_has_suffix(name, ".data")) {
            continue;
        }
        if (run_self(argv, log, NULL) != STATUS_OK ||
            !json_parser_load_from_file(parser, json, NULL)) {
            return g_strdup_printf("%s does not decode", name);
        }
        if (!json_object_get_int_member(
                json_node_get_object(json_parser_get_root(parser)),
                "instructions")) {
            return g_strdup_printf("%s holds no trace", name);
        }
    }
    return NULL;
}

bool test_case_run(const SuiteTest *test, const Board *board,
                   char *const *options, const char *dir, TestOutcome *outcome,
                   GError **errp)
{
    g_autofree char *self = build_path("harness/sightline");
    g_auto(GStrv) argv = make_argv(self, test, board, options, dir);
    g_autofree char *log = g_build_filename(dir, "log", NULL);
    g_autofree char *output = g_build_filename(dir, "output", NULL);
    g_autofree char *status_file = g_build_filename(dir, "status", NULL);
    int status = run_self((const char *const *)argv, log, errp);
    g_autofree char *script_status = last_line(status_file);
    bool ended_badly = status >= STATUS_KERNEL_FAULT || !*script_status;
    GPtrArray *reasons = g_ptr_array_new_null_terminated(1, g_free, true);
    char *own = NULL;

    *outcome = (TestOutcome){ .reasons = reasons,
                              .own_fault = status == STATUS_OWN_FAULT };
    if (status < 0) {
        return false;
    }
    if (g_str_equal(script_status, "0")) {
        own = status && !ended_badly ? last_line(log)
                                     : check_recordings(self, dir);
    } else if (*script_status) {
        own = last_line(output);
    }
    if (own) {
        g_ptr_array_add(reasons, own);
    }
    if (ended_badly) {
        add_reasons_in_log(reasons, log);
    }
    if (!ended_badly && g_str_equal(script_status, SKIP_STATUS)) {
        outcome->verdict = VERDICT_SKIP;
    } else {
        outcome->verdict = reasons->len ? VERDICT_FAIL : VERDICT_PASS;
    }
    return !interrupted || fail(errp, STATUS_SIGNAL + SIGINT, "interrupted");
}
