/*
 * Be the debugger that "sightline --gdb" waits for.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_GUEST_GDB_H
#define TESTS_GUEST_GDB_H

#include <stdio.h>

#include "tests/guest/common.h"

/* Connect to the socket that @sightline names on its standard error. */
FILE *gdb_attach(GSubprocess *sightline);

/* Send a packet of the remote protocol. Returns the answer. */
char *gdb_ask(FILE *gdb, const char *packet);

/* The same, for an answer that must begin with @answer. */
void gdb_expect(FILE *gdb, const char *packet, const char *answer);

void gdb_detach(FILE *gdb);

#endif
