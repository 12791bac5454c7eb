/*
 * What both engines write to and read from: the batch, the thread and its code
 *
 * The thread and its address space change only at a context, because OpenCSD
 * reads code ahead of every other element.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/engine/flow.h"

SlElement *flow_reserve(Flow *flow, size_t n)
{
    if (flow->n_elements + n > flow->capacity) {
        flow->capacity = 2 * (flow->n_elements + n);
        flow->elements = g_renew(SlElement, flow->elements, flow->capacity);
    }
    return flow->elements + flow->n_elements;
}

SlElement *flow_add(Flow *flow, SlElementKind kind, uint64_t offset)
{
    SlElement *element = flow_reserve(flow, 1);

    flow->n_elements++;
    memset(element, 0, sizeof(*element));
    element->kind = kind;
    element->offset = offset;
    return element;
}

static const Task *next_exec(const Flow *flow, const Task *task)
{
    task = task->later;
    while (task && !task->execs && task->time <= flow->chunk->end_time) {
        task = task->later;
    }
    return task && task->time <= flow->chunk->end_time ? task : NULL;
}

static void set_task(Flow *flow, uint64_t offset, const Task *task)
{
    if (task != flow->task) {
        flow->task = task;
        flow->under_way = false;
        flow->region = (Region){ .start = 1 };
        flow_add(flow, SL_ELEMENT_THREAD, offset)->thread = &task->thread;
    }
    flow->context_offset = offset;
    flow->may_have_execd = next_exec(flow, task);
}

static const Task *task_at_level(const Flow *flow, unsigned level)
{
    return tasks_at_level(flow->recording->tasks, flow->chunk->source->memory,
                          level);
}

static const Task *find_task(const Flow *flow, int tid)
{
    return tid < 0 ? task_at_level(flow, LEVEL_DEFAULT)
                   : tasks_find(flow->recording->tasks, tid, flow->time);
}

void flow_start(Flow *flow, const SlChunk *chunk)
{
    flow->chunk = chunk;
    flow->time = chunk->start_time;
    flow->n_elements = 0;
    flow->lost = false;
    flow->task = NULL;
    set_task(flow, 0, find_task(flow, chunk->tid));
}

static const Task *task_of(Flow *flow, const SlContext *context)
{
    const SlRecording *recording = flow->recording;
    const Task *task = flow->task;
    int tid = task->thread.tid;

    if (recording->image->by_level) {
        return task_at_level(flow,
                             LEVEL(context->security & 3,
                                   context->el < 0 ? 1 : context->el & 3));
    }
    if (recording->tid_field == TID_IN_VMID && context->el == 1) {
        return task_at_level(flow, LEVEL_GUEST);
    }
    if (recording->tid_field == TID_IN_VMID && context->has_vmid) {
        tid = context->vmid;
    } else if (recording->tid_field == TID_IN_CONTEXT_ID &&
               context->has_context_id) {
        tid = context->context_id;
    }
    /* Only user code keeps within the records of its thread. */
    if (context->el == 0 && (tid != task->thread.tid || task->later)) {
        uint64_t earliest = switches_earliest(
            recording->switches, flow->chunk->cpu, tid, flow->time);

        flow->time = earliest <= flow->chunk->end_time ? earliest : flow->time;
    }
    if (tid >= 0 && tid == task->thread.tid &&
        (!task->later || task->later->time > flow->time)) {
        return task;
    }
    return find_task(flow, tid);
}

void flow_add_context(Flow *flow, uint64_t offset, const SlContext *context)
{
    SlContext *copy = &flow_add(flow, SL_ELEMENT_CONTEXT, offset)->context;

    /* Field by field, to keep the padding zero. */
    copy->context_id = context->context_id;
    copy->vmid = context->vmid;
    copy->has_context_id = context->has_context_id;
    copy->has_vmid = context->has_vmid;
    copy->aarch64 = context->aarch64;
    copy->el = context->el;
    copy->security = context->security;
    set_task(flow, offset, task_of(flow, context));
}

void flow_add_timestamp(Flow *flow, uint64_t offset, uint64_t timestamp,
                        uint32_t cycles)
{
    SlElement *element = flow_add(flow, SL_ELEMENT_TIMESTAMP, offset);
    uint64_t time;

    element->value = timestamp;
    element->count = cycles;
    if (sl_recording_time(flow->recording, timestamp, &time)) {
        flow->time = MAX(flow->time, MIN(time, flow->chunk->end_time));
    }
}

void flow_lose_sync(Flow *flow, uint64_t offset, SlLossCause cause)
{
    flow_add(flow, SL_ELEMENT_SYNC_LOST, offset)->value = cause;
    flow->lost = true;
}

/* The exec after which ADDRESS first has code, if it has none now. */
static const Task *exec_that_maps(const Flow *flow, uint64_t address)
{
    const SlSpace *now = flow->task->thread.space;
    const Task *exec = NULL, *next = flow->task;
    size_t index;

    if (!space_find_mapping(now, address, &index)) {
        return NULL;
    }
    while ((next = next_exec(flow, next)) &&
           next->thread.space->maps == now->maps &&
           next->thread.space->first <= index) {
        exec = next;
    }
    return exec;
}

/*
 * Timestamps come late or not at all, but an exec shows in the trace itself:
 * the kernel returns to code that only the new program has, or to its entry.
 */
void flow_resume(Flow *flow, uint64_t address)
{
    const Task *exec, *next = next_exec(flow, flow->task);
    bool own_start;

    flow->may_have_execd = false;
    if (address >= flow->recording->image->kernel_start) {
        return;
    }
    /* Without ASLR, both programs may start at the same address. */
    own_start = !flow->under_way && flow->task->execs &&
                space_starts_at(flow->task->thread.space, address);
    exec = exec_that_maps(flow, address);
    if (!exec && !own_start && space_starts_at(next->thread.space, address)) {
        exec = next;
    }
    if (exec) {
        flow->time = MAX(flow->time, exec->time);
        set_task(flow, flow->context_offset, exec);
        flow->may_have_execd = false;
    } else {
        flow->under_way = !own_start;
    }
}

bool flow_fetch_slowly(Flow *flow, uint64_t address, uint32_t *opcode)
{
    Region *region = &flow->region;
    uint8_t bytes[4] = { 0 };
    bool found = true;

    /* Byte by byte, since an instruction may straddle two mappings. */
    for (size_t i = 0; found && i < sizeof(bytes); i++) {
        if (address + i < region->start || address + i > region->last) {
            space_region(flow->task->thread.space, address + i, region);
        }
        found = region->code;
        bytes[i] = found ? region->code[address + i - region->start] : 0;
    }
    *opcode = load32(bytes);
    if (flow->hook) {
        return flow->hook(flow->hook_opaque, &flow->task->thread, address,
                          opcode, found);
    }
    return found;
}
