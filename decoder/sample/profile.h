/*
 * Exact execution counts for each file, at the file's own addresses
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_SAMPLE_PROFILE_H
#define DECODER_SAMPLE_PROFILE_H

#include "decoder/sample/pass.h"

/* Each instruction from START up to END ran COUNT times. */
typedef struct Span {
    uint64_t start, end, count;
} Span;

#define OUTSIDE UINT64_MAX

/* A taken branch. One end may be OUTSIDE the file. */
typedef struct Edge {
    uint64_t from, to, count;
    SlInsnClass class;
} Edge;

typedef struct Profile {
    Binary *binary;
    GArray *spans; /* in order, without overlap, none with a count of 0 */
    GArray *edges; /* by FROM, then TO */
} Profile;

/*
 * A Profile for each file that ran, or if ONLY is given for that one: it may be
 * a copy of what ran with more symbols. Files that did not run get none.
 */
GPtrArray *profiles_collect(Pass *pass, SlRecording *const *recordings,
                            size_t n, Binary *only);

/* The highest count from START up to END, or at START if that is no range. */
uint64_t profile_count(const Profile *profile, uint64_t start, uint64_t end);

/* The index of the first edge that is from ADDRESS or above. */
size_t profile_first_edge(const Profile *profile, uint64_t address);

#endif
