/*
 * The helpers that translated code calls for the e500 performance monitor
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "exec/translation-block.h"
#include "hw/ppc/e500-pmu/pmu.h"
#include "system/cpu-timers.h"

target_ulong helper_e500_mfpmr(CPUPPCState *env, uint32_t pmrn)
{
    /* The block has paid for this instruction, but it has yet to complete. */
    int64_t paid = env->e500_hflags ? e500_price(1, false) : 0;
    uint32_t value;

    env->e500_tally += paid;
    value = e500_pmu_read(env->e500_pmu, pmrn);
    env->e500_tally -= paid;
    return value;
}

void helper_e500_mtpmr(CPUPPCState *env, uint32_t pmrn, target_ulong value)
{
    e500_pmu_write(env->e500_pmu, pmrn, value);
}

void helper_e500_mtspr(CPUPPCState *env, uint32_t sprn, target_ulong value)
{
    E500PMU *s = env->e500_pmu;

    switch (sprn) {
    case SPR_Exxx_L1CSR0:
        if (value & L1CSR0_DCFI) {
            e500_cache_invalidate_all(&s->dcache);
        }
        break;
    case SPR_Exxx_L1CSR1:
        if (value & L1CSR1_ICFI) {
            e500_cache_invalidate_all(&s->icache);
        }
        break;
    case SPR_Exxx_BUCSR:
        e500_pmu_check_bucsr(s);
        break;
    default:
        /* A process ID */
        e500_pmu_remap(s);
        break;
    }
}

/*
 * The budget does not cover a block, which returns to the main loop without
 * having run. If a counter overflows within it, run only the part up to there.
 */
void helper_e500_admit(CPUPPCState *env, const void *block)
{
    const TranslationBlock *tb = block;
    CPUState *cs = env_cpu(env);
    uint32_t cflags = tb_cflags(tb) & ~CF_INVALID;
    unsigned admitted;

    env->nip = tb->pc;
    if (cflags & CF_USE_ICOUNT) {
        cs->neg.icount_decr.u16.low += tb->icount;
    }
    admitted = e500_pmu_admit(env->e500_pmu, tb->icount);
    if (admitted < tb->icount) {
        cs->cflags_next_tb = (cflags & ~CF_COUNT_MASK) | admitted;
    }
}

/* Leave a block whose state has been restored, for the interrupt's sake. */
static G_NORETURN void update_and_exit(CPUPPCState *env)
{
    CPUState *cs = env_cpu(env);

    cs->neg.can_do_io = true;
    e500_pmu_update(env->e500_pmu);
    cpu_loop_exit_noexc(cs);
}

/* Not inlined, so that the usual way through its caller needs no frame */
static __attribute__((noinline)) void fetch(CPUPPCState *env, target_ulong pc,
                                            uintptr_t ra)
{
    e500_pmu_fetch(env->e500_pmu, pc);
    if (unlikely(env->e500_pmu->due)) {
        cpu_restore_state(env_cpu(env), ra);
        update_and_exit(env);
    }
}

/* Called before the instruction at @pc. */
void helper_e500_fetch(CPUPPCState *env, target_ulong pc)
{
    if (unlikely(!e500_pmu_fetch_repeats(env->e500_pmu, env, pc))) {
        fetch(env, pc, GETPC());
    }
}

static __attribute__((noinline)) void complete(CPUPPCState *env,
                                               const E500Operation *op,
                                               uint32_t opcode, target_ulong ea,
                                               uintptr_t ra)
{
    CPUState *cs = env_cpu(env);

    e500_pmu_complete(env->e500_pmu, op, opcode, ea);
    if (likely(!env->e500_pmu->due)) {
        return;
    }
    if (cs->neg.can_do_io) {
        /* This is the block's last instruction, so nothing is paid ahead. */
        e500_pmu_update(env->e500_pmu);
        return;
    }
    /* That goes back to before the instruction, so step over it again. */
    cpu_restore_state(cs, ra);
    env->nip += 4;
    env->e500_tally -= e500_price(1, false);
    if (icount_enabled()) {
        cs->neg.icount_decr.u16.low--;
    }
    update_and_exit(env);
}

/* Called after the instruction. */
void helper_e500_complete(CPUPPCState *env, const void *op, uint32_t opcode,
                          target_ulong ea)
{
    complete(env, op, opcode, ea, GETPC());
}

/* The same for a single load or store, which the cache alone may care about */
void helper_e500_access(CPUPPCState *env, const void *op, uint32_t opcode,
                        target_ulong ea)
{
    E500PMU *s = env->e500_pmu;

    if (unlikely((s->needs & E500_NEEDS_OPERATIONS) ||
                 !e500_pmu_access_repeats(s, env, op, ea))) {
        complete(env, op, opcode, ea, GETPC());
    }
}

/* Called as the branch leaves its block. */
void helper_e500_branch(CPUPPCState *env, uint32_t opcode, uint32_t pc,
                        uint32_t taken, target_ulong target)
{
    e500_pmu_branch(env->e500_pmu, opcode, pc, taken, target);
    if (unlikely(env->e500_pmu->due)) {
        e500_pmu_update(env->e500_pmu);
    }
}
