/*
 * A QEMU process that cannot outlive us, and its monitor.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_QEMU_H
#define HARNESS_QEMU_H

#include "harness/channel.h"

/* QEMU has the descriptor of the same number. */
enum {
    QEMU_CONSOLE_IN,
    QEMU_CONSOLE_OUT,
    QEMU_ERRORS,
    QEMU_MONITOR,
    QEMU_PORT,
    QEMU_CHANNELS,
};

typedef struct Qemu {
    GPid pid;
    Channel channels[QEMU_CHANNELS];
    int blocking_port; /* QEMU's end, until it has been made to block; or -1 */
    unsigned unanswered; /* commands */
    bool refused;        /* the last one answered */
    char *answer;        /* its error, or the plain value that it returned */
    bool migrating, migrated;
} Qemu;

/* Double the commas in @text, to make it a value in an option of QEMU's. */
char *qemu_escape(const char *text);

/* The first line of its --version. @name is as in a Board. */
char *qemu_version(const char *name);

/* With @blocking_port, QEMU waits for us to read, so the guest never has to. */
bool qemu_start(Qemu *qemu, char **argv, bool blocking_port, GError **errp);

/* Whether all that QEMU had to say has been received. */
bool qemu_has_ended(const Qemu *qemu);

/* Kill QEMU unless it has ended, and free all. Returns its wait status. */
int qemu_finish(Qemu *qemu);

/* Queue a QMP command. @arguments is a JSON object, or NULL. */
void qemu_command(Qemu *qemu, const char *name, const char *arguments);

/* Queue "migrate" or "migrate-incoming". */
void qemu_migrate(Qemu *qemu, const char *command, const char *path);

/* Take the answers and events that have been received. */
void qemu_read_monitor(Qemu *qemu);

#endif
