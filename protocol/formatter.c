/*
 * The CoreSight trace formatter.
 *
 * Odd bytes of a frame are data. An even byte is an ID if its bit 0 is set, and
 * otherwise data. Byte 15 has one more bit for each even byte: bit 0 of the
 * data or, for an ID, whether the next byte still belongs to the previous one.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>
#include "protocol/formatter.h"

#define PAYLOAD (FORMATTER_FRAME_SIZE - 1)
/* After a wrap, a decoder can use nothing until it has seen an ID. */
#define FRAMES_PER_ID 8

static uint64_t little_endian(uint64_t word)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return __builtin_bswap64(word);
#else
    return word;
#endif
}

static uint64_t load(const uint8_t *p)
{
    uint64_t word;

    memcpy(&word, p, sizeof(word));
    return little_endian(word);
}

static void store(uint8_t *p, uint64_t word)
{
    word = little_endian(word);
    memcpy(p, &word, sizeof(word));
}

#define EVEN_BIT0 0x0001000100010001ULL

/* Bits 0, 16, 32 and 48 of @word, side by side. */
static uint64_t gather(uint64_t word)
{
    return (word & EVEN_BIT0) * 0x0001000200040008ULL >> 48;
}

/* Make a frame of the first 15 of 16 readable @bytes. */
static inline void seal(const uint8_t *bytes, const uint8_t *is_id,
                        uint8_t *out)
{
    uint64_t low = load(bytes), high = load(bytes + 8) & (UINT64_MAX >> 8);
    uint64_t flags = gather(low) | gather(high) << 4;

    store(out, (low & ~EVEN_BIT0) | load(is_id));
    store(out + 8, (high & ~EVEN_BIT0) | load(is_id + 8) | flags << 56);
}

static uint8_t *emit_if_full(Formatter *f, uint8_t *out)
{
    if (f->fill < (f->bypass ? FORMATTER_FRAME_SIZE : PAYLOAD)) {
        return out;
    }
    if (f->bypass) {
        memcpy(out, f->bytes, FORMATTER_FRAME_SIZE);
    } else {
        seal(f->bytes, f->is_id, out);
        f->age++;
    }
    memset(f->is_id, 0, sizeof(f->is_id));
    f->fill = 0;
    return out + FORMATTER_FRAME_SIZE;
}

/* A data byte must follow, unless the frame is full. */
static uint8_t *put_id(Formatter *f, uint8_t id, uint8_t *out)
{
    unsigned delayed = f->fill & 1, slot = f->fill - delayed;

    /* Only even bytes hold IDs: overtake the last data byte. */
    if (delayed) {
        f->bytes[slot + 1] = f->bytes[slot];
    }
    f->bytes[slot] = id << 1 | delayed;
    f->is_id[slot] = 1;
    f->fill++;
    f->id = id;
    f->age = 0;
    return emit_if_full(f, out);
}

size_t formatter_put(Formatter *f, uint8_t id, const uint8_t *data, size_t len,
                     uint8_t *out)
{
    static const uint8_t no_ids[FORMATTER_FRAME_SIZE];
    size_t room = f->bypass ? FORMATTER_FRAME_SIZE : PAYLOAD;
    const uint8_t *end = data + len;
    uint8_t *start = out;

    while (data < end) {
        size_t n;

        if (!f->bypass && (id != f->id || f->age >= FRAMES_PER_ID)) {
            out = put_id(f, id, out);
        }
        n = room - f->fill;
        n = n < (size_t)(end - data) ? n : (size_t)(end - data);
        memcpy(f->bytes + f->fill, data, n);
        f->fill += n;
        data += n;
        out = emit_if_full(f, out);

        /* Most frames are all data. If bytes are left, the frame is empty. */
        while (end - data > PAYLOAD && f->age < FRAMES_PER_ID && !f->bypass) {
            seal(data, no_ids, out);
            f->age++;
            data += PAYLOAD;
            out += FORMATTER_FRAME_SIZE;
        }
    }
    return out - start;
}

size_t formatter_pad(Formatter *f, uint8_t *out)
{
    uint8_t *start = out;

    if (f->bypass) {
        /* Trace ends before the last byte that is not zero. */
        f->bytes[f->fill++] = 0x01;
    } else if (f->id != FORMATTER_NULL_ID) {
        out = put_id(f, FORMATTER_NULL_ID, out);
    }
    if (f->fill) {
        memset(f->bytes + f->fill, 0, FORMATTER_FRAME_SIZE - f->fill);
        f->fill = FORMATTER_FRAME_SIZE;
        out = emit_if_full(f, out);
    }
    return out - start;
}
