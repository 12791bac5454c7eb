/*
 * What the devices' rule checker reports, and in which functions of the guest.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_BREACHES_H
#define HARNESS_BREACHES_H

#include <glib.h>
#include <stdbool.h>

#define BREACHES_SUMMARY "the guest broke a rule of the trace hardware"

typedef struct Breaches {
    GPtrArray *list;
    /* Init has been asked about so many of them, and has answered for so many
     */
    unsigned asked, answered;
    GRegex *format;
} Breaches;

Breaches *breaches_new(void);
void breaches_free(Breaches *breaches);

/* Whether this line of QEMU's standard error was a report. */
bool breaches_take_line(Breaches *breaches, const char *line);

/* Unless a question is open, ask init to name the functions of new reports. */
void breaches_ask(Breaches *breaches, GString *frames);
void breaches_take_answer(Breaches *breaches, const GString *payload);

void breaches_print(const Breaches *breaches);

#endif
