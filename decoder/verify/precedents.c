/*
 * Remember which range matched each block, so that a repeat needs no checks.
 *
 * Nearly every range is one whole block that has run before. If the range, the
 * block's address and space, and the way that it went on are all as they were
 * then, so is the verdict.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/verify/precedents.h"

struct Precedent {
    const SlSpace *space;
    uint64_t start;
    /* After a jump, and after going on in line: see shape_of(). 0 for none. */
    uint64_t shapes[2];
};

/* A range's kind, instruction set, ending, flags and count. Never 0. */
static uint64_t shape_of(const SlElement *e)
{
    uint64_t shape;

    G_STATIC_ASSERT(offsetof(SlElement, offset) == sizeof(shape));
    memcpy(&shape, e, sizeof(shape));
    return ~shape;
}

static bool is_whole_block(const SlElement *range, const RefCursor *at)
{
    return range->range.start == at->block_pc &&
           range->range.end == at->block_pc + at->block->size;
}

Precedent *precedents_new(const Reference *reference)
{
    return g_new0(Precedent, reference->header.n_blocks);
}

void precedents_add(Precedent *precedents, const SlSpace *space,
                    const SlElement *range, const RefCursor *from,
                    const RefCursor *to)
{
    Precedent *known = &precedents[from->block - from->reference->blocks];

    if (!is_whole_block(range, from) || from->size != from->block->size ||
        to->kind != STEP_INSNS) {
        return;
    }
    if (known->space != space || known->start != from->pc) {
        *known = (Precedent){ space, from->pc };
    }
    known->shapes[to->pc == range->range.end] = shape_of(range);
}

size_t precedents_follow(const Precedent *precedents, const SlSpace *space,
                         const SlElement *first, const SlElement *end,
                         Walk *walk, uint64_t *count)
{
    const RefBlock *blocks = walk->at.reference->blocks;
    const SlElement *e = first;
    RefCursor at = walk->at;
    uint64_t instructions = 0;
    Span span;

    if (!walk_begin_span(walk, &span)) {
        return 0;
    }
    for (; e < end; instructions += e++->count) {
        const Precedent *known = &precedents[at.block - blocks];
        RefCursor next = at;

        if (!ref_find_block(&next) || ref_block_is_cut(&next) ||
            span_ends_at(&span, next.block_pc) ||
            known->shapes[next.block_pc == e->range.end] != shape_of(e) ||
            known->space != space || known->start != at.block_pc ||
            !is_whole_block(e, &at)) {
            break;
        }
        at = next;
    }
    walk_end_span(walk, at);
    *count += instructions;
    return e - first;
}
