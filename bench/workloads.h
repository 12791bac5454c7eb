/*
 * Real programs from Debian, for the Arm benchmarks
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include <stdbool.h>

typedef struct Workload {
    const char *name;
    /* Not looked at while tuning. */
    bool held_out;
    /* For bash. The work grows with $n. */
    const char *command;
} Workload;

#define N_WORKLOADS 9

extern const Workload workloads[N_WORKLOADS];

/* Returns the options of "sightline run" that they need. */
char **prepare_workloads(void);

#endif
