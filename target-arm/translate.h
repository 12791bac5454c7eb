/*
 * What the A64, A32 and T32 translators call so that code can be traced.
 *
 * A translator marks each P0 instruction, and announces each way out of a
 * block. A marked instruction ends its block, so there is one at most.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_CORESIGHT_TRANSLATE_H
#define TARGET_ARM_CORESIGHT_TRANSLATE_H

#include "protocol/etm-flow.h"

struct DisasContext;

typedef struct ARMTraceDisas {
    bool has_unit;
    bool wfx_is_p0;
    bool timed;
    bool usual_cflags;
    TraceMode mode;
    /* The translator's PC, for its execution state. */
    TCGv_i64 pc64;
    TCGv_i32 pc32;
    /* The address of the marked instruction, or NULL; and its ETM_P0_* kind */
    TCGv_i64 address;
    unsigned p0;
    /* The way out for when the next block cannot be chained to, or NULL. */
    TCGLabel *unchained_exit;
    /* The same for when the log is full... */
    TCGLabel *full_exit;
    /* ...unless it is timed. Then each way out has a detour. */
    struct {
        TCGLabel *away, *back;
    } detours[2];
    unsigned n_detours;
} ARMTraceDisas;

#define ARM_TRACE_BRANCH ETM_P0_TAKEN
#define ARM_TRACE_CONDITIONAL 0
#define ARM_TRACE_INDIRECT (ETM_P0_TAKEN | ETM_P0_INDIRECT)
#define ARM_TRACE_CALL (ETM_P0_TAKEN | ETM_P0_LINK)
#define ARM_TRACE_ISB (ETM_P0_TAKEN | ETM_P0_ISB)
#define ARM_TRACE_ERET (ARM_TRACE_INDIRECT | ETM_P0_EXCEPTION_RETURN)

void arm_trace_init_disas(struct DisasContext *s, CPUARMState *env,
                          TCGv_i64 pc64, TCGv_i32 pc32);

/* Before the instruction writes the PC. Several marks add up. */
void arm_trace_mark(struct DisasContext *s, unsigned kind);
void arm_trace_mark_wfx(struct DisasContext *s);

/* A direct jump. @taken matters only for ARM_TRACE_CONDITIONAL. */
void arm_trace_gen_jump(struct DisasContext *s, int64_t diff, bool taken);

/* The block ends as s->base.is_jmp says. */
void arm_trace_gen_stop(struct DisasContext *s);

/* A WFI has returned without halting. */
void arm_trace_gen_awake(struct DisasContext *s);

/* The last instruction has failed its AArch32 condition. */
void arm_trace_gen_skip(struct DisasContext *s);

/* After all other code of the block. */
void arm_trace_gen_tail(struct DisasContext *s);

/* A write to a system register ends the block. */
void arm_trace_gen_sysreg_write(struct DisasContext *s, const char *name);

/* TSB CSYNC */
void arm_trace_gen_barrier(struct DisasContext *s);

#endif
