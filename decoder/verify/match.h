/*
 * Match one CPU's decoded elements with its path in the reference.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef VERIFY_MATCH_H
#define VERIFY_MATCH_H

#include "decoder/verify/code.h"
#include "decoder/verify/scope.h"

/* Kinds of element that stand for what the recording says around the trace. */
enum {
    ELEMENT_CHUNK = 0x80, /* chunk number VALUE begins */
    ELEMENT_LOSS,         /* trace may be missing here */
    ELEMENT_END,
    ELEMENT_TIME_REVERSED, /* timestamp VALUE is below an earlier one */
};

/* What the trace allows to be left out before its next instruction. */
typedef enum Gap {
    GAP_NONE,
    GAP_OPTIONAL, /* what did not have to be traced */
    GAP_LOSS,     /* anything */
    GAP_KINDS,
} Gap;

/* How far both sides have been matched. It may be copied, to try a way on. */
typedef struct Position {
    Walk walk;
    uint64_t next; /* the number of the next element */
    Gap gap;
    const SlChunk *chunk;
    const SlSpace *space;
    SlContext context;
    /* Its IDs may still be traced, until the next synchronisation. */
    const RefContext *unsynchronised;
    uint64_t decoded, lost, changed, exceptions;
} Position;

typedef enum Fault {
    FAULT_NONE,
    FAULT_FLOW,      /* the element is not what happened next */
    FAULT_NOT_OWED,  /* it is, but it was not to be traced */
    FAULT_DIRECTION, /* a branch has the wrong atom */
    FAULT_OPCODE,
    FAULT_CONTEXT,
    FAULT_DAMAGE, /* the element is itself an error */
} Fault;

typedef struct Difference {
    Fault fault;
    Position at; /* where the sides part, perhaps within the next element */
} Difference;

typedef struct Matcher Matcher;

/* Chunks are numbered by their place in CHUNKS. */
Matcher *matcher_new(const Scope *scope, unsigned cpu, CodeCheck *code,
                     const GPtrArray *chunks, bool bare);
void matcher_free(Matcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matcher, matcher_free)

/* Queue elements. The last of all is an ELEMENT_END. */
void matcher_add(Matcher *matcher, const SlElement *elements, size_t n);

/* Match as much of the queue as is safe to. False once the sides differ. */
bool matcher_run(Matcher *matcher);

const Position *matcher_position(const Matcher *matcher);
const Difference *matcher_difference(const Matcher *matcher);

/* Element NUMBER, or NULL. A few are kept from before the position. */
const SlElement *matcher_element(const Matcher *matcher, uint64_t number);

/* What ADDRESS held when it next ran, after all that has been queued. */
bool matcher_next_opcode(Matcher *matcher, uint64_t address, uint32_t *opcode);

#endif
