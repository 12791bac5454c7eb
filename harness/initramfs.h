/*
 * The guest's init, with the modules that it needs to reach its root
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_INITRAMFS_H
#define HARNESS_INITRAMFS_H

#include <glib.h>
#include <stdbool.h>

/* Write an initramfs of @init and the kernel's early modules to @path. */
bool initramfs_write(const char *kernel_dir, const char *init, const char *path,
                     GError **errp);

#endif
