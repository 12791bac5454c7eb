/*
 * A directory in the cache that lasts for one run.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_SCRATCH_H
#define HARNESS_SCRATCH_H

#include <glib.h>

typedef struct Scratch Scratch;

/* Also removes the directories of runs that were killed. */
Scratch *scratch_new(GError **errp);
void scratch_free(Scratch *scratch);

/* Both results last as long as @scratch. The second makes the directory. */
const char *scratch_path(Scratch *scratch, const char *name);
const char *scratch_dir(Scratch *scratch, const char *name);

/* Follows no link. What cannot be removed stays. */
void remove_tree(const char *dir);

#endif
