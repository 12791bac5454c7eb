/*
 * Our standard streams, as a guest's command uses them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/streams.h"
#include "harness/wire.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

void streams_init(Streams *streams)
{
    *streams = (Streams){
        .input = g_string_new(NULL),
        .output = g_string_new(NULL),
    };
}

void streams_clear(Streams *streams)
{
    if (streams->raw) {
        tcsetattr(STDIN_FILENO, TCSANOW, &streams->saved);
    }
    g_string_free(streams->input, true);
    g_string_free(streams->output, true);
}

/* To touch the terminal from there would stop us. */
static bool in_background(void)
{
    pid_t foreground = tcgetpgrp(STDIN_FILENO);

    return foreground > 0 && foreground != getpgrp();
}

unsigned streams_flags(int out_fd)
{
    if (out_fd != STDOUT_FILENO || !isatty(out_fd) || !isatty(STDIN_FILENO) ||
        in_background()) {
        return 0;
    }
    return WIRE_ON_TERMINAL |
           (isatty(STDERR_FILENO) ? WIRE_ERRORS_ON_TERMINAL : 0);
}

void streams_make_raw(Streams *streams)
{
    struct termios raw;

    if (!tcgetattr(STDIN_FILENO, &streams->saved)) {
        raw = streams->saved;
        cfmakeraw(&raw);
        streams->raw = !tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    }
}

struct pollfd streams_input_pollfd(const Streams *streams)
{
    /* Keys are read even if the guest hangs: one of them stops it. */
    bool wanted = !streams->input_ended &&
                  (streams->raw || !streams->input->len) && !in_background();

    return (struct pollfd){ wanted ? STDIN_FILENO : -1, POLLIN };
}

size_t streams_read(Streams *streams)
{
    char data[WIRE_CHUNK];
    ssize_t size = read(STDIN_FILENO, data, sizeof(data));

    if (size > 0) {
        g_string_append_len(streams->input, data, size);
        return size;
    }
    streams->input_ended = size == 0 || errno != EAGAIN;
    return 0;
}

struct pollfd streams_output_pollfd(const Streams *streams)
{
    return (struct pollfd){ streams->output->len ? streams->output_fd : -1,
                            POLLOUT };
}

int streams_write(Streams *streams)
{
    /* A pipe that polls as writable takes this much at once. */
    ssize_t done = write(streams->output_fd, streams->output->str,
                         MIN(streams->output->len, PIPE_BUF));
    int cause = done < 0 && errno != EAGAIN ? errno : 0;

    g_string_erase(streams->output, 0, cause ? -1 : MAX(done, 0));
    return cause;
}
