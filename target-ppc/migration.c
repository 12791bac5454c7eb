/*
 * What QEMU leaves out when it migrates an e500 core
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/ppc/ppc.h"
#include "migration/vmstate.h"
#include "hooks.h"

static void restore_vectors(CPUPPCState *env, int excp, int first, int last)
{
    for (int sprn = first; sprn <= last; sprn++, excp++) {
        if (env->spr_cb[sprn].name) {
            env->excp_vectors[excp] = env->spr[sprn];
        }
    }
}

void e500_restore_vectors(CPUPPCState *env)
{
    if (env->e500_pmu) {
        env->excp_prefix = env->spr[SPR_BOOKE_IVPR];
        restore_vectors(env, 0, SPR_BOOKE_IVOR0, SPR_BOOKE_IVOR15);
        restore_vectors(env, 32, SPR_BOOKE_IVOR32, SPR_BOOKE_IVOR37);
        restore_vectors(env, 38, SPR_BOOKE_IVOR38, SPR_BOOKE_IVOR42);
    }
}

static const VMStateDescription vmstate_time_base = {
    .name = "e500-core/time-base",
    .fields =
        (const VMStateField[]){
            VMSTATE_INT64(tb_offset, ppc_tb_t),
            VMSTATE_INT64(atb_offset, ppc_tb_t),
            VMSTATE_END_OF_LIST(),
        },
};

static int core_post_load(void *opaque, int version_id)
{
    ppc_maybe_interrupt(opaque);
    return 0;
}

static const VMStateDescription vmstate_core = {
    .name = "e500-core",
    .version_id = 1,
    .minimum_version_id = 1,
    .post_load = core_post_load,
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT32(pending_interrupts, CPUPPCState),
            VMSTATE_UINT32(irq_input_state, CPUPPCState),
            VMSTATE_BOOL(mpic_proxy, CPUPPCState),
            VMSTATE_STRUCT_POINTER(tb_env, CPUPPCState, vmstate_time_base,
                                   ppc_tb_t),
            VMSTATE_END_OF_LIST(),
        },
};

void e500_register_migration(CPUPPCState *env)
{
    if (env->e500_pmu) {
        vmstate_register(NULL, env_cpu(env)->cpu_index, &vmstate_core, env);
    }
}
