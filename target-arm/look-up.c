/*
 * Find the block that a traced A64 branch leads to.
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

#define HELPER_H "target/arm/coresight/helper.h"
#include "exec/helper-proto.h.inc"

/*
 * The key is that of cpu_get_tb_cpu_state() and curr_cflags(), for a caller
 * that has the CPU's usual cflags and is not being stepped.
 */
const void *HELPER(trace_look_up)(CPUARMState *env)
{
    CPUState *cs = env_cpu(env);
    vaddr pc = env->pc;
    const CPUJumpCache *cache = cs->tb_jmp_cache;
    unsigned slot = tb_jmp_cache_hash_func(pc);
    const TranslationBlock *tb = qatomic_read(&cache->array[slot].tb);
    uint32_t flags = env->hflags.flags | env->trace.tb_mode
                                             << R_TBFLAG_ANY_TRACE_SHIFT;
    uint64_t flags2 = env->hflags.flags2 | env->btype
                                               << R_TBFLAG_A64_BTYPE_SHIFT;

    if (likely(tb && cache->array[slot].pc == pc && tb->flags == flags &&
               tb->cs_base == flags2 && tb_cflags(tb) == cs->tcg_cflags &&
               arm_trace_in_window(&env->trace, pc) &&
               QTAILQ_EMPTY(&cs->breakpoints))) {
        return tb->tc.ptr;
    }
    return helper_lookup_tb_ptr(env);
}
