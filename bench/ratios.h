/*
 * One set-up's times against another's, over several batches
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BENCH_RATIOS_H
#define BENCH_RATIOS_H

#include <stddef.h>

/* It has a row for each workload. */
typedef struct Ratios Ratios;

Ratios *ratios_new(size_t rows);
void ratios_add_batch(Ratios *r, const double *times, const double *baseline);

/* The row after the last is the geometric mean. @error is its standard error */
double ratios_mean(Ratios *r, size_t row, double *error);

#endif
