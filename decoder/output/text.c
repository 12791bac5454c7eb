/*
 * Output that is written by the gigabyte, so without stdio
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <unistd.h>

#include "decoder/output/text.h"

static void write_all(Text *text, const char *data, size_t size)
{
    while (size && !text->pass->error) {
        ssize_t done = write(text->fd, data, size);

        if (done >= 0) {
            data += done;
            size -= done;
        } else if (errno != EINTR) {
            pass_fail(text->pass,
                      g_error_new(SL_ERROR, 0, "cannot write the output: %s",
                                  g_strerror(errno)));
        }
    }
}

void text_flush(Text *text)
{
    write_all(text, text->buffer, text->used);
    text->used = 0;
}

void text_write_long(Text *text, const void *data, size_t size)
{
    text_flush(text);
    if (size > TEXT_BUFFER_SIZE) {
        write_all(text, data, size);
    } else {
        memcpy(text->buffer, data, size);
        text->used = size;
    }
}

void text_put_name(Text *text, const char *name)
{
    g_autofree char *safe = printable(name);

    text_puts(text, safe);
}

void text_printf(Text *text, const char *format, ...)
{
    g_autofree char *string = NULL;
    va_list args;

    va_start(args, format);
    string = g_strdup_vprintf(format, args);
    va_end(args);
    text_puts(text, string);
}
