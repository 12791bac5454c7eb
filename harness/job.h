/*
 * The frames that tell a guest's init what to run.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_JOB_H
#define HARNESS_JOB_H

#include <glib.h>

/* What to mount, and the command with its environment. */
GString *job_new(const char *hostname, const GPtrArray *shares,
                 char *const *env, char *const *argv);

/* The time and a seed, for a guest that may have been resumed. */
void job_append_fresh(GString *frames);

/* The last frame: run the command in @dir. @flags are WIRE_*ON_TERMINAL. */
void job_append_start(GString *frames, const char *dir, unsigned flags);

#endif
