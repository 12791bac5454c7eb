/*
 * The CoreSight formatter's frames, taken apart
 *
 * An odd byte is data. An even byte names a trace ID if its bit 0 is set, and
 * is otherwise data whose bit 0 is in the frame's last byte. For an ID, the bit
 * in the last byte says that one more byte belongs to the previous ID.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/input/frames.h"

#define FULL_SYNC 0x7fffffff
#define HALF_SYNC 0x7fff
#define BARRIER_HALF UINT64_C(0x7fffffff7fffffff)

/* Bit 0 of the even bytes in half a frame. */
#define ID_BITS UINT64_C(0x0001000100010001)

/* DSTREAM ends each block with eight bytes of its own. */
#define DSTREAM_BLOCK 512
#define DSTREAM_DATA 504

void frames_start(Frames *frames, const SlChunk *chunk)
{
    static const uint8_t sync[] = { 0xff, 0xff, 0xff, 0x7f };

    *frames = (Frames){
        .start = chunk->data,
        .next = chunk->data,
        .end = chunk->data + chunk->size,
        .framing = chunk->framing,
    };
    if (chunk->framing > SL_FRAMING_MEMORY && chunk->size) {
        const uint8_t *first =
            memmem(chunk->data, chunk->size, sync, sizeof(sync));

        frames->next = first ? first : frames->end;
    }
}

/* A port sends half syncs anywhere, and full ones between frames. */
static const uint8_t *gather_frame(Frames *frames, uint8_t *frame)
{
    size_t n = 0;

    for (; n < FRAME_SIZE && frames->end - frames->next >= 2;
         frames->next += 2) {
        uint16_t half = load16(frames->next);

        if (frames->framing == SL_FRAMING_DSTREAM &&
            (frames->next - frames->start) % DSTREAM_BLOCK >= DSTREAM_DATA) {
            continue;
        }
        if (half == (uint16_t)FULL_SYNC) {
            n = 0;
        } else if (half != HALF_SYNC) {
            memcpy(frame + n, frames->next, 2);
            n += 2;
        }
    }
    return n == FRAME_SIZE ? frame : NULL;
}

static const uint8_t *next_frame(Frames *frames, uint8_t *buffer)
{
    if (frames->framing != SL_FRAMING_MEMORY) {
        return gather_frame(frames, buffer);
    }
    if (frames->end - frames->next < FRAME_SIZE) {
        return NULL;
    }
    frames->next += FRAME_SIZE;
    return frames->next - FRAME_SIZE;
}

static bool names_an_id(const uint8_t *frame)
{
    return (load64(frame) | load64(frame + 8)) & ID_BITS;
}

/* Give four even bytes their bit 0, from the four bits of LOW_BITS. */
static void unpack_half(const uint8_t *half, uint64_t low_bits, uint8_t *out)
{
    uint64_t spread = low_bits * UINT64_C(0x0000200040008001) & ID_BITS;
    uint64_t bytes = GUINT64_TO_LE(load64(half) | spread);

    memcpy(out, &bytes, sizeof(bytes));
}

static size_t unpack_mixed(Frames *frames, const uint8_t *frame, uint8_t id,
                           uint8_t *out)
{
    unsigned flags = frame[FRAME_SIZE - 1];
    uint8_t current = frames->id;
    size_t n = 0;

    for (size_t i = 0; i < FRAME_SIZE; i += 2, flags >>= 1) {
        uint8_t odd_owner = current;

        if (frame[i] & 1) {
            current = frame[i] >> 1;
            odd_owner = flags & 1 ? odd_owner : current;
        } else if (current == id) {
            out[n++] = frame[i] | (flags & 1);
        }
        if (odd_owner == id && i < FRAME_SIZE - 2) {
            out[n++] = frame[i + 1];
        }
    }
    frames->id = current;
    return n;
}

size_t frames_read(Frames *frames, uint8_t id, uint8_t *out, size_t size)
{
    uint8_t buffer[FRAME_SIZE];
    const uint8_t *frame;
    size_t n = 0;

    while (id && !frames->at_barrier && size - n >= FRAME_SIZE &&
           (frame = next_frame(frames, buffer))) {
        if (!names_an_id(frame)) {
            unpack_half(frame, frame[FRAME_SIZE - 1] & 0xf, out + n);
            unpack_half(frame + 8, frame[FRAME_SIZE - 1] >> 4, out + n + 8);
            n += frames->id == id ? FRAME_SIZE - 1 : 0;
        } else if (load64(frame) == BARRIER_HALF &&
                   load64(frame + 8) == BARRIER_HALF) {
            frames->at_barrier = true;
            frames->id = 0;
        } else {
            n += unpack_mixed(frames, frame, id, out + n);
        }
    }
    return n;
}

void frames_find_ids(const SlChunk *chunk, bool found[N_TRACE_IDS])
{
    uint8_t buffer[FRAME_SIZE];
    const uint8_t *frame;
    Frames frames;

    frames_start(&frames, chunk);
    while ((frame = next_frame(&frames, buffer))) {
        for (size_t i = 0; names_an_id(frame) && i < FRAME_SIZE; i += 2) {
            found[frame[i] >> 1] |= frame[i] & 1;
        }
    }
}
