/*
 * Guests that take turns, and the statistics of their times
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "bench/turns.h"

#include <gio/gunixinputstream.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <time.h>

/* Short against a change in the host's load, long against refilling caches. */
#define SLICE_MS 25

struct Ratios {
    size_t rows;
    /* For each row and then for their mean, a logarithm from each batch */
    GArray *samples[];
};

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

void insert_at_random(int *order, int *count, int setup)
{
    int place = g_random_int_range(0, ++*count);

    order[*count - 1] = order[place];
    order[place] = setup;
}

Ratios *ratios_new(size_t rows)
{
    Ratios *r = g_malloc(sizeof(*r) + (rows + 1) * sizeof(GArray *));

    r->rows = rows;
    for (size_t row = 0; row <= rows; row++) {
        r->samples[row] = g_array_new(false, false, sizeof(double));
    }
    return r;
}

void ratios_add_batch(Ratios *r, const double *times, const double *baseline)
{
    double mean = 0;

    for (size_t row = 0; row < r->rows; row++) {
        double ratio = log(times[row] / baseline[row]);

        g_array_append_val(r->samples[row], ratio);
        mean += ratio / r->rows;
    }
    g_array_append_val(r->samples[r->rows], mean);
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

/*
 * The mean without the highest and the lowest fifth, and its standard error
 * after Tukey and McLaughlin.
 */
double ratios_mean(Ratios *r, size_t row, double *error)
{
    GArray *samples = r->samples[row];
    const double *x = (double *)samples->data;
    unsigned n = samples->len, cut = n / 5, kept = n - 2 * cut;
    double sum = 0, center, squares = 0, mean;

    g_array_sort(samples, compare_doubles);
    for (unsigned i = cut; i < n - cut; i++) {
        sum += x[i];
    }
    center = (sum + cut * (x[cut] + x[n - cut - 1])) / n;
    for (unsigned i = 0; i < n; i++) {
        squares += pow(x[CLAMP(i, cut, n - cut - 1)] - center, 2);
    }
    mean = exp(sum / kept);
    *error = kept > 1 ? mean * sqrt(squares / (kept * (kept - 1))) : NAN;
    return mean;
}
