/*
 * Which of the host's directories a guest sees, where, and with what rights.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_SHARES_H
#define HARNESS_SHARES_H

#include "harness/guest.h"
#include "harness/wire.h"

/* Each is a PCI function, and the smallest board has room for 16. */
#define MAX_USER_SHARES 10

typedef struct Share {
    char *host;
    char *guest;
    char *alias; /* the user's name for it, if that leads through a link */
    WireAccess access;
} Share;

/* An array of Share, in the order of mounting. */
GPtrArray *shares_new(void);
Share *shares_add(GPtrArray *shares, const char *host, const char *guest,
                  WireAccess access);

/*
 * Add the current directory and each --share. @root is the guest's root on the
 * host. Returns the share of the current directory.
 */
const Share *shares_add_users(GPtrArray *shares, char *const *specs,
                              GuestWrites writes, const char *root,
                              GError **errp);

#endif
