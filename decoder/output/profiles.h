/*
 * What the formats lcov, autofdo and bolt share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_OUTPUT_PROFILES_H
#define DECODER_OUTPUT_PROFILES_H

#include "decoder/output/report.h"
#include "decoder/sample/profile.h"

/* Returns false, having written nothing, if the file lacks what it takes. */
typedef bool ProfileWriter(Text *out, const Profile *profile);

/* Write the profile of --binary, or of every file. NEEDS is for a message. */
void write_profiles(Report *report, ProfileWriter *write, const char *needs);

#endif
