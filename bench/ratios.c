/*
 * One set-up's times against another's, over several batches
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "bench/ratios.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

struct Ratios {
    size_t rows;
    /* For each row and then for their mean, a logarithm from each batch */
    GArray *samples[];
};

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
