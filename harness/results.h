/*
 * The driver suite's results: TAP as they come, and JUnit XML at the end.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_RESULTS_H
#define HARNESS_RESULTS_H

#include <glib.h>
#include <stdbool.h>

typedef enum Verdict {
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_SKIP,
    VERDICT_KNOWN, /* it failed, as a known bug of this kernel makes it */
    VERDICT_COUNT,
} Verdict;

typedef struct Result {
    const char *name;
    Verdict verdict;
    double seconds;
    const char *reason; /* unless it passed */
    const char *bug;    /* the known bug's name */
    const char *dir;    /* what a failure left */
    const char *repeat; /* the command that repeats a failure */
} Result;

typedef struct Results {
    unsigned counts[VERDICT_COUNT];
    unsigned own_faults;         /* the failures that were Sightline's */
    GString *properties, *cases; /* XML */
} Results;

void results_begin(Results *results, unsigned planned);
void results_add_version(Results *results, const char *name, const char *value);
void results_add(Results *results, const Result *result);
bool results_write_junit(const Results *results, const char *path,
                         GError **errp);
void results_clear(Results *results);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Results, results_clear)

#endif
