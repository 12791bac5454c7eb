/*
 * One life of QEMU: boot or resume a guest, run the job, and say how it ended.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_SESSION_H
#define HARNESS_SESSION_H

#include "harness/guest-files.h"
#include "harness/options.h"

typedef struct SessionPlan {
    const Options *options;
    char **qemu_argv;
    int out_fd;
    int console_fd;          /* gets a copy of the console, or -1 */
    gint64 deadline;         /* on the monotonic clock, or 0 */
    const char *gdb_command; /* the user's way to start the machine, or NULL */

    /* For Linux. */
    const GString *job; /* the frames up to WIRE_START */
    const char *name;   /* of the command */
    const char *dir;
    const GuestFiles *files;
    const char *load_from; /* needs QEMU's "-incoming defer" */
    const char *save_to;
} SessionPlan;

typedef struct SessionResult {
    int status;         /* the command's, or -1 with an error set */
    bool saved;         /* save_to is complete */
    bool resume_failed; /* and so nothing has run or been printed */
} SessionResult;

SessionResult session_run(const SessionPlan *plan, GError **errp);

#endif
