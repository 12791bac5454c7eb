/*
 * See the kernel's driver-api/early-userspace/buffer-format.rst.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/cpio.h"

#include <string.h>

static void pad(GString *archive)
{
    g_string_append_len(archive, "\0\0\0", -archive->len & 3);
}

void cpio_add(GString *archive, const char *name, unsigned mode,
              const char *data, size_t size)
{
    const unsigned fields[] = { 0,    mode, 0, 0, 1, 0,
                                size, 0,    0, 5, 1, strlen(name) + 1,
                                0 };

    g_string_append(archive, "070701");
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_string_append_printf(archive, "%08x", fields[i]);
    }
    g_string_append_len(archive, name, strlen(name) + 1);
    pad(archive);
    g_string_append_len(archive, data, size);
    pad(archive);
}

void cpio_end(GString *archive)
{
    cpio_add(archive, "TRAILER!!!", 0, "", 0);
}
