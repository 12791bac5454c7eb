/*
 * The kernel's code and symbols: kcore, vmlinux and kallsyms
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_CODE_KERNEL_H
#define DECODER_CODE_KERNEL_H

#include "decoder/code/image.h"

/* perf's name for the kernel. Its mmap record appends a symbol, as "_text". */
#define KERNEL_NAME "[kernel.kallsyms]"

static inline bool kernel_is_text(const SlRecord *record)
{
    return record->pid == -1 && g_str_has_prefix(record->name, KERNEL_NAME);
}

/* DIRECTORY is where perf record --kcore would have left its kcore_dir. */
bool kernel_add(Image *image, const GArray *records, const char *directory,
                const SlOpenOptions *options, GError **error);

#endif
