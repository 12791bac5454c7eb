/*
 * The performance monitor of the e500 cores: the device and its registers
 *
 * This is the "Performance Monitor APU" of the PowerPC e500 Core Family
 * Reference Manual (E500CORERM), chapter 7. What the later cores add is taken
 * from Linux's reg_fsl_emb.h.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/bitmap.h"
#include "qemu/log.h"
#include "qemu/timer.h"
#include "hw/ppc/ppc.h"
#include "hw/qdev-properties.h"
#include "migration/vmstate.h"
#include "system/reset.h"
#include "system/tcg.h"
#include "target/ppc/e500-pmu/hooks.h"
#include "target/ppc/helper_regs.h"
#include "pmu.h"

/* PMRN[KIND] */
enum {
    PMC = 0,
    PMLCA = 4,
    PMLCB = 8,
    PMGC = 12,
};

#define PMLCB_WRITABLE (R_PMLCB_THRESHOLD_MASK | R_PMLCB_THRESHMUL_MASK)

static uint32_t pmgc0_writable(const E500Core *core)
{
    return R_PMGC0_FAC_MASK | R_PMGC0_PMIE_MASK | R_PMGC0_FCECE_MASK |
           (core->has_time_base_events ? R_PMGC0_TBSEL_MASK | R_PMGC0_TBEE_MASK
                                       : 0);
}

static uint32_t pmlca_writable(const E500Core *core)
{
    return R_PMLCA_FC_MASK | R_PMLCA_FCS_MASK | R_PMLCA_FCU_MASK |
           R_PMLCA_FCM1_MASK | R_PMLCA_FCM0_MASK | R_PMLCA_CE_MASK |
           (core->event_numbers - 1) << R_PMLCA_EVENT_SHIFT |
           (core->has_guest_state ? R_PMLCA_FCGS1_MASK | R_PMLCA_FCGS0_MASK
                                  : 0);
}

/* Returns NULL if this core has no such register. */
static uint32_t *find_register(E500PMU *s, unsigned pmrn)
{
    unsigned n = FIELD_EX32(pmrn, PMRN, COUNTER);

    if (n >= s->core->counters) {
        return NULL;
    }
    switch (FIELD_EX32(pmrn, PMRN, KIND)) {
    case PMC:
        return &s->counter[n].pmc;
    case PMLCA:
        return &s->counter[n].pmlca;
    case PMLCB:
        return &s->counter[n].pmlcb;
    case PMGC:
        return n == 0 ? &s->pmgc0 : NULL;
    default:
        return NULL;
    }
}

bool e500_pmu_has_register(E500PMU *s, unsigned pmrn)
{
    return find_register(s, pmrn);
}

/* Once for the machine: a driver selects the event at every task switch. */
static void log_absent_event(E500PMU *s, unsigned number)
{
    static bool logged[E500_MAX_EVENT_NUMBERS];

    if (!qatomic_xchg(&logged[number], true)) {
        qemu_log_mask(
            LOG_UNIMP,
            "e500-pmu: event %u of the %s is not modelled and counts 0\n",
            number, s->core->name);
    }
}

static E500Event selected_event(E500PMU *s, int n)
{
    unsigned number = FIELD_EX32(s->counter[n].pmlca, PMLCA, EVENT);
    E500Event event = e500_event_by_number(s->core, number);

    if (event == E500_EV_ABSENT) {
        log_absent_event(s, number);
    } else if (e500_event_has_threshold(event) &&
               n >= E500_THRESHOLD_COUNTERS) {
        qemu_log_mask(LOG_GUEST_ERROR,
                      "e500-pmu: PMC%d cannot count threshold event %u\n", n,
                      number);
        return E500_EV_NOTHING;
    }
    return event;
}

/*
 * Only a new mapping matters. An access is reported once it has completed, so
 * none is through a mapping that has gone, even at another CPU's behest.
 */
void e500_pmu_remap(E500PMU *s)
{
    e500_cache_forget_notes(&s->dcache);
    e500_cache_forget_notes(&s->icache);
}

/*
 * Have the translator report what the selected events need. Freezes play no
 * part, so that the caches see the code that is not counted too.
 */
static void update_needs(E500PMU *s)
{
    unsigned needs =
        s->pmgc0 & R_PMGC0_TBEE_MASK ? e500_event_needs(E500_EV_TIME_BASE) : 0;

    for (int n = 0; n < s->core->counters; n++) {
        needs |= e500_event_needs(s->counter[n].selected);
    }
    if (needs != s->needs) {
        /* Catch up with what the translator may not have reported. */
        e500_pmu_remap(s);
        e500_pmu_check_bucsr(s);
    }
    qatomic_set(&s->needs, needs);
    s->cpu->env.e500_hflags =
        !!(needs & E500_NEEDS_COUNT) << HFLAGS_E500_COUNT |
        !!(needs & E500_NEEDS_BRANCHES) << HFLAGS_E500_BRANCHES |
        !!(needs & E500_NEEDS_ACCESSES) << HFLAGS_E500_OPERATIONS |
        !!(needs & E500_NEEDS_FETCHES) << HFLAGS_E500_FETCHES;
    hreg_compute_hflags(&s->cpu->env);
}

uint32_t e500_pmu_read(E500PMU *s, unsigned pmrn)
{
    e500_pmu_update(s);
    return *find_register(s, pmrn);
}

void e500_pmu_write(E500PMU *s, unsigned pmrn, uint32_t value)
{
    unsigned n = FIELD_EX32(pmrn, PMRN, COUNTER);
    E500Counter *counter = &s->counter[n];

    /* Twice, so that an overflow by this very instruction can still freeze. */
    e500_pmu_update(s);
    e500_pmu_settle(s);
    if (!(s->needs & E500_NEEDS_TIME_BASE)) {
        s->time_base_ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
    }

    switch (FIELD_EX32(pmrn, PMRN, KIND)) {
    case PMC:
        counter->pmc = value;
        break;
    case PMLCA:
        counter->pmlca = value & pmlca_writable(s->core);
        counter->selected = selected_event(s, n);
        update_needs(s);
        break;
    case PMLCB:
        if (value & ~PMLCB_WRITABLE) {
            qemu_log_mask(LOG_UNIMP,
                          "e500-pmu: PMLCb%u has no triggers or watchpoints\n",
                          n);
        }
        counter->pmlcb = value & PMLCB_WRITABLE;
        break;
    case PMGC:
        s->pmgc0 = value & pmgc0_writable(s->core);
        /* The manual does not say how long this condition lasts. */
        s->time_base_condition = false;
        update_needs(s);
        break;
    default:
        g_assert_not_reached();
    }
    e500_pmu_arm(s);
}

static void update_on_cpu(CPUState *cs, run_on_cpu_data data)
{
    e500_pmu_update(data.host_ptr);
}

static void time_base_expired(void *opaque)
{
    E500PMU *s = opaque;

    async_run_on_cpu(CPU(s->cpu), update_on_cpu, RUN_ON_CPU_HOST_PTR(s));
}

/* Derive everything else from the registers. */
static void restart(E500PMU *s)
{
    e500_pmu_discard(s);
    for (int n = 0; n < s->core->counters; n++) {
        s->counter[n].selected = selected_event(s, n);
    }
    e500_pmu_remap(s);
    update_needs(s);
    s->request = false;
    ppc_set_irq(s->cpu, PPC_INTERRUPT_EPERFM, 0);
    e500_pmu_arm(s);
}

static void e500_pmu_reset_hold(Object *obj, ResetType type)
{
    E500PMU *s = E500_PMU(obj);

    s->pmgc0 = 0;
    memset(s->counter, 0, sizeof(s->counter));
    memset(s->input, 0, sizeof(s->input));
    s->cycles = 0;
    s->time_base_condition = false;
    timer_del(s->time_base_timer);
    e500_cache_invalidate_all(&s->dcache);
    e500_cache_invalidate_all(&s->icache);
    e500_tlb_invalidate_all(&s->dtlb);
    e500_tlb_invalidate_all(&s->itlb);
    e500_predictor_invalidate(&s->predictor);
    restart(s);
}

static void e500_pmu_realize(DeviceState *dev, Error **errp)
{
    E500PMU *s = E500_PMU(dev);

    s->core =
        s->cpu ? e500_core_by_pvr(POWERPC_CPU_GET_CLASS(s->cpu)->pvr) : NULL;
    if (!s->core) {
        error_setg(errp, "e500-pmu needs a CPU of the e500 family");
        return;
    }
    s->dcache.line_bits = s->icache.line_bits = s->core->line_bits;
    s->dtlb.env = s->itlb.env = &s->cpu->env;
    s->dtlb.variable_entries = s->itlb.variable_entries =
        s->core->variable_pages;
    s->time_base_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, time_base_expired, s);
    s->cpu->env.e500_pmu = s;
    /* It is on no bus, so nothing else would reset it. */
    qemu_register_resettable(OBJECT(s));
}

/* There is no pre_save: a CPU settles its monitor whenever it stops. */
static int e500_pmu_post_load(void *opaque, int version_id)
{
    E500PMU *s = opaque;

    for (int n = 0; n < s->core->counters; n++) {
        if (s->counter[n].pmlca & ~pmlca_writable(s->core)) {
            return -EINVAL;
        }
    }
    restart(s);
    return 0;
}

static const VMStateDescription vmstate_counter = {
    .name = "e500-pmu/counter",
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT32(pmc, E500Counter),
            VMSTATE_UINT32(pmlca, E500Counter),
            VMSTATE_UINT32(pmlcb, E500Counter),
            VMSTATE_END_OF_LIST(),
        },
};

static const VMStateDescription vmstate_input = {
    .name = "e500-pmu/input",
    .fields =
        (const VMStateField[]){
            VMSTATE_BOOL(waiting, E500Input),
            VMSTATE_UINT64(since, E500Input),
            VMSTATE_END_OF_LIST(),
        },
};

static const VMStateDescription vmstate_e500_pmu = {
    .name = TYPE_E500_PMU,
    .version_id = 1,
    .minimum_version_id = 1,
    .post_load = e500_pmu_post_load,
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT32(pmgc0, E500PMU),
            VMSTATE_STRUCT_ARRAY(counter, E500PMU, E500_MAX_COUNTERS, 0,
                                 vmstate_counter, E500Counter),
            VMSTATE_UINT64(cycles, E500PMU),
            VMSTATE_STRUCT_ARRAY(input, E500PMU, E500_INPUTS, 0, vmstate_input,
                                 E500Input),
            VMSTATE_INT64(time_base_ns, E500PMU),
            VMSTATE_BOOL(time_base_condition, E500PMU),
            VMSTATE_STRUCT(dcache, E500PMU, 0, vmstate_e500_cache, E500Cache),
            VMSTATE_STRUCT(icache, E500PMU, 0, vmstate_e500_cache, E500Cache),
            VMSTATE_STRUCT(dtlb, E500PMU, 0, vmstate_e500_tlb, E500Tlb),
            VMSTATE_STRUCT(itlb, E500PMU, 0, vmstate_e500_tlb, E500Tlb),
            VMSTATE_STRUCT(predictor, E500PMU, 0, vmstate_e500_predictor,
                           E500Predictor),
            VMSTATE_END_OF_LIST(),
        },
};

static const Property e500_pmu_properties[] = {
    DEFINE_PROP_LINK("cpu", E500PMU, cpu, TYPE_POWERPC_CPU, PowerPCCPU *),
    DEFINE_PROP_UINT32("miss-cycles", E500PMU, miss_cycles, 100),
};

static void e500_pmu_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->desc = "e500 performance monitor";
    dc->realize = e500_pmu_realize;
    dc->vmsd = &vmstate_e500_pmu;
    /* It is part of a CPU. */
    dc->user_creatable = false;
    device_class_set_props(dc, e500_pmu_properties);
    RESETTABLE_CLASS(klass)->phases.hold = e500_pmu_reset_hold;
}

static const TypeInfo e500_pmu_types[] = {
    {
        .name = TYPE_E500_PMU,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(E500PMU),
        .class_init = e500_pmu_class_init,
    },
};

DEFINE_TYPES(e500_pmu_types)

void e500_pmu_create(PowerPCCPU *cpu)
{
    DeviceState *dev;

    if (!tcg_enabled()) {
        return;
    }
    dev = qdev_new(TYPE_E500_PMU);
    object_property_add_child(OBJECT(cpu), "pmu", OBJECT(dev));
    object_property_set_link(OBJECT(dev), "cpu", OBJECT(cpu), &error_abort);
    qdev_realize_and_unref(dev, NULL, &error_fatal);
}
