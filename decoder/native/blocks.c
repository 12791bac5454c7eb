/*
 * The cache of blocks: runs of code that end with a P0 instruction
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/native/blocks.h"

#define FIRST_BITS 12
#define ARENA_BLOCKS 1024
#define CACHE_LINE 64

/* 48 MiB with their table. Each process has its own blocks, hence a limit. */
#define MAX_BLOCKS (1 << 19)

Block block_unknown = { .next = { &block_unknown, &block_unknown } };
Block block_awaited = { .next = { &block_unknown, &block_unknown } };

void blocks_init(Blocks *blocks)
{
    *blocks = (Blocks){
        .table = g_new0(Block *, 1 << FIRST_BITS),
        .bits = FIRST_BITS,
        .arenas = g_ptr_array_new_with_free_func(g_aligned_free),
    };
}

void blocks_clear(Blocks *blocks)
{
    g_free(blocks->table);
    g_ptr_array_unref(blocks->arenas);
}

bool blocks_are_full(const Blocks *blocks)
{
    return blocks->n >= MAX_BLOCKS;
}

static Block *nth_block(const Blocks *blocks, size_t i)
{
    return (Block *)blocks->arenas->pdata[i / ARENA_BLOCKS] + i % ARENA_BLOCKS;
}

static void insert(Blocks *blocks, Block *block)
{
    *blocks_slot(blocks, block->space, block->start, block->mode) = block;
}

Block *blocks_add(Blocks *blocks, const Block *block)
{
    Block *copy;

    if (4 * blocks->n >= (size_t)1 << blocks->bits) {
        g_free(blocks->table);
        blocks->table = g_new0(Block *, (size_t)1 << ++blocks->bits);
        for (size_t i = 0; i < blocks->n; i++) {
            insert(blocks, nth_block(blocks, i));
        }
    }
    if (blocks->n % ARENA_BLOCKS == 0) {
        g_ptr_array_add(
            blocks->arenas,
            g_aligned_alloc(ARENA_BLOCKS, sizeof(Block), CACHE_LINE));
    }
    copy = nth_block(blocks, blocks->n++);
    *copy = *block;
    insert(blocks, copy);
    return copy;
}
