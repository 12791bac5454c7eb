/*
 * Check a kernel's configuration against a board's fragments.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_KERNEL_H
#define HARNESS_KERNEL_H

#include "harness/options.h"

/* Name the options that @board needs and the kernel's configuration lacks. */
bool kernel_check_config(const char *kernel_dir, const Options *options,
                         GError **errp);

#endif
