/*
 * Explain a difference between the trace and what ran.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef VERIFY_REPORT_H
#define VERIFY_REPORT_H

#include "decoder/verify/match.h"

void report_difference(GString *text, SlRecording *recording,
                       const Matcher *matcher);

#endif
