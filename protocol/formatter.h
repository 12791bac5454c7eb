/*
 * The CoreSight trace formatter: it packs the bytes of several sources, with
 * their trace IDs, into frames of 16 bytes.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef PROTOCOL_FORMATTER_H
#define PROTOCOL_FORMATTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FORMATTER_FRAME_SIZE 16
#define FORMATTER_NULL_ID 0x00
#define FORMATTER_TRIGGER_ID 0x7d

/* The most that a call with @len bytes of trace can write. */
#define FORMATTER_BOUND(len) (((len) / 14 + 2) * FORMATTER_FRAME_SIZE)

/* All zeros is the initial state. */
typedef struct Formatter {
    /* The frame so far. Bit 0 of an even byte is its bit for byte 15. */
    uint8_t bytes[FORMATTER_FRAME_SIZE];
    /* 1 where that byte is an ID. */
    uint8_t is_id[FORMATTER_FRAME_SIZE];
    /* Less than FORMATTER_FRAME_SIZE; if formatted, less than 15. */
    uint8_t fill;
    /* The ID that the next byte would be taken to have. */
    uint8_t id;
    /* Frames completed since one named an ID. */
    uint8_t age;
    /* Pass bytes through with no IDs. Change it only after formatter_pad(). */
    bool bypass;
} Formatter;

/* Take @len bytes. Write the frames that they complete, and return the size. */
size_t formatter_put(Formatter *f, uint8_t id, const uint8_t *data, size_t len,
                     uint8_t *out);

/*
 * End the stream so that all of it is out, and so that zeros after it are not
 * taken for trace. @out has room for FORMATTER_BOUND(0).
 */
size_t formatter_pad(Formatter *f, uint8_t *out);

#endif
