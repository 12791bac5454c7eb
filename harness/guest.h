/*
 * Assemble a guest from the options, boot it and run one command in it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_GUEST_H
#define HARNESS_GUEST_H

#include "harness/guest-files.h"
#include "harness/options.h"

typedef struct Guest Guest;

/* What becomes of the guest's writes to the current directory. */
typedef enum GuestWrites {
    GUEST_WRITES_KEPT,
    GUEST_WRITES_DISCARDED,
} GuestWrites;

/* Fetch or build what @options need. They must outlive the guest. */
Guest *guest_new(const Options *options, GuestWrites writes, GError **errp);
void guest_free(Guest *guest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guest, guest_free)

/*
 * Give QEMU one more argument. It must be invisible to the guest, as a plugin
 * is, because the guest may be resumed from a boot that did not have it.
 */
void guest_add_qemu_arg(Guest *guest, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* Load the plugin @name of the build, with the options in @format. */
void guest_add_plugin(Guest *guest, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Each of these two takes one file of the guest, at most. */

/* The first to read @path gets @text instead. */
void guest_cover_file(Guest *guest, const char *path, const char *text);

/* Drop from the guest's cache what has reached the host of a growing file. */
void guest_uncache_file(Guest *guest, const char *path);

/* An empty host directory that lasts until guest_free(). */
const char *guest_private_dir(Guest *guest);

/* Where a Linux guest can write to that directory. */
#define GUEST_PRIVATE_DIR "/run/sightline"

/*
 * Check that the guest has the program @name, that it is for this architecture
 * and that its libraries are there. Otherwise, fail with STATUS_NOT_FOUND or
 * STATUS_CANNOT_EXECUTE.
 */
bool guest_check_program(Guest *guest, const char *name, GError **errp);

/* The same for a program that is an input: it fails with STATUS_BAD_INPUT. */
bool guest_check_input(Guest *guest, const char *name, GError **errp);

/*
 * Boot, run @argv (a shell if it is empty; ignored with --elf) with its output
 * on @out_fd, and let QEMU exit in good order. Returns the command's exit
 * status, or -1 after a kernel fault, timeout, signal or failure of our own.
 * With --dry-run, prints QEMU's command line instead and returns 0.
 */
int guest_run(Guest *guest, char *const *argv, int out_fd, GError **errp);

/* Keep every guest away from our standard input, which may be a script. */
void guest_spare_input(void);

#endif
