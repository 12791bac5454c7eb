/*
 * What the counting reference knows of PowerPC programs
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_VERIFY_COUNTS_COUNTS_H
#define DECODER_VERIFY_COUNTS_COUNTS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum Quantity {
    COUNT_INSTRUCTIONS,
    COUNT_MICRO_OPS,
    COUNT_BRANCHES,
    COUNT_TAKEN_BRANCHES,
    COUNT_TAKEN_RETURNS,
    COUNT_LOADS,
    COUNT_STORES,
    COUNT_LOAD_STORE_UNIT,
    COUNT_CACHE_OPERATIONS,
    COUNT_BLOCK_OPERATIONS,
    COUNT_BARRIERS,
    COUNT_FPU,
    COUNT_CALLS_AND_TRAPS,
    N_QUANTITIES
} Quantity;

/* The plugin's file holds one of these. */
typedef struct Counts {
    uint64_t of[N_QUANTITIES];
} Counts;

/* Add what @insn counts whenever it completes in user mode. */
void counts_add_instruction(Counts *counts, uint32_t insn, bool has_spe);

bool insn_is_branch(uint32_t insn);
bool insn_is_return(uint32_t insn);
bool insn_is_trap(uint32_t insn);

/* Whether a branch was taken, from CR and CTR as it left them. */
bool branch_was_taken(uint32_t insn, uint32_t cr, uint64_t ctr);

#define INSN_SC 0x44000002

#endif
