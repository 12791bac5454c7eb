/*
 * The CoreSight formatter's frames, taken apart
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_INPUT_FRAMES_H
#define DECODER_INPUT_FRAMES_H

#include "decoder/util.h"

#define FRAME_SIZE 16
#define N_TRACE_IDS 128

typedef struct Frames {
    const uint8_t *start, *next, *end;
    SlFraming framing;
    uint8_t id;      /* whose bytes come next; 0, no source's, until named */
    bool at_barrier; /* reading has stopped where Linux marked a loss */
} Frames;

void frames_start(Frames *frames, const SlChunk *chunk);

/*
 * Copy out the bytes of trace ID, until a barrier, the end, or until fewer than
 * FRAME_SIZE of SIZE are left. Returns how many.
 */
size_t frames_read(Frames *frames, uint8_t id, uint8_t *out, size_t size);

/* Mark each trace ID that CHUNK's frames name. */
void frames_find_ids(const SlChunk *chunk, bool found[N_TRACE_IDS]);

#endif
