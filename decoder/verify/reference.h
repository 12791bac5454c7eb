/*
 * Read the reference: what each CPU executed, step by step.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef VERIFY_REFERENCE_H
#define VERIFY_REFERENCE_H

#include "decoder/sightline.h"
#include "decoder/verify/record.h"

#include <string.h>

typedef struct Reference {
    RefHeader header;
    const RefBlock *blocks;
    const uint8_t *code;
    GPtrArray *files; /* GMappedFile: the blocks, then each CPU's path */
} Reference;

Reference *reference_open(const char *directory, GError **error);
void reference_free(Reference *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reference, reference_free)

/* Exception element types, for exceptions that are taken to AArch64. */
enum {
    TYPE_RESET = 0,
    TYPE_DEBUG_HALT = 1,
    TYPE_CALL = 2,
    TYPE_TRAP = 3,
    TYPE_SYSTEM_ERROR = 4,
    TYPE_INST_DEBUG = 6,
    TYPE_DATA_DEBUG = 7,
    TYPE_ALIGNMENT = 10,
    TYPE_INST_FAULT = 11,
    TYPE_DATA_FAULT = 12,
    TYPE_IRQ = 14,
    TYPE_FIQ = 15,
};

typedef enum RefStepKind {
    STEP_INSNS,
    STEP_EXCEPTION,
    STEP_END,
} RefStepKind;

/* A step of one CPU's path, and the way on from it. It may be copied. */
typedef struct RefCursor {
    RefStepKind kind;
    const RefContext *context;
    uint64_t pc; /* of the instructions, or the exception's return address */
    const uint8_t *code;
    uint32_t size;
    uint32_t exception_type; /* as an Exception element has it */
    const RefBlock *block;   /* that holds the instructions */

    const Reference *reference;
    uint64_t block_pc;
    const uint32_t *word, *end;
    uint32_t choices; /* not yet taken, below their marker bit */
} RefCursor;

/* Set CURSOR just before the first step of CPU. */
void ref_cursor_init(RefCursor *cursor, const Reference *reference,
                     unsigned cpu);
void ref_cursor_next(RefCursor *cursor);

static inline const void *ref_take_data(RefCursor *cursor, size_t size)
{
    const void *data = cursor->word;

    cursor->word += size / 4;
    return data;
}

static inline uint64_t ref_take_address(RefCursor *cursor)
{
    uint64_t address;

    memcpy(&address, ref_take_data(cursor, sizeof(address)), sizeof(address));
    return address;
}

/* If a block comes next, move BLOCK and BLOCK_PC to it, but not the step. */
static inline bool ref_find_block(RefCursor *cursor)
{
    const RefBlock *blocks = cursor->reference->blocks, *from = cursor->block;
    unsigned choice;

    if (cursor->choices <= 1) {
        uint32_t word, tag;

        if (cursor->word >= cursor->end) {
            return false;
        }
        word = *cursor->word;
        tag = word >> REF_TAG_SHIFT;
        if (tag > REF_BLOCK_AT && !(word & REF_CHOICES)) {
            return false;
        }
        cursor->word++;
        if (tag <= REF_BLOCK_AT) {
            cursor->block = &blocks[word & REF_VALUE_MASK];
            cursor->block_pc =
                tag == REF_BLOCK ? cursor->block->pc : ref_take_address(cursor);
            return true;
        }
        cursor->choices = word & ~REF_CHOICES;
    }
    choice = cursor->choices & 1;
    cursor->choices >>= 1;
    cursor->block = &blocks[from->next[choice]];
    cursor->block_pc += from->delta[choice];
    return true;
}

/* Whether only a part of the block that was just found retired. */
static inline bool ref_block_is_cut(const RefCursor *cursor)
{
    return cursor->choices <= 1 && cursor->word < cursor->end &&
           *cursor->word >> REF_TAG_SHIFT == REF_CUT;
}

/* Make the block that was just found the step. False if none of it retired. */
bool ref_take_block(RefCursor *cursor);

/* Let the host drop the pages of CPU's path that CURSOR has passed. */
void ref_cursor_release(const RefCursor *cursor, unsigned cpu);

static inline SlIsa ref_cursor_isa(const RefCursor *cursor)
{
    G_STATIC_ASSERT((int)REF_A32 == SL_ISA_A32 && (int)REF_T32 == SL_ISA_T32);
    return cursor->block->isa;
}

/* The size of the instruction that starts OFFSET bytes into the step. */
static inline unsigned ref_insn_size(const RefCursor *cursor, unsigned offset)
{
    return sl_insn_size(ref_cursor_isa(cursor), cursor->code[offset + 1] << 8);
}

/* The number of instructions in the step's first SIZE bytes. */
static inline unsigned ref_insn_count(const RefCursor *cursor, unsigned size)
{
    unsigned count = 0;

    if (ref_cursor_isa(cursor) != SL_ISA_T32) {
        return size / 4;
    }
    for (unsigned at = 0; at < size; at += ref_insn_size(cursor, at)) {
        count++;
    }
    return count;
}

#endif
