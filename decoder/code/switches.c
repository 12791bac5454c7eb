/*
 * When each thread was on each CPU, from perf's records of switches
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/code/switches.h"

typedef struct Switch {
    uint64_t time;
    bool in;
} Switch;

static uint64_t key_of(int cpu, int tid)
{
    return (uint64_t)cpu << 32 | (uint32_t)tid;
}

Switches *switches_new(const GArray *records)
{
    Switches *switches = g_hash_table_new_full(
        g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)g_array_unref);

    for (size_t i = 0; i < records->len; i++) {
        const SlRecord *record = &g_array_index(records, SlRecord, i);
        uint64_t key = key_of(record->cpu, record->tid);
        bool in = record->kind == SL_RECORD_SWITCH_IN;
        GArray *list;

        /* With a gap, a thread might seem to have been away when it was not. */
        if (record->kind == SL_RECORD_LOST) {
            g_hash_table_remove_all(switches);
            break;
        }
        if (record->cpu < 0 || (!in && record->kind != SL_RECORD_SWITCH_OUT)) {
            continue;
        }
        list = g_hash_table_lookup(switches, &key);
        if (!list) {
            list = array_new(Switch);
            g_hash_table_insert(switches, g_memdup2(&key, sizeof(key)), list);
        }
        *(Switch *)array_add(list) = (Switch){ record->time, in };
    }
    return switches;
}

uint64_t switches_earliest(Switches *switches, int cpu, int tid, uint64_t time)
{
    uint64_t key = key_of(cpu, tid);
    const GArray *list = g_hash_table_lookup(switches, &key);
    size_t n;

    if (!list) {
        return time;
    }
    /* A thread that exits leaves no record of going, and its ID may return. */
    n = array_count_below(list, offsetof(Switch, time), time + 1);
    if (n == list->len || !g_array_index(list, Switch, n).in ||
        (n && g_array_index(list, Switch, n - 1).in)) {
        return time;
    }
    return g_array_index(list, Switch, n).time;
}
