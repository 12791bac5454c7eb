/*
 * Holds packets back until the P0 elements among them are committed
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_NATIVE_SPECULATION_H
#define DECODER_NATIVE_SPECULATION_H

#include "decoder/native/walker.h"

typedef struct Speculation {
    Walker *walker;
    uint32_t max_depth; /* TRCIDR8 */
    bool start_is_p0;   /* of a transaction: TRCIDR0.COMMTRANS is clear */

    Packet *queue; /* from HEAD, the oldest, up to TAIL */
    size_t head, tail, capacity;
    uint64_t depth;  /* P0 elements that are not resolved... */
    uint64_t unseen; /* ...of which the oldest came before the sync */
} Speculation;

void speculation_init(Speculation *speculation, const SlSource *source,
                      Walker *walker);
void speculation_clear(Speculation *speculation);

void speculation_reset(Speculation *speculation);

/* DEPTH unresolved elements came before the sync. */
void speculation_begin(Speculation *speculation, uint32_t depth);

/* An exception or Q packet must have been given its address. */
void speculation_add(Speculation *speculation, const Packet *packet);

/* Nothing more will be committed: release what does not depend on that. */
void speculation_finish(Speculation *speculation, bool discarded);

static inline bool speculation_is_idle(const Speculation *speculation)
{
    return !speculation->max_depth && speculation->head == speculation->tail;
}

#endif
