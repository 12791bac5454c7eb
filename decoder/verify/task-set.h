/*
 * The command's tasks, and where perf's address filters lie in each.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef VERIFY_TASK_SET_H
#define VERIFY_TASK_SET_H

#include "decoder/verify/verify.h"

typedef enum FilterAction {
    FILTER_NONE,
    FILTER_RANGE,
    FILTER_START,
    FILTER_STOP,
} FilterAction;

typedef struct Filter {
    FilterAction action;
    uint64_t start, size;
    char *file; /* that START is an offset into; NULL if it is an address */
} Filter;

typedef struct Task {
    int tid;
    /* For each program that it ran in turn, its Filters, by address. */
    GPtrArray *programs;
} Task;

typedef struct TaskSet {
    GHashTable *by_tid;
    const Task *first; /* perf's own code, until it starts a program */
    GArray *filters;
    GArray *kernel_filters;
} TaskSet;

/* CHILDREN inherit the event. FILTER is as in VerifyOptions. */
TaskSet *task_set_new(const SlRecording *recording, bool children,
                      const char *filter, GError **error);
void task_set_free(TaskSet *tasks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TaskSet, task_set_free)

/* NULL unless the event follows the task TID. */
const Task *task_set_find(const TaskSet *tasks, int tid);

/* The filters in force for TASK, which may be NULL, after EXECS programs. */
const GArray *task_set_filters(const TaskSet *tasks, const Task *task,
                               unsigned execs);

#endif
