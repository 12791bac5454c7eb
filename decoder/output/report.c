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

#include "decoder/input/recording.h"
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

static void add_lines(GStrvBuilder *builder, const char *const *lines)
{
    for (; *lines; lines++) {
        g_autofree char *line = printable(*lines);

        g_strv_builder_add(builder, line);
    }
}

GStrv report_problems(const Report *report)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_auto(GStrv) found = tally_describe(&report->pass.tally);

    for (size_t i = 0; i < report->n_recordings; i++) {
        add_lines(lines, sl_recording_warnings(report->recordings[i]));
    }
    add_lines(lines, (const char *const *)found);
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

void report_draft(const Report *report, const char *path)
{
    if (report->options->draft) {
        report->options->draft(path);
    }
}

static void write_and_close(Report *report, const Format *format,
                            const char *path)
{
    format->write(report);
    text_flush(&report->out);
    if (close(report->out.fd)) {
        fail_on_file(report, path);
    }
}

static bool refuse_input(Report *report, const char *path,
                         const struct stat *file)
{
    for (size_t i = 0; file && i < report->n_recordings; i++) {
        if (image_uses(report->recordings[i]->image, file)) {
            pass_fail(&report->pass,
                      g_error_new(SL_ERROR, 0,
                                  "-o would overwrite the input %s", path));
            return true;
        }
    }
    return false;
}

/* Only a finished report takes the place of OLD, which may be NULL. */
static void replace_file(Report *report, const Format *format, const char *path,
                         const struct stat *old)
{
    g_autofree char *real = realpath(path, NULL);
    const char *final = real ? real : path;
    g_autofree char *draft = g_strconcat(final, ".XXXXXX", NULL);

    report->out.fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC,
                                    old ? old->st_mode & 0777 : 0666);
    if (report->out.fd < 0) {
        fail_on_file(report, path);
        return;
    }
    report_draft(report, draft);
    write_and_close(report, format, path);
    /* Programs and libraries are found only as the trace reaches them. */
    if (!report->pass.error && !refuse_input(report, path, old) &&
        rename(draft, final)) {
        fail_on_file(report, path);
    }
    if (report->pass.error) {
        unlink(draft);
    }
    report_draft(report, NULL);
}

static void write_file(Report *report, const Format *format, const char *path)
{
    struct stat old;

    if (stat(path, &old)) {
        replace_file(report, format, path, NULL);
    } else if (S_ISREG(old.st_mode)) {
        if (!refuse_input(report, path, &old)) {
            replace_file(report, format, path, &old);
        }
    } else if ((report->out.fd = open(path, O_WRONLY | O_CLOEXEC)) < 0) {
        fail_on_file(report, path);
    } else {
        write_and_close(report, format, path);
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
