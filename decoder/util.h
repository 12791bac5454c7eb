/*
 * Small helpers for all of libsightline
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_UTIL_H
#define DECODER_UTIL_H

#include <string.h>

#include "decoder/sightline.h"

/* Set *ERROR and yield false. */
#define fail(error, ...) (g_set_error(error, SL_ERROR, 0, __VA_ARGS__), false)

/* 2^64 over the golden ratio: the top bits of a product make a good hash. */
#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

static inline uint16_t load16(const uint8_t *p)
{
    return p[0] | p[1] << 8;
}

static inline uint32_t load32(const uint8_t *p)
{
    uint32_t value;

    memcpy(&value, p, sizeof(value));
    return GUINT32_FROM_LE(value);
}

static inline uint64_t load64(const uint8_t *p)
{
    uint64_t value;

    memcpy(&value, p, sizeof(value));
    return GUINT64_FROM_LE(value);
}

static inline uint64_t bit_field(uint64_t value, unsigned shift, unsigned width)
{
    return value >> shift & ((UINT64_C(1) << width) - 1);
}

/* A slot among 2^BITS. Neighbouring instructions get neighbouring slots. */
static inline size_t address_slot(const void *space, uint64_t address,
                                  unsigned bits)
{
    uint64_t page = (address >> 12 ^ (uintptr_t)space) * HASH_MULTIPLIER;

    return bit_field(
        (page >> (64 - bits)) + (address >> 2) + (address & 2) * 512, 0, bits);
}

/* For sorting: negative, zero or positive. */
static inline int compare64(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Decimal, or hexadecimal after "0x". */
static inline bool parse_number(const char *text, uint64_t *value)
{
    bool hex = !g_ascii_strncasecmp(text, "0x", 2);

    return g_ascii_string_to_unsigned(text + (hex ? 2 : 0), hex ? 16 : 10, 0,
                                      G_MAXUINT64, value, NULL);
}

/*
 * A name from the traced system, with each control character as \xNN. Raw, one
 * could start a line of output or command a terminal.
 */
static inline GString *append_printable(GString *text, const char *name)
{
    for (; *name; name++) {
        if (g_ascii_iscntrl(*name)) {
            g_string_append_printf(text, "\\x%02x", *name);
        } else {
            g_string_append_c(text, *name);
        }
    }
    return text;
}

static inline char *printable(const char *name)
{
    return g_string_free(append_printable(g_string_new(NULL), name), false);
}

/* A growing array of TYPE whose new elements are zero. */
#define array_new(type) g_array_new(false, true, sizeof(type))

/* Append a zeroed element to such an array and return it. */
static inline void *array_add(GArray *array)
{
    g_array_set_size(array, array->len + 1);
    return array->data +
           (size_t)(array->len - 1) * g_array_get_element_size(array);
}

/* How many elements have a FIELD, by which they are sorted, below KEY. */
static inline size_t array_count_below(const GArray *array, size_t field,
                                       uint64_t key)
{
    size_t size = g_array_get_element_size((GArray *)array);
    size_t low = 0, high = array->len;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (G_STRUCT_MEMBER(uint64_t, array->data, middle * size + field) <
            key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* For a GTree whose keys are strings, or numbers in pointers. */
static inline int tree_compare_strings(const void *a, const void *b,
                                       void *unused)
{
    return strcmp(a, b);
}

static inline int tree_compare_numbers(const void *a, const void *b,
                                       void *unused)
{
    return compare64(GPOINTER_TO_UINT(a), GPOINTER_TO_UINT(b));
}

#endif
