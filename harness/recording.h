/*
 * Open recordings, with the files of the guests that made them
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_RECORDING_H
#define HARNESS_RECORDING_H

#include "decoder/sightline.h"

/* For SlOpenOptions.find_file. */
char *find_guest_file(const char *hostname, const char *name);

#endif
