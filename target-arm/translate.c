/*
 * The code that is added to translated blocks for a trace unit.
 *
 * It sits where a P0 instruction leaves its block, after the PC is written.
 * Nothing is recorded on entry, so a block can be abandoned half way, for a
 * fault or an MMIO access, with nothing to undo.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/plugin-gen.h"
#include "hw/coresight/trace-unit.h"
#include "target/arm/tcg/translate.h"
#include "target/arm/tcg/translate-a32.h"
#include "tcg/tcg-internal.h"

#define HELPER_H "target/arm/coresight/helper.h"
#include "exec/helper-proto.h.inc"
#include "exec/helper-gen.h.inc"
#include "exec/helper-info.c.inc"

#define LOG_OFFSET(field) offsetof(CPUARMState, trace.log.field)
#define DEADLINE_OFFSET offsetof(CPUARMState, trace.deadline)

void arm_trace_init_disas(DisasContext *s, CPUARMState *env, TCGv_i64 pc64,
                          TCGv_i32 pc32)
{
    unsigned mode = EX_TBFLAG_ANY(arm_tbflags_from_tb(s->base.tb), TRACE);

    s->trace = (ARMTraceDisas){
        .has_unit = env->trace.unit,
        .wfx_is_p0 = mode && env->trace.unit->design.wfx_is_p0,
        .timed = mode & TRACE_MODE_TIMED,
        .mode = mode & TRACE_MODE_MASK,
        .usual_cflags = tb_cflags(s->base.tb) == env_cpu(env)->tcg_cflags,
        .pc64 = pc64,
        .pc32 = pc32,
    };
}

static TCGv_i64 gen_read_pc(DisasContext *s)
{
    TCGv_i64 pc = tcg_temp_new_i64();

    if (s->aarch64) {
        tcg_gen_mov_i64(pc, s->trace.pc64);
    } else {
        tcg_gen_extu_i32_i64(pc, s->trace.pc32);
    }
    return pc;
}

static void gen_write_pc(DisasContext *s, int64_t diff)
{
    if (s->aarch64) {
        gen_a64_update_pc(s, diff);
    } else {
        gen_update_pc(s, diff);
    }
}

/* System emulation always has CF_PCREL, so no address is a constant. */
static TCGv_i64 gen_instruction_address(DisasContext *s)
{
    TCGv_i64 address = gen_read_pc(s);

    tcg_gen_addi_i64(address, address,
                     s->pc_curr - s->pc_save +
                         (s->thumb ? ETM_ADDRESS_T32 : 0));
    return address;
}

void arm_trace_mark(DisasContext *s, unsigned kind)
{
    if (s->trace.mode == TRACE_MODE_OFF) {
        return;
    }
    /* TCG drops this again if nothing comes to use it. */
    if (!s->trace.address) {
        s->trace.address = gen_instruction_address(s);
    }
    s->trace.p0 |= kind;

    /* In AArch32, the path that fails the condition must stay apart. */
    if (kind == ARM_TRACE_ISB) {
        s->base.is_jmp = DISAS_UPDATE_NOCHAIN;
    }
}

void arm_trace_mark_wfx(DisasContext *s)
{
    if (s->trace.wfx_is_p0) {
        arm_trace_mark(s, ARM_TRACE_BRANCH);
        /* With parallel vCPUs, WFE is a NOP that does not end the block. */
        s->base.is_jmp = DISAS_UPDATE_NOCHAIN;
    }
}

static TCGLabel *use_label(TCGLabel **label)
{
    if (!*label) {
        *label = gen_new_label();
    }
    return *label;
}

static TCGv_i32 gen_call_unit(DisasContext *s, unsigned p0)
{
    TCGv_i32 look_up = tcg_temp_new_i32();

    gen_helper_trace_branch(look_up, tcg_env, tcg_constant_i32(p0),
                            s->trace.address,
                            tcg_constant_i32(curr_insn_len(s)));
    return look_up;
}

static TCGv_i64 gen_read_thumb(void)
{
    TCGv_i64 thumb = tcg_temp_new_i64();

    tcg_gen_ld8u_i64(thumb, tcg_env, offsetof(CPUARMState, thumb));
    return thumb;
}

static TCGv_i64 gen_target(DisasContext *s, unsigned p0)
{
    TCGv_i64 target;

    if (!(p0 & ETM_P0_INDIRECT)) {
        return tcg_constant_i64(ETM_LOG_DIRECT);
    }
    target = gen_read_pc(s);
    if (!s->aarch64) {
        tcg_gen_or_i64(target, target, gen_read_thumb());
    } else if (s->trace.mode == TRACE_MODE_LOG_CALLS && (p0 & ETM_P0_LINK)) {
        /* A wild call must not look like ETM_LOG_DIRECT. */
        tcg_gen_andi_i64(target, target, ~3);
    }
    return target;
}

static void gen_log_entry(DisasContext *s, unsigned p0, TCGv_i64 position)
{
    TCGv_ptr entry = tcg_temp_new_ptr();

    tcg_gen_ld_ptr(entry, tcg_env, LOG_OFFSET(next));
    tcg_gen_st_i64(position, entry, offsetof(EtmLogEntry, position));
    tcg_gen_st_i64(gen_target(s, p0), entry, offsetof(EtmLogEntry, target));
    if (s->trace.mode == TRACE_MODE_LOG_CALLS) {
        TCGv_i64 link = tcg_constant_i64(0);

        if (p0 & ETM_P0_LINK) {
            link = tcg_temp_new_i64();
            tcg_gen_addi_i64(link, s->trace.address, curr_insn_len(s));
        }
        tcg_gen_st_i64(link, entry, offsetof(EtmLogEntry, link));
    }
    tcg_gen_addi_ptr(entry, entry, sizeof(EtmLogEntry));
    tcg_gen_st_ptr(entry, tcg_env, LOG_OFFSET(next));
}

/* Gives a negative value once the PC is past the deadline. */
static TCGv_i64 gen_time_left(DisasContext *s, unsigned p0, int64_t diff)
{
    TCGv_i64 left = tcg_temp_new_i64(), pc = gen_read_pc(s), changed = NULL;
    int size = curr_insn_len(s);

    if (!s->aarch64 && (p0 & (ETM_P0_INDIRECT | ETM_P0_LINK))) {
        TCGv_i64 mask = tcg_temp_new_i64();

        changed = gen_read_thumb();
        /* As arm_trace_pc() does, or a T32 cycle could be missed. */
        tcg_gen_add_i64(mask, changed, changed);
        tcg_gen_ori_i64(mask, mask, ~3);
        tcg_gen_and_i64(pc, pc, mask);
        tcg_gen_xori_i64(changed, changed, s->thumb);
        tcg_gen_neg_i64(changed, changed);
    }

    tcg_gen_ld_i64(left, tcg_env, DEADLINE_OFFSET);
    /* A 32-bit PC can wrap, and so move by other than @diff. */
    if ((p0 & ETM_P0_INDIRECT) || (!s->aarch64 && (p0 & ETM_P0_TAKEN))) {
        tcg_gen_add_i64(left, left, pc);
        tcg_gen_sub_i64(left, left, s->trace.address);
        diff = s->thumb ? ETM_ADDRESS_T32 : 0;
    }
    if (diff != size) {
        tcg_gen_addi_i64(left, left, diff - size);
        tcg_gen_st_i64(left, tcg_env, DEADLINE_OFFSET);
    }
    tcg_gen_sub_i64(left, left, pc);
    if (changed) {
        tcg_gen_or_i64(left, left, changed);
    }
    return left;
}

/*
 * A deadline comes so often that the chain must go on after the call. To look
 * the next block up would cost more, and crowd QEMU's cache of look-ups.
 */
static void gen_detour_if_negative(DisasContext *s, TCGv_i64 value)
{
    unsigned n = s->trace.n_detours++;

    assert(n < ARRAY_SIZE(s->trace.detours));
    s->trace.detours[n].away = gen_new_label();
    s->trace.detours[n].back = gen_new_label();
    tcg_gen_brcondi_i64(TCG_COND_LT, value, 0, s->trace.detours[n].away);
    gen_set_label(s->trace.detours[n].back);
}

static void gen_log(DisasContext *s, unsigned p0, int64_t diff)
{
    TCGv_i64 position = tcg_temp_new_i64();

    tcg_gen_ld_i64(position, tcg_env, LOG_OFFSET(position));
    if (!(p0 & ETM_P0_TAKEN)) {
        TCGv_ptr atom = tcg_temp_new_ptr();

        tcg_gen_trunc_i64_ptr(atom, position);
        tcg_gen_add_ptr(atom, atom, tcg_env);
        tcg_gen_st8_i32(tcg_constant_i32(1), atom, LOG_OFFSET(not_taken));
    }
    tcg_gen_subi_i64(position, position, 1);
    tcg_gen_st_i64(position, tcg_env, LOG_OFFSET(position));
    if ((p0 & ETM_P0_INDIRECT) ||
        ((p0 & ETM_P0_LINK) && s->trace.mode == TRACE_MODE_LOG_CALLS)) {
        gen_log_entry(s, p0, position);
    }
    if (s->trace.timed) {
        tcg_gen_or_i64(position, position, gen_time_left(s, p0, diff));
        gen_detour_if_negative(s, position);
    } else {
        tcg_gen_brcondi_i64(TCG_COND_LT, position, 0,
                            use_label(&s->trace.full_exit));
    }
}

/*
 * The marked instruction is done, and the next block is to follow directly.
 * Unless the branch is indirect, that block is @diff bytes away.
 */
static void gen_p0(DisasContext *s, unsigned p0, int64_t diff)
{
    bool loggable = !(p0 & (ETM_P0_ISB | ETM_P0_EXCEPTION_RETURN));

    if (s->ss_active) {
        /* No way out may bypass the step exception. */
        gen_call_unit(s, p0);
    } else if (s->trace.mode == TRACE_MODE_BLOCKS) {
        tcg_gen_brcondi_i32(TCG_COND_NE, gen_call_unit(s, p0), 0,
                            use_label(&s->trace.unchained_exit));
    } else if (loggable) {
        gen_log(s, p0, diff);
    } else {
        /* That closes the log, so the chain must end here. */
        gen_call_unit(s, p0);
        tcg_gen_lookup_and_goto_ptr();
    }
}

/* What the translator is about to do, but quicker. The PC is written. */
static void gen_look_up(DisasContext *s)
{
    TCGv_ptr code = tcg_temp_new_ptr();

    plugin_gen_disable_mem_helpers();
    if (s->aarch64) {
        gen_helper_trace_look_up_a64(code, tcg_env);
    } else {
        gen_helper_trace_look_up_a32(code, tcg_env);
    }
    tcg_gen_op1(INDEX_op_goto_ptr, TCG_TYPE_PTR, tcgv_ptr_arg(code));
}

static bool has_quick_look_up(DisasContext *s)
{
    return s->trace.has_unit && s->trace.usual_cflags && !s->ss_active;
}

void arm_trace_gen_jump(DisasContext *s, int64_t diff, bool taken)
{
    if (s->trace.address) {
        gen_write_pc(s, diff);
        gen_p0(s, s->trace.p0 | (taken ? ETM_P0_TAKEN : 0), diff);
    }
    if (has_quick_look_up(s) &&
        !translator_use_goto_tb(&s->base, s->pc_curr + diff)) {
        gen_write_pc(s, diff);
        gen_look_up(s);
    }
}

static void gen_last_p0(DisasContext *s)
{
    DisasJumpType how = s->base.is_jmp;

    if (how == DISAS_NORETURN || (how == DISAS_WFI && !s->ss_active)) {
        return;
    }
    if (how != DISAS_JUMP && how != DISAS_EXIT) {
        gen_write_pc(s, curr_insn_len(s));
    }
    if (how == DISAS_JUMP || how == DISAS_UPDATE_NOCHAIN) {
        gen_p0(s, s->trace.p0, curr_insn_len(s));
    } else {
        gen_call_unit(s, s->trace.p0);
    }
}

void arm_trace_gen_stop(DisasContext *s)
{
    if (s->trace.address) {
        gen_last_p0(s);
    }
    if (has_quick_look_up(s) && s->base.is_jmp == DISAS_JUMP) {
        gen_look_up(s);
    }
}

void arm_trace_gen_awake(DisasContext *s)
{
    if (s->trace.address) {
        gen_call_unit(s, s->trace.p0);
    }
}

void arm_trace_gen_skip(DisasContext *s)
{
    if (s->trace.address) {
        s->trace.address = gen_instruction_address(s);
        gen_write_pc(s, curr_insn_len(s));
        gen_p0(s, 0, curr_insn_len(s));
    }
}

void arm_trace_gen_tail(DisasContext *s)
{
    for (unsigned n = 0; n < s->trace.n_detours; n++) {
        TCGv_i32 look_up = tcg_temp_new_i32();

        gen_set_label(s->trace.detours[n].away);
        gen_helper_trace_log_full(look_up, tcg_env);
        tcg_gen_brcondi_i32(TCG_COND_EQ, look_up, 0, s->trace.detours[n].back);
        tcg_gen_br(use_label(&s->trace.unchained_exit));
    }
    if (s->trace.full_exit) {
        gen_set_label(s->trace.full_exit);
        gen_helper_trace_log_full(tcg_temp_new_i32(), tcg_env);
        tcg_gen_lookup_and_goto_ptr();
    }
    if (s->trace.unchained_exit) {
        gen_set_label(s->trace.unchained_exit);
        tcg_gen_lookup_and_goto_ptr();
    }
}

void arm_trace_gen_sysreg_write(DisasContext *s, const char *name)
{
    /* The registers that trace_cpu_context() depends on. */
    static const char *const prefixes[] = {
        "CONTEXTIDR", "HCR", "MDCR", "OSLAR", "SCR", "TRFCR", "VTTBR",
    };

    /* AArch32 has this barrier as a register too. */
    if (!strcmp(name, "ISB")) {
        arm_trace_mark(s, ARM_TRACE_ISB);
    }
    for (size_t i = 0; s->trace.has_unit && i < ARRAY_SIZE(prefixes); i++) {
        if (g_str_has_prefix(name, prefixes[i])) {
            gen_helper_trace_invalidate(tcg_env);
        }
    }
}

void arm_trace_gen_barrier(DisasContext *s)
{
    if (s->trace.has_unit) {
        /* The flush can raise the trace buffer's interrupt. */
        translator_io_start(&s->base);
        gen_helper_trace_barrier(tcg_env);
    }
}
