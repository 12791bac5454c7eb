/*
 * What QEMU's PowerPC translator needs to know before translate.c.inc
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_PPC_E500_PMU_TRANSLATE_H
#define TARGET_PPC_E500_PMU_TRANSLATE_H

#ifndef CONFIG_USER_ONLY
#include "hw/ppc/e500-pmu/pmu.h"
#endif

typedef struct E500DisasContext {
    /* Blocks are shared between CPUs: use only what is the same for all. */
    struct E500PMU *pmu;
    /* The tally on entering the block, and the operation that loads it */
    TCGv_i64 tally;
    TCGOp *tally_load;
    bool has_branch;
    /* What the current instruction must report, or NULL, and its address */
    const struct E500Operation *op;
    TCGv ea;
} E500DisasContext;

#ifdef CONFIG_USER_ONLY
#define gen_e500_exception(ctx, excp) ((void)0)
#define gen_e500_branch(ctx, taken, target) ((void)0)
#define gen_e500_mtspr(ctx, sprn) ((void)0)
#define gen_e500_insn_start(ctx) ((void)0)
#define gen_e500_insn_end(ctx) ((void)0)
#define gen_e500_tb_start(ctx, cs) ((void)0)
#define gen_e500_tb_end(ctx) ((void)0)
#else
static void gen_e500_exception(DisasContext *ctx, uint32_t excp);
static void gen_e500_branch(DisasContext *ctx, bool taken, TCGv target);
static void gen_e500_mtspr(DisasContext *ctx, int sprn);
#endif

#endif
