/*
 * sightline verify: trace a command, and prove that the trace is what ran.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/verify/verify.h"
#include "harness/command.h"
#include "harness/guest.h"
#include "harness/qemu.h"
#include "harness/verify-counts.h"
#include "harness/verify-files.h"
#include "harness/verify-result.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_EVENT "cs_etm//u"
#define MAX_AUX_MIB 32     /* for each CPU */
#define MAX_ALL_AUX_MIB 64 /* for all together */
#define FILTER_LOG "filter.log"
#define GUEST_PERF_DATA GUEST_PRIVATE_DIR "/" VERIFY_PERF_DATA

typedef struct Request {
    char *event;
    char **filters;
    char **perf_args;
    gboolean allow_loss;
    char *engine;
    char *out;
    bool out_is_new;
    gboolean json;
} Request;

static void request_clear(Request *request)
{
    /* This succeeds only if nothing was kept. */
    if (request->out_is_new) {
        g_rmdir(request->out);
    }
    g_free(request->event);
    g_strfreev(request->filters);
    g_strfreev(request->perf_args);
    g_free(request->engine);
    g_free(request->out);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static Options *parse(int argc, char **argv, Request *r, GError **errp)
{
    const GOptionEntry entries[] = {
        { "event", 0, 0, G_OPTION_ARG_FILENAME, &r->event,
          "What perf records (" DEFAULT_EVENT "), or counts on an e500",
          "SPEC" },
        { "filter", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &r->filters,
          "An address filter, as perf record takes it", "SPEC" },
        { "perf-arg", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &r->perf_args,
          "Give perf record one more argument", "ARG" },
        { "allow-loss", 0, 0, G_OPTION_ARG_NONE, &r->allow_loss,
          "Pass even if full buffers lost trace", NULL },
        { "engine", 0, 0, G_OPTION_ARG_FILENAME, &r->engine,
          "The decoder (opencsd)", "opencsd|native" },
        { "out", 0, 0, G_OPTION_ARG_FILENAME, &r->out,
          "Keep the recording and the code that it needs", "DIR" },
        { "json", 0, 0, G_OPTION_ARG_NONE, &r->json, "Print the result as JSON",
          NULL },
        G_OPTION_ENTRY_NULL,
    };

    return options_parse(argc, argv, "-- COMMAND...",
                         "Trace COMMAND and compare the trace with what ran.",
                         entries, errp);
}

static bool check_request(const Options *o, Request *r, SlEngine *engine,
                          GError **errp)
{
    g_autoptr(GError) error = NULL;

    if (o->elf && (r->event || r->filters || r->perf_args)) {
        return fail(
            errp, STATUS_BAD_INPUT,
            "--event, --filter and --perf-arg cannot be used with --elf");
    }
    if (!o->elf && !*o->command) {
        return fail(errp, STATUS_BAD_INPUT,
                    "name a command, as in 'sightline verify -- ls /'");
    }
    if (!o->board->arch->is_virt && !o->board->counters) {
        return fail(errp, STATUS_BAD_INPUT, "the %s has nothing to verify",
                    o->board->name);
    }
    if (o->board->counters) {
        return !(o->elf || r->filters || r->allow_loss || r->engine ||
                 r->out) ||
               fail(errp, STATUS_BAD_INPUT,
                    "the %s has no trace, so --elf, --filter, --allow-loss, "
                    "--engine and --out do not apply",
                    o->board->name);
    }
    if (r->event && !g_regex_match_simple("^cs_etm/[^/]*/[a-zA-Z]*$", r->event,
                                          G_REGEX_RAW, 0)) {
        return fail(errp, STATUS_BAD_INPUT,
                    "--event takes one event such as " DEFAULT_EVENT
                    ", not '%s'",
                    r->event);
    }
    if (!sl_engine_parse(r->engine ?: "opencsd", engine, &error)) {
        return fail(errp, STATUS_BAD_INPUT, "%s", error->message);
    }
    r->out_is_new = r->out && !g_file_test(r->out, G_FILE_TEST_EXISTS);
    return !r->out || verify_files_check_out(r->out, errp);
}

/* Recording */

static bool traces_kernel(const Request *r)
{
    const char *modifiers = strrchr(r->event ?: DEFAULT_EVENT, '/');

    return strchr(modifiers, 'k') || !strchr(modifiers, 'u');
}

static bool has_perf_arg(const Request *r, const char *arg)
{
    return r->perf_args &&
           g_strv_contains((const char *const *)r->perf_args, arg);
}

/*
 * Linux starts and stops a shared sink with the traced tasks, and drops its
 * data, unflagged, if two CPUs do so at once. A system-wide event holds the
 * sink from start to end. It takes no filter on a file, and would flood the
 * small RAM of an ETF or ETB.
 */
static bool must_hold_sink(const Options *o, const Request *r)
{
    const char *sink = strchr(r->event ?: DEFAULT_EVENT, '@');

    return (sink ? g_str_has_prefix(sink, "@tmc_etr")
                 : o->board->shares_sink) &&
           o->cpus > 1 && !r->filters && !has_perf_arg(r, "--per-thread") &&
           !has_perf_arg(r, "--no-all-cpus");
}

/* perf turns symbols into addresses, and shows them only when it is verbose. */
static void add_filter_listing(GStrvBuilder *argv, const char *event,
                               const char *filter)
{
    g_strv_builder_add_many(
        argv, "/bin/sh", "-c",
        "perf record -v --dry-run -e \"$1\" --filter \"$2\" true 2>\"$3\";"
        "shift 3; exec \"$@\"",
        "sh", event, filter, GUEST_PRIVATE_DIR "/" FILTER_LOG, NULL);
}

static char **perf_command(const Options *o, const Request *r)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_autofree char *filter = r->filters ? g_strjoinv(",", r->filters) : NULL;
    const char *event = r->event ?: DEFAULT_EVENT;
    unsigned aux_mib = MAX_AUX_MIB;
    g_autofree char *buffers = NULL;

    while (aux_mib > 1 && aux_mib * o->cpus > MAX_ALL_AUX_MIB) {
        aux_mib /= 2;
    }
    buffers = g_strdup_printf("--mmap-pages=512K,%uM", aux_mib);

    if (filter) {
        add_filter_listing(argv, event, filter);
    }
    /* Two of these each spare perf a reading of /proc/kallsyms. */
    g_strv_builder_add_many(argv, "perf", "record", "-o", GUEST_PERF_DATA,
                            "--no-buildid", "--no-bpf-event",
                            "--proc-map-timeout=600000", "--realtime=1",
                            buffers, "-e", event, NULL);
    if (must_hold_sink(o, r)) {
        g_strv_builder_add(argv, "--all-cpus");
    } else if (!has_perf_arg(r, "-a") && !has_perf_arg(r, "--all-cpus")) {
        /* With this, perf 6.12 omits the libraries of tasks that already run */
        g_strv_builder_add(argv, "--buildid-mmap");
    }
    if (filter) {
        g_strv_builder_add_many(argv, "--filter", filter, NULL);
    }
    if (traces_kernel(r)) {
        g_strv_builder_add(argv, "--kcore");
    }
    if (r->perf_args) {
        g_strv_builder_addv(argv, (const char **)r->perf_args);
    }
    g_strv_builder_add(argv, "--");
    g_strv_builder_addv(argv, (const char **)o->command);
    return g_strv_builder_end(argv);
}

static void spare_guest_work(Guest *guest, const Request *r)
{
    /* With --kcore, perf makes a directory. */
    guest_uncache_file(guest, traces_kernel(r) ? GUEST_PERF_DATA "/data"
                                               : GUEST_PERF_DATA);
    /*
     * perf reads all of /proc/kallsyms, unless it believes that it may not.
     * A filter or another argument might need those symbols.
     */
    if (!traces_kernel(r) && !r->filters && !r->perf_args) {
        guest_cover_file(guest, "/proc/sys/kernel/kptr_restrict", "2\n");
    }
}

/* Returns the exit status of perf or the bare program, or -1. */
static int record(Guest *guest, const Options *o, const Request *r,
                  GError **errp)
{
    const char *dir = guest_private_dir(guest);
    g_autofree char *reference = g_build_filename(dir, VERIFY_REFERENCE, NULL);
    g_autofree char *dir_value = qemu_escape(dir);
    g_auto(GStrv) argv = o->elf ? g_new0(char *, 1) : perf_command(o, r);

    if (!o->elf && (!guest_check_input(guest, o->command[0], errp) ||
                    !guest_check_input(guest, "perf", errp))) {
        return -1;
    }
    g_mkdir(reference, 0777);
    guest_add_plugin(guest, "decoder/verify/libreference.so",
                     "dir=%s/" VERIFY_REFERENCE ",wait=%s,levels=%d", dir_value,
                     o->elf ? "off" : "on",
                     o->elf || traces_kernel(r) ? 0xf : 0x1);
    if (o->elf) {
        guest_add_qemu_arg(guest, "-global");
        guest_add_qemu_arg(guest,
                           "driver=coresight-trace-unit,property=probe,"
                           "value=%s",
                           dir_value);
    } else {
        spare_guest_work(guest, r);
    }
    return guest_run(guest, argv, STDERR_FILENO, errp);
}

/* After a warning or a broken rule, the command has still run to its end. */
static void keep_after_fault(Guest *guest, const Options *o, const char *out)
{
    const char *dir = guest_private_dir(guest);
    g_autoptr(GError) error = NULL;
    g_autoptr(SlRecording) recording =
        o->elf ? NULL : verify_files_open_perf(dir, &error);

    if (error) {
        return; /* the kernel died before perf had finished */
    }
    if ((recording && !verify_files_gather_code(dir, recording, &error)) ||
        !verify_files_keep(dir, o->elf, out, &error)) {
        report(error);
    }
}

/* Comparing */

static char *read_filter(const char *dir, GError **errp)
{
    g_autofree char *path = g_build_filename(dir, FILTER_LOG, NULL);
    g_autofree char *log = NULL;
    const char *const prefix = "Address filter: ";
    const char *line;

    if (!g_file_get_contents(path, &log, NULL, errp)) {
        return NULL;
    }
    line = strstr(log, prefix);
    if (!line) {
        fail(errp, STATUS_BAD_INPUT, "perf did not take the address filter");
        return NULL;
    }
    line += strlen(prefix);
    return g_strndup(line, strcspn(line, "\n"));
}

static bool compare_perf(Guest *guest, const Request *r, VerifyOptions options,
                         VerifyResult *result, GError **errp)
{
    const char *dir = guest_private_dir(guest);
    g_autofree char *reference = g_build_filename(dir, VERIFY_REFERENCE, NULL);
    g_autoptr(SlRecording) recording = verify_files_open_perf(dir, errp);
    g_autofree char *filter = NULL;

    if (!recording) {
        return false;
    }
    if (r->out && !verify_files_gather_code(dir, recording, errp)) {
        return false;
    }
    if (r->filters) {
        options.filter = filter = read_filter(dir, errp);
        if (!filter) {
            return false;
        }
    }
    return verify_recording(recording, reference, &options, result, errp);
}

static bool compare_bare(Guest *guest, const Options *o, VerifyOptions options,
                         VerifyResult *result, GError **errp)
{
    const char *dir = guest_private_dir(guest);
    g_autofree char *reference = g_build_filename(dir, VERIFY_REFERENCE, NULL);

    for (options.cpu = 0; options.cpu < o->cpus; options.cpu++) {
        g_autoptr(SlRecording) recording = NULL;

        if (!verify_files_open_probe(dir, options.cpu, o->elf, &recording,
                                     &options.owner, errp) ||
            (recording &&
             !verify_recording(recording, reference, &options, result, errp))) {
            return false;
        }
    }
    return true;
}

/* The result */

static const char *find_failure(const Request *r, const VerifyResult *result)
{
    if (result->mismatches) {
        return "the trace differs from what ran";
    }
    if (!result->decoded) {
        return "the trace is empty";
    }
    if (result->lost && !r->allow_loss) {
        return "trace was lost to full buffers; --allow-loss accepts that";
    }
    return NULL;
}

static int conclude(const Request *r, const VerifyResult *result)
{
    const char *failure = find_failure(r, result);

    if (result->report) {
        fputs(result->report->str, stderr);
    }
    if (r->json) {
        verify_print_json(result, !failure, NULL);
        return verify_conclude(failure, NULL);
    }
    verify_print_table(result);
    return verify_conclude(failure,
                           "every decoded instruction is the one that ran");
}

int command_verify(int argc, char **argv)
{
    g_auto(Request) r = { 0 };
    g_autoptr(GError) error = NULL;
    g_autoptr(Options) o = parse(argc, argv, &r, &error);
    g_autoptr(Guest) guest = NULL;
    g_auto(VerifyResult) result = { 0 };
    VerifyOptions options = { .cpu = -1 };
    bool compared;
    int status;

    if (!o || !check_request(o, &r, &options.engine, &error)) {
        return report(error);
    }
    if (o->board->counters) {
        return verify_counts(o, r.event, r.perf_args, r.json);
    }
    guest = guest_new(o, GUEST_WRITES_DISCARDED, &error);
    status = guest ? record(guest, o, &r, &error) : -1;
    if (status < 0) {
        if (r.out &&
            g_error_matches(error, HARNESS_ERROR, STATUS_KERNEL_FAULT)) {
            keep_after_fault(guest, o, r.out);
        }
        return report(error);
    }
    if (o->dry_run) {
        return STATUS_OK;
    }

    compared = o->elf ? compare_bare(guest, o, options, &result, &error)
                      : compare_perf(guest, &r, options, &result, &error);
    if (compared && status) {
        say("the %s exited with status %d", o->elf ? "program" : "command",
            status);
    }
    if (!compared && error->domain == SL_ERROR) {
        say("%s", error->message);
        status = STATUS_BAD_INPUT;
    } else {
        status = compared ? conclude(&r, &result) : report(error);
    }

    g_clear_error(&error);
    if (r.out &&
        !verify_files_keep(guest_private_dir(guest), o->elf, r.out, &error)) {
        return report(error);
    }
    return status;
}
