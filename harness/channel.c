/*
 * A pipe or socket to QEMU, and the lines or frames that it carries.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/channel.h"

#include <errno.h>
#include <glib-unix.h>
#include <glib/gprintf.h>
#include <string.h>

/* A longer line is cut, so that no guest can make us hold all that it says. */
#define MAX_LINE 65536

void channel_init(Channel *channel, int fd)
{
    channel->fd = fd;
    channel->received = g_string_new(NULL);
    channel->to_send = g_string_new(NULL);
    g_unix_set_fd_nonblocking(fd, true, NULL);
}

void channel_close(Channel *channel)
{
    if (channel->fd >= 0) {
        close(channel->fd);
        channel->fd = -1;
    }
}

void channel_clear(Channel *channel)
{
    channel_close(channel);
    g_string_free(channel->received, true);
    g_string_free(channel->to_send, true);
}

struct pollfd channel_pollfd(const Channel *channel, bool may_receive)
{
    short events =
        (may_receive ? POLLIN : 0) | (channel->to_send->len ? POLLOUT : 0);

    return (struct pollfd){ events ? channel->fd : -1, events };
}

void channel_transfer(Channel *channel, const struct pollfd *polled)
{
    char data[WIRE_CHUNK];
    ssize_t done;

    if (!polled->revents) {
        return;
    }
    if (polled->events & POLLOUT) {
        done = write(channel->fd, channel->to_send->str, channel->to_send->len);
        if (done >= 0 || errno != EAGAIN) {
            g_string_erase(channel->to_send, 0, done); /* all, if it failed */
        }
    }
    if (polled->events & POLLIN) {
        done = read(channel->fd, data, sizeof(data));
        if (done > 0) {
            g_string_append_len(channel->received, data, done);
        } else if (done == 0 || errno != EAGAIN) {
            channel_close(channel);
        }
    }
}

char *channel_take_line(Channel *channel)
{
    GString *text = channel->received;
    const char *end = memchr(text->str, '\n', text->len);
    size_t length = end ? (size_t)(end - text->str) : text->len;
    char *line;

    if (!end && length < MAX_LINE && (channel->fd >= 0 || !length)) {
        return NULL;
    }
    line = g_strndup(text->str,
                     length - (length && text->str[length - 1] == '\r'));
    g_string_erase(text, 0, length + !!end);
    return line;
}

GString *channel_take_frame(Channel *channel, WireType *type)
{
    GString *bytes = channel->received;
    WireHeader header;
    GString *payload;
    size_t size;

    if (bytes->len < sizeof(header)) {
        return NULL;
    }
    memcpy(&header, bytes->str, sizeof(header));
    size = MIN(g_ntohl(header.size), WIRE_MAX_PAYLOAD);
    if (bytes->len < sizeof(header) + size) {
        return NULL;
    }
    *type = g_ntohl(header.type);
    payload = g_string_new_len(bytes->str + sizeof(header), size);
    g_string_erase(bytes, 0, sizeof(header) + size);
    return payload;
}

void frame_append(GString *frames, WireType type, const void *data, size_t size)
{
    WireHeader header = { g_htonl(type), g_htonl(size) };

    g_string_append_len(frames, (char *)&header, sizeof(header));
    g_string_append_len(frames, data, size);
}

void frame_printf(GString *frames, WireType type, const char *format, ...)
{
    g_autofree char *text = NULL;
    va_list args;
    int size;

    va_start(args, format);
    size = g_vasprintf(&text, format, args);
    va_end(args);
    frame_append(frames, type, text, size + 1);
}
