/*
 * Numbers as text, for output that printf() would slow down
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_DIGITS_H
#define DECODER_DIGITS_H

#include "decoder/util.h"

/* Each returns the end of at least WIDTH characters, padded with FILL. */
static inline char *put_digits(char *out, uint64_t value, unsigned base,
                               size_t digits, size_t width, char fill)
{
    for (; width > digits; width--) {
        *out++ = fill;
    }
    for (size_t i = digits; i--; value /= base) {
        out[i] = "0123456789abcdef"[value % base];
    }
    return out + digits;
}

static inline char *put_hex(char *out, uint64_t value, size_t width, char fill)
{
    return put_digits(out, value, 16, (67 - __builtin_clzll(value | 1)) / 4,
                      width, fill);
}

static inline char *put_decimal(char *out, uint64_t value, size_t width,
                                char fill)
{
    size_t digits = 1;

    for (uint64_t limit = 10; digits < 20 && value >= limit; limit *= 10) {
        digits++;
    }
    return put_digits(out, value, 10, digits, width, fill);
}

#endif
