/*
 * Output that is written by the gigabyte, so without stdio
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_OUTPUT_TEXT_H
#define DECODER_OUTPUT_TEXT_H

#include "decoder/digits.h"
#include "decoder/sample/pass.h"

#define TEXT_BUFFER_SIZE (64 << 10)

typedef struct Text {
    int fd;
    Pass *pass; /* fails if a write does */
    size_t used;
    char buffer[TEXT_BUFFER_SIZE];
} Text;

void text_flush(Text *text);
void text_write_long(Text *text, const void *data, size_t size);

/* As append_printable(). */
void text_put_name(Text *text, const char *name);
void text_printf(Text *text, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Room for SIZE bytes, to be filled and then given to text_commit(). */
static inline char *text_reserve(Text *text, size_t size)
{
    if (size > TEXT_BUFFER_SIZE - text->used) {
        text_flush(text);
    }
    return text->buffer + text->used;
}

static inline void text_commit(Text *text, const char *end)
{
    text->used = end - text->buffer;
}

static inline void text_write(Text *text, const void *data, size_t size)
{
    if (size > TEXT_BUFFER_SIZE - text->used) {
        text_write_long(text, data, size);
    } else {
        memcpy(text->buffer + text->used, data, size);
        text->used += size;
    }
}

static inline void text_puts(Text *text, const char *string)
{
    text_write(text, string, strlen(string));
}

#endif
