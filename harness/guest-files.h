/*
 * Find a guest's files on the host, during its run or long after.
 *
 * A guest's host name stands for a record in the cache of what was mounted
 * where. perf.data holds the host name, and so leads back to the very files
 * that ran: updating a guest makes a new root beside the old one.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_GUEST_FILES_H
#define HARNESS_GUEST_FILES_H

#include <glib.h>
#include <stdbool.h>

typedef struct GuestFiles GuestFiles;

/* NULL unless @hostname is that of a guest which ran from this cache. */
GuestFiles *guest_files_open(const char *hostname);
void guest_files_free(GuestFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuestFiles, guest_files_free)

/*
 * The host's file for the name of a mapping in perf.data, or NULL:
 *   /PATH               symbolic links are followed as the guest would
 *   [vdso]              as the running kernel had patched it
 *   [kernel.kallsyms]   vmlinux, if the kernel came with one (Debian's do not:
 *                       perf record --kcore keeps their text and symbols)
 *   [MODULE]            the module's file, which may be compressed
 */
char *guest_files_find(const GuestFiles *files, const char *name);

/* Both in one, for SlOpenOptions.find_file. */
char *find_guest_file(const char *hostname, const char *name);

/* For the code that assembles guests. */
GuestFiles *guest_files_new(const char *kernel_dir);
void guest_files_mount(GuestFiles *files, const char *guest_path,
                       const char *host_path);
/* Write the record and return its host name. @machine tells guests apart. */
const char *guest_files_save(GuestFiles *files, const char *machine,
                             GError **errp);
bool guest_files_save_vdso(const GuestFiles *files, const void *data,
                           size_t size, GError **errp);

#endif
