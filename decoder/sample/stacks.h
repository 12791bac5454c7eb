/*
 * Each thread's call stack, rebuilt from its calls, returns and exceptions
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_SAMPLE_STACKS_H
#define DECODER_SAMPLE_STACKS_H

#include "decoder/sample/functions.h"
#include "decoder/sample/timeline.h"

typedef struct Frame {
    Function *function;
    uint64_t return_address; /* 0 if it is not known */
    int8_t el;               /* for an exception, the level that it left */
    bool is_exception;
    uint64_t instructions; /* that ran in this frame itself */
    void *cookie;          /* the client's */
} Frame;

/* What the last range left undone until the next shows where it went. */
typedef enum Pending {
    PENDING_NOTHING,
    PENDING_JUMP,
    PENDING_CALL,
    PENDING_RETURN,
    PENDING_HANDLER,
    PENDING_EXCEPTION_RETURN,
} Pending;

typedef struct Stack {
    const SlThread *thread;
    int cpu;
    /* Never runs backwards. If the trace is timeless: instructions so far. */
    uint64_t time;
    Frame *frames; /* outermost first */
    size_t depth, capacity;
    void *cookie; /* the client's */

    Pending pending;
    uint64_t link; /* the return address of a pending call */
    bool execd;    /* its user frames belong to a program that is gone */
} Stack;

/*
 * Each is called with the frame in question on top, and either may be NULL.
 * Every frame that is entered is left, the last ones after the trace has ended.
 */
typedef struct StackClient {
    void (*enter)(void *opaque, Stack *stack);
    void (*leave)(void *opaque, Stack *stack);
    void *opaque;
} StackClient;

void stacks_run(Pass *pass, SlRecording *recording, bool timeless,
                Functions *functions, const StackClient *client);

static inline Frame *stack_top(const Stack *stack)
{
    return &stack->frames[stack->depth - 1];
}

#endif
