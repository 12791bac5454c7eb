/*
 * What had to be traced, what might be, and what must not be.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef VERIFY_SCOPE_H
#define VERIFY_SCOPE_H

#include "decoder/verify/reference.h"
#include "decoder/verify/task-set.h"

typedef enum Duty {
    DUTY_NEVER,
    /* Only within a range that also holds something of a higher duty. */
    DUTY_ALONGSIDE,
    DUTY_MAY,
    DUTY_MUST,
} Duty;

typedef struct Scope Scope;

Scope *scope_new(SlRecording *recording, const Reference *reference,
                 const VerifyOptions *options, GError **error);
void scope_free(Scope *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scope, scope_free)

/*
 * One CPU's path in steps that each have one duty. It may be copied. A step
 * of instructions is the first SIZE bytes of the cursor's.
 */
typedef struct Walk {
    RefCursor at;
    uint32_t size;
    Duty duty;

    const Scope *scope;
    unsigned cpu;
    const RefContext *context; /* that the next three were worked out for */
    Duty context_duty;
    bool needs_window;
    const GArray *filters;
    bool in_window;        /* the driver has started the event */
    uint64_t window_opens; /* where it returns to from starting it, or 0 */
    Duty started;          /* the duty that start and stop points leave */
    FilterAction point;    /* the step is such a point */
} Walk;

/* Go to the first step of CPU. */
void walk_init(Walk *walk, const Scope *scope, unsigned cpu);

/* Pass SIZE bytes of the step, or the exception. */
void walk_advance(Walk *walk, unsigned size);

/*
 * While the context stays, blocks have the duty of this one, up to one that is
 * at a turning point. So they may be passed with the cursor alone.
 */
typedef struct Span {
    uint64_t turning_points[3];
} Span;

/* False if the step is not a whole block that may be traced, or is filtered. */
bool walk_begin_span(const Walk *walk, Span *span);

static inline bool span_ends_at(const Span *span, uint64_t pc)
{
    return pc == span->turning_points[0] || pc == span->turning_points[1] ||
           pc == span->turning_points[2];
}

/* Go on from the whole block that AT has found in the span. */
void walk_end_span(Walk *walk, RefCursor at);

#endif
