/*
 * What decoding found: counts, losses and missing code
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_SAMPLE_TALLY_H
#define DECODER_SAMPLE_TALLY_H

#include "decoder/code/space.h"

typedef struct Counts {
    uint64_t bytes; /* of buffers; one that is shared counts for each source */
    uint64_t ranges, instructions, exceptions, timestamps, messages;
    uint64_t unknown_path;  /* instructions */
    uint64_t missing_code;  /* places where decoding had no image */
    uint64_t errors;        /* bad packets, and packets out of sequence */
    uint64_t gaps;          /* losses that the hardware or the kernel reports */
    uint64_t skipped_bytes; /* that could not be decoded, for any reason */
} Counts;

typedef struct Loss {
    const SlStream *stream;
    const SlChunk *chunk;
    uint64_t offset, bytes;
    const char *cause;
    bool is_error;
} Loss;

typedef struct Missing {
    uint64_t count, lowest_address;
} Missing;

/* A trace can be damaged throughout, so only so many losses are kept. */
#define MAX_LOSSES 20

typedef struct Tally {
    Counts total;
    GHashTable *by_stream; /* Counts */
    GArray *losses;        /* the errors first, then the earliest */
    uint64_t n_losses;
    GTree *missing; /* Missing, by explanation */
} Tally;

void tally_init(Tally *tally);
void tally_clear(Tally *tally);

/* Counts one chunk, and needs no lock until it is added to a tally. */
typedef struct ChunkTally {
    const SlStream *stream;
    const SlChunk *chunk;
    Counts counts;
    Tally found; /* its losses and missing code */
    bool open;   /* LOSS may yet have bytes to come */
    Loss loss;
    const SlSpace *space;
    Region hole;         /* the last place with no code... */
    Missing *hole_count; /* ...and its entry, or NULL */
} ChunkTally;

void chunk_tally_begin(ChunkTally *tally, const SlStream *stream,
                       const SlChunk *chunk);
void chunk_tally_count(ChunkTally *tally, const SlElement *elements, size_t n);
void chunk_tally_end(ChunkTally *tally, Tally *into);

/* A line for each loss and for each missing file. */
GStrv tally_describe(const Tally *tally);

#endif
