/*
 * The command's tasks, and where perf's address filters lie in each.
 *
 * Both come from the kernel's own records in perf.data.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/verify/task-set.h"

static void clear_filter(void *filter)
{
    g_free(((Filter *)filter)->file);
}

/* The syntax of PERF_EVENT_IOC_SET_FILTER: "ACTION START[/SIZE][@FILE]". */
static bool parse_filters(TaskSet *tasks, const char *text, GError **error)
{
    g_autoptr(GRegex) regex = g_regex_new(
        "\\G,?(filter|start|stop) (0x[0-9a-f]+)(?:/(0x[0-9a-f]+))?(?:@([^,]+))?",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;

    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) part = g_match_info_fetch_all(match);
        unsigned n = g_strv_length(part);
        Filter filter = {
            .action = g_str_equal(part[1], "filter")  ? FILTER_RANGE
                      : g_str_equal(part[1], "start") ? FILTER_START
                                                      : FILTER_STOP,
            .start = g_ascii_strtoull(part[2], NULL, 16),
            .size = n > 3 ? g_ascii_strtoull(part[3], NULL, 16) : 0,
            .file = n > 4 ? g_strdup(part[4]) : NULL,
        };

        g_array_append_val(tasks->filters, filter);
        if (!filter.file) {
            g_array_append_val(tasks->kernel_filters, filter);
        }
        g_match_info_fetch_pos(match, 0, NULL, &end);
    }
    if (text[end]) {
        g_set_error(error, SL_ERROR, 0, "cannot read the address filter '%s'",
                    text + end);
        return false;
    }
    return true;
}

static void free_task(void *task)
{
    g_ptr_array_unref(((Task *)task)->programs);
    g_free(task);
}

/* Takes FILTERS, as those of the task's first program. */
static Task *add_task(TaskSet *tasks, int tid, GArray *filters)
{
    Task *task = g_hash_table_lookup(tasks->by_tid, GINT_TO_POINTER(tid));

    if (task) {
        /* A thread ID used again. The reference's count of programs goes on. */
        g_ptr_array_remove_index(task->programs, task->programs->len - 1);
    } else {
        task = g_new0(Task, 1);
        task->tid = tid;
        task->programs =
            g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        g_hash_table_insert(tasks->by_tid, GINT_TO_POINTER(tid), task);
    }
    g_ptr_array_add(task->programs, filters);
    return task;
}

static void map_filters(const TaskSet *tasks, const SlRecord *map,
                        GArray *placed)
{
    for (unsigned i = 0; i < tasks->filters->len; i++) {
        Filter filter = g_array_index(tasks->filters, Filter, i);
        uint64_t start = MAX(filter.start, map->file_offset);
        uint64_t end =
            MIN(filter.start + filter.size, map->file_offset + map->size);

        if (g_strcmp0(filter.file, map->name) == 0 && start <= end) {
            filter.start = map->address + start - map->file_offset;
            filter.size = end - start;
            filter.file = NULL;
            g_array_append_val(placed, filter);
        }
    }
}

static GArray *last_program(const Task *task)
{
    return task->programs->pdata[task->programs->len - 1];
}

static void follow_record(TaskSet *tasks, const SlRecord *record, bool children)
{
    const Task *task = task_set_find(tasks, record->tid);
    const Task *parent = task_set_find(tasks, record->other_tid);

    if (record->kind == SL_RECORD_EXEC && !tasks->first) {
        tasks->first = task =
            add_task(tasks, record->tid, g_array_copy(tasks->kernel_filters));
    }
    if (record->kind == SL_RECORD_EXEC && task) {
        g_ptr_array_add(task->programs, g_array_copy(tasks->kernel_filters));
    } else if (record->kind == SL_RECORD_MMAP && task) {
        map_filters(tasks, record, last_program(task));
    } else if (record->kind == SL_RECORD_FORK && parent && children) {
        bool is_thread = record->pid == record->other_pid;

        add_task(tasks, record->tid,
                 is_thread ? g_array_ref(last_program(parent))
                           : g_array_copy(last_program(parent)));
    }
}

TaskSet *task_set_new(const SlRecording *recording, bool children,
                      const char *filter, GError **error)
{
    g_autoptr(TaskSet) tasks = g_new0(TaskSet, 1);
    size_t n;
    const SlRecord *records = sl_recording_records(recording, &n);

    tasks->by_tid = g_hash_table_new_full(NULL, NULL, NULL, free_task);
    tasks->filters = g_array_new(false, false, sizeof(Filter));
    tasks->kernel_filters = g_array_new(false, false, sizeof(Filter));
    g_array_set_clear_func(tasks->filters, clear_filter);
    if (filter && !parse_filters(tasks, filter, error)) {
        return NULL;
    }

    for (size_t i = 0; i < n; i++) {
        if (records[i].kind == SL_RECORD_LOST) {
            g_set_error(error, SL_ERROR, 0,
                        "perf lost records of tasks and buffers; give it more "
                        "room with --perf-arg=--mmap-pages=DATA,AUX");
            return NULL;
        }
        follow_record(tasks, &records[i], children);
    }
    if (!tasks->first) {
        g_set_error(error, SL_ERROR, 0, "the recording shows no command start");
        return NULL;
    }
    return g_steal_pointer(&tasks);
}

void task_set_free(TaskSet *tasks)
{
    g_hash_table_unref(tasks->by_tid);
    g_array_unref(tasks->filters);
    g_array_unref(tasks->kernel_filters);
    g_free(tasks);
}

const Task *task_set_find(const TaskSet *tasks, int tid)
{
    return g_hash_table_lookup(tasks->by_tid, GINT_TO_POINTER(tid));
}

const GArray *task_set_filters(const TaskSet *tasks, const Task *task,
                               unsigned execs)
{
    if (!task) {
        return tasks->kernel_filters;
    }
    return task->programs->pdata[MIN(execs, task->programs->len - 1)];
}
