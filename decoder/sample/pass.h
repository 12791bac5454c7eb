/*
 * One pass over recordings: chunks read with a tally and with progress
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_SAMPLE_PASS_H
#define DECODER_SAMPLE_PASS_H

#include "decoder/sample/tally.h"

typedef struct Pass {
    SlEngine engine;
    unsigned threads;
    void (*progress)(uint64_t done, uint64_t total);
    GError *error; /* the first; nothing is read after it */

    GMutex lock; /* for what follows */
    Tally tally;
    uint64_t done, total;
} Pass;

void pass_init(Pass *pass, SlEngine engine);

/* Returns false if the pass failed. */
bool pass_finish(Pass *pass, GError **error);

/* Make RECORDING part of the total. */
void pass_expect(Pass *pass, const SlRecording *recording);
void pass_advance(Pass *pass, uint64_t bytes);

/* Takes ERROR. */
void pass_fail(Pass *pass, GError *error);

/* Reads one chunk at a time, for one thread. */
typedef struct Reader {
    Pass *pass;
    SlDecoder *decoder;
    bool active;
    ChunkTally tally;
    size_t reported; /* bytes of the chunk that the pass knows of */
} Reader;

void reader_init(Reader *reader, Pass *pass, SlRecording *recording);
void reader_clear(Reader *reader);
bool reader_start(Reader *reader, const SlStream *stream, const SlChunk *chunk);

/* As sl_decoder_next(). */
size_t reader_next(Reader *reader, const SlElement **elements);

/* For work to which the order of chunks does not matter. */
typedef struct Visitor {
    /* A thread's own state. */
    void *(*begin)(void *opaque);
    /* A chunk's batches come in order, and then one with no elements. */
    void (*visit)(void *state, const SlElement *elements, size_t n);
    /* Called by the thread that called pass_visit(). */
    void (*end)(void *opaque, void *state);
} Visitor;

/* Share the chunks out among threads. VISITOR may be NULL. */
void pass_visit(Pass *pass, SlRecording *recording, const Visitor *visitor,
                void *opaque);

#endif
