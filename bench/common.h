/*
 * What all benchmarks need
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BENCH_COMMON_H
#define BENCH_COMMON_H

#include <json-glib/json-glib.h>

/* Exits if they are bad. */
void parse_options(int argc, char **argv, const GOptionEntry *entries);

/* What "sightline decode --json" says of @input. */
JsonObject *decode_summary(const char *input);

#endif
