/*
 * The inside of a recording, which the readers fill
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_INPUT_RECORDING_H
#define DECODER_INPUT_RECORDING_H

#include "decoder/code/image.h"
#include "decoder/code/switches.h"
#include "decoder/input/ini.h"

/* Which field of a context holds Linux's thread ID. */
typedef enum TidField {
    TID_NOWHERE,
    TID_IN_CONTEXT_ID,
    TID_IN_VMID, /* the kernel runs at EL2, so EL1 is a guest */
} TidField;

/* PERF_RECORD_TIME_CONV: from counter ticks to perf's nanoseconds. */
typedef struct Clock {
    bool valid;
    uint64_t shift, mult, zero;
    uint64_t cycles, mask; /* for a counter of fewer than 64 bits */
} Clock;

struct SlRecording {
    GPtrArray *sources; /* SlSource */
    GArray *streams;    /* SlStream; owns their chunks */
    GArray *records;    /* SlRecord */
    GPtrArray *warnings;
    GStringChunk *strings;
    Image *image;
    struct Tasks *tasks;
    Switches *switches;
    SlEvent event;
    TidField tid_field;
    Clock clock;
    GPtrArray *inputs; /* GBytes: the files that hold trace */
};

/* An empty one. */
SlRecording *recording_new(const SlOpenOptions *options);

const char *recording_string(SlRecording *recording, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* A printable copy. */
const char *recording_name(SlRecording *recording, const char *name);
void recording_warn(SlRecording *recording, const char *format, ...)
    G_GNUC_PRINTF(2, 3);
SlSource *recording_add_source(SlRecording *recording);

/* Takes CHUNKS, an array of SlChunk. */
void recording_add_stream(SlRecording *recording, const char *name, int cpu,
                          int tid, GArray *chunks);

/* Add a stream of one chunk: what SOURCE put into the dump DATA. */
void recording_add_dump(SlRecording *recording, const char *name,
                        const SlSource *source, GBytes *data,
                        SlFraming framing);

/* PATHS joined, which RECORDING owns. "-" is standard input. */
GBytes *recording_map(SlRecording *recording, const char *const *paths,
                      GError **error);

Ini *recording_read_ini(SlRecording *recording, const char *path,
                        GError **error);

/* The readers. DIRECTORY is where perf would keep kcore_dir. */
bool perf_data_recognise(GBytes *data);
bool perf_data_read(SlRecording *recording, GBytes *data, const char *directory,
                    const SlOpenOptions *options, GError **error);
bool snapshot_read(SlRecording *recording, const char *ini_path,
                   const SlOpenOptions *options, GError **error);
bool raw_read(SlRecording *recording, GBytes *data,
              const SlOpenOptions *options, GError **error);

#endif
