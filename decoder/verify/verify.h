/*
 * Compare a recording with the reference of the same run.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef VERIFY_VERIFY_H
#define VERIFY_VERIFY_H

#include "decoder/sightline.h"

/* Who set the trace up, which decides what had to be traced. */
typedef enum VerifyOwner {
    VERIFY_PERF,    /* the command's tasks, as perf's event asks */
    VERIFY_PROBE,   /* everything, from reset */
    VERIFY_PROGRAM, /* nothing is owed; what is there must be right */
} VerifyOwner;

typedef struct VerifyOptions {
    VerifyOwner owner;
    /* As "perf record -v" prints it, with addresses for symbols; or NULL. */
    const char *filter;
    SlEngine engine;
    int cpu; /* that a raw dump came from; otherwise -1 */
} VerifyOptions;

/* Counts of instructions, unless they say otherwise. */
typedef struct VerifyResult {
    uint64_t executed;   /* had to be traced, or were and might be */
    uint64_t decoded;    /* decoded, and equal to what was executed */
    uint64_t lost;       /* missing where the recording admits a gap */
    uint64_t mismatches; /* the rest: from each CPU's first difference on */
    uint64_t changed;    /* decoded with the reference's bytes */
    uint64_t exceptions; /* decoded, and equal to those that were taken */
    uint64_t trace_bytes;
    uint64_t fills;  /* buffers that filled, wrapped or were truncated */
    GString *report; /* the first differences, or NULL */
} VerifyResult;

/* Add to RESULT, which starts as zeros. Fails only if it cannot compare. */
bool verify_recording(SlRecording *recording, const char *reference_dir,
                      const VerifyOptions *options, VerifyResult *result,
                      GError **error);

void verify_result_clear(VerifyResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(VerifyResult, verify_result_clear)

#endif
