/*
 * sightline decode
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/sightline.h"
#include "harness/command.h"
#include "harness/guest-files.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define BAR_WIDTH 30
#define BAR_DELAY (G_USEC_PER_SEC / 4)

typedef struct Arguments {
    SlOpenOptions open;
    SlReportOptions report;
    char **inputs;
} Arguments;

static gint64 bar_due;
static bool bar_shown;
static const char *volatile draft;

static void hide_bar(void)
{
    if (bar_shown) {
        fputs("\r\033[K", stderr);
    }
    bar_shown = false;
}

static void show_bar(uint64_t done, uint64_t total)
{
    char bar[BAR_WIDTH + 1] = "";

    if (done >= total) {
        hide_bar();
    } else if (g_get_monotonic_time() >= bar_due) {
        memset(bar, '#', done * BAR_WIDTH / total);
        fprintf(stderr, "\r[%-*s] %2.0f%% of %.0f MB", BAR_WIDTH, bar,
                100.0 * done / total, total / 1e6);
        bar_shown = true;
        bar_due = g_get_monotonic_time() + BAR_DELAY;
    }
}

static void complain(const char *line)
{
    hide_bar();
    say("%s", line);
}

static void note_draft(const char *path)
{
    draft = path;
}

static void remove_draft_and_die(int number)
{
    const char *path = draft;

    if (path) {
        unlink(path);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_fatal_signals(void)
{
    static const int numbers[] = { SIGHUP,  SIGINT,  SIGQUIT,
                                   SIGTERM, SIGPIPE, SIGXFSZ };

    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        /* As nohup leaves it. */
        if (signal(numbers[i], remove_draft_and_die) == SIG_IGN) {
            signal(numbers[i], SIG_IGN);
        }
    }
}

static bool check_directories(const char *option, const char *const *paths,
                              GError **errp)
{
    for (; paths && *paths; paths++) {
        if (!g_file_test(*paths, G_FILE_TEST_IS_DIR)) {
            return fail(errp, STATUS_BAD_INPUT, "%s: %s is not a directory",
                        option, *paths);
        }
    }
    return true;
}

/* The strings that GOption allocates last until the program ends. */
static bool parse(Arguments *args, int argc, char **argv, GError **errp)
{
    SlOpenOptions *open = &args->open;
    SlReportOptions *report = &args->report;
    g_autofree char *engine = NULL;
    gboolean json = false, timeless = false;
    int threads = 0, last_branch = 0;
    gint64 period = 0;
    const GOptionEntry entries[] = {
        { "format", 'f', 0, G_OPTION_ARG_STRING, &report->format,
          "summary (default), packets, ranges, instructions, branches, calls, perfetto, folded, lcov, autofdo, bolt or snapshot",
          "NAME" },
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &report->output,
          "Write to FILE, not to standard output", "FILE" },
        { "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the summary as JSON" },
        { "engine", 0, 0, G_OPTION_ARG_STRING, &engine,
          "native (default for ETMv4 and ETE) or opencsd", "NAME" },
        { "threads", 0, 0, G_OPTION_ARG_INT, &threads,
          "Decode on at most N threads", "N" },
        { "timeless", 0, 0, G_OPTION_ARG_NONE, &timeless, "Ignore timestamps" },
        { "period", 0, 0, G_OPTION_ARG_INT64, &period,
          "instructions: show every Nth", "N" },
        { "last-branch", 0, 0, G_OPTION_ARG_INT, &last_branch,
          "instructions: add the last N branches", "N" },
        { "binary", 0, 0, G_OPTION_ARG_FILENAME, &report->binary,
          "lcov, autofdo, bolt: the program or library to profile", "FILE" },
        { "symfs", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &open->symfs,
          "Look for the traced system's files under DIR", "DIR" },
        { "build-id-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
          &open->build_id_dirs, "A build-ID cache, like perf's ~/.debug",
          "DIR" },
        { "vmlinux", 0, 0, G_OPTION_ARG_FILENAME, &open->vmlinux,
          "The traced kernel", "FILE" },
        { "kallsyms", 0, 0, G_OPTION_ARG_FILENAME, &open->kallsyms,
          "A copy of its /proc/kallsyms", "FILE" },
        { "image", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &open->images,
          "More code: an ELF file, or bytes and their address",
          "FILE[@ADDRESS]" },
        { "buffer", 0, 0, G_OPTION_ARG_STRING, &open->buffer,
          "Snapshot: read only this trace buffer", "NAME" },
        { "device", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &open->devices,
          "Raw dump: a trace unit, as a snapshot's device file", "FILE.ini" },
        { "register", 0, 0, G_OPTION_ARG_STRING_ARRAY, &open->registers,
          "Raw dump: a register of its one trace unit", "NAME=VALUE" },
        { "framing", 0, 0, G_OPTION_ARG_STRING, &open->framing,
          "Raw dump: none, memory, port or dstream", "NAME" },
        { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &args->inputs,
          NULL, "INPUT..." },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);

    g_option_context_set_summary(
        context, "Decode perf.data ('-' is standard input), an Arm snapshot "
                 "directory or a raw\ndump of a sink.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, errp) ||
        (engine && !sl_engine_parse(engine, &report->samples.engine, errp))) {
        return false;
    }
    if (threads < 0 || period < 0 || last_branch < 0) {
        return fail(errp, STATUS_BAD_INPUT,
                    "--threads, --period and --last-branch cannot be negative");
    }
    if (!check_directories("--symfs", open->symfs, errp) ||
        !check_directories("--build-id-dir", open->build_id_dirs, errp)) {
        return false;
    }
    if (!g_strcmp0(report->output, "-")) {
        report->output = NULL;
    }
    open->binary = report->binary;
    report->json = json;
    report->threads = threads;
    report->samples.timeless = timeless;
    report->samples.period = period;
    report->samples.last_branch = last_branch;
    return sl_report_check(
        report, args->inputs ? g_strv_length(args->inputs) : 0, errp);
}

static bool decode(Arguments *args, bool *damaged, GError **errp)
{
    g_autoptr(GPtrArray) recordings =
        g_ptr_array_new_with_free_func((GDestroyNotify)sl_recording_free);
    const char *format = args->report.format;
    bool fills_terminal = !args->report.output && isatty(STDOUT_FILENO) &&
                          format && !g_str_equal(format, "summary");

    for (char **input = args->inputs; *input; input++) {
        SlRecording *recording = sl_recording_open(*input, &args->open, errp);

        if (!recording) {
            return false;
        }
        g_ptr_array_add(recordings, recording);
    }
    if (isatty(STDERR_FILENO) && !fills_terminal) {
        args->report.progress = show_bar;
        bar_due = g_get_monotonic_time() + BAR_DELAY;
    }
    return sl_report((SlRecording **)recordings->pdata, recordings->len,
                     &args->report, damaged, errp);
}

int command_decode(int argc, char **argv)
{
    static Arguments args = {
        .open.find_file = find_guest_file,
        .report.complain = complain,
        .report.draft = note_draft,
    };
    g_autoptr(GError) error = NULL;
    bool damaged = false;

    catch_fatal_signals();
    if (!parse(&args, argc, argv, &error) || !decode(&args, &damaged, &error)) {
        complain(error->message);
        return STATUS_BAD_INPUT;
    }
    return damaged ? STATUS_CHECK_FAILED : STATUS_OK;
}
