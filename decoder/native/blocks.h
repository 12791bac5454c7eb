/*
 * The cache of blocks: runs of code that end with a P0 instruction
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_NATIVE_BLOCKS_H
#define DECODER_NATIVE_BLOCKS_H

#include "decoder/util.h"

/* What a block depends on besides its code, to be combined with its SlIsa. */
enum {
    MODE_ISA = 0x3,
    MODE_WFX = 0x4,
    MODE_RETURN_STACK = 0x8,
};

/* One cache line. It begins as the SlElement that reports it. */
typedef struct Block {
    uint8_t kind, isa, last, flags;
    uint32_t count;
    uint64_t target; /* of a direct branch */
    uint64_t start, end;

    /* After N and after E: a block, or one of the two below. */
    struct Block *next[2];
    const void *space; /* NULL for the kernel, which all processes share */
    uint8_t mode;
    uint8_t target_isa;
} Block;

G_STATIC_ASSERT(offsetof(Block, count) == offsetof(SlElement, count));
G_STATIC_ASSERT(offsetof(Block, start) == offsetof(SlElement, range.start));

/*
 * These stand for a successor that is not linked, perhaps because there is more
 * to do, and for one that the next address will name. Both lead to the first,
 * so a run of atoms needs one check, at its end.
 */
extern Block block_unknown, block_awaited;

static inline bool block_is_real(const Block *block)
{
    return block != &block_unknown && block != &block_awaited;
}

typedef struct Blocks {
    Block **table; /* open addressing; at most a quarter full */
    unsigned bits;
    size_t n;
    GPtrArray *arenas;
} Blocks;

void blocks_init(Blocks *blocks);
void blocks_clear(Blocks *blocks);

/* If so, clear it and start again; every pointer to a block is then stale. */
bool blocks_are_full(const Blocks *blocks);

/* Returns the cache's own copy. */
Block *blocks_add(Blocks *blocks, const Block *block);

static inline Block **blocks_slot(const Blocks *blocks, const void *space,
                                  uint64_t address, unsigned mode)
{
    size_t i =
        (address + (uintptr_t)space) * HASH_MULTIPLIER >> (64 - blocks->bits);
    Block *block;

    while ((block = blocks->table[i]) &&
           ((block->start ^ address) | (block->mode ^ mode) |
            ((uintptr_t)block->space ^ (uintptr_t)space))) {
        i = bit_field(i + 1, 0, blocks->bits);
    }
    return &blocks->table[i];
}

static inline void block_report(const Block *block, bool taken, uint64_t offset,
                                SlElement *element)
{
    memcpy(element, block, sizeof(*element));
    element->flags = block->flags | (taken ? SL_RANGE_TAKEN : 0);
    element->offset = offset;
}

#endif
