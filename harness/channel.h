/*
 * A pipe or socket to QEMU, with a queue each way so that nothing blocks.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_CHANNEL_H
#define HARNESS_CHANNEL_H

#include "harness/wire.h"

#include <glib.h>
#include <poll.h>
#include <stdbool.h>

typedef struct Channel {
    int fd; /* -1 once the other end has closed */
    GString *received;
    GString *to_send;
} Channel;

void channel_init(Channel *channel, int fd);
void channel_close(Channel *channel);
void channel_clear(Channel *channel);

/* What to poll for, and what to do with the result. */
struct pollfd channel_pollfd(const Channel *channel, bool may_receive);
void channel_transfer(Channel *channel, const struct pollfd *polled);

/* Without its ending. NULL until there is a whole line. */
char *channel_take_line(Channel *channel);

/* The payload. NULL until there is a whole frame. */
GString *channel_take_frame(Channel *channel, WireType *type);

void frame_append(GString *frames, WireType type, const void *data,
                  size_t size);
/* "%c" with 0 parts the strings. */
void frame_printf(GString *frames, WireType type, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

#endif
