/*
 * Write the archive format of an initramfs. Every entry belongs to root and has
 * the time 0.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_CPIO_H
#define HARNESS_CPIO_H

#include <glib.h>

/* The data of a symbolic link is its target. The only device is the console. */
void cpio_add(GString *archive, const char *name, unsigned mode,
              const char *data, size_t size);
void cpio_end(GString *archive);

#endif
