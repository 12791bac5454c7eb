/*
 * Make a kernel's directory, as a board's script prints it, ready to boot.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_KERNEL_H
#define HARNESS_KERNEL_H

#include "harness/options.h"

/* Name the options that @board needs and the kernel's configuration lacks. */
bool kernel_check_config(const char *kernel_dir, const Options *options,
                         GError **errp);

/* Write an initramfs of @init and the kernel's early modules to @path. */
bool kernel_write_initramfs(const char *kernel_dir, const char *init,
                            const char *path, GError **errp);

#endif
