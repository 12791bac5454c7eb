/*
 * The kernel and the root file system that the options ask for.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_SOFTWARE_H
#define HARNESS_SOFTWARE_H

#include "harness/options.h"

/* Each returns a directory, after fetching or copying what is not cached. */
char *software_kernel(const Options *options, GError **errp);
char *software_root(const Options *options, GError **errp);

/* The path of UEFI firmware. */
char *software_firmware(const Options *options, GError **errp);

/* Returns the path of the program. */
char *software_init(const Options *options, GError **errp);

/* Whether @name is "stable" or "latest", and so not a path. */
bool software_is_release(const char *name);

#endif
