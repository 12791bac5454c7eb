/*
 * The directory that a run of "sightline verify" fills, and --out keeps.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_VERIFY_FILES_H
#define HARNESS_VERIFY_FILES_H

#include "decoder/verify/verify.h"

#define VERIFY_PERF_DATA "perf.data"
#define VERIFY_CODE ".debug" /* perf's build-ID cache */
#define VERIFY_REFERENCE "reference"

SlRecording *verify_files_open_perf(const char *dir, GError **errp);

/* What the probe caught of @cpu as @elf ran, and who set that trace up. */
SlRecording *verify_files_open_probe(const char *dir, int cpu, const char *elf,
                                     VerifyOwner *owner, GError **errp);

/* Create @out, and see that it holds nothing but an earlier run. */
bool verify_files_check_out(const char *out, GError **errp);

/* Put the contents of @dir, and @elf if it is not NULL, in place of that. */
bool verify_files_keep(const char *dir, const char *elf, const char *out,
                       GError **errp);

#endif
