/*
 * Watch a Linux guest's console for faults of the kernel and words from init.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_CONSOLE_H
#define HARNESS_CONSOLE_H

#include <glib.h>
#include <stdbool.h>

typedef struct Console {
    GString *report;  /* the first fault's lines, or those that may be one's */
    char *fault;      /* "the guest kernel ...", once there is one */
    bool panicked;    /* nothing more will run */
    char *init_fatal; /* why init gave up */
    GPtrArray *notes; /* what else init had to say */

    unsigned report_lines;
    char *headline;
    GRegex *start;
} Console;

Console *console_new(void);
void console_free(Console *console);

/* @line has no line ending. */
void console_take_line(Console *console, const char *line);

#endif
