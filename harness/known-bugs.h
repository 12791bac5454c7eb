/*
 * The bugs of released kernels that the driver suite expects to meet.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_KNOWN_BUGS_H
#define HARNESS_KNOWN_BUGS_H

#include <glib.h>

/* Those that Linux @release has, which starts as "6.12" does. */
GKeyFile *known_bugs_load(const char *release, GError **errp);

/* The name of the one that makes @test fail for @reason, or NULL. */
char *known_bugs_find(GKeyFile *bugs, const char *test, const char *reason);

#endif
