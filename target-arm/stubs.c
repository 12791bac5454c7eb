/*
 * The hooks, for a QEMU with no CoreSight: user mode, or no machine "virt".
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "target/arm/coresight/hooks.h"

bool arm_trace_realize(ARMCPU *cpu, Error **errp)
{
    return true;
}

void arm_trace_reset(ARMCPU *cpu)
{
}

void arm_trace_emulate_firmware(CPUARMState *env)
{
}

void arm_trace_exception(ARMCPU *cpu)
{
}

void arm_trace_halt(CPUARMState *env, unsigned size)
{
}

void arm_trace_psci_call(ARMCPU *cpu)
{
}

void arm_trace_cpsr_written(CPUARMState *env, uint32_t mask)
{
}

void arm_trace_software_increment(CPUARMState *env, uint64_t value)
{
}

uint32_t arm_trace_leave_window(CPUARMState *env)
{
    g_assert_not_reached();
}

#ifdef CONFIG_TCG
#include "target/arm/tcg/translate.h"

void arm_trace_init_disas(DisasContext *s, CPUARMState *env, TCGv_i64 pc64,
                          TCGv_i32 pc32)
{
}

void arm_trace_mark(DisasContext *s, unsigned kind)
{
}

void arm_trace_mark_wfx(DisasContext *s)
{
}

void arm_trace_gen_jump(DisasContext *s, int64_t diff, bool taken)
{
}

void arm_trace_gen_stop(DisasContext *s)
{
}

void arm_trace_gen_awake(DisasContext *s)
{
}

void arm_trace_gen_skip(DisasContext *s)
{
}

void arm_trace_gen_tail(DisasContext *s)
{
}

void arm_trace_gen_sysreg_write(DisasContext *s, const char *name)
{
}

void arm_trace_gen_barrier(DisasContext *s)
{
}
#endif
