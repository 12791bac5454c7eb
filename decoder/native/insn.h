/*
 * Which instructions are P0, and where they go
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_NATIVE_INSN_H
#define DECODER_NATIVE_INSN_H

#include "decoder/util.h"

typedef struct Insn {
    uint8_t class; /* SlInsnClass */
    uint8_t flags; /* SL_RANGE_CONDITIONAL and SL_RANGE_NARROW */
    uint8_t target_isa;
    uint64_t target; /* of a direct branch */
} Insn;

/* OPCODE is the four bytes at ADDRESS. WFX is TRCIDR2.WFXMODE. */
Insn insn_decode(SlIsa isa, uint32_t opcode, uint64_t address, bool wfx);

static inline unsigned insn_size(const Insn *insn)
{
    return insn->flags & SL_RANGE_NARROW ? 2 : 4;
}

static inline bool insn_is_direct(SlInsnClass class)
{
    return class == SL_INSN_JUMP || class == SL_INSN_CALL;
}

static inline bool insn_is_indirect(SlInsnClass class)
{
    return class >= SL_INSN_INDIRECT_JUMP && class <= SL_INSN_EXCEPTION_RETURN;
}

static inline bool insn_links(SlInsnClass class)
{
    return class == SL_INSN_CALL || class == SL_INSN_INDIRECT_CALL;
}

#endif
