/*
 * What both engines write to and read from: the batch, the thread and its code
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_ENGINE_FLOW_H
#define DECODER_ENGINE_FLOW_H

#include "decoder/code/tasks.h"
#include "decoder/input/recording.h"

/* An engine stops near this many elements, so that a batch stays in cache. */
#define BATCH_SIZE 512

typedef struct Flow {
    SlRecording *recording;
    const SlChunk *chunk;

    SlElement *elements;
    size_t n_elements, capacity;
    bool lost; /* SL_ELEMENT_SYNC_LOST was the last to be added */

    const Task *task;
    uint64_t context_offset; /* of the last context */
    uint64_t time;           /* it is no earlier than this */
    bool may_have_execd;     /* the next code to run may be a new program's */
    bool under_way;          /* TASK has run other code than its entry point */
    Region region;           /* where the last instruction was read */

    SlCodeHook *hook;
    void *hook_opaque;
} Flow;

void flow_start(Flow *flow, const SlChunk *chunk);

/* Make room for N more elements and return the first. */
SlElement *flow_reserve(Flow *flow, size_t n);

/* Add an element that is otherwise zero. It moves when another is added. */
SlElement *flow_add(Flow *flow, SlElementKind kind, uint64_t offset);

void flow_add_context(Flow *flow, uint64_t offset, const SlContext *context);
void flow_add_timestamp(Flow *flow, uint64_t offset, uint64_t timestamp,
                        uint32_t cycles);
void flow_lose_sync(Flow *flow, uint64_t offset, SlLossCause cause);

/*
 * If MAY_HAVE_EXECD is set, call this before reading code at ADDRESS. It may
 * change the task.
 */
void flow_resume(Flow *flow, uint64_t address);

bool flow_fetch_slowly(Flow *flow, uint64_t address, uint32_t *opcode);

/* Read four bytes of code. */
static inline bool flow_fetch(Flow *flow, uint64_t address, uint32_t *opcode)
{
    const Region *region = &flow->region;

    if (region->code && !flow->hook && address >= region->start &&
        address < region->last && region->last - address >= 3) {
        *opcode = load32(region->code + (address - region->start));
        return true;
    }
    return flow_fetch_slowly(flow, address, opcode);
}

/* Whether the engine should hand back what it has before the next packet. */
static inline bool flow_is_full(const Flow *flow)
{
    return flow->lost || flow->n_elements >= (flow->hook ? 1 : BATCH_SIZE);
}

#endif
