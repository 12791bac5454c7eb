/*
 * The bugs of released kernels that the driver suite expects to meet.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_KNOWN_BUGS_H
#define HARNESS_KNOWN_BUGS_H

#include "harness/suite.h"

/* Below the top of the source */
#define KNOWN_BUGS_FILE SUITE_DIR "/known-bugs.ini"

/* Those that Linux @release has, which starts as "6.12" does. */
GKeyFile *known_bugs_load(const char *path, const char *release, GError **errp);

/*
 * If each of the @reasons for which @test failed is a known bug's, the name of
 * the last one's. Otherwise NULL.
 */
char *known_bugs_find(GKeyFile *bugs, const char *test, char *const *reasons);

#endif
