/*
 * All streams of a recording merged in time order
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_SAMPLE_TIMELINE_H
#define DECODER_SAMPLE_TIMELINE_H

#include "decoder/sample/pass.h"

/* Elements of one stream, during which no other stream has any. */
typedef struct Run {
    size_t lane; /* the stream's index */
    const SlChunk *chunk;
    const SlElement *elements;
    size_t n;
    bool ends_chunk, ends_stream;
    uint64_t time; /* of the first element; 0 if timeless */
    double pace;   /* time per instruction */
} Run;

typedef struct Timeline Timeline;

Timeline *timeline_new(Pass *pass, SlRecording *recording, bool timeless);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* Valid until the next call; NULL at the end. */
const Run *timeline_next(Timeline *timeline);

/* Whether the trace has timestamps, and whether they give nanoseconds. */
bool recording_is_timed(const SlRecording *recording);
bool recording_has_clock(const SlRecording *recording);

/* The time after the first N instructions of RUN. */
static inline uint64_t run_time(const Run *run, uint64_t n)
{
    return run->time + (int64_t)((double)(int64_t)n * run->pace);
}

#endif
