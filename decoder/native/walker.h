/*
 * Follows the code, as the packets that are past speculation direct
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_NATIVE_WALKER_H
#define DECODER_NATIVE_WALKER_H

#include "decoder/engine/flow.h"
#include "decoder/native/blocks.h"
#include "decoder/native/packet.h"

/* The architecture allows a trace unit 15 entries. */
#define RETURN_STACK_SIZE 16

typedef struct Walker {
    Flow *flow;
    Blocks *blocks;
    unsigned mode; /* MODE_*, without an instruction set */
    bool ete, counts_cycles, needs_marker;

    SlContext context;
    bool has_context; /* since the last sync */
    bool has_marker;  /* likewise */
    uint64_t pc;      /* when not HAS_PC, where the walk last stood */
    SlIsa isa;
    bool has_pc;
    Block *block; /* the one at PC; NULL if it is not looked up, or unusable */
    Block **link; /* to be set to that block, once it is */

    struct {
        uint64_t address;
        SlIsa isa;
    } returns[RETURN_STACK_SIZE];
    unsigned return_top, return_depth;
    bool return_due; /* pop, unless an address comes first */
} Walker;

void walker_init(Walker *walker, const SlSource *source, Flow *flow,
                 Blocks *blocks);
void walker_reset(Walker *walker);

/* These lose sync in the flow if the packet cannot be right. */
void walker_apply(Walker *walker, const Packet *packet);
void walker_atoms(Walker *walker, uint32_t atoms, uint64_t offset);

static inline SlIsa walker_isa(const Walker *walker, bool thumb)
{
    return walker->context.aarch64 ? SL_ISA_A64
           : thumb                 ? SL_ISA_T32
                                   : SL_ISA_A32;
}

static inline void walker_jump(Walker *walker, uint64_t address, SlIsa isa)
{
    walker->pc = address;
    walker->isa = isa;
    walker->has_pc = true;
    walker->return_due = false;
    walker->block = NULL;
    walker->link = NULL;
}

/* The key under which the block at ADDRESS is cached. */
static inline const void *walker_space(const Walker *walker, uint64_t address)
{
    const SlSpace *space = walker->flow->task->thread.space;

    return space->maps && address >= space->image->kernel_start ? NULL : space;
}

#endif
