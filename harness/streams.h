/*
 * Our standard streams, as a guest's command uses them. Nothing here blocks,
 * so a reader that stalls cannot delay a timeout or a signal.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_STREAMS_H
#define HARNESS_STREAMS_H

#include <glib.h>
#include <poll.h>
#include <stdbool.h>
#include <termios.h>

typedef struct Streams {
    GString *input; /* read, and not yet passed on */
    bool input_ended;

    GString *output; /* not yet written to output_fd */
    int output_fd;

    bool raw; /* the terminal's keys are the guest's */
    struct termios saved;
} Streams;

void streams_init(Streams *streams);
/* Gives the terminal back. */
void streams_clear(Streams *streams);

/* WIRE_*ON_TERMINAL for a command whose output goes to @out_fd. */
unsigned streams_flags(int out_fd);
void streams_make_raw(Streams *streams);

struct pollfd streams_input_pollfd(const Streams *streams);
/* Returns the number of bytes added to the input. */
size_t streams_read(Streams *streams);

struct pollfd streams_output_pollfd(const Streams *streams);
/* Returns 0, or errno after dropping the output. */
int streams_write(Streams *streams);

#endif
