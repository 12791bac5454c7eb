/*
 * The reference that "sightline verify --out" kept, as a judge of samples
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_GUEST_DECODE_REFEREE_H
#define TESTS_GUEST_DECODE_REFEREE_H

#include "tests/guest/verify-common.h"

/* A branch sample. FROM is 0 where trace begins, and TO where it ends. */
typedef struct Branch {
    uint64_t from, to;
    const char *exception; /* "syscall", "int" or "hw int"; otherwise NULL */
} Branch;

/*
 * How many stretches of unbroken trace among BRANCHES did not run on CPU 0 just
 * so, in that order, with no branch or exception left out.
 */
size_t count_refuted(const char *dir, const GArray *branches);

/* By address, how often each A64 instruction of the command ran. */
GHashTable *count_executions(const char *dir);

#endif
