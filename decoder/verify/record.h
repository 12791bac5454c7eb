/*
 * The reference: what the plugin writes and the comparison reads
 *
 * A directory, in the host's byte order and for this build alone:
 *
 *   blocks    a RefHeader, its RefBlocks, then their code
 *   cpuN      the path of CPU N through those blocks, in 32-bit words
 *
 * Each block remembers the first two places that followed it, so most steps
 * of a path cost one bit. Those never change, so a reader has no state to keep
 * but its position, and can go back by copying that.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef VERIFY_RECORD_H
#define VERIFY_RECORD_H

#include <stdint.h>

#define REF_MAGIC 0x31666572 /* "ref1" */

typedef struct RefHeader {
    uint32_t magic;
    uint32_t n_cpus;
    uint32_t n_blocks;
    uint16_t levels; /* a bit for each level whose instructions are recorded */
    uint16_t flags;  /* of all RefContexts together */
} RefHeader;

typedef enum RefIsa {
    REF_A64,
    REF_A32,
    REF_T32,
} RefIsa;

/* Instructions that follow each other in memory, as QEMU translated them. */
typedef struct RefBlock {
    uint64_t pc;      /* where it was first seen; it may run elsewhere too */
    int64_t delta[2]; /* from its address to that of next[i] */
    uint32_t next[2];
    uint32_t code; /* the offset of its bytes */
    uint16_t size;
    uint8_t isa; /* RefIsa */
    uint8_t el;
    uint8_t branches; /* the last instruction is an A64 branch */
} RefBlock;

/*
 * A word with the top bit set holds choices between next[0] and next[1],
 * oldest in bit 0, below a marker bit. Any other has a tag and a value.
 */
#define REF_CHOICES 0x80000000u
#define REF_MAX_CHOICES 30
#define REF_TAG_SHIFT 28
#define REF_VALUE_MASK ((1u << REF_TAG_SHIFT) - 1)

typedef enum RefTag {
    REF_BLOCK,     /* the block with this index, at its own PC */
    REF_BLOCK_AT,  /* the same at the 64-bit address that follows */
    REF_CUT,       /* only this many bytes of the last block retired */
    REF_CONTEXT,   /* a RefContext follows */
    REF_EXCEPTION, /* through this RefVector; ESR and the 64-bit ELR follow */
} RefTag;

/* In the order of a vector table. */
typedef enum RefVector {
    REF_SYNCHRONOUS,
    REF_IRQ,
    REF_FIQ,
    REF_SERROR,
    REF_RESET, /* no vector: firmware has powered the CPU off and on */
} RefVector;

/* Holds for the blocks that follow, and for an exception's origin. */
typedef struct RefContext {
    uint32_t contextidr_el1, contextidr_el2;
    uint32_t order; /* rises with time, over all CPUs */
    uint8_t el;
    uint8_t flags;
    uint16_t execs; /* new programs that this task has started */
} RefContext;

enum {
    REF_E2H = 0x1,
    REF_IN_GUEST = 0x2,    /* a virtual machine is running */
    REF_TIME_OFFSET = 0x4, /* CNTVOFF_EL2 is not zero */
};

/* Linux keeps the thread ID in the CONTEXTIDR of the level that it runs at. */
static inline uint32_t ref_context_tid(const RefContext *context)
{
    return context->flags & REF_E2H ? context->contextidr_el2
                                    : context->contextidr_el1;
}

/* ESR_ELx.EC, as far as it is needed here. */
enum {
    EC_PAC_FAIL = 0x1c,
    EC_BRANCH_TARGET = 0x0d,
    EC_SVC32 = 0x11,
    EC_HVC32 = 0x12,
    EC_SMC32 = 0x13,
    EC_SVC64 = 0x15,
    EC_HVC64 = 0x16,
    EC_SMC64 = 0x17,
    EC_GRANULE_CHECK = 0x1e,
    EC_INSN_ABORT = 0x20, /* each of these has a twin, for the same level */
    EC_DATA_ABORT = 0x24,
    EC_BREAKPOINT = 0x30,
    EC_STEP = 0x32,
    EC_WATCHPOINT = 0x34,
    EC_PC_ALIGNMENT = 0x22,
    EC_SP_ALIGNMENT = 0x26,
    EC_BKPT32 = 0x38,
    EC_VECTOR_CATCH = 0x3a,
    EC_BRK64 = 0x3c,
};

#define ESR_EC(esr) ((uint32_t)(esr) >> 26)

/* The distance from a direct A64 branch to its target; 4 for all else. */
static inline int64_t a64_branch_offset(uint32_t opcode)
{
    if ((opcode & 0x7c000000) == 0x14000000) { /* B, BL */
        return (int32_t)(opcode << 6) >> 4;
    }
    if ((opcode & 0xff000000) == 0x54000000 || /* B.cond, BC.cond */
        (opcode & 0x7e000000) == 0x34000000) { /* CBZ, CBNZ */
        return ((int32_t)(opcode << 8) >> 13) * 4;
    }
    if ((opcode & 0x7e000000) == 0x36000000) { /* TBZ, TBNZ */
        return ((int32_t)(opcode << 13) >> 18) * 4;
    }
    return 4;
}

#endif
