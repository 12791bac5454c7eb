/*
 * sightline verify on a board with counters
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_VERIFY_COUNTS_H
#define HARNESS_VERIFY_COUNTS_H

#include "harness/options.h"

/*
 * Count the command with perf, compare with the reference plugin, print the
 * result and return the exit status. @events and @perf_args may be NULL.
 */
int verify_counts(const Options *options, const char *events, char **perf_args,
                  bool json);

#endif
