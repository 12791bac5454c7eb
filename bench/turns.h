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
#include "tests/guest/common.h"

#include <time.h>

#define STOCK_BUILD BUILD_DIR "/../stock/build"

/* A "sightline run" whose command is a shell. */
typedef struct Guest {
    GSubprocess *process;
    GDataInputStream *output;
    char *pid_file;
    pid_t qemu;
    clockid_t cpu_time;
} Guest;

/* Exits unless @good. */
void check(bool good, const char *what);

/* @args follow "run". @qemu_build is NULL for our own QEMU. */
void guest_start(Guest *guest, const char *qemu_build, GStrvBuilder *args);

/* Give the shell a command, which must succeed and print nothing. */
void guest_type(Guest *guest, const char *command);
void guest_wait(Guest *guest);

/* Both of those. Returns QEMU's CPU time, if it is not the first command. */
double guest_run(Guest *guest, const char *command);

/*
 * Run @command in all of them, with only one at work at a time and for only
 * milliseconds. Adds each QEMU's CPU time to its @seconds.
 */
void guests_run_in_slices(Guest *guests, int count, const char *command,
                          double *seconds);

/* End the shell. Returns the lines that were printed since the last command. */
char **guest_stop(Guest *guest);

/* So that no set-up is always the first, or always follows the same one. */
void insert_at_random(int *order, int *count, int setup);

/* One set-up's times against another's: a row for each workload. */
typedef struct Ratios Ratios;

Ratios *ratios_new(size_t rows);
void ratios_add_batch(Ratios *r, const double *times, const double *baseline);

/* The row after the last is the geometric mean. @error is its standard error */
double ratios_mean(Ratios *r, size_t row, double *error);

#endif
