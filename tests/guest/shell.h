/*
 * A guest that stays, and takes commands one at a time.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_GUEST_SHELL_H
#define TESTS_GUEST_SHELL_H

#include "tests/guest/common.h"

/* A "sightline run" whose command is a shell. */
typedef struct Guest {
    GSubprocess *process;
    GDataInputStream *output;
    char *pid_file;
    pid_t qemu; /* known once a command has finished */
} Guest;

/* Exits unless @good. */
void check(bool good, const char *what);

/* @args follow "run". @qemu_build is NULL for our own QEMU. */
void guest_start(Guest *guest, const char *qemu_build, GStrvBuilder *args);

/* Give the shell a command, which must succeed and print nothing. */
void guest_type(Guest *guest, const char *command);
void guest_wait(Guest *guest);

/* End the shell. Returns the lines that were printed since the last command. */
char **guest_stop(Guest *guest);

#endif
