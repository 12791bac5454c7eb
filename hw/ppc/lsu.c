/*
 * The e500 performance monitor: events of loads, stores and cache operations
 *
 * All is counted once the instruction has completed, so one that faults and is
 * run again counts once.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "pmu.h"

#define HID0_NOPTI 1

/* The RT field: lmw's first register, or the cache that a touch is meant for */
FIELD(OPCODE, RT, 21, 5)
#define TOUCH_L1 0
#define TOUCH_L2 2

/* One access by an instruction */
typedef struct Access {
    const E500Operation *op;
    E500AddressSpace space;
    uint64_t ea;
    /* NULL if nothing maps the address, which need not fault */
    const ppcmas_tlb_t *page;
} Access;

static inline void count(E500PMU *s, E500Event event)
{
    e500_pmu_count(s, event, 1);
}

static inline void get_space(E500AddressSpace *space, CPUPPCState *env,
                             const E500Operation *op)
{
    if (unlikely(op->flags & E500_OP_EXTERNAL_PID)) {
        bool writes = op->kind == E500_OP_STORE || op->kind == E500_OP_DCBZ;
        uint32_t context = env->spr[writes ? SPR_BOOKE_EPSC : SPR_BOOKE_EPLC];

        *space = (E500AddressSpace){
            .pid = { context & EPID_EPID },
            .as = context & EPID_EAS,
            .user = context & EPID_EPR,
        };
    } else {
        e500_get_space(space, env, FIELD_EX64(env->msr, MSR, DS));
    }
}

static inline void translate(E500PMU *s, Access *a)
{
    E500TlbReload reload;

    a->page = e500_tlb_lookup(&s->dtlb, &a->space, a->ea, &reload);
    if (unlikely(reload)) {
        count(s, E500_EV_DTLB_RELOADS);
        count(s, reload == E500_TLB_RELOAD_4K ? E500_EV_DTLB_4K_RELOADS
                                              : E500_EV_DTLB_VARIABLE_RELOADS);
    }
}

static inline bool is_cacheable(const Access *a)
{
    return a->page && !(a->page->mas2 & MAS2_I);
}

static void miss_dcache(E500PMU *s, E500OperationKind kind, uint64_t address,
                        bool writes, bool dirty)
{
    count(s, E500_EV_DCACHE_MISSES);
    if (kind == E500_OP_LOAD) {
        count(s, E500_EV_DCACHE_LOAD_MISSES);
    } else if (kind == E500_OP_STORE) {
        count(s, E500_EV_DCACHE_STORE_MISSES);
    } else if (kind == E500_OP_DCBT) {
        count(s, E500_EV_DCACHE_TOUCH_MISSES);
    }
    if (writes && !dirty) {
        /* What is written through allocates no line. */
        return;
    }
    count(s, E500_EV_DCACHE_RELOADS);
    e500_pmu_count_duration(s, E500_EV_DCACHE_MISS_DURATION, s->miss_cycles);
    if (e500_cache_fill(&s->dcache, address, dirty)) {
        count(s, E500_EV_DCACHE_CASTOUTS);
    }
}

/* Returns false if the line should be in the cache afterwards, but is not. */
static inline bool access_dcache(E500PMU *s, const Access *a, bool writes)
{
    if ((s->needs & E500_NEEDS_DCACHE) && is_cacheable(a)) {
        uint64_t address = e500_real_address(a->page, a->ea);
        bool dirty =
            writes && !s->core->write_through && !(a->page->mas2 & MAS2_W);

        if (!e500_cache_access(&s->dcache, address, dirty)) {
            miss_dcache(s, a->op->kind, address, writes, dirty);
            return dirty || !writes;
        }
    }
    return true;
}

static inline void count_register(E500PMU *s, const E500Operation *op,
                                  bool store)
{
    if (op->flags & E500_OP_FPR) {
        count(s, store ? E500_EV_FPR_STORES : E500_EV_FPR_LOADS);
        count(s, E500_EV_FPR_ACCESSES);
        count(s, op->size == 4 ? E500_EV_FPR_SINGLE_ACCESSES
                               : E500_EV_FPR_DOUBLE_ACCESSES);
    } else if (op->flags & E500_OP_VR) {
        count(s, store ? E500_EV_VR_STORES : E500_EV_VR_LOADS);
    } else {
        count(s, store ? E500_EV_GPR_STORES : E500_EV_GPR_LOADS);
    }
}

static inline void count_attributes(E500PMU *s, uint64_t mas2, bool store)
{
    if ((mas2 & MAS2_G) && !store) {
        count(s, E500_EV_GUARDED_LOADS);
    }
    if (mas2 & MAS2_I) {
        count(s, E500_EV_INHIBITED_ACCESSES);
        return;
    }
    count(s, store ? E500_EV_CACHEABLE_STORES : E500_EV_CACHEABLE_LOADS);
    if (!(mas2 & MAS2_W)) {
        count(s, store ? E500_EV_WRITE_BACK_STORES : E500_EV_WRITE_BACK_LOADS);
    } else if (store) {
        count(s, E500_EV_WRITE_THROUGH_STORES);
    }
}

/* The same access again would have the same attributes, and hit. */
static inline void note_access(E500PMU *s, const Access *a, bool store)
{
    if (a->page && !(a->page->mas2 & (MAS2_W | MAS2_I | MAS2_G)) &&
        !(a->op->flags & E500_OP_EXTERNAL_PID) &&
        !(s->needs & E500_NEEDS_DTLB)) {
        e500_cache_note(&s->dcache, a->ea, a->space.as, store);
    }
}

static inline void load_or_store(E500PMU *s, Access *a)
{
    bool store = a->op->kind == E500_OP_STORE;
    uint64_t last = a->ea + a->op->size - 1;
    bool repeats = !(a->op->flags & E500_OP_EXTERNAL_PID) &&
                   e500_pmu_access_repeats(s, &s->cpu->env, a->op, a->ea);

    if (!repeats) {
        translate(s, a);
    }
    if (s->needs & E500_NEEDS_OPERATIONS) {
        count(s, E500_EV_LSU_OPS);
        count(s, store ? E500_EV_STORES : E500_EV_LOADS);
        count_register(s, a->op, store);
        /* QEMU lets a stwcx. fail untranslated; it is for ordinary memory. */
        count_attributes(s, repeats || !a->page ? 0 : a->page->mas2, store);
    }
    if (unlikely(a->op->flags & E500_OP_CONDITIONAL)) {
        if (!(s->cpu->env.crf[0] & CRF_EQ)) {
            count(s, E500_EV_STCX_FAILURES);
            return;
        }
        count(s, E500_EV_STCX_SUCCESSES);
    }
    if (!repeats && access_dcache(s, a, store)) {
        note_access(s, a, store);
    }

    if (unlikely(a->ea & (a->op->size - 1))) {
        count(s, E500_EV_MISALIGNED_ACCESSES);
        if ((a->ea ^ last) >> s->core->line_bits) {
            Access rest = *a;

            rest.ea = last;
            translate(s, &rest);
            access_dcache(s, &rest, store);
        }
    }
}

static void loads_or_stores(E500PMU *s, Access *a, uint32_t opcode)
{
    int times = 1;

    if (a->op->flags & E500_OP_UPDATE) {
        count(s, E500_EV_MICRO_OPS);
    } else if (unlikely(a->op->flags & E500_OP_MULTIPLE)) {
        times = 32 - FIELD_EX32(opcode, OPCODE, RT);
        e500_pmu_count(s, E500_EV_MICRO_OPS, times - 1);
    } else if (unlikely(a->op->flags & E500_OP_VR)) {
        a->ea = ROUND_DOWN(a->ea, a->op->size);
    }
    for (; times > 0; times--, a->ea += a->op->size) {
        load_or_store(s, a);
    }
}

/* A touch that could fault or have side effects is dropped. */
static void touch(E500PMU *s, Access *a, unsigned level)
{
    if (s->cpu->env.spr[SPR_HID0] & HID0_NOPTI) {
        return;
    }
    translate(s, a);
    if (!is_cacheable(a) || (a->page->mas2 & MAS2_G) ||
        !(a->page->mas7_3 & (a->space.user ? MAS3_UR : MAS3_SR))) {
        return;
    }
    count(s, E500_EV_TOUCHES);
    if (level == TOUCH_L1) {
        count(s, E500_EV_L1_TOUCHES);
        access_dcache(s, a, false);
    }
}

static void maintain_line(E500PMU *s, Access *a)
{
    uint64_t address;

    translate(s, a);
    if (!is_cacheable(a)) {
        return;
    }
    address = e500_real_address(a->page, a->ea);
    switch (a->op->kind) {
    case E500_OP_DCBZ:
        access_dcache(s, a, true);
        break;
    case E500_OP_DCBST:
        if (e500_cache_clean(&s->dcache, address)) {
            count(s, E500_EV_DCACHE_CASTOUTS);
        }
        break;
    case E500_OP_ICBI:
        e500_cache_invalidate(&s->icache, address);
        break;
    default:
        e500_cache_invalidate(&s->dcache, address);
        break;
    }
}

static void cache_operation(E500PMU *s, Access *a, uint32_t opcode)
{
    unsigned level = FIELD_EX32(opcode, OPCODE, RT);

    count(s, E500_EV_LSU_OPS);
    count(s, E500_EV_CACHE_OPS);
    switch (a->op->kind) {
    case E500_OP_DCBA:
        /* Only a hint, which QEMU does not take. */
        count(s, E500_EV_DATA_BLOCK_OPS);
        break;
    case E500_OP_DCBF:
    case E500_OP_DCBST:
    case E500_OP_DCBZ:
        count(s, E500_EV_DATA_BLOCK_OPS);
        maintain_line(s, a);
        break;
    case E500_OP_DCBI:
    case E500_OP_ICBI:
        maintain_line(s, a);
        break;
    case E500_OP_DCBT:
        touch(s, a, level);
        break;
    case E500_OP_ICBT:
        if (level == TOUCH_L2) {
            touch(s, a, level);
        }
        break;
    default:
        /* QEMU refuses to lock lines. */
        break;
    }
}

void e500_pmu_complete(E500PMU *s, const E500Operation *op, uint32_t opcode,
                       uint64_t ea)
{
    Access a = { .op = op, .ea = ea };

    get_space(&a.space, &s->cpu->env, op);
    switch (op->kind) {
    case E500_OP_LOAD:
    case E500_OP_STORE:
        loads_or_stores(s, &a, opcode);
        break;
    case E500_OP_FPU:
        count(s, E500_EV_FPU_INSNS);
        break;
    case E500_OP_VECTOR:
        count(s, E500_EV_VECTOR_INSNS);
        break;
    case E500_OP_BARRIER:
        count(s, E500_EV_BARRIERS);
        count(s, E500_EV_LSU_OPS);
        break;
    case E500_OP_TLBWE:
        e500_pmu_remap(s);
        break;
    case E500_OP_BROADCAST:
        count(s, E500_EV_LSU_OPS);
        break;
    default:
        cache_operation(s, &a, opcode);
        break;
    }
}
