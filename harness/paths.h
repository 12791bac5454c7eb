/*
 * Where the program finds its parts. The caller frees each result.
 *
 * Built or installed, the program is harness/sightline in a directory that
 * also has source/ and qemu/. That directory can be moved.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_PATHS_H
#define HARNESS_PATHS_H

/* In the source tree: "scripts/arm-guest". */
char *source_path(const char *name);

/* In that directory: "harness/init-arm64". */
char *build_path(const char *name);

/* In QEMU's build directory, or in $SIGHTLINE_QEMU_BUILD. */
char *qemu_path(const char *name);

/* In the cache. */
char *cache_path(const char *name);

#endif
