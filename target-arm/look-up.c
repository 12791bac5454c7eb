/*
 * Find the block that a branch leads to, on a CPU that has a trace unit.
 *
 * QEMU's helper_lookup_tb_ptr() serves every state of every target. After a
 * branch far less can differ, and what this saves pays for much of the trace.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "target/arm/coresight/internals.h"
#include "accel/tcg/tb-hash.h"
#include "exec/helper-proto-common.h"
#include "qemu/log.h"

#define HELPER_H "target/arm/coresight/helper.h"
#include "exec/helper-proto.h.inc"

#define FPEXC_EN_SHIFT 30

/*
 * The key is that of cpu_get_tb_cpu_state() and curr_cflags(), for a caller
 * that has the CPU's usual cflags and is not being stepped. @uncached is what
 * env->hflags leaves out of its second word.
 */
static inline const void *look_up(CPUARMState *env, vaddr pc, uint64_t uncached)
{
    CPUState *cs = env_cpu(env);
    const CPUJumpCache *cache = cs->tb_jmp_cache;
    unsigned slot = tb_jmp_cache_hash_func(pc);
    const TranslationBlock *tb = qatomic_read(&cache->array[slot].tb);
    uint32_t flags = env->hflags.flags | env->trace.tb_mode
                                             << R_TBFLAG_ANY_TRACE_SHIFT;

    if (likely(tb && cache->array[slot].pc == pc && tb->flags == flags &&
               tb->cs_base == (env->hflags.flags2 | uncached) &&
               tb_cflags(tb) == cs->tcg_cflags &&
               arm_trace_in_window(&env->trace, pc) &&
               QTAILQ_EMPTY(&cs->breakpoints) &&
               !qemu_loglevel_mask(CPU_LOG_TB_CPU | CPU_LOG_EXEC))) {
        return tb->tc.ptr;
    }
    return helper_lookup_tb_ptr(env);
}

const void *HELPER(trace_look_up_a64)(CPUARMState *env)
{
    return look_up(env, env->pc, env->btype << R_TBFLAG_A64_BTYPE_SHIFT);
}

const void *HELPER(trace_look_up_a32)(CPUARMState *env)
{
    CPUARMTBFlags flags = { 0 };

    DP_TBFLAG_A32(flags, VECLEN, env->vfp.vec_len);
    DP_TBFLAG_A32(flags, VECSTRIDE, env->vfp.vec_stride);
    DP_TBFLAG_A32(flags, VFPEN,
                  extract32(env->vfp.xregs[ARM_VFP_FPEXC], FPEXC_EN_SHIFT, 1));
    DP_TBFLAG_AM32(flags, THUMB, env->thumb);
    DP_TBFLAG_AM32(flags, CONDEXEC, env->condexec_bits);
    return look_up(env, env->regs[15], flags.flags2);
}
