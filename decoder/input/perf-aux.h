/*
 * The CoreSight part of perf.data: trace units, and AUX data cut into chunks
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_INPUT_PERF_AUX_H
#define DECODER_INPUT_PERF_AUX_H

#include "decoder/input/perf-file.h"

typedef struct PerfAux PerfAux;

PerfAux *perf_aux_new(SlRecording *recording);
void perf_aux_free(PerfAux *aux);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfAux, perf_aux_free)

/* Give it every event; it takes what concerns it. */
bool perf_aux_event(PerfAux *aux, const PerfEvent *event, GError **error);

/* Add the streams to the recording. */
bool perf_aux_finish(PerfAux *aux, GError **error);

#endif
