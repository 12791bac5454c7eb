/*
 * When each thread was on each CPU, from perf's records of switches
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_CODE_SWITCHES_H
#define DECODER_CODE_SWITCHES_H

#include "decoder/util.h"

typedef GHashTable Switches;

/* RECORDS is in time order. */
Switches *switches_new(const GArray *records);

/* The earliest time, from TIME on, at which thread TID can have run on CPU. */
uint64_t switches_earliest(Switches *switches, int cpu, int tid, uint64_t time);

#endif
