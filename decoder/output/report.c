/*
 * Reports: the table of formats, and the file that they write
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "decoder/output/report.h"

#define MAX_LAST_BRANCH 1024

/* What a format can do, or must have. */
enum {
    TAKES_JSON = 1 << 0,
    TAKES_PERIOD = 1 << 1,
    TAKES_BINARY = 1 << 2,
    NEEDS_BINARY = 1 << 3,
    TAKES_MANY = 1 << 4,
    SHOWS_PROBLEMS = 1 << 5,
    WRITES_DIRECTORY = 1 << 6,
    PROFILE = TAKES_BINARY | NEEDS_BINARY | TAKES_MANY,
};

typedef struct Format {
    const char *name;
    FormatFunc *write;
    unsigned traits;
} Format;

static const Format formats[] = {
    { "summary", format_summary, TAKES_JSON | TAKES_MANY | SHOWS_PROBLEMS },
    { "packets", format_packets },
    { "ranges", format_ranges },
    { "instructions", format_instructions, TAKES_PERIOD },
    { "branches", format_branches },
    { "calls", format_calls },
    { "perfetto", format_perfetto },
    { "folded", format_folded },
    { "lcov", format_lcov, TAKES_BINARY | TAKES_MANY },
    { "autofdo", format_autofdo, PROFILE },
    { "bolt", format_bolt, PROFILE },
    { "snapshot", format_snapshot, WRITES_DIRECTORY },
};

static const Format *find_format(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (!name || !strcmp(name, formats[i].name)) {
            return &formats[i];
        }
        g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i].name);
    }
    g_set_error(error, SL_ERROR, 0, "the format '%s' is not one of %s", name,
                names->str);
    return NULL;
}

static const char *objection(unsigned traits, const SlReportOptions *options,
                             size_t n)
{
    const SlSampleOptions *samples = &options->samples;

    if (options->json && !(traits & TAKES_JSON)) {
        return "does not take --json";
    }
    if ((samples->period || samples->last_branch) && !(traits & TAKES_PERIOD)) {
        return "takes neither --period nor --last-branch";
    }
    if (samples->last_branch > MAX_LAST_BRANCH) {
        return "takes a --last-branch of at most " G_STRINGIFY(MAX_LAST_BRANCH);
    }
    if (options->binary && !(traits & TAKES_BINARY)) {
        return "does not take --binary";
    }
    if (!options->binary && traits & NEEDS_BINARY) {
        return "needs --binary FILE";
    }
    if (!options->output && traits & WRITES_DIRECTORY) {
        return "needs -o DIRECTORY";
    }
    if (n != 1 && (!n || !(traits & TAKES_MANY))) {
        return n ? "takes one input" : "needs an input";
    }
    return NULL;
}

bool sl_report_check(const SlReportOptions *options, size_t n, GError **error)
{
    const Format *format = find_format(options->format, error);
    const char *why = format ? objection(format->traits, options, n) : NULL;

    return why ? fail(error, "the format %s %s", format->name, why)
               : format != NULL;
}

GStrv report_problems(const Report *report)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_auto(GStrv) found = tally_describe(&report->pass.tally);

    for (size_t i = 0; i < report->n_recordings; i++) {
        g_strv_builder_addv(
            lines, (const char **)sl_recording_warnings(report->recordings[i]));
    }
    g_strv_builder_addv(lines, (const char **)found);
    return g_strv_builder_end(lines);
}

uint64_t report_errors(const Report *report)
{
    uint64_t errors = report->pass.tally.total.errors;

    for (size_t i = 0; i < report->n_recordings; i++) {
        errors += g_strv_length(
            (char **)sl_recording_warnings(report->recordings[i]));
    }
    return errors;
}

static void fail_on_file(Report *report, const char *path)
{
    pass_fail(&report->pass, g_error_new(SL_ERROR, 0, "cannot write %s: %s",
                                         path, g_strerror(errno)));
}

/*
 * A regular file is replaced only by a finished report. Until then it is still
 * whole, should the report fail or the file be one that it reads.
 */
static void write_file(Report *report, const Format *format, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    const char *final = real ? real : path;
    g_autofree char *draft = NULL;
    struct stat status;

    if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
        report->out.fd = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        draft = g_strconcat(final, ".XXXXXX", NULL);
        report->out.fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    }
    if (report->out.fd < 0) {
        fail_on_file(report, path);
        return;
    }
    format->write(report);
    text_flush(&report->out);
    if (close(report->out.fd) ||
        (draft && !report->pass.error && rename(draft, final))) {
        fail_on_file(report, path);
    }
    if (draft && report->pass.error) {
        unlink(draft);
    }
}

bool sl_report(SlRecording *const *recordings, size_t n,
               const SlReportOptions *options, bool *damaged, GError **error)
{
    g_autofree Report *report = g_new0(Report, 1);
    const Format *format = find_format(options->format, NULL);
    Pass *pass = &report->pass;

    if (!sl_report_check(options, n, error)) {
        return false;
    }
    report->recordings = recordings;
    report->n_recordings = n;
    report->recording = recordings[0];
    report->options = options;
    report->out.fd = STDOUT_FILENO;
    report->out.pass = pass;
    pass_init(pass, options->samples.engine);
    pass->progress = options->progress;
    pass->threads = options->threads ? options->threads : pass->threads;
    for (size_t i = 0; i < n; i++) {
        pass_expect(pass, recordings[i]);
    }

    if (options->output && !(format->traits & WRITES_DIRECTORY)) {
        write_file(report, format, options->output);
    } else {
        format->write(report);
        text_flush(&report->out);
    }
    if (options->complain && !(format->traits & SHOWS_PROBLEMS)) {
        g_auto(GStrv) problems = report_problems(report);

        for (char **line = problems; *line; line++) {
            options->complain(*line);
        }
    }
    *damaged = report_errors(report);
    return pass_finish(pass, error);
}
