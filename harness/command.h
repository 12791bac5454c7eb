/*
 * The commands of the sightline program, and how they end.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_COMMAND_H
#define HARNESS_COMMAND_H

#include <glib.h>
#include <stdbool.h>

enum {
    STATUS_OK = 0,
    STATUS_CHECK_FAILED = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_KERNEL_FAULT = 123,
    STATUS_TIMEOUT = 124,
    STATUS_OWN_FAULT = 125,
    STATUS_CANNOT_EXECUTE = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL = 128, /* plus the signal's number */
};

/*
 * An error's code in this domain is the exit status that it calls for. The
 * message is empty if a script has printed the cause already.
 */
#define HARNESS_ERROR g_quark_from_static_string("sightline-harness")

/* Set a HARNESS_ERROR and return false. */
bool fail(GError **errp, int status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/*
 * Print @error and return its exit status. Errors of other domains give
 * STATUS_OWN_FAULT.
 */
int report(const GError *error);

/* Print one line of progress or complaint on standard error. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* @words as one would type them into a shell. */
char *shell_line(const char *const *words);

/* argv[0] is the command's name. Each returns the exit status. */
int command_decode(int argc, char **argv);
int command_prepare(int argc, char **argv);
int command_run(int argc, char **argv);
int command_test(int argc, char **argv);
int command_version(int argc, char **argv);
int command_verify(int argc, char **argv);

#endif
