/*
 * mfpmr, mtpmr and the code that feeds the e500 performance monitor
 *
 * A block pays for all its instructions and its branch as it is entered, in
 * env->e500_tally, and what then does not complete is refunded. If the budget
 * is too small, the block does not start: see helper_e500_admit(). Other events
 * cost a helper call, in blocks that are translated for them.
 *
 * With no event selected, only writes to L1CSR0 and L1CSR1 get any code added.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifdef CONFIG_USER_ONLY
static bool trans_MFPMR(DisasContext *ctx, arg_X *a)
{
    return false;
}

static bool trans_MTPMR(DisasContext *ctx, arg_X *a)
{
    return false;
}
#else
#define E500_TALLY offsetof(CPUPPCState, e500_tally)

static bool e500_wants(DisasContext *ctx, int hflag)
{
    return extract32(ctx->base.tb->flags, hflag, 1);
}

/* The block's last instruction raises @excp. Only sc completes by doing so. */
static void gen_e500_exception(DisasContext *ctx, uint32_t excp)
{
    if (e500_wants(ctx, HFLAGS_E500_COUNT) && excp != POWERPC_EXCP_SYSCALL) {
        TCGv_i64 tally = tcg_temp_new_i64();

        tcg_gen_ld_i64(tally, tcg_env, E500_TALLY);
        tcg_gen_addi_i64(tally, tally, e500_price(1, false));
        tcg_gen_st_i64(tally, tcg_env, E500_TALLY);
    }
}

/* One way out of a branch. @target is NULL unless the branch is indirect. */
static void gen_e500_branch(DisasContext *ctx, bool taken, TCGv target)
{
    ctx->e500.has_branch = true;
    if (e500_wants(ctx, HFLAGS_E500_BRANCHES)) {
        /* A direct branch's opcode is as good as its target. */
        gen_helper_e500_branch(
            tcg_env, tcg_constant_i32(ctx->opcode), tcg_constant_i32(ctx->cia),
            tcg_constant_i32(taken), target ?: tcg_constant_tl(ctx->opcode));
    }
}

static bool e500_watches_addresses(DisasContext *ctx)
{
    return e500_wants(ctx, HFLAGS_E500_OPERATIONS) ||
           e500_wants(ctx, HFLAGS_E500_FETCHES);
}

static bool e500_watches_spr(DisasContext *ctx, int sprn)
{
    switch (sprn) {
    case SPR_Exxx_L1CSR0:
    case SPR_Exxx_L1CSR1:
        /* Flash invalidation is rare, and leaves no mark to find later. */
        return ctx->e500.pmu;
    case SPR_Exxx_BUCSR:
        return e500_wants(ctx, HFLAGS_E500_BRANCHES);
    case SPR_BOOKE_PID:
    case SPR_BOOKE_PID1:
    case SPR_BOOKE_PID2:
        return e500_watches_addresses(ctx);
    default:
        return false;
    }
}

static void gen_e500_mtspr(DisasContext *ctx, int sprn)
{
    if (e500_watches_spr(ctx, sprn)) {
        gen_helper_e500_mtspr(tcg_env, tcg_constant_i32(sprn),
                              cpu_gpr[rS(ctx->opcode)]);
    }
}

/*
 * Returns false, having raised the exception, if the access is not allowed.
 * Numbers that name no register are treated like those of SPRs.
 */
static bool e500_check_pmr(DisasContext *ctx, unsigned pmrn, bool write)
{
    bool supervisor = FIELD_EX32(pmrn, PMRN, SUPERVISOR);

    if (supervisor && ctx->pr) {
        gen_priv_exception(ctx, POWERPC_EXCP_PRIV_REG);
        return false;
    }
    if (!e500_pmu_has_register(ctx->e500.pmu, pmrn) || (write && !supervisor)) {
        qemu_log_mask(LOG_GUEST_ERROR, "e500-pmu: PMR %u cannot be %s\n", pmrn,
                      write ? "written" : "read");
        gen_inval_exception(ctx, POWERPC_EXCP_INVAL_SPR);
        return false;
    }
    /* End the block, so that it has paid for nothing after this. */
    translator_io_start(&ctx->base);
    return true;
}

static bool trans_MFPMR(DisasContext *ctx, arg_X *a)
{
    unsigned pmrn = SPR(ctx->opcode);

    if (ctx->e500.pmu && e500_check_pmr(ctx, pmrn, false)) {
        gen_helper_e500_mfpmr(cpu_gpr[a->rt], tcg_env, tcg_constant_i32(pmrn));
    }
    return ctx->e500.pmu;
}

static bool trans_MTPMR(DisasContext *ctx, arg_X *a)
{
    unsigned pmrn = SPR(ctx->opcode);

    if (ctx->e500.pmu && e500_check_pmr(ctx, pmrn, true)) {
        gen_helper_e500_mtpmr(tcg_env, tcg_constant_i32(pmrn), cpu_gpr[a->rt]);
        /* The flags of the next block may differ. */
        ctx->base.is_jmp = DISAS_EXIT_UPDATE;
    }
    return ctx->e500.pmu;
}

/* Before the instruction, which may overwrite the registers */
static TCGv gen_e500_address(DisasContext *ctx, const E500Operation *op)
{
    TCGv ea = tcg_temp_new();

    switch (op->form) {
    case E500_FORM_X:
        gen_addr_reg_index(ctx, ea);
        return ea;
    case E500_FORM_D:
        gen_addr_imm_index(ctx, ea, 0);
        return ea;
    case E500_FORM_DS:
        gen_addr_imm_index(ctx, ea, 3);
        return ea;
    case E500_FORM_SPE:
        gen_addr_spe_imm_index(ctx, ea, ctz32(op->size));
        return ea;
    default:
        return tcg_constant_tl(0);
    }
}

/* The operation that the monitor wants to hear of, if any */
static const E500Operation *e500_watched_operation(DisasContext *ctx)
{
    const E500Operation *op =
        e500_operation(ctx->opcode, ctx->insns_flags & PPC_SPE);

    if (op && (op->kind == E500_OP_ICBI || op->kind == E500_OP_TLBWE)) {
        return e500_watches_addresses(ctx) ? op : NULL;
    }
    return e500_wants(ctx, HFLAGS_E500_OPERATIONS) ? op : NULL;
}

/* The instruction is in ctx->opcode, and about to be translated. */
static void gen_e500_insn_start(DisasContext *ctx)
{
    if (!e500_wants(ctx, HFLAGS_E500_COUNT)) {
        return;
    }
    if (e500_wants(ctx, HFLAGS_E500_FETCHES) &&
        (ctx->base.num_insns == 1 ||
         QEMU_IS_ALIGNED(ctx->cia, BIT(ctx->e500.pmu->core->line_bits)))) {
        gen_helper_e500_fetch(tcg_env, tcg_constant_tl(ctx->cia));
    }
    ctx->e500.op = e500_watched_operation(ctx);
    if (ctx->e500.op) {
        ctx->e500.ea = gen_e500_address(ctx, ctx->e500.op);
    }
}

static void gen_e500_insn_end(DisasContext *ctx)
{
    const E500Operation *op = ctx->e500.op;

    if (!op || ctx->base.is_jmp == DISAS_NORETURN) {
        return;
    }
    if ((op->kind == E500_OP_LOAD || op->kind == E500_OP_STORE) &&
        !(op->flags & (E500_OP_MULTIPLE | E500_OP_EXTERNAL_PID))) {
        gen_helper_e500_access(tcg_env, tcg_constant_ptr(op),
                               tcg_constant_i32(ctx->opcode), ctx->e500.ea);
    } else {
        gen_helper_e500_complete(tcg_env, tcg_constant_ptr(op),
                                 tcg_constant_i32(ctx->opcode), ctx->e500.ea);
    }
}

static void gen_e500_tb_start(DisasContext *ctx, CPUState *cs)
{
    ctx->e500 = (E500DisasContext){ .pmu = cpu_env(cs)->e500_pmu };
    if (e500_wants(ctx, HFLAGS_E500_COUNT)) {
        /* The payment follows, once the price is known. */
        ctx->e500.tally = tcg_temp_new_i64();
        tcg_gen_ld_i64(ctx->e500.tally, tcg_env, E500_TALLY);
        ctx->e500.tally_load = tcg_last_op();
    }
}

/* Tell e500_pmu_on_unwind(), at whichever instruction, to refund the branch. */
static void e500_mark_branch(void)
{
    TCGOp *op;

    QTAILQ_FOREACH(op, &tcg_ctx->ops, link) {
        if (op->opc == INDEX_op_insn_start) {
            tcg_set_insn_start_param(
                op, 0, tcg_get_insn_start_param(op, 0) ^ E500_NIP_BRANCH);
        }
    }
}

/* After all of the block's own exits */
static void gen_e500_tb_end(DisasContext *ctx)
{
    TCGv_i64 tally = ctx->e500.tally;
    TCGLabel *unpaid;

    if (!e500_wants(ctx, HFLAGS_E500_COUNT)) {
        return;
    }
    unpaid = gen_new_label();
    tcg_ctx->emit_before_op = QTAILQ_NEXT(ctx->e500.tally_load, link);
    tcg_gen_subi_i64(tally, tally,
                     e500_price(ctx->base.num_insns, ctx->e500.has_branch));
    tcg_gen_brcondi_i64(TCG_COND_LT, tally, 0, unpaid);
    tcg_gen_st_i64(tally, tcg_env, E500_TALLY);
    tcg_ctx->emit_before_op = NULL;

    gen_set_label(unpaid);
    gen_helper_e500_admit(tcg_env, tcg_constant_ptr(ctx->base.tb));
    tcg_gen_exit_tb(NULL, 0);
    if (ctx->e500.has_branch) {
        e500_mark_branch();
    }
}
#endif
