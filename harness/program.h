/*
 * Find out, before booting, why a guest could not run a program.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_PROGRAM_H
#define HARNESS_PROGRAM_H

#include "harness/board.h"
#include "harness/guest-files.h"

typedef struct ProgramContext {
    const Architecture *arch;
    const GuestFiles *files;
    const char *dir; /* the guest's current directory */
    char **env;
} ProgramContext;

/* Fails with STATUS_NOT_FOUND or STATUS_CANNOT_EXECUTE. */
bool program_check(const ProgramContext *context, const char *name,
                   GError **errp);

/* The host's file @path must be an ELF executable for @arch. */
bool program_check_elf(const Architecture *arch, const char *path,
                       GError **errp);

#endif
