/*
 * The tests of the driver suite that apply to a guest.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_SUITE_H
#define HARNESS_SUITE_H

#include "harness/board.h"

#define SUITE_DIR "kernel-drivers/suite"

typedef struct SuiteTest {
    char *name;     /* the script's, and "/ARGUMENT" if it has one */
    char *script;   /* its path */
    char *argument; /* a device or a case, or NULL */
    char **verify;  /* the options of "verify", or NULL for "run" */
    char **options; /* OPTIONS that the test needs, or NULL */
} SuiteTest;

/* An array of SuiteTest. @devices are the guest's CoreSight devices. */
GPtrArray *suite_load(const Architecture *arch, char *const *devices,
                      GError **errp);

/* Whether one of @patterns, which may be NULL, matches all of @text. */
bool suite_matches(char *const *patterns, const char *text);

#endif
