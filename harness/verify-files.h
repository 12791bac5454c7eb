/*
 * The directory that a run of "sightline verify" fills, and --out keeps.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_VERIFY_FILES_H
#define HARNESS_VERIFY_FILES_H

#include "decoder/verify/verify.h"

#define VERIFY_PERF_DATA "perf.data"
#define VERIFY_CODE "symfs"
#define VERIFY_REFERENCE "reference"

SlRecording *verify_files_open_perf(const char *dir, GError **errp);

/* Copy the files that @recording maps into @dir. */
bool verify_files_gather_code(const char *dir, SlRecording *recording,
                              GError **errp);

/*
 * What the probe caught of @cpu as @elf ran, and who set that trace up.
 * *@recording stays NULL if there is no trace and none was owed.
 */
bool verify_files_open_probe(const char *dir, int cpu, const char *elf,
                             SlRecording **recording, VerifyOwner *owner,
                             GError **errp);

/* Create @out, and see that it holds nothing but an earlier run. */
bool verify_files_check_out(const char *out, GError **errp);

/* Put the contents of @dir, and @elf if it is not NULL, in place of that. */
bool verify_files_keep(const char *dir, const char *elf, const char *out,
                       GError **errp);

#endif
