/*
 * What the formats have in common
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_OUTPUT_REPORT_H
#define DECODER_OUTPUT_REPORT_H

#include "decoder/output/text.h"

typedef struct Report {
    SlRecording *const *recordings;
    size_t n_recordings;
    SlRecording *recording; /* the first, and for most formats the only one */
    const SlReportOptions *options;
    Pass pass;
    Text out;
} Report;

/* A format reports failure through pass_fail(). */
typedef void FormatFunc(Report *report);

FormatFunc format_summary, format_packets, format_ranges;
FormatFunc format_instructions, format_branches;
FormatFunc format_calls, format_perfetto, format_folded;
FormatFunc format_lcov, format_autofdo, format_bolt;
FormatFunc format_snapshot;

/* PATH is an unfinished file; NULL once it is finished or gone. */
void report_draft(const Report *report, const char *path);

/* The readers' warnings, the losses and the missing code. */
GStrv report_problems(const Report *report);

/* Errors in the trace, and in the files that hold it. */
uint64_t report_errors(const Report *report);

#endif
