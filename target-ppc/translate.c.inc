/*
 * mfpmr, mtpmr and the code that feeds the e500 performance monitor
 *
 * A block pays for all its instructions as it is entered, out of
 * env->e500_budget, and those that then do not complete are refunded. If the
 * budget is too small, the block does not start: see helper_e500_admit(). Other
 * events cost a helper call, in blocks that are translated for them.
 *
 * With no event selected, blocks are translated as if there were no monitor.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#define E500_BUDGET offsetof(CPUPPCState, e500_budget)
#define E500_BRANCHES offsetof(CPUPPCState, e500_branches)

static bool e500_wants(DisasContext *ctx, int hflag)
{
    return extract32(ctx->base.tb->flags, hflag, 1);
}

static void gen_e500_increment(size_t offset)
{
    TCGv_i32 t = tcg_temp_new_i32();

    tcg_gen_ld_i32(t, tcg_env, offset);
    tcg_gen_addi_i32(t, t, 1);
    tcg_gen_st_i32(t, tcg_env, offset);
}

/* The block's last instruction raises @excp. Only sc completes by doing so. */
static void gen_e500_exception(DisasContext *ctx, uint32_t excp)
{
    if (e500_wants(ctx, HFLAGS_E500_COUNT) && excp != POWERPC_EXCP_SYSCALL) {
        gen_e500_increment(E500_BUDGET);
    }
}

/* One way out of a branch. @target is NULL unless the branch is indirect. */
static void gen_e500_branch(DisasContext *ctx, bool taken, TCGv target)
{
    if (e500_wants(ctx, HFLAGS_E500_COUNT)) {
        gen_e500_increment(E500_BRANCHES);
    }
    if (e500_wants(ctx, HFLAGS_E500_BRANCHES)) {
        /* A direct branch's opcode is as good as its target. */
        gen_helper_e500_branch(
            tcg_env, tcg_constant_i32(ctx->opcode), tcg_constant_i32(ctx->cia),
            tcg_constant_i32(taken), target ?: tcg_constant_tl(ctx->opcode));
    }
}

/* Flash invalidation reaches the models even while they do not run. */
static void gen_e500_mtspr(DisasContext *ctx, int sprn)
{
    if (ctx->e500.pmu && (sprn == SPR_Exxx_L1CSR0 || sprn == SPR_Exxx_L1CSR1 ||
                          sprn == SPR_Exxx_BUCSR)) {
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

    if (op &&
        (e500_wants(ctx, HFLAGS_E500_OPERATIONS) ||
         (e500_wants(ctx, HFLAGS_E500_FETCHES) && op->kind == E500_OP_ICBI))) {
        return op;
    }
    return NULL;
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
    if (ctx->e500.op && ctx->base.is_jmp != DISAS_NORETURN) {
        gen_helper_e500_complete(tcg_env, tcg_constant_ptr(ctx->e500.op),
                                 tcg_constant_i32(ctx->opcode), ctx->e500.ea);
    }
}

static void gen_e500_tb_start(DisasContext *ctx, CPUState *cs)
{
    TCGv_i32 budget;

    ctx->e500 = (E500DisasContext){ .pmu = cpu_env(cs)->e500_pmu };
    if (!e500_wants(ctx, HFLAGS_E500_COUNT)) {
        return;
    }
    budget = tcg_temp_new_i32();
    ctx->e500.unpaid = gen_new_label();
    tcg_gen_ld_i32(budget, tcg_env, E500_BUDGET);
    /* gen_e500_tb_end() fills in the block's length. */
    tcg_gen_sub_i32(budget, budget, tcg_constant_i32(0));
    ctx->e500.payment = tcg_last_op();
    tcg_gen_brcondi_i32(TCG_COND_LT, budget, 0, ctx->e500.unpaid);
    tcg_gen_st_i32(budget, tcg_env, E500_BUDGET);
}

/* After all of the block's own exits */
static void gen_e500_tb_end(DisasContext *ctx)
{
    TCGv_i32 insns;

    if (!e500_wants(ctx, HFLAGS_E500_COUNT)) {
        return;
    }
    insns = tcg_constant_i32(ctx->base.num_insns);
    tcg_set_insn_param(ctx->e500.payment, 2, tcgv_i32_arg(insns));
    gen_set_label(ctx->e500.unpaid);
    gen_update_nip(ctx, ctx->base.pc_first);
    gen_helper_e500_admit(tcg_env, insns,
                          tcg_constant_i32(tb_cflags(ctx->base.tb)));
    tcg_gen_exit_tb(NULL, 0);
}
