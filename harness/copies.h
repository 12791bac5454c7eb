/*
 * With --deterministic, nothing may reach the guest at a time of the host's
 * choosing. So its job, input and files are all in its initramfs.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_COPIES_H
#define HARNESS_COPIES_H

#include "harness/options.h"

/* Add @job, our standard input and each of @shares to @initramfs. */
bool copies_append(const char *initramfs, const Options *options,
                   const GString *job, const GPtrArray *shares, GError **errp);

#endif
