/*
 * perf.data: the records of tasks and mappings that go with the trace
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <linux/perf_event.h>

#include "decoder/code/kernel.h"
#include "decoder/input/perf-aux.h"

#define MAX_BUILD_ID 20
#define MISC_BUILD_ID_SIZE (1 << 15)

typedef struct PerfData {
    SlRecording *recording;
    PerfAux *aux;
    GHashTable *build_ids; /* by file name; the strings are the recording's */
} PerfData;

/* The string that ends EVENT, from OFFSET on. */
static const char *string_at(PerfData *perf, const PerfEvent *event,
                             size_t offset)
{
    return recording_string(perf->recording, "%.*s",
                            (int)(event->size - offset),
                            (const char *)event->body + offset);
}

static const char *build_id(PerfData *perf, const uint8_t *bytes, size_t size)
{
    g_autofree char *text = build_id_text(bytes, MIN(size, MAX_BUILD_ID));

    return size ? recording_string(perf->recording, "%s", text) : NULL;
}

static SlRecord *add_record(PerfData *perf, const PerfEvent *event,
                            SlRecordKind kind)
{
    SlRecord *record = array_add(perf->recording->records);

    *record = (SlRecord){
        .kind = kind,
        .cpu = event->cpu,
        .pid = event->pid,
        .tid = event->tid,
        .other_pid = -1,
        .other_tid = -1,
        .time = event->time,
    };
    return record;
}

/* For the records that begin with their own process and thread ID. */
static SlRecord *add_task_record(PerfData *perf, const PerfEvent *event,
                                 SlRecordKind kind)
{
    SlRecord *record = add_record(perf, event, kind);

    record->pid = load32(event->body);
    record->tid = load32(event->body + 4);
    return record;
}

static void read_mmap(PerfData *perf, const PerfEvent *event)
{
    bool second = event->type == PERF_RECORD_MMAP2;
    unsigned mode = event->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    const uint8_t *body = event->body;
    SlRecord *record;

    if (event->misc & PERF_RECORD_MISC_MMAP_DATA ||
        mode == PERF_RECORD_MISC_GUEST_KERNEL ||
        mode == PERF_RECORD_MISC_GUEST_USER) {
        return;
    }
    record = add_task_record(perf, event, SL_RECORD_MMAP);
    record->address = load64(body + 8);
    record->size = load64(body + 16);
    record->file_offset = load64(body + 24);
    record->name = string_at(perf, event, second ? 64 : 32);
    if (second && event->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
        record->build_id = build_id(perf, body + 36, body[32]);
    }
}

static void read_fork(PerfData *perf, const PerfEvent *event)
{
    SlRecord *record = add_record(
        perf, event,
        event->type == PERF_RECORD_FORK ? SL_RECORD_FORK : SL_RECORD_EXIT);

    record->pid = load32(event->body);
    record->other_pid = load32(event->body + 4);
    record->tid = load32(event->body + 8);
    record->other_tid = load32(event->body + 12);
    /* perf made this one up for a task that was already running. */
    if (event->type == PERF_RECORD_FORK &&
        event->misc & PERF_RECORD_MISC_FORK_EXEC) {
        record->other_pid = record->other_tid = -1;
    }
}

static void read_switch(PerfData *perf, const PerfEvent *event)
{
    SlRecord *record = add_record(perf, event,
                                  event->misc & PERF_RECORD_MISC_SWITCH_OUT
                                      ? SL_RECORD_SWITCH_OUT
                                      : SL_RECORD_SWITCH_IN);

    if (event->type == PERF_RECORD_SWITCH_CPU_WIDE) {
        record->other_pid = load32(event->body);
        record->other_tid = load32(event->body + 4);
    }
}

static void read_comm(PerfData *perf, const PerfEvent *event)
{
    bool exec = event->misc & PERF_RECORD_MISC_COMM_EXEC;

    add_task_record(perf, event, exec ? SL_RECORD_EXEC : SL_RECORD_COMM)->name =
        string_at(perf, event, 8);
}

static void read_trace_start(PerfData *perf, const PerfEvent *event)
{
    add_task_record(perf, event, SL_RECORD_TRACE_START);
}

static void read_lost(PerfData *perf, const PerfEvent *event)
{
    add_record(perf, event, SL_RECORD_LOST)->size = load64(event->body + 8);
}

static void read_build_id(PerfData *perf, const PerfEvent *event)
{
    const uint8_t *id = event->body + 4;
    size_t size =
        event->misc & MISC_BUILD_ID_SIZE ? id[MAX_BUILD_ID] : MAX_BUILD_ID;

    g_hash_table_insert(perf->build_ids, (void *)string_at(perf, event, 28),
                        (void *)build_id(perf, id, size));
}

static void read_clock(PerfData *perf, const PerfEvent *event)
{
    const uint8_t *body = event->body;
    bool narrow = event->size >= 42 && body[41];

    perf->recording->clock = (Clock){
        .valid = load64(body) < 64 && load64(body + 8),
        .shift = load64(body),
        .mult = load64(body + 8),
        .zero = load64(body + 16),
        .cycles = narrow ? load64(body + 24) : 0,
        .mask = narrow ? load64(body + 32) : UINT64_MAX,
    };
}

static bool read_event(void *opaque, const PerfEvent *event, GError **error)
{
    static const struct {
        void (*read)(PerfData *perf, const PerfEvent *event);
        size_t min_size;
    } readers[] = {
        [PERF_RECORD_MMAP] = { read_mmap, 32 },
        [PERF_RECORD_MMAP2] = { read_mmap, 64 },
        [PERF_RECORD_COMM] = { read_comm, 8 },
        [PERF_RECORD_FORK] = { read_fork, 16 },
        [PERF_RECORD_EXIT] = { read_fork, 16 },
        [PERF_RECORD_SWITCH] = { read_switch, 0 },
        [PERF_RECORD_SWITCH_CPU_WIDE] = { read_switch, 8 },
        [PERF_RECORD_ITRACE_START] = { read_trace_start, 8 },
        [PERF_RECORD_LOST] = { read_lost, 16 },
        [PERF_USER_HEADER_BUILD_ID] = { read_build_id, 28 },
        [PERF_USER_TIME_CONV] = { read_clock, 24 },
    };
    PerfData *perf = opaque;

    if (event->type < G_N_ELEMENTS(readers) && readers[event->type].read &&
        event->size >= readers[event->type].min_size) {
        readers[event->type].read(perf, event);
    }
    return perf_aux_event(perf->aux, event, error);
}

static int compare_records(const void *a, const void *b)
{
    return compare64(((const SlRecord *)a)->time, ((const SlRecord *)b)->time);
}

bool perf_data_read(SlRecording *recording, GBytes *data, const char *directory,
                    const SlOpenOptions *options, GError **error)
{
    g_autoptr(GHashTable) build_ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(PerfAux) aux = perf_aux_new(recording);
    PerfData perf = { recording, aux, build_ids };
    GArray *records = recording->records;

    if (!perf_file_walk(recording, data, read_event, &perf, error) ||
        !perf_aux_finish(aux, error)) {
        return false;
    }
    g_array_sort(records, compare_records);
    for (size_t i = 0; i < records->len; i++) {
        SlRecord *record = &g_array_index(records, SlRecord, i);

        if (record->kind == SL_RECORD_MMAP && !record->build_id) {
            record->build_id = g_hash_table_lookup(
                build_ids, kernel_is_text(record) ? KERNEL_NAME : record->name);
        }
    }
    return kernel_add(recording->image, records, directory, options, error);
}
