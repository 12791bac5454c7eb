/*
 * What the two halves of the reference plugin share.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef VERIFY_PLUGIN_H
#define VERIFY_PLUGIN_H

#include <qemu-plugin.h>
#include <stdio.h>

#include "decoder/verify/record.h"

#define BUFFER_WORDS 16384
#define VECTOR_SIZE 0x80

#define PSTATE_SP 0x1
#define PSTATE_AARCH32 0x10
#define PSTATE_T 0x20
#define PSTATE_DAIF 0x3c0
#define HCR_VM 0x1
#define HCR_E2H (1ull << 34)
#define VTTBR_VMID_SHIFT 48

/* From Linux's ABI. */
#define PID_LIMIT (1 << 22)
#define NR_IOCTL 29
#define NR_EXECVE 221
#define NR_PERF_EVENT_OPEN 241
#define NR_EXECVEAT 281
#define NR32_EXECVE 11
#define NR32_EXECVEAT 387
#define PERF_IOC_ENABLE 0x2400

/* Those of an exception level are at the base's index plus the level. */
typedef enum Register {
    REG_PC,
    REG_PSTATE,
    REG_X1,
    REG_X7,
    REG_X8,
    REG_HCR,
    REG_VTTBR,
    REG_CNTVOFF,
    REG_CONTEXTIDR_EL1,
    REG_CONTEXTIDR_EL2,
    REG_VBAR = REG_CONTEXTIDR_EL2,
    REG_ELR = REG_VBAR + 3,
    REG_SPSR = REG_ELR + 3,
    REG_ESR = REG_SPSR + 3,
    N_REGISTERS = REG_ESR + 4,
} Register;

typedef struct Block {
    /* Each is set once, after its half of REF, and read without a lock. */
    struct Block *next[2];
    bool direct;       /* its own address decides where it can go on */
    bool maybe_vector; /* it lies where a vector could */
    bool sets_context;
    bool returns;        /* it ends with ERET */
    bool calls_firmware; /* it ends with SMC or HVC */
    uint8_t last_size;
    uint32_t last; /* the last instruction, if it is A64 */
    uint32_t index;
    RefBlock ref;
} Block;

typedef struct Cpu {
    Block *block; /* under way at PC; NULL after an exception */
    uint64_t pc;
    uint64_t *reached_last; /* set by BLOCK's last instruction as it starts */
    uint64_t returned_to;   /* by BLOCK's ERET, once that has started */
    uint32_t choices, n_choices;

    unsigned index;
    unsigned el; /* as last seen */
    RefContext context;
    uint8_t all_flags; /* of its contexts so far */
    struct qemu_plugin_register *registers[N_REGISTERS];
    GByteArray *value;
    FILE *file;
    size_t n_words;
    uint32_t words[BUFFER_WORDS];
} Cpu;

extern unsigned levels; /* to record */
extern Cpu **cpus;
extern struct qemu_plugin_scoreboard *scoreboard; /* of Cpu.reached_last */
extern GMutex lock; /* to add a block, or to set its successor */

/* A register that the CPU lacks reads as zero. */
uint64_t read_register(Cpu *cpu, Register name);

static inline unsigned pstate_el(uint64_t pstate)
{
    if (pstate & PSTATE_AARCH32) {
        return (pstate & 0xf) != 0;
    }
    return pstate >> 2 & 3;
}

/* A CPU enters the Block OPAQUE. */
void enter_block(unsigned cpu_index, void *opaque);

/* A CPU starts the ERET at the end of its block. */
void note_exception_return(unsigned cpu_index, void *opaque);

/* Write the rest of the path. Returns false after any error of its file. */
bool finish_path(Cpu *cpu);

#endif
