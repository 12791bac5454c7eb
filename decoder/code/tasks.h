/*
 * Threads and their address spaces over time, from perf's records
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_CODE_TASKS_H
#define DECODER_CODE_TASKS_H

#include "decoder/code/space.h"

/* A thread from TIME on, until its name or its address space changes. */
typedef struct Task {
    SlThread thread;
    uint64_t time;
    bool execs;               /* this stage begins with an exec */
    const struct Task *later; /* its next stage, or NULL */
} Task;

typedef struct Tasks Tasks;

/* RECORDS is in time order, and its strings outlive the result. */
Tasks *tasks_new(Image *image, const GArray *records);
void tasks_free(Tasks *tasks);

/* Never NULL: a thread that no record names gets the shared code alone. */
const Task *tasks_find(Tasks *tasks, int tid, uint64_t time);

/* For trace that has not said its level. */
#define LEVEL_DEFAULT LEVEL(SL_NON_SECURE, 1)

/* No thread in particular, with what LEVEL, one bit, sees of MEMORY. */
const Task *tasks_at_level(const Tasks *tasks, unsigned memory, unsigned level);

#endif
