/*
 * One life of QEMU.
 *
 * The steps at the end of this file read from top to bottom. Whenever one has
 * to wait, pump() serves all descriptors, signals and deadlines.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/session.h"
#include "harness/breaches.h"
#include "harness/command.h"
#include "harness/console.h"
#include "harness/job.h"
#include "harness/property.h"
#include "harness/qemu.h"
#include "harness/streams.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* For a guest to answer Ctrl-C, and for a kernel to finish its last words. */
#define PATIENCE (5 * G_USEC_PER_SEC)

#define KEY_INTERRUPT '\003' /* Ctrl-C */
#define KEY_QUIT '\035'      /* Ctrl-] */

typedef struct Session {
    const SessionPlan *plan;
    Qemu qemu;
    Channel *port;
    Streams streams;
    Console *console;
    Breaches *breaches;
    int signal_fd;
    sigset_t old_mask;

    /* How far things have come. */
    bool built, ready, started, exited;
    int status;
    bool tainted;
    bool input_wanted, property_wanted;

    /* Each is 0 unless it is running. */
    gint64 deadline, answer_deadline, panic_deadline;
    bool giving_up;
    bool got_sigint, got_interrupt_key;

    GString *held; /* QEMU's complaints, until a resume is known to be good */
    GError *error; /* ends the session at once */
} Session;

G_GNUC_PRINTF(3, 4)
static void stop(Session *s, int status, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (!s->error) {
        s->error = g_error_new_valist(HARNESS_ERROR, status, format, args);
    }
    va_end(args);
}

static void stop_interrupted(Session *s)
{
    stop(s, STATUS_SIGNAL + SIGINT, "interrupted");
}

/* Ctrl-C is the command's to handle, so long as the guest is alive. */
static void send_signal(Session *s, int signal)
{
    frame_printf(s->port->to_send, WIRE_SIGNAL, "%d", signal);
    s->answer_deadline =
        s->answer_deadline ?: g_get_monotonic_time() + PATIENCE;
}

static void send_window(Session *s)
{
    struct winsize size = { 0 };

    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    frame_printf(s->port->to_send, WIRE_WINDOW, "%u%c%u", size.ws_row, 0,
                 size.ws_col);
}

static void watch_signals(Session *s)
{
    struct sigaction hangup;
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGQUIT);
    sigaddset(&set, SIGPIPE);
    sigaddset(&set, SIGWINCH);
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) { /* as it is under nohup */
        sigaddset(&set, SIGHUP);
    }
    sigprocmask(SIG_BLOCK, &set, &s->old_mask);
    s->signal_fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

static void take_signals(Session *s)
{
    struct signalfd_siginfo info;

    while (read(s->signal_fd, &info, sizeof(info)) > 0) {
        int signal = info.ssi_signo;

        if (signal == SIGWINCH && s->streams.raw) {
            send_window(s);
        } else if (signal == SIGINT && s->started && !s->got_sigint) {
            s->got_sigint = true;
            send_signal(s, SIGINT);
        } else if (signal == SIGINT) {
            stop_interrupted(s);
        } else if (signal != SIGWINCH && signal != SIGPIPE) {
            stop(s, STATUS_SIGNAL + signal, "stopped by SIG%s",
                 sigabbrev_np(signal));
        }
    }
}

static void take_input(Session *s)
{
    size_t size = streams_read(&s->streams);
    const char *keys = s->streams.input->str + s->streams.input->len - size;

    if (s->streams.raw && memchr(keys, KEY_QUIT, size)) {
        stop_interrupted(s);
    } else if (s->streams.raw && memchr(keys, KEY_INTERRUPT, size)) {
        s->got_interrupt_key = true;
        send_signal(s, 0);
    }
}

static void pass_input(Session *s)
{
    GString *uart = s->qemu.channels[QEMU_CONSOLE_IN].to_send;
    GString *input = s->streams.input;
    size_t size = MIN(input->len, WIRE_CHUNK);

    if (s->plan->options->elf && !uart->len) {
        g_string_append_len(uart, input->str, size);
        g_string_erase(input, 0, size);
    } else if (s->input_wanted && (size || s->streams.input_ended)) {
        frame_append(s->port->to_send, WIRE_INPUT, input->str, size);
        g_string_erase(input, 0, size);
        s->input_wanted = false;
    }
}

static void queue_output(Session *s, int fd, const GString *data)
{
    s->streams.output_fd = fd;
    g_string_append_len(s->streams.output, data->str, data->len);
}

static void write_output(Session *s)
{
    int cause = streams_write(&s->streams);

    if (cause == EPIPE && s->plan->options->elf) {
        stop(s, STATUS_SIGNAL + SIGPIPE, "%s", "");
    } else if (cause == EPIPE) {
        frame_printf(s->port->to_send, WIRE_CLOSE, "%d",
                     s->streams.output_fd == s->plan->out_fd ? WIRE_OUTPUT
                                                             : WIRE_ERRORS);
    } else if (cause) {
        stop(s, STATUS_OWN_FAULT, "cannot write the command's output: %s",
             g_strerror(cause));
    }
}

static void log_console(Session *s, const char *data, size_t size)
{
    for (ssize_t done; s->plan->console_fd >= 0 && size; size -= done) {
        done = write(s->plan->console_fd, data, size);
        if (done < 0) {
            stop(s, STATUS_OWN_FAULT, "cannot write to %s: %s",
                 s->plan->options->console, g_strerror(errno));
            return;
        }
        data += done;
    }
}

static int number_at(const GString *payload, int index)
{
    size_t offset = index ? strlen(payload->str) + 1 : 0;

    return offset < payload->len ? strtol(payload->str + offset, NULL, 10) : 0;
}

static void take_frame(Session *s, WireType type, const GString *payload)
{
    switch (type) {
    case WIRE_READY:
        s->ready = true;
        break;
    case WIRE_VDSO:
        guest_files_save_vdso(s->plan->files, payload->str, payload->len,
                              s->error ? NULL : &s->error);
        break;
    case WIRE_LOG:
        log_console(s, payload->str, payload->len);
        break;
    case WIRE_STARTED:
        s->started = true;
        s->input_wanted = !s->plan->options->deterministic;
        break;
    case WIRE_CANNOT_START:
        stop(s,
             number_at(payload, 1) ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE,
             "the guest cannot run %s: %s", s->plan->name, payload->str);
        break;
    case WIRE_OUTPUT:
        queue_output(s, s->plan->out_fd, payload);
        break;
    case WIRE_ERRORS:
        queue_output(s, STDERR_FILENO, payload);
        break;
    case WIRE_INPUT_TAKEN:
        s->input_wanted = true;
        break;
    case WIRE_ANSWER:
        s->answer_deadline = 0;
        break;
    case WIRE_EXIT:
        s->exited = true;
        s->answer_deadline = 0;
        s->status = number_at(payload, 0) & 0xff;
        s->tainted = number_at(payload, 1);
        break;
    case WIRE_GIVE_UP:
        s->deadline = g_get_monotonic_time();
        break;
    case WIRE_SYMBOLS:
        breaches_take_answer(s->breaches, payload);
        break;
    case WIRE_PROPERTY:
        s->property_wanted = property_request(&s->qemu, payload->str);
        break;
    default:
        stop(s, STATUS_OWN_FAULT, "the guest has garbled its line to the host");
    }
}

static void take_frames(Session *s)
{
    GString *payload;
    WireType type;

    while (!s->streams.output->len &&
           (payload = channel_take_frame(s->port, &type))) {
        take_frame(s, type, payload);
        g_string_free(payload, true);
    }
}

static void take_console(Session *s)
{
    Channel *channel = &s->qemu.channels[QEMU_CONSOLE_OUT];
    char *line;

    if (s->plan->options->elf) {
        log_console(s, channel->received->str, channel->received->len);
        queue_output(s, s->plan->out_fd, channel->received);
        g_string_truncate(channel->received, 0);
    }
    while ((line = channel_take_line(channel))) {
        log_console(s, line, strlen(line));
        log_console(s, "\n", 1);
        console_take_line(s->console, line);
        g_free(line);
    }
    if (s->console->panicked && !s->panic_deadline) {
        s->panic_deadline = g_get_monotonic_time() + PATIENCE;
    }
    if (s->console->init_fatal) {
        stop(s, STATUS_OWN_FAULT, "in the guest, %s", s->console->init_fatal);
    }
}

static void take_qemu_errors(Session *s)
{
    char *line;

    while ((line = channel_take_line(&s->qemu.channels[QEMU_ERRORS]))) {
        const char *global = strstr(line, "warning: global ");

        /* To QEMU, a setting for a device that is not there is no error. */
        if (global && !s->built) {
            global += strlen("warning: global ");
            stop(s, STATUS_BAD_INPUT, "--set: the board has no device %.*s",
                 (int)strcspn(global, "."), global);
        } else if (!breaches_take_line(s->breaches, line)) {
            g_string_append_printf(s->held, "%s%s\n", line,
                                   s->streams.raw ? "\r" : "");
        }
        g_free(line);
    }
    if (!s->plan->load_from || s->started) {
        fputs(s->held->str, stderr);
        g_string_truncate(s->held, 0);
    }
}

/* Stops the session if one has passed. Returns a timeout for poll(). */
static int check_deadlines(Session *s)
{
    const gint64 deadlines[] = { s->exited ? 0 : s->deadline,
                                 s->answer_deadline, s->panic_deadline };
    gint64 now = g_get_monotonic_time();
    gint64 wait = G_USEC_PER_SEC; /* we may come to the foreground unawares */

    for (size_t i = 0; i < G_N_ELEMENTS(deadlines); i++) {
        if (deadlines[i]) {
            wait = CLAMP(deadlines[i] - now, 0, wait);
        }
    }
    if (wait == 0 && s->answer_deadline) {
        stop_interrupted(s);
    } else if (wait == 0 && s->started && !s->giving_up && !s->panic_deadline) {
        frame_append(s->port->to_send, WIRE_GIVE_UP, "", 0);
        s->giving_up = true;
        s->deadline = now + PATIENCE;
    } else if (wait == 0) {
        /* If the kernel has panicked, that is what gets reported. */
        stop(s, STATUS_TIMEOUT, "timed out after %g s%s",
             s->plan->options->timeout,
             s->started || s->plan->options->elf
                 ? ""
                 : ", before the guest had booted");
    }
    return (wait + 999) / 1000;
}

/* Wait for something to happen and deal with it. False if nothing more can. */
static bool pump(Session *s)
{
    enum {
        SIGNALS = QEMU_CHANNELS,
        INPUT,
        OUTPUT,
        COUNT
    };
    bool output_waits = s->streams.output->len;
    bool elf = s->plan->options->elf;
    int timeout = check_deadlines(s);
    struct pollfd fds[COUNT];

    if (s->error || (qemu_has_ended(&s->qemu) && !output_waits)) {
        return false;
    }
    for (int i = 0; i < QEMU_CHANNELS; i++) {
        bool is_output = i == (elf ? QEMU_CONSOLE_OUT : QEMU_PORT);

        fds[i] = channel_pollfd(&s->qemu.channels[i],
                                i != QEMU_CONSOLE_IN &&
                                    !(is_output && output_waits));
    }
    fds[SIGNALS] = (struct pollfd){ s->signal_fd, POLLIN };
    fds[INPUT] = s->started || elf ? streams_input_pollfd(&s->streams)
                                   : (struct pollfd){ -1 };
    fds[OUTPUT] = streams_output_pollfd(&s->streams);
    poll(fds, COUNT, timeout);

    for (int i = 0; i < QEMU_CHANNELS; i++) {
        channel_transfer(&s->qemu.channels[i], &fds[i]);
    }
    if (fds[SIGNALS].revents) {
        take_signals(s);
    }
    if (fds[INPUT].revents) {
        take_input(s);
    }
    if (fds[OUTPUT].revents) {
        write_output(s);
    }
    take_qemu_errors(s);
    qemu_read_monitor(&s->qemu);
    take_console(s);
    take_frames(s);
    pass_input(s);
    s->property_wanted = s->property_wanted && !property_answer(&s->qemu);
    /* At once, while the module that is to blame is still loaded. */
    if (s->plan->options->deterministic ? s->exited : s->started) {
        breaches_ask(s->breaches, s->port->to_send);
    }
    return true;
}

static bool await(Session *s, const bool *flag)
{
    while (!*flag && pump(s)) {
        continue;
    }
    return *flag && !s->error;
}

static bool await_monitor(Session *s)
{
    while (s->qemu.unanswered || s->qemu.migrating) {
        if (!pump(s)) {
            return false;
        }
    }
    return true;
}

static bool command(Session *s, const char *name)
{
    qemu_command(&s->qemu, name, NULL);
    return await_monitor(s);
}

static bool migrate(Session *s, const char *direction, const char *path)
{
    qemu_migrate(&s->qemu, direction, path);
    return await_monitor(s) && s->qemu.migrated;
}

static bool power_on(Session *s)
{
    if (s->plan->gdb_command) {
        say("waiting for: %s", s->plan->gdb_command);
        return true;
    }
    return command(s, "cont");
}

static void send_job(Session *s, unsigned flags)
{
    GString *frames = s->port->to_send;

    job_append_fresh(frames);
    if (s->plan->load_from && s->plan->console_fd >= 0) {
        frame_append(frames, WIRE_REPEAT_LOG, "", 0);
    }
    breaches_ask(s->breaches, frames);
    g_string_append_len(frames, s->plan->job->str, s->plan->job->len);
    job_append_start(frames, s->plan->dir, flags);
    if (flags & WIRE_ON_TERMINAL) {
        send_window(s);
    }
}

static void run_linux(Session *s, SessionResult *result)
{
    const SessionPlan *plan = s->plan;
    bool deterministic = plan->options->deterministic;
    unsigned flags = deterministic ? 0 : streams_flags(plan->out_fd);

    if (plan->load_from) {
        if (!migrate(s, "migrate-incoming", plan->load_from) ||
            !command(s, "cont")) {
            return;
        }
    } else if (!power_on(s) || !await(s, &s->ready)) {
        return;
    }
    /* What went wrong in this boot must show in the next run too. */
    if (plan->save_to && !s->console->fault && !s->console->notes->len &&
        !s->breaches->list->len) {
        result->saved =
            command(s, "stop") && migrate(s, "migrate", plan->save_to);
        if (!result->saved) {
            unlink(plan->save_to); /* it may have filled the disk */
        }
        /* QEMU says that it has finished a moment before it can go on. */
        while (command(s, "cont") && s->qemu.refused) {
            g_usleep(1000);
        }
    }
    if (!deterministic) {
        send_job(s, flags);
    }
    if (await(s, &s->started) && (flags & WIRE_ON_TERMINAL)) {
        streams_make_raw(&s->streams);
    }
    if (await(s, &s->exited)) {
        while (s->breaches->answered < s->breaches->asked && pump(s)) {
            continue;
        }
        qemu_command(&s->qemu, "quit", NULL);
    }
}

/* Unless the command ended well, set s->error to the most telling cause. */
static void judge(Session *s, int wait_status)
{
    const Console *console = s->console;

    if (console->panicked) {
        g_clear_error(&s->error);
        stop(s, STATUS_KERNEL_FAULT, "%s", console->fault);
    }
    if (s->got_sigint ||
        (s->got_interrupt_key && s->status == STATUS_SIGNAL + SIGINT)) {
        stop_interrupted(s);
    }
    if (console->fault) {
        /* A fault is also why a guest hangs, or init cannot go on. */
        if (s->error && s->error->code <= STATUS_OWN_FAULT) {
            g_clear_error(&s->error);
        }
        stop(s, STATUS_KERNEL_FAULT, "%s", console->fault);
    } else if (s->tainted) {
        stop(s, STATUS_KERNEL_FAULT,
             "the guest kernel warned, but not on its console; see dmesg");
    } else if (WIFSIGNALED(wait_status)) {
        stop(s, STATUS_OWN_FAULT, "QEMU was killed by SIG%s",
             sigabbrev_np(WTERMSIG(wait_status)));
    } else if (!s->built) {
        stop(s, STATUS_BAD_INPUT, "QEMU cannot make this machine");
    } else if (s->plan->options->elf) {
        s->status = WEXITSTATUS(wait_status);
    } else if (WEXITSTATUS(wait_status)) {
        stop(s, STATUS_OWN_FAULT, "QEMU failed");
    } else if (!s->exited) {
        stop(s, STATUS_OWN_FAULT, "the guest shut down before %s",
             s->started ? "the command had finished" : "it had booted");
    }
    if (s->plan->options->strict && s->breaches->list->len) {
        stop(s, STATUS_KERNEL_FAULT, BREACHES_SUMMARY);
    }
}

static void print_findings(const Session *s)
{
    fputs(s->held->str, stderr);
    for (unsigned i = 0; i < s->console->notes->len; i++) {
        say("in the guest, %s", (char *)s->console->notes->pdata[i]);
    }
    breaches_print(s->breaches);
    if (s->console->fault) {
        fputs(s->console->report->str, stderr);
    }
}

SessionResult session_run(const SessionPlan *plan, GError **errp)
{
    Session s = { .plan = plan,
                  .deadline = plan->deadline,
                  .port = &s.qemu.channels[QEMU_PORT] };
    SessionResult result = { .status = -1 };

    if (!qemu_start(&s.qemu, plan->qemu_argv, plan->options->deterministic,
                    errp)) {
        return result;
    }
    watch_signals(&s);
    streams_init(&s.streams);
    s.streams.input_ended = plan->options->deterministic;
    s.console = console_new();
    s.breaches = breaches_new();
    s.held = g_string_new(NULL);

    s.built = command(&s, "qmp_capabilities");
    if (s.built && plan->options->elf) {
        power_on(&s);
    } else if (s.built) {
        run_linux(&s, &result);
    }
    while ((s.exited || plan->options->elf) && pump(&s)) {
        continue;
    }

    take_signals(&s);
    streams_clear(&s.streams);
    judge(&s, qemu_finish(&s.qemu));
    result.resume_failed = plan->load_from && s.built && !s.started &&
                           (s.error->code == STATUS_KERNEL_FAULT ||
                            s.error->code == STATUS_OWN_FAULT);
    close(s.signal_fd);
    sigprocmask(SIG_SETMASK, &s.old_mask, NULL);
    if (!result.resume_failed) {
        print_findings(&s);
    }
    if (s.error) {
        g_propagate_error(errp, s.error);
    } else {
        result.status = s.status;
    }
    console_free(s.console);
    breaches_free(s.breaches);
    g_string_free(s.held, true);
    return result;
}
