/*
 * Guests that take turns, so that whatever else the host does affects all alike
 *
 * A batch boots one guest for each set-up. Two processes of one program still
 * differ by where their memory lies, so a result is a mean over batches.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BENCH_TURNS_H
#define BENCH_TURNS_H

#include "harness/config.h"
#include "tests/guest/shell.h"

#define STOCK_BUILD BUILD_DIR "/../stock/build"

/* Type a command and wait. Returns the CPU time that QEMU took. */
double guest_run(Guest *guest, const char *command);

/*
 * Run @command in all of them, with only one at work at a time and for only
 * milliseconds. Adds each QEMU's CPU time to its @seconds.
 */
void guests_run_in_slices(Guest *guests, int count, const char *command,
                          double *seconds);

/* The same, but each runs to the end, and elapsed time is added. */
void guests_run_by_clock(Guest *guests, int count, const char *command,
                         double *seconds);

/* So that no set-up is always the first, or always follows the same one. */
void insert_at_random(int *order, int *count, int setup);

#endif
