/*
 * Watch a Linux guest's console for faults of the kernel and words from init.
 *
 * Drivers print "WARNING: " and the like for harmless things too. A report
 * counts only once a call trace follows such a line.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/console.h"
#include "harness/wire.h"

#include <string.h>

/* lockdep's reports take this long to come to their call trace. */
#define MAX_REPORT_LINES 300

#define PANIC "Kernel panic - not syncing: "
#define REPORT_START                                                           \
    "^(WARNING: |BUG: |UBSAN: |kernel BUG at |Unable to handle kernel |"       \
    "Internal error: |Oops|SError Interrupt )"

Console *console_new(void)
{
    Console *console = g_new0(Console, 1);

    console->report = g_string_new(NULL);
    console->notes = g_ptr_array_new_with_free_func(g_free);
    console->start = g_regex_new(REPORT_START, G_REGEX_RAW, 0, NULL);
    return console;
}

void console_free(Console *console)
{
    g_string_free(console->report, true);
    g_ptr_array_unref(console->notes);
    g_regex_unref(console->start);
    g_free(console->fault);
    g_free(console->init_fatal);
    g_free(console->headline);
    g_free(console);
}

/* Skip the time and the caller: "[    1.000000][    T1] ". */
static const char *message_of(const char *line)
{
    const char *text = line;

    while (*text == '[' && strchr(text, ']')) {
        text = strchr(text, ']') + 1;
    }
    return text + (text != line && *text == ' ');
}

static void start_report(Console *console, const char *headline)
{
    g_free(console->headline);
    console->headline = g_strdup(headline);
    console->report_lines = 0;
}

static void take_panic(Console *console, const char *reason)
{
    /* An oops says more than the panic that it leads to. */
    bool oopsed = console->headline &&
                  !g_str_has_prefix(console->headline, "WARNING") &&
                  g_str_has_prefix(reason, "Oops") &&
                  console->report_lines < MAX_REPORT_LINES;

    g_free(console->fault);
    console->fault = g_strdup_printf("the guest kernel %s: %s",
                                     oopsed ? "oopsed" : "panicked",
                                     oopsed ? console->headline : reason);
    console->panicked = true;
    start_report(console, reason);
}

static bool starts_report(const Console *console, const char *text,
                          bool in_report)
{
    if (!g_regex_match(console->start, text, 0, NULL)) {
        return false;
    }
    /* After a first fault, warnings may come without end, but an oops cannot.
     */
    if (console->fault) {
        return !console->panicked && g_str_has_prefix(text, "Unable to handle");
    }
    /* An oops has several such lines, and a warning only one. */
    return !in_report || g_str_has_prefix(console->headline, "WARNING");
}

static void take_kernel_line(Console *console, const char *line)
{
    const char *text = message_of(line);
    bool in_report =
        console->headline && console->report_lines < MAX_REPORT_LINES;

    if (g_str_has_prefix(text, PANIC) && !console->panicked) {
        take_panic(console, text + strlen(PANIC));
    } else if (starts_report(console, text, in_report)) {
        if (!console->fault) {
            g_string_truncate(console->report, 0);
        }
        start_report(console, text);
    } else if (!in_report) {
        return;
    } else if (!console->fault && !g_ascii_strcasecmp(text, "call trace:")) {
        console->fault =
            g_strdup_printf("the guest kernel warned: %s", console->headline);
    }
    g_string_append_printf(console->report, "%s\n", line);
    console->report_lines++;
}

void console_take_line(Console *console, const char *line)
{
    if (g_str_has_prefix(line, WIRE_NOTE)) {
        g_ptr_array_add(console->notes, g_strdup(line + strlen(WIRE_NOTE)));
    } else if (g_str_has_prefix(line, WIRE_FATAL) && !console->init_fatal) {
        console->init_fatal = g_strdup(line + strlen(WIRE_FATAL));
    } else {
        take_kernel_line(console, line);
    }
}
