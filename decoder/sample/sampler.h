/*
 * Branch and instruction samples, as perf's cs-etm layer makes them
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_SAMPLE_SAMPLER_H
#define DECODER_SAMPLE_SAMPLER_H

#include "decoder/sample/timeline.h"

void sampler_run(Pass *pass, SlRecording *recording,
                 const SlSampleOptions *options, SlSampleFunc *on_branch,
                 SlSampleFunc *on_instruction, void *opaque);

/* Whether RANGE ends with a branch, as ISB and WFI are not, that was taken. */
static inline bool range_branches(const SlElement *range)
{
    return range->flags & SL_RANGE_TAKEN && range->last >= SL_INSN_JUMP &&
           range->last <= SL_INSN_EXCEPTION_RETURN;
}

static inline uint64_t range_last_address(const SlElement *range)
{
    return range->range.end - (range->flags & SL_RANGE_NARROW ? 2 : 4);
}

#endif
