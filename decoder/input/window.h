/*
 * A sliding view of the bytes that one source put into a chunk
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_INPUT_WINDOW_H
#define DECODER_INPUT_WINDOW_H

#include "decoder/input/frames.h"

typedef struct Window {
    /* start <= next <= end. The reader moves NEXT, forwards or back. */
    const uint8_t *start, *next, *end;
    uint64_t start_offset;

    SlSource source;
    Frames frames;
    uint8_t buffer[16 << 10]; /* unused without frames */
} Window;

void window_start(Window *window, const SlChunk *chunk);

/* Extend END, keeping what follows NEXT. False at a barrier or the end. */
bool window_refill(Window *window);

/* After a failed refill: drop what is left. True if it was at a barrier. */
bool window_pass_barrier(Window *window);

/*
 * Move to the next A-sync; false if a barrier or the end comes first. *SKIPPED
 * is the number of bytes passed, less the padding that they start with.
 */
bool window_seek_sync(Window *window, uint64_t *skipped);

/* How many bytes of the chunk's data have been used, frames included. */
size_t window_progress(const Window *window);

static inline uint64_t window_offset(const Window *window, const uint8_t *byte)
{
    return window->start_offset + (byte - window->start);
}

#endif
