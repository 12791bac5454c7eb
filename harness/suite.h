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
    char *name;    /* the script's, and "/DEVICE" if it runs for each device */
    char *script;  /* its path */
    char *device;  /* or NULL */
    char **verify; /* "verify" and its options, or NULL for "run" */
} SuiteTest;

/* An array of SuiteTest. @devices are the guest's CoreSight devices. */
GPtrArray *suite_load(const Architecture *arch, char *const *devices,
                      GError **errp);

#endif
