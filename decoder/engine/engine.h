/*
 * The interface of an engine, which decodes one source from an A-sync on
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_ENGINE_ENGINE_H
#define DECODER_ENGINE_ENGINE_H

#include "decoder/engine/flow.h"
#include "decoder/input/window.h"

typedef struct Engine Engine;

struct Engine {
    /* Forget the trace so far; an A-sync comes next. */
    void (*reset)(Engine *engine);
    /*
     * Decode until the flow is full, or until the window has no whole packet
     * left. After a loss the window stands where the search should begin.
     */
    void (*decode)(Engine *engine, Window *window);
    /* No more bytes will come: add what can still be said. */
    void (*finish)(Engine *engine, Window *window);
    void (*free)(Engine *engine);
};

Engine *opencsd_engine_new(const SlSource *source, Flow *flow, GError **error);

static inline bool source_is_etm4(const SlSource *source)
{
    return source->protocol == SL_PROTOCOL_ETMV4 ||
           source->protocol == SL_PROTOCOL_ETE;
}

/* Of ETMv4 or ETE: 0x42 is ETMv4.2, and 0x51 is ETE 1.1. */
static inline unsigned source_version(const SlSource *source)
{
    return source->protocol == SL_PROTOCOL_ETE
               ? 0x50 | bit_field(source->devarch, 16, 4)
               : bit_field(source->idr1, 4, 8);
}

/* 'A', 'R' or 'M'. */
char source_profile(const SlSource *source);

#endif
