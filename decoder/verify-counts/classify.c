/*
 * What each user-mode PowerPC instruction counts
 *
 * This goes by the patterns of the Power ISA's opcode maps, where the monitor
 * has a table of instructions, so that the two are unlikely to share a mistake.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/verify-counts/counts.h"

#define PRIMARY(insn) ((insn) >> 26)
#define RT(insn) ((insn) >> 21 & 31)
#define RA(insn) ((insn) >> 16 & 31)
#define XO(insn) ((insn) >> 1 & 0x3ff)

#define BO_IGNORE_CR 0x10
#define BO_CR_TRUE 0x08
#define BO_IGNORE_CTR 0x04
#define BO_CTR_ZERO 0x02

bool insn_is_branch(uint32_t insn)
{
    return PRIMARY(insn) == 16 || PRIMARY(insn) == 18 ||
           (PRIMARY(insn) == 19 && XO(insn) % 512 == 16);
}

bool insn_is_return(uint32_t insn)
{
    return PRIMARY(insn) == 19 && (insn & 0x7ff) == 16 << 1;
}

bool insn_is_trap(uint32_t insn)
{
    return PRIMARY(insn) == 2 || PRIMARY(insn) == 3 ||
           (PRIMARY(insn) == 31 && (XO(insn) == 4 || XO(insn) == 68));
}

bool branch_was_taken(uint32_t insn, uint32_t cr, uint64_t ctr)
{
    unsigned bo = RT(insn);
    bool bit = cr >> (31 - RA(insn)) & 1;

    return PRIMARY(insn) == 18 ||
           (((bo & BO_IGNORE_CR) || bit == !!(bo & BO_CR_TRUE)) &&
            ((bo & BO_IGNORE_CTR) || !ctr == !!(bo & BO_CTR_ZERO)));
}

static void add_accesses(Counts *counts, bool store, unsigned n, bool update)
{
    counts->of[store ? COUNT_STORES : COUNT_LOADS] += n;
    counts->of[COUNT_LOAD_STORE_UNIT] += n;
    counts->of[COUNT_MICRO_OPS] += n - 1 + update;
}

static void add_access(Counts *counts, bool store, bool update)
{
    add_accesses(counts, store, 1, update);
}

static void add_cache_operation(Counts *counts, bool on_data_block)
{
    counts->of[COUNT_LOAD_STORE_UNIT]++;
    counts->of[COUNT_CACHE_OPERATIONS]++;
    counts->of[COUNT_BLOCK_OPERATIONS] += on_data_block;
}

/* Primary opcode 31, by the column and the row of its map */
static void add_extended(Counts *counts, unsigned column, unsigned row)
{
    switch (column) {
    case 6: /* dcbtls and dcblc */
        if (row == 5 || row == 12) {
            add_cache_operation(counts, false);
        }
        break;
    case 7:  /* AltiVec */
    case 20: /* load and reserve */
        add_access(counts, row & 4, false);
        break;
    case 21: /* 64-bit */
    case 23: /* the indexed forms of primary opcodes 32 to 55, and stfiwx */
        add_access(counts, row & 4, row & 1);
        break;
    case 22:
        if (row == 18 || row == 26) {
            counts->of[COUNT_LOAD_STORE_UNIT]++;
            counts->of[COUNT_BARRIERS]++;
        } else if (row == 16 || row == 24) {
            add_access(counts, false, false);
        } else if (row == 4 || row == 6 || (row >= 20 && row <= 22) ||
                   row == 28) {
            add_access(counts, true, false);
        } else {
            add_cache_operation(counts,
                                row == 1 || row == 2 || row == 23 || row == 31);
        }
        break;
    default:
        break;
    }
}

void counts_add_instruction(Counts *counts, uint32_t insn, bool has_spe)
{
    unsigned primary = PRIMARY(insn);

    counts->of[COUNT_INSTRUCTIONS]++;
    counts->of[COUNT_MICRO_OPS]++;
    counts->of[COUNT_BRANCHES] += insn_is_branch(insn);
    counts->of[COUNT_CALLS_AND_TRAPS] += primary == PRIMARY(INSN_SC);
    counts->of[COUNT_FPU] += primary == 59 || primary == 63;

    if (primary == 46 || primary == 47) {
        add_accesses(counts, primary & 1, 32 - RT(insn), false);
    } else if (primary >= 32 && primary <= 55) {
        add_access(counts, primary & 4, primary & 1);
    } else if (primary == 58 || primary == 62) {
        add_access(counts, primary & 4, insn & 1);
    } else if (primary == 31) {
        add_extended(counts, XO(insn) % 32, XO(insn) / 32);
    } else if (primary == 4 && has_spe && (insn & 0x7c0) == 0x300) {
        add_access(counts, insn & 0x20, false);
    }
}
