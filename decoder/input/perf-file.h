/*
 * The container of perf.data: its header, its events and their sample IDs
 *
 * The format is in Linux's tools/perf/Documentation/perf.data-file-format.txt.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_INPUT_PERF_FILE_H
#define DECODER_INPUT_PERF_FILE_H

#include "decoder/input/recording.h"

/* Records that perf itself writes; the kernel's are in linux/perf_event.h. */
enum {
    PERF_USER_HEADER_ATTR = 64,
    PERF_USER_HEADER_TRACING_DATA = 66,
    PERF_USER_HEADER_BUILD_ID = 67,
    PERF_USER_AUXTRACE_INFO = 70,
    PERF_USER_AUXTRACE = 71,
    PERF_USER_TIME_CONV = 79,
    PERF_USER_HEADER_FEATURE = 80,
    PERF_USER_COMPRESSED = 81,
    PERF_USER_COMPRESSED2 = 83,
};

typedef struct PerfEvent {
    uint32_t type;
    uint16_t misc;
    /* What lies between the header and the sample ID; valid during the call. */
    const uint8_t *body;
    size_t size;
    /* The trace after PERF_USER_AUXTRACE; valid as long as the recording. */
    const uint8_t *payload;
    size_t payload_size;
    /* From the sample ID, or -1. Without times, TIME counts the events. */
    int pid, tid, cpu;
    uint64_t time;
    bool has_time;
} PerfEvent;

typedef bool PerfEventFunc(void *opaque, const PerfEvent *event,
                           GError **error);

/*
 * Call FUNC for each event, in the file's order, and then for each build ID in
 * its trailer. Damage after the header ends the walk with a warning.
 */
bool perf_file_walk(SlRecording *recording, GBytes *data, PerfEventFunc *func,
                    void *opaque, GError **error);

#endif
