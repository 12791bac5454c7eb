/*
 * Threads and their address spaces over time, from perf's records
 *
 * A process gets a new space at an exec, and when it maps other code over old.
 * Any other mapping joins the current space, as if it had been there all along,
 * so most of decoding does not depend on knowing the time.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/code/tasks.h"

typedef struct Process {
    int pid;
    GArray *maps; /* Mapping */
    SlSpace *space;
    GHashTable *tids; /* of its live threads */
} Process;

/* No thread in particular. */
typedef struct Anonymous {
    SlSpace space;
    Task task;
} Anonymous;

struct Tasks {
    Image *image;
    GHashTable *stages;    /* by thread ID: a GPtrArray of Task, oldest first */
    GMutex lock;           /* for STAGES, once it is built */
    GHashTable *processes; /* by process ID: the latest to have it */
    GPtrArray *all_processes, *all_spaces;
    Anonymous (*anonymous)[N_LEVELS + 1]; /* by memory, and then by level */
};

static void process_free(void *data)
{
    Process *process = data;

    g_array_unref(process->maps);
    g_hash_table_unref(process->tids);
    g_free(process);
}

static void new_space(Tasks *tasks, Process *process, size_t first)
{
    process->space = g_new(SlSpace, 1);
    *process->space = (SlSpace){ tasks->image, process->maps, first,
                                 process->maps->len, LEVEL(SL_NON_SECURE, 0) };
    g_ptr_array_add(tasks->all_spaces, process->space);
}

static Process *new_process(Tasks *tasks, int pid, const Process *parent)
{
    Process *process = g_new(Process, 1);

    process->pid = pid;
    process->maps = array_new(Mapping);
    process->tids = g_hash_table_new(NULL, NULL);
    if (parent && parent->space->end > parent->space->first) {
        const SlSpace *space = parent->space;

        g_array_append_vals(process->maps,
                            &g_array_index(space->maps, Mapping, space->first),
                            space->end - space->first);
    }
    new_space(tasks, process, 0);
    g_ptr_array_add(tasks->all_processes, process);
    g_hash_table_insert(tasks->processes, GINT_TO_POINTER(pid), process);
    return process;
}

static Process *find_process(Tasks *tasks, int pid)
{
    Process *process =
        g_hash_table_lookup(tasks->processes, GINT_TO_POINTER(pid));

    return process ? process : new_process(tasks, pid, NULL);
}

static Task *latest_stage(Tasks *tasks, int tid)
{
    GPtrArray *stages =
        g_hash_table_lookup(tasks->stages, GINT_TO_POINTER(tid));

    return stages ? stages->pdata[stages->len - 1] : NULL;
}

/* A COMM of NULL keeps the name. */
static Task *add_stage(Tasks *tasks, int pid, int tid, const SlSpace *space,
                       const char *comm, uint64_t time)
{
    Task *earlier = latest_stage(tasks, tid);
    Task *task = g_new0(Task, 1);

    if (earlier) {
        earlier->later = task;
        comm = comm ? comm : earlier->thread.comm;
    } else {
        g_hash_table_insert(tasks->stages, GINT_TO_POINTER(tid),
                            g_ptr_array_new_with_free_func(g_free));
        comm = comm ? comm : tid ? "[unknown]" : "swapper";
    }
    task->thread = (SlThread){ pid, tid, comm, space };
    task->time = time;
    g_ptr_array_add(g_hash_table_lookup(tasks->stages, GINT_TO_POINTER(tid)),
                    task);
    return task;
}

static Task *add_thread(Tasks *tasks, Process *process, int tid,
                        const char *comm, uint64_t time)
{
    g_hash_table_add(process->tids, GINT_TO_POINTER(tid));
    return add_stage(tasks, process->pid, tid, process->space, comm, time);
}

static void notice_thread(Tasks *tasks, int pid, int tid)
{
    if (pid >= 0 && tid >= 0 && !latest_stage(tasks, tid)) {
        add_thread(tasks, find_process(tasks, pid), tid, NULL, 0);
    }
}

static bool replaces_code(const SlSpace *space, const Mapping *next)
{
    for (size_t i = space->end; i-- > space->first;) {
        const Mapping *old = &g_array_index(space->maps, Mapping, i);

        if (old->start <= next->last && next->start <= old->last) {
            return old->binary != next->binary ||
                   (next->binary &&
                    old->start - old->offset != next->start - next->offset);
        }
    }
    return false;
}

static void add_mmap(Tasks *tasks, const SlRecord *record)
{
    Process *process = find_process(tasks, record->pid);
    Mapping mapping = {
        .offset = record->file_offset,
        .name = record->name,
        .kind = MAPPING_MMAP,
        .levels = LEVELS_HOST,
    };
    GHashTableIter iter;
    void *tid;

    if (!mapping_set_extent(&mapping, record->address, record->size)) {
        return;
    }
    if (!g_str_has_prefix(record->name, "//anon")) {
        mapping.binary =
            image_binary(tasks->image, record->name, record->build_id);
    }
    if (replaces_code(process->space, &mapping)) {
        new_space(tasks, process, process->space->first);
        g_hash_table_iter_init(&iter, process->tids);
        while (g_hash_table_iter_next(&iter, &tid, NULL)) {
            add_stage(tasks, process->pid, GPOINTER_TO_INT(tid), process->space,
                      NULL, record->time);
        }
    }
    g_array_append_val(process->maps, mapping);
    process->space->end++;
    notice_thread(tasks, record->pid, record->tid);
}

static void add_fork(Tasks *tasks, const SlRecord *record)
{
    const Task *parent = latest_stage(tasks, record->other_tid);
    Process *process;

    if (record->pid == record->tid && record->other_pid >= 0) {
        process = new_process(tasks, record->pid,
                              find_process(tasks, record->other_pid));
    } else {
        process = find_process(tasks, record->pid);
    }
    add_thread(tasks, process, record->tid, parent ? parent->thread.comm : NULL,
               record->time);
}

static void add_record(Tasks *tasks, const SlRecord *record)
{
    Process *process = find_process(tasks, record->pid);

    switch (record->kind) {
    case SL_RECORD_EXEC:
        new_space(tasks, process, process->maps->len);
        g_hash_table_remove_all(process->tids);
        add_thread(tasks, process, record->tid, record->name, record->time)
            ->execs = true;
        break;
    case SL_RECORD_COMM:
        add_thread(tasks, process, record->tid, record->name, record->time);
        break;
    case SL_RECORD_FORK:
        add_fork(tasks, record);
        break;
    case SL_RECORD_EXIT:
        g_hash_table_remove(process->tids, GINT_TO_POINTER(record->tid));
        break;
    case SL_RECORD_MMAP:
        add_mmap(tasks, record);
        break;
    default:
        notice_thread(tasks, record->pid, record->tid);
        notice_thread(tasks, record->other_pid, record->other_tid);
    }
}

static void add_anonymous(Tasks *tasks)
{
    size_t n = tasks->image->last_memory + 1;

    tasks->anonymous = g_malloc0_n(n, sizeof(*tasks->anonymous));
    for (unsigned memory = 0; memory < n; memory++) {
        for (unsigned i = 0; i <= N_LEVELS; i++) {
            Anonymous *one = &tasks->anonymous[memory][i];

            one->space =
                (SlSpace){ tasks->image, .level = 1U << i, .memory = memory };
            one->task.thread =
                (SlThread){ -1, -1, i == N_LEVELS ? "[guest]" : "[unknown]",
                            &one->space };
        }
    }
}

Tasks *tasks_new(Image *image, const GArray *records)
{
    Tasks *tasks = g_new0(Tasks, 1);

    tasks->image = image;
    tasks->stages = g_hash_table_new_full(NULL, NULL, NULL,
                                          (GDestroyNotify)g_ptr_array_unref);
    tasks->processes = g_hash_table_new(NULL, NULL);
    tasks->all_processes = g_ptr_array_new_with_free_func(process_free);
    tasks->all_spaces = g_ptr_array_new_with_free_func(g_free);
    g_mutex_init(&tasks->lock);
    add_anonymous(tasks);
    for (size_t i = 0; i < records->len; i++) {
        const SlRecord *record = &g_array_index(records, SlRecord, i);

        if (record->pid >= 0) {
            add_record(tasks, record);
        }
    }
    return tasks;
}

void tasks_free(Tasks *tasks)
{
    g_hash_table_unref(tasks->stages);
    g_hash_table_unref(tasks->processes);
    g_ptr_array_unref(tasks->all_processes);
    g_ptr_array_unref(tasks->all_spaces);
    g_mutex_clear(&tasks->lock);
    g_free(tasks->anonymous);
    g_free(tasks);
}

const Task *tasks_at_level(const Tasks *tasks, unsigned memory, unsigned level)
{
    return &tasks->anonymous[memory][__builtin_ctz(level)].task;
}

const Task *tasks_find(Tasks *tasks, int tid, uint64_t time)
{
    const Task *task = tasks_at_level(tasks, 0, LEVEL_DEFAULT);
    const GPtrArray *stages;

    if (tid < 0) {
        return task;
    }
    g_mutex_lock(&tasks->lock);
    if (!latest_stage(tasks, tid)) {
        add_stage(tasks, tid ? -1 : 0, tid, task->thread.space, NULL, 0);
    }
    stages = g_hash_table_lookup(tasks->stages, GINT_TO_POINTER(tid));
    g_mutex_unlock(&tasks->lock);

    for (task = stages->pdata[0]; task->later && task->later->time <= time;) {
        task = task->later;
    }
    return task;
}
