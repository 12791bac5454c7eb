/*
 * The registers of the trace unit: which exist, and what accesses do.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/trace-unit.h"
#include "hw/coresight/trbe.h"

#define RO TRACE_REG_READ
#define WO TRACE_REG_WRITE
#define RW (TRACE_REG_READ | TRACE_REG_WRITE)
#define RW64 (RW | TRACE_REG_64)

#define DEVARCH_ETM4 0x47704a13
#define DEVARCH_ETE 0x47705a13
#define DEVTYPE_PROCESSOR_TRACE 0x13
#define DESIGNER_ARM 0x41

#define DEFINE_COUNT(name, expression)                                         \
    static unsigned name(const TraceDesign *d)                                 \
    {                                                                          \
        return (expression);                                                   \
    }

DEFINE_COUNT(if_ete, d->ete)
DEFINE_COUNT(if_etm4, !d->ete)
DEFINE_COUNT(if_mapped, d->memory_mapped)
DEFINE_COUNT(if_sequencer, d->sequencer)
DEFINE_COUNT(transitions, d->sequencer ? 3 : 0)
DEFINE_COUNT(input_selects, d->ete ? d->input_selectors : !!d->input_selectors)
DEFINE_COUNT(counters, d->counters)
DEFINE_COUNT(selectors, 2 * d->selector_pairs)
DEFINE_COUNT(single_shots, d->single_shots)
DEFINE_COUNT(comparators, 2 * d->address_pairs)
DEFINE_COUNT(context_comparators, d->context_comparators)
DEFINE_COUNT(vmid_comparators, d->vmid_comparators)
DEFINE_COUNT(context_masks, d->context_comparators > 4 ? 2 : 1)
DEFINE_COUNT(vmid_masks, d->vmid_comparators > 4 ? 2 : 1)
DEFINE_COUNT(idr0_to_7, 8)
DEFINE_COUNT(idr8_to_13, 6)

#define REG(name, ...)                                                         \
    {                                                                          \
#name, A_##name, __VA_ARGS__                                           \
    }

/*
 * Linux writes TRCAUXCTLR, TRCBBCTLR, TRCCCCTLR, TRCTSCTLR and the event,
 * ViewInst and mask controls whatever the ID registers say. So these always
 * exist here, although the architecture drops each with its feature.
 */
static const TraceRegister registers[] = {
    REG(TRCPRGCTLR, RW | TRACE_REG_CONTROL, R_TRCPRGCTLR_EN_MASK),
    REG(TRCPROCSELR, RW, 0, if_etm4),
    REG(TRCSTATR, RO),
    REG(TRCCONFIGR, RW, UINT32_MAX),
    REG(TRCAUXCTLR, RW, 0),
    REG(TRCEVENTCTL0R, RW, 0x9f9f9f9f),
    REG(TRCEVENTCTL1R, RW, 0x80f),
    REG(TRCRSR, RW, 0x1f0f, if_ete),
    REG(TRCTSCTLR, RW, 0x9f),
    REG(TRCSYNCPR, RW, 0x1f),
    REG(TRCCCCTLR, RW, 0xfff),
    REG(TRCBBCTLR, RW, 0x1ff),
    REG(TRCTRACEIDR, RW, 0x7f),
    REG(TRCVICTLR, RW, 0x7f0e9f),
    REG(TRCVIIECTLR, RW, 0xff00ff),
    REG(TRCVISSCTLR, RW, UINT32_MAX),
    REG(TRCSEQEVR, RW, 0x9f9f, transitions),
    REG(TRCSEQRSTEVR, RW, 0x9f, if_sequencer),
    REG(TRCSEQSTR, RW, 0x3, if_sequencer),
    REG(TRCEXTINSELR, RW, UINT32_MAX, input_selects),
    REG(TRCCNTRLDVR, RW, 0xffff, counters),
    REG(TRCCNTCTLR, RW, 0x39f9f, counters),
    REG(TRCCNTVR, RW, 0xffff, counters),
    REG(TRCIDR8, RO, 0, idr8_to_13),
    REG(TRCIMSPEC0, RW, 0),
    REG(TRCIDR0, RO, 0, idr0_to_7),
    REG(TRCRSCTLR, RW, 0x3fffff, selectors, .first = 2),
    REG(TRCSSCCR, RW, 0x1ffffff, single_shots),
    REG(TRCSSCSR, RW, 0xc0000000, single_shots),
    REG(TRCOSLAR, WO | TRACE_REG_CONTROL, R_TRCOSLAR_OSLK_MASK, if_etm4),
    REG(TRCOSLSR, RO),
    REG(TRCPDCR, RW | TRACE_REG_CONTROL, R_TRCPDCR_PU_MASK, if_mapped),
    REG(TRCPDSR, RO, 0, if_mapped),
    REG(TRCACVR, RW64, UINT64_MAX, comparators),
    REG(TRCACATR, RW64, 0x7f7c, comparators),
    REG(TRCCIDCVR, RW64, UINT32_MAX, context_comparators),
    REG(TRCVMIDCVR, RW64, UINT32_MAX, vmid_comparators),
    REG(TRCCIDCCTLR, RW, 0x0f0f0f0f, context_masks),
    REG(TRCVMIDCCTLR, RW, 0x0f0f0f0f, vmid_masks),
    REG(TRCCLAIMSET, RW),
    REG(TRCCLAIMCLR, RW),
    REG(TRCAUTHSTATUS, RO),
    REG(TRCDEVARCH, RO),
    REG(TRCDEVID, RO),
};

static unsigned register_size(const TraceRegister *reg)
{
    return reg->flags & TRACE_REG_64 ? 8 : 4;
}

/* This includes the reserved registers with which a series may begin. */
static const TraceRegister *find(const TraceDesign *d, unsigned offset)
{
    for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
        const TraceRegister *reg = &registers[i];
        unsigned size = register_size(reg);
        unsigned n = (offset - reg->offset) / size;

        if (offset >= reg->offset && offset % size == 0 &&
            n < (reg->count ? reg->count(d) : 1)) {
            return reg;
        }
    }
    return NULL;
}

static unsigned index_of(const TraceRegister *reg, unsigned offset)
{
    return (offset - reg->offset) / register_size(reg);
}

const TraceRegister *trace_regs_find(const TraceUnit *tu, unsigned offset)
{
    const TraceRegister *reg = find(&tu->design, offset);

    return reg && index_of(reg, offset) >= reg->first ? reg : NULL;
}

bool trace_regs_name(hwaddr offset, CoreSightName *name)
{
    static const TraceDesign etm4 = { .memory_mapped = true };
    static const TraceDesign largest = {
        .ete = true,
        .address_pairs = 8,
        .context_comparators = 8,
        .vmid_comparators = 8,
        .single_shots = 8,
        .selector_pairs = 16,
        .counters = 4,
        .input_selectors = 4,
        .sequencer = true,
    };
    const TraceRegister *reg = find(&largest, offset) ?: find(&etm4, offset);

    if (reg && reg->count && reg->count(&largest) > 1) {
        /* A series is named after its first register, or has no number. */
        int stem = strcspn(reg->name, "08");

        snprintf(name->text, sizeof(name->text), "%.*s%u", stem, reg->name,
                 (reg->name[stem] == '8' ? 8 : 0) + index_of(reg, offset));
    } else if (reg) {
        g_strlcpy(name->text, reg->name, sizeof(name->text));
    }
    return reg;
}

/* It is there for Linux's sake, and hardware of this design would lack it. */
static bool is_tolerated(const TraceDesign *d, unsigned offset)
{
    switch (offset) {
    case A_TRCBBCTLR:
        return !d->branch_broadcast || !d->address_pairs;
    case A_TRCCCCTLR:
        return !d->cycle_counting;
    case A_TRCEVENTCTL0R:
        return !d->events;
    case A_TRCVIIECTLR:
    case A_TRCVISSCTLR:
        return !d->address_pairs;
    case A_TRCCIDCCTLR:
        return !d->context_comparators;
    case A_TRCVMIDCCTLR:
        return !d->vmid_comparators;
    default:
        return false;
    }
}

static uint32_t implemented_levels(const TraceCpuInfo *cpu)
{
    uint32_t levels = TRACE_LEVEL(true, 0) | TRACE_LEVEL(true, 1);

    if (cpu->el2) {
        levels |= TRACE_LEVEL(true, 2);
    }
    if (cpu->el3) {
        levels |= TRACE_LEVEL(false, 0) | TRACE_LEVEL(false, 1) |
                  TRACE_LEVEL(false, 3);
    }
    if (cpu->el3 && cpu->secure_el2) {
        levels |= TRACE_LEVEL(false, 2);
    }
    return levels;
}

/* The trace units of later cores share their core's part number. */
static uint16_t part_number(const TraceCpuInfo *cpu)
{
    switch (cpu->part_number) {
    case 0xd03: /* Cortex-A53 */
        return 0x95d;
    case 0xd07: /* Cortex-A57 */
        return 0x95e;
    default:
        return cpu->part_number;
    }
}

/* 0: the VMID is VTTBR_EL2's; 2: it is CONTEXTIDR_EL2; 1: software chooses. */
static unsigned vmid_option(const TraceDesign *d)
{
    if (d->vmid_bytes < 4) {
        return 0;
    }
    return d->ete ? 2 : 1;
}

#define ID(reg, field, value)                                                  \
    (tu->regs[R_##reg] = FIELD_DP32(tu->regs[R_##reg], reg, field, value))

void trace_regs_init(TraceUnit *tu, const TraceCpuInfo *cpu)
{
    const TraceDesign *d = &tu->design;

    CORESIGHT_COMPONENT(tu)->ids = (CoreSightIDs){
        .pid = CORESIGHT_ARM_PID(part_number(cpu)),
        .devaff = cpu->mpidr,
        .devarch = (d->ete ? DEVARCH_ETE : DEVARCH_ETM4) | d->version << 16,
        .devtype = DEVTYPE_PROCESSOR_TRACE,
        /* Non-invasive debug is enabled in each Security state. */
        .authstatus = cpu->el3 ? 0xcc : 0x0c,
        .software_lock = d->memory_mapped && d->software_lock,
    };

    ID(TRCIDR0, RES1, 1);
    ID(TRCIDR0, TRCBB, d->branch_broadcast);
    ID(TRCIDR0, TRCCCI, d->cycle_counting);
    ID(TRCIDR0, RETSTACK, d->return_stack);
    ID(TRCIDR0, NUMEVENT, MAX(d->events, 1) - 1);
    ID(TRCIDR0, TSSIZE, 8);
    ID(TRCIDR0, COMMOPT, d->cycle_counting);

    /* ETE has its version in TRCDEVARCH alone. */
    ID(TRCIDR1, TRCARCHMIN, d->ete ? 0xf : d->version);
    ID(TRCIDR1, TRCARCHMAJ, d->ete ? 0xf : 4);
    ID(TRCIDR1, RES1, 0xf);
    ID(TRCIDR1, DESIGNER, DESIGNER_ARM);

    ID(TRCIDR2, IASIZE, 8);
    ID(TRCIDR2, CIDSIZE, d->context_id_bytes);
    ID(TRCIDR2, VMIDSIZE, d->vmid_bytes);
    ID(TRCIDR2, CCSIZE, d->cycle_counting ? d->cycle_counter_bits - 12 : 0);
    ID(TRCIDR2, VMIDOPT, vmid_option(d));
    ID(TRCIDR2, WFXMODE, d->wfx_is_p0);

    ID(TRCIDR3, CCITMIN, d->cycle_counting ? TRACE_MIN_CYCLE_THRESHOLD : 0);
    ID(TRCIDR3, EXLEVEL, implemented_levels(cpu));
    ID(TRCIDR3, TRCERR, 1);

    ID(TRCIDR4, NUMACPAIRS, d->address_pairs);
    ID(TRCIDR4, NUMRSPAIR, d->selector_pairs - 1);
    ID(TRCIDR4, NUMSSCC, d->single_shots);
    ID(TRCIDR4, NUMCIDC, d->context_comparators);
    ID(TRCIDR4, NUMVMIDC, d->vmid_comparators);

    /* All ones says that inputs are selected by their PMU event number. */
    ID(TRCIDR5, NUMEXTIN, d->ete ? 0x1ff : TRACE_INPUT_ETM4_COUNT);
    ID(TRCIDR5, NUMEXTINSEL, d->input_selectors);
    ID(TRCIDR5, TRACEIDSIZE, 7);
    ID(TRCIDR5, ATBTRIG, d->events > 0);
    ID(TRCIDR5, NUMSEQSTATE, d->sequencer ? 4 : 0);
    ID(TRCIDR5, NUMCNTR, d->counters);
}

static uint32_t legal_config(const TraceDesign *d, uint32_t value)
{
    uint32_t settable = R_TRCCONFIGR_TS_MASK;
    uint32_t ones = R_TRCCONFIGR_RES1_MASK;

    settable |= d->branch_broadcast ? R_TRCCONFIGR_BB_MASK : 0;
    settable |= d->cycle_counting ? R_TRCCONFIGR_CCI_MASK : 0;
    settable |= d->context_id_bytes ? R_TRCCONFIGR_CID_MASK : 0;
    settable |= d->vmid_bytes ? R_TRCCONFIGR_VMID_MASK : 0;
    settable |= d->return_stack ? R_TRCCONFIGR_RS_MASK : 0;
    settable |= vmid_option(d) == 1 ? R_TRCCONFIGR_VMIDOPT_MASK : 0;
    ones |= vmid_option(d) == 2 ? R_TRCCONFIGR_VMIDOPT_MASK : 0;
    return (value & settable) | ones;
}

/* Give the fields that depend on the design their only possible values. */
static uint64_t legal_value(const TraceDesign *d, unsigned offset,
                            uint64_t value)
{
    switch (offset) {
    case A_TRCCONFIGR:
        return legal_config(d, value);
    case A_TRCVICTLR:
        if (!d->events) {
            value = FIELD_DP64(value, TRCVICTLR, EVENT, TRACE_EVENT_TRUE);
        }
        return d->address_pairs ? value : value | R_TRCVICTLR_SSSTATUS_MASK;
    case A_TRCEVENTCTL0R:
        return value & (BIT_ULL(8 * d->events) - 1);
    case A_TRCVIIECTLR:
        return value & (BIT(d->address_pairs) - 1) * 0x10001;
    case A_TRCVISSCTLR:
        return value & (BIT(2 * d->address_pairs) - 1) * 0x10001;
    case A_TRCSSCSR ... A_TRCSSCSR + 7 * 4:
        return (d->ete ? value : value & R_TRCSSCSR_STATUS_MASK) |
               R_TRCSSCSR_INST_MASK;
    default:
        return value;
    }
}

/* The architecture leaves most of this UNKNOWN; compliance tests expect 0. */
void trace_regs_reset(TraceUnit *tu)
{
    for (unsigned offset = 0; offset < TRACE_REG_WORDS * 4; offset += 4) {
        if (offset < A_TRCIDR0 || offset > A_TRCIDR5) {
            tu->regs[offset / 4] = legal_value(&tu->design, offset, 0);
        }
    }
    tu->regs[R_TRCOSLAR] = !tu->design.ete;
    tu->regs[R_TRCPDSR] = R_TRCPDSR_POWER_MASK | R_TRCPDSR_STICKYPD_MASK;
}

static uint64_t read_os_lock_status(TraceUnit *tu)
{
    TraceContext context;

    if (!tu->design.ete) {
        return FIELD_DP32(R_TRCOSLSR_OSLM_OWN_MASK, TRCOSLSR, OSLK,
                          tu->regs[R_TRCOSLAR]);
    }
    trace_cpu_context(tu->cpu, false, &context);
    return FIELD_DP32(R_TRCOSLSR_OSLM_PE_MASK, TRCOSLSR, OSLK,
                      context.os_locked);
}

uint64_t trace_regs_read(TraceUnit *tu, unsigned offset)
{
    uint64_t value;

    if (offset >= CORESIGHT_MANAGEMENT_BASE) {
        return coresight_management_read(CORESIGHT_COMPONENT(tu), offset);
    }
    if (is_tolerated(&tu->design, offset)) {
        coresight_bad_read(CORESIGHT_COMPONENT(tu), offset);
    }

    value = tu->regs[offset / 4];
    switch (offset) {
    case A_TRCSTATR:
        /* A debugger's session is not the program's business. */
        return qatomic_read(&tu->engine.running) && !tu->probe.in_control
                   ? 0
                   : R_TRCSTATR_IDLE_MASK | R_TRCSTATR_PMSTABLE_MASK;
    case A_TRCRSR:
        return FIELD_DP64(value, TRCRSR, EXTIN,
                          qatomic_read(&tu->resources.pending_inputs));
    case A_TRCOSLSR:
        return read_os_lock_status(tu);
    case A_TRCPDSR:
        tu->regs[R_TRCPDSR] &= ~R_TRCPDSR_STICKYPD_MASK;
        return FIELD_DP64(value, TRCPDSR, OSLK, tu->regs[R_TRCOSLAR]);
    default:
        return value;
    }
}

void trace_regs_write(TraceUnit *tu, const TraceRegister *reg, unsigned offset,
                      uint64_t value)
{
    if (offset >= CORESIGHT_MANAGEMENT_BASE) {
        coresight_management_write(CORESIGHT_COMPONENT(tu), offset, value);
        return;
    }
    if (is_tolerated(&tu->design, offset)) {
        coresight_bad_write(CORESIGHT_COMPONENT(tu), offset);
    }

    trace_probe_release(tu);
    /* EN alone does not count: Linux restores it first, under the OS lock. */
    if (!(reg->flags & TRACE_REG_CONTROL) && !tu->probe.owns_stream &&
        qatomic_load_acquire(&tu->engine.running)) {
        coresight_busy_write(CORESIGHT_COMPONENT(tu), offset);
        return;
    }

    tu->regs[offset / 4] = legal_value(&tu->design, offset, value & reg->mask);
    if (offset == A_TRCRSR) {
        qatomic_set(&tu->resources.pending_inputs,
                    FIELD_EX64(value, TRCRSR, EXTIN));
    } else if (offset == A_TRCPRGCTLR || offset == A_TRCOSLAR) {
        trbe_unit_switched(tu->trbe);
        trace_unit_switch_changed(tu);
    }
}
