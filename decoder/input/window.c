/*
 * A sliding view of the bytes that one source put into a chunk
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/input/window.h"

#define IGNORE_PACKET 0x70

static bool is_framed(const Window *window)
{
    return window->frames.framing != SL_FRAMING_NONE;
}

void window_start(Window *window, const SlChunk *chunk)
{
    window->source = *chunk->source;
    window->start_offset = 0;
    if (!chunk->size) {
        window->frames = (Frames){ 0 };
    } else {
        frames_start(&window->frames, chunk);
    }
    window->start = window->next = window->end = window->buffer;
    if (chunk->size && !is_framed(window)) {
        window->start = window->next = chunk->data;
        window->end = chunk->data + chunk->size;
    }
}

bool window_refill(Window *window)
{
    size_t kept = window->end - window->next;
    size_t added;

    if (!is_framed(window)) {
        return false;
    }
    window->start_offset = window_offset(window, window->next);
    memmove(window->buffer, window->next, kept);
    added = frames_read(&window->frames, window->source.trace_id,
                        window->buffer + kept, sizeof(window->buffer) - kept);
    window->next = window->buffer;
    window->end = window->buffer + kept + added;
    return added;
}

bool window_pass_barrier(Window *window)
{
    bool at_barrier = window->frames.at_barrier;

    window->next = window->end;
    window->frames.at_barrier = false;
    return at_barrier;
}

static void skip_padding(Window *window, const uint8_t *limit)
{
    while (window->next < limit &&
           (*window->next == 0 || *window->next == IGNORE_PACKET)) {
        window->next++;
    }
}

/* STM's A-sync need not start on a byte, so its engine looks for it. */
bool window_seek_sync(Window *window, uint64_t *skipped)
{
    static const uint8_t async[12] = { [11] = 0x80 };
    SlProtocol protocol = window->source.protocol;
    size_t length = protocol < SL_PROTOCOL_ETMV4 ? 6 : sizeof(async);
    const uint8_t *found;
    bool more = true;

    *skipped = 0;
    if (protocol == SL_PROTOCOL_STM) {
        return window->next < window->end || window_refill(window);
    }
    for (;;) {
        size_t left = window->end - window->next;
        const uint8_t *limit;

        found =
            memmem(window->next, left, async + sizeof(async) - length, length);
        /* An A-sync may begin in the last bytes and end after a refill. */
        limit = found ? found : window->end - (more ? MIN(left, length) : 0);
        if (!*skipped) {
            skip_padding(window, limit);
        }
        *skipped += limit - window->next;
        window->next = limit;
        if (found || !more) {
            return found;
        }
        more = window_refill(window);
    }
}

size_t window_progress(const Window *window)
{
    return is_framed(window) ? window->frames.next - window->frames.start
                             : window->next - window->start;
}
