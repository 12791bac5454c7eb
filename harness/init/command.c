/*
 * Run the command, and carry its streams and signals to and from the host.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/init/init.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* What the command leaves running has this long to end after SIGTERM. */
#define GRACE_SECONDS 3

typedef struct Command {
    pid_t pid;
    int fds[3];   /* our ends of its streams, or -1 */
    int terminal; /* the master, or -1 */
    int child_signals;
    int status; /* -1 while it runs */
    bool no_children;
    char input[WIRE_CHUNK];
    size_t input_start, input_end;
} Command;

static void close_stream(Command *c, int stream)
{
    close(c->fds[stream]);
    c->fds[stream] = -1;
}

static void open_pipe(int *read_end, int *write_end)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC)) {
        fatal("cannot make a pipe");
    }
    *read_end = ends[0];
    *write_end = ends[1];
}

/*
 * If its input or output is a pipe, perf takes that for its perf.data. These
 * two are therefore sockets, although /dev/stdin and /dev/stdout cannot open
 * one.
 */
static void open_socket(int *ours, int *theirs)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
        fatal("cannot make a socket");
    }
    *ours = ends[0];
    *theirs = ends[1];
}

static void open_streams(Command *c, unsigned flags, int theirs[3])
{
    if (flags & WIRE_ON_TERMINAL) {
        if (openpty(&c->terminal, &theirs[0], NULL, NULL, NULL)) {
            fatal("cannot make a terminal");
        }
        fcntl(c->terminal, F_SETFD, FD_CLOEXEC);
        fcntl(theirs[0], F_SETFD, FD_CLOEXEC);
        theirs[1] = fcntl(theirs[0], F_DUPFD_CLOEXEC, 0);
        c->fds[0] = fcntl(c->terminal, F_DUPFD_CLOEXEC, 0);
        c->fds[1] = fcntl(c->terminal, F_DUPFD_CLOEXEC, 0);
    } else if (deterministic) {
        c->fds[0] = -1;
        theirs[0] =
            open(WIRE_COPIES "/" WIRE_COPIED_INPUT, O_RDONLY | O_CLOEXEC);
        open_socket(&c->fds[1], &theirs[1]);
    } else {
        open_socket(&c->fds[0], &theirs[0]);
        open_socket(&c->fds[1], &theirs[1]);
    }
    if (flags & WIRE_ERRORS_ON_TERMINAL) {
        theirs[2] = fcntl(theirs[1], F_DUPFD_CLOEXEC, 0);
    } else {
        open_pipe(&c->fds[2], &theirs[2]);
    }
    for (int i = 0; i < 3; i++) {
        fcntl(c->fds[i], F_SETFL, O_NONBLOCK);
    }
}

/* Returns only on failure. */
static void become_command(char **argv, const char *dir, const int fds[3])
{
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    for (int i = 0; i < 3; i++) {
        dup2(fds[i], i);
    }
    ioctl(STDIN_FILENO, TIOCSCTTY, 0);
    if (chdir(dir)) {
        return;
    }
    if (argv[0]) {
        execvp(argv[0], argv);
    } else {
        execlp("bash", "bash", NULL);
        execlp("sh", "sh", NULL);
    }
}

static void set_window(const Command *c, Frame *frame)
{
    struct winsize size = { 0 };

    size.ws_row = take_number(frame);
    size.ws_col = take_number(frame);
    ioctl(c->terminal, TIOCSWINSZ, &size);
}

static void take_input(Command *c, const Frame *frame)
{
    if (frame->size == 0) {
        close_stream(c, STDIN_FILENO);
    }
    memcpy(c->input, frame->data, frame->size);
    c->input_start = 0;
    c->input_end = frame->size;
}

static void pass_signal(const Command *c, int signal)
{
    pid_t foreground = tcgetpgrp(c->terminal);

    kill(foreground > 0 ? -foreground : -c->pid, signal);
    send_frame(WIRE_ANSWER, NULL, 0);
}

/*
 * The writer should get SIGPIPE, as from a pipe. A socket gives only an error
 * to one that is waiting for room, so let it run again first.
 */
static void refuse_output(Command *c, int stream)
{
    static char unwanted[16 * WIRE_CHUNK];
    struct pollfd more = { c->fds[stream], POLLIN };

    if (read(more.fd, unwanted, sizeof(unwanted)) > 0) {
        poll(&more, 1, 500);
    }
    if (shutdown(more.fd, SHUT_RD) == 0) {
        while (read(more.fd, unwanted, sizeof(unwanted)) > 0) {
            continue;
        }
    }
    close_stream(c, stream);
}

/* Files that are still open may hold the last words of a command that hangs. */
static _Noreturn void give_up(void)
{
    kill(-1, SIGSTOP);
    flush_shares();
    send_frame(WIRE_GIVE_UP, NULL, 0);
    for (;;) {
        pause();
    }
}

static void obey_host(Command *c)
{
    Frame frame = receive_frame();

    switch (frame.type) {
    case WIRE_INPUT:
        take_input(c, &frame);
        break;
    case WIRE_WINDOW:
        set_window(c, &frame);
        break;
    case WIRE_SIGNAL:
        pass_signal(c, take_number(&frame));
        break;
    case WIRE_CLOSE:
        refuse_output(c, take_number(&frame) == WIRE_OUTPUT ? STDOUT_FILENO
                                                            : STDERR_FILENO);
        break;
    case WIRE_SYMBOLS:
        send_symbols(&frame);
        break;
    case WIRE_GIVE_UP:
        give_up();
    case WIRE_PROPERTY:
        device_pass_answer(&frame);
        break;
    default:
        errno = EPROTO;
        fatal("cannot read from the host");
    }
}

static void start(Command *c, char **argv, const char *dir, unsigned flags)
{
    int theirs[3], from_child, to_parent, cause;
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    c->child_signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (c->child_signals < 0) {
        fatal("the kernel has no signalfd");
    }
    open_streams(c, flags, theirs);
    if (flags & WIRE_ON_TERMINAL) {
        obey_host(c); /* the window's size */
    }
    open_pipe(&from_child, &to_parent);

    c->pid = fork();
    if (c->pid < 0) {
        fatal("cannot start the command");
    }
    if (c->pid == 0) {
        become_command(argv, dir, theirs);
        cause = errno;
        _exit(write(to_parent, &cause, sizeof(cause)) < 0);
    }
    close(to_parent);
    for (int i = 0; i < 3; i++) {
        close(theirs[i]);
    }
    if (read(from_child, &cause, sizeof(cause)) > 0) {
        send_strings(WIRE_CANNOT_START, "%s%c%d", strerror(cause), 0,
                     cause == ENOENT);
    } else {
        send_frame(WIRE_STARTED, NULL, 0);
    }
    close(from_child);
}

static void feed_input(Command *c)
{
    ssize_t done = write(c->fds[STDIN_FILENO], c->input + c->input_start,
                         c->input_end - c->input_start);

    if (done < 0 && errno != EAGAIN) {
        close_stream(c, STDIN_FILENO);
    } else if (done > 0 && (c->input_start += done) == c->input_end) {
        send_frame(WIRE_INPUT_TAKEN, NULL, 0);
    }
}

/* Returns whether there was any. */
static bool forward_output(Command *c, int stream)
{
    static char data[WIRE_CHUNK];
    ssize_t size = read(c->fds[stream], data, sizeof(data));

    if (size > 0) {
        send_frame(stream == STDOUT_FILENO ? WIRE_OUTPUT : WIRE_ERRORS, data,
                   size);
    } else if (size == 0 || errno != EAGAIN) {
        close_stream(c, stream);
    }
    return size > 0;
}

static void reap(Command *c)
{
    struct signalfd_siginfo info;
    int status;
    pid_t pid;

    while (read(c->child_signals, &info, sizeof(info)) > 0) {
        continue;
    }
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == c->pid) {
            c->status = WIFEXITED(status) ? WEXITSTATUS(status)
                                          : 128 + WTERMSIG(status);
        }
    }
    c->no_children = pid < 0;
}

static void serve(Command *c, int timeout_ms)
{
    struct pollfd fds[] = {
        { c->input_start < c->input_end ? c->fds[0] : -1, POLLOUT },
        { c->fds[1], POLLIN },
        { c->fds[2], POLLIN },
        { c->child_signals, POLLIN },
        { port, POLLIN },
        { device_listener(), POLLIN },
    };

    poll(fds, ARRAY_SIZE(fds), timeout_ms);
    if (fds[0].revents) {
        feed_input(c);
    }
    for (int stream = 1; stream <= 2; stream++) {
        if (fds[stream].revents) {
            forward_output(c, stream);
        }
    }
    if (fds[3].revents) {
        reap(c);
    }
    if (fds[4].revents) {
        obey_host(c);
    }
    if (fds[5].revents) {
        device_take_request();
    }
}

static time_t now(void)
{
    struct timespec t;

    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec;
}

/* A background perf, for one, must have the chance to finish its file. */
static void end_the_rest(Command *c)
{
    time_t deadline = now() + GRACE_SECONDS;

    kill(-1, SIGTERM);
    while (!c->no_children && now() <= deadline) {
        serve(c, 100);
    }
    kill(-1, SIGKILL);
    for (int stream = 1; stream <= 2; stream++) {
        while (forward_output(c, stream)) {
            continue;
        }
    }
}

int run_command(char **argv, const char *dir, unsigned flags)
{
    static Command c;

    c.fds[2] = c.terminal = c.status = -1;
    start(&c, argv, dir, flags);
    while (c.status < 0) {
        serve(&c, uncache());
    }
    end_the_rest(&c);
    return c.status;
}
