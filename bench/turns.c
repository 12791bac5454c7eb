/*
 * Guests that take turns
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "bench/turns.h"

#include <gio/gunixinputstream.h>
#include <poll.h>
#include <signal.h>
#include <time.h>

/* Short against a change in the host's load, long against refilling caches. */
#define SLICE_MS 25

static double cpu_seconds(const Guest *guest)
{
    struct timespec now = { 0 };
    clockid_t clock;

    check(!clock_getcpuclockid(guest->qemu, &clock) &&
              !clock_gettime(clock, &now),
          "cannot read QEMU's CPU time");
    return now.tv_sec + now.tv_nsec / 1e9;
}

double guest_run(Guest *guest, const char *command)
{
    double before = cpu_seconds(guest);

    guest_type(guest, command);
    guest_wait(guest);
    return cpu_seconds(guest) - before;
}

/* Returns whether the guest has answered. */
static bool run_slice(Guest *guest)
{
    struct pollfd output = {
        g_unix_input_stream_get_fd(
            G_UNIX_INPUT_STREAM(g_subprocess_get_stdout_pipe(guest->process))),
        POLLIN,
    };

    kill(guest->qemu, SIGCONT);
    poll(&output, 1, SLICE_MS);
    kill(guest->qemu, SIGSTOP);
    return output.revents;
}

void guests_run_in_slices(Guest *guests, int count, const char *command,
                          double *seconds)
{
    g_autofree bool *done = g_new0(bool, count);

    for (int i = 0; i < count; i++) {
        kill(guests[i].qemu, SIGSTOP);
        seconds[i] -= cpu_seconds(&guests[i]);
        guest_type(&guests[i], command);
    }
    for (int i = 0, left = count; left; i = (i + 1) % count) {
        if (!done[i] && run_slice(&guests[i])) {
            done[i] = true;
            left--;
        }
    }
    for (int i = 0; i < count; i++) {
        seconds[i] += cpu_seconds(&guests[i]);
        kill(guests[i].qemu, SIGCONT);
        guest_wait(&guests[i]);
    }
}

void guests_run_by_clock(Guest *guests, int count, const char *command,
                         double *seconds)
{
    for (int i = 0; i < count; i++) {
        g_autoptr(GTimer) timer = g_timer_new();

        guest_run(&guests[i], command);
        seconds[i] += g_timer_elapsed(timer, NULL);
    }
}

void insert_at_random(int *order, int *count, int setup)
{
    int place = g_random_int_range(0, ++*count);

    order[*count - 1] = order[place];
    order[place] = setup;
}
