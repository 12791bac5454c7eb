/*
 * The instruction trace unit of one CPU: ETE or ETMv4.
 *
 * QEMU interface:
 *  + link property "cpu": the CPU, which must not be realized yet
 *  + link property "trbe": its trace buffer unit, if it has one
 *  + property "interface": "ete", "etm4" (memory-mapped) or "etm4-sysreg"
 *  + property "probe": a directory; see trace-probe.c
 *  + a property for each optional feature; see TraceDesign
 *  + properties "fault" and "fault-after": an "overflow"
 *  + property "power-loss", and the count "power-losses"
 *  + sysbus MMIO region 0: the registers of "etm4"
 *  + GPIO outputs "extout": a pulse for each of events 0 to 3
 *  + GPIO inputs "extin": four triggers from a CTI
 *
 * The parts, in the order that trace passes through them:
 *  + trace-engine.c follows the CPU and chooses how it is instrumented
 *  + trace-filter.c has the comparators and decides what is traced
 *  + trace-resources.c has selectors, counters and the sequencer
 *  + protocol/etm-flow.c makes the packets
 *  + trace-output.c hands them to the TRBE or the bus
 *
 * Only the CPU's own thread runs these, so they take no lock. Another CPU can
 * reach memory-mapped registers, but then asks this one to act on the change.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_TRACE_UNIT_H
#define HW_CORESIGHT_TRACE_UNIT_H

#include "hw/core/cpu.h"
#include "hw/coresight/component.h"
#include "hw/coresight/controls.h"
#include "hw/coresight/trace-regs.h"
#include "protocol/etm-flow.h"

#define TYPE_CORESIGHT_TRACE_UNIT "coresight-trace-unit"
OBJECT_DECLARE_SIMPLE_TYPE(TraceUnit, CORESIGHT_TRACE_UNIT)

#define TRACE_UNIT_TRIGGERS 4

/* Blocks of translated code are chained only within such a page. */
#define TRACE_PAGE_SIZE 4096ULL

/* A property with this value is chosen to suit the CPU. */
#define TRACE_AUTO 0xff

/* What an implementation may choose. Fixed once the CPU is realized. */
struct TraceDesign {
    bool ete;
    bool memory_mapped;
    bool wfx_is_p0;
    /* The CPU has FEAT_TRF. */
    bool filter_controls;

    /* The rest are properties. This is the N of ETMv4.N or ETEv1.N. */
    uint8_t version;
    uint8_t address_pairs;
    uint8_t context_comparators;
    uint8_t vmid_comparators;
    uint8_t single_shots;
    uint8_t selector_pairs;
    uint8_t counters;
    uint8_t input_selectors;
    uint8_t events;
    uint8_t context_id_bytes;
    uint8_t vmid_bytes;
    uint8_t cycle_counter_bits;
    bool sequencer;
    bool cycle_counting;
    bool return_stack;
    bool branch_broadcast;
    bool software_lock;
};

/*
 * Execution is cut into blocks that end with a P0 instruction or just before an
 * exception. A block is traced whole or not at all.
 */
typedef struct TraceEngine {
    /* The unit is enabled. Other threads read this. */
    bool running;
    /* It has been switched off since it started. Other threads set this. */
    bool stopping;
    /* @context is out of date. */
    bool stale;
    /* The last thing seen was an exception, so the CPU is at a vector. */
    bool in_vector;
    /* Instructions of this block were traced, so the rest must be. */
    bool committed;
    /* TRACE_MODE_BLOCKS is needed for this block only. */
    bool provisional;
    uint8_t mode;
    /* Cycles are being measured; the port's deadline was so many away. */
    bool timed;
    uint32_t time_limit;
    uint8_t time_shift;
    /* With TRACE_MODE_BLOCKS: the first instruction not yet dealt with. */
    uint64_t next;
    /* Where the CPU was when the VM stopped. */
    uint64_t stopped_at;
    TraceContext context;
} TraceEngine;

/* What the comparators make of the current context, one bit for each. */
typedef struct TraceFilter {
    bool level_traced;
    /* The address comparators that matter, and those that can match now. */
    uint16_t used;
    uint16_t armed;
    /* With none armed, trace_filter_view() gives this for every block. */
    bool unarmed_view;
    uint8_t context_matches;
    uint8_t vmid_matches;
} TraceFilter;

/* The comparators that an instruction block matches, one bit for each. */
typedef struct TraceMatches {
    uint16_t singles;
    uint8_t ranges;
} TraceMatches;

/* The resource events that were active. */
typedef struct TraceOutputs {
    bool view;
    bool timestamp;
    uint8_t events;
} TraceOutputs;

typedef struct TraceResources {
    /* They have to be clocked; if not, @outputs is constant. */
    bool live;
    /* Each resource's state, as the selectors see it. */
    uint64_t signals;
    /* The signals that some selector looks at. */
    uint64_t selected;
    TraceOutputs outputs;
    /* For this many cycles, nothing changes but the counters in @counting. */
    uint32_t quiet_cycles;
    uint8_t counting;
    /* Input selectors that are always active, and those that have pulsed. */
    uint8_t steady_inputs;
    uint32_t pending_inputs;
} TraceResources;

typedef struct TraceProbe {
    char *directory;
    FILE *stream;
    /* The probe set this unit up, and the program has not touched it. */
    bool in_control;
    /* The bytes are still those of the probe's set-up, and go nowhere else. */
    bool owns_stream;
    Notifier exit;
} TraceProbe;

struct TraceUnit {
    CoreSightComponent parent_obj;

    CPUState *cpu;
    TracePort *port;
    Trbe *trbe;
    char *interface;
    qemu_irq extout[TRACE_UNIT_TRIGGERS];

    TraceDesign design;
    uint64_t regs[TRACE_REG_WORDS];

    TraceEngine engine;
    TraceFilter filter;
    TraceResources resources;
    TraceProbe probe;

    CoreSightFault fault;
    bool power_loss;
    uint64_t power_losses;

    /* When this many bytes wait in @flow, they go to the sink... */
    size_t publish_at;
    /* ...and at this many, the rest of the trace buffer is padded. */
    size_t fill_at;
    /* A log must be full before it could make more than this many. */
    size_t log_until;
    EtmFlow flow;
};

/* trace-unit.c */

/* The CPU has left its guest code to power down. With the BQL. */
void trace_unit_power_down(TraceUnit *tu);

/* trace-engine.c */

/* EN is set and the unit's own OS lock, if it has one, is open. */
static inline bool trace_unit_is_switched_on(const TraceUnit *tu)
{
    return tu->regs[R_TRCPRGCTLR] && !tu->regs[R_TRCOSLAR];
}

/* Call this, from any vCPU, when the above may have changed. */
void trace_unit_switch_changed(TraceUnit *tu);

/* The TRBE has started or stopped taking the stream. */
void trace_unit_sink_changed(TraceUnit *tu);

/* Stop at once and drop all that has not reached a sink. */
void trace_engine_reset(TraceUnit *tu);
void trace_engine_vm_state_changed(void *opaque, bool running, RunState state);
void trace_engine_post_load(TraceUnit *tu);

/* trace-filter.c */

typedef enum TraceRegion {
    TRACE_REGION_OUTSIDE,
    TRACE_REGION_INSIDE,
    /* It depends on the block. */
    TRACE_REGION_MIXED,
} TraceRegion;

/* After trace_resources_start(). */
void trace_filter_start(TraceUnit *tu);
void trace_filter_set_context(TraceUnit *tu, const TraceContext *context);

/* @first and @last are the addresses of a block's first and last instruction */
TraceMatches trace_filter_match(const TraceUnit *tu, uint64_t first,
                                uint64_t last);

/* ViewInst, apart from its enabling event. Start and stop points take effect */
bool trace_filter_view(TraceUnit *tu, TraceMatches matches, uint64_t first,
                       uint64_t last);
bool trace_filter_broadcasts(const TraceUnit *tu, uint64_t address);

/*
 * What ViewInst makes of the pages around @address. If that is not the same
 * everywhere, the port's window is narrowed to where it is.
 */
TraceRegion trace_filter_region(TraceUnit *tu, uint64_t address);

/* trace-resources.c */

/* Resource selector 1, as an event. */
#define TRACE_EVENT_TRUE 1

/* The external inputs, by the numbers that ETMv4 selects them with. */
typedef enum TraceInput {
    TRACE_INPUT_CTI,
    TRACE_INPUT_SW_INCR = TRACE_INPUT_CTI + TRACE_UNIT_TRIGGERS,
    TRACE_INPUT_INST_RETIRED,
    TRACE_INPUT_CPU_CYCLES,
    TRACE_INPUT_ETM4_COUNT,
    TRACE_INPUT_TRB_WRAP = TRACE_INPUT_ETM4_COUNT,
    TRACE_INPUT_TRB_TRIG,
} TraceInput;

void trace_resources_start(TraceUnit *tu);

/* The comparators that any resource looks at. */
TraceMatches trace_resources_comparators(const TraceUnit *tu);

/* For a good while, live resources will give the same for every block. */
bool trace_resources_are_quiet(const TraceUnit *tu);

/* Clock live resources through a block. The view is its first cycle's. */
TraceOutputs trace_resources_run(TraceUnit *tu, TraceMatches matches,
                                 uint32_t cycles);

/* From any thread. */
void trace_resources_pulse(TraceUnit *tu, TraceInput input);

/* trace-output.c */

/* Hand all trace to the sink. The log must be closed. */
void trace_output_flush(TraceUnit *tu);

/* Look again at how much the sink can take. */
void trace_output_measure(TraceUnit *tu);

/* Send whole packets. Between blocks, end a buffer that is nearly full. */
void trace_output_make_room(TraceUnit *tu, bool between_blocks);

/* How many branches can be logged before @log_until is passed. At least 1. */
size_t trace_output_budget(const TraceUnit *tu);

/* Events 0 to 3 have fired: trace them and signal them. */
void trace_output_events(TraceUnit *tu, unsigned events);

/* trace-probe.c */

bool trace_probe_open(TraceUnit *tu, Error **errp);
void trace_probe_reset(TraceUnit *tu);
void trace_probe_release(TraceUnit *tu);
void trace_probe_describe(TraceUnit *tu);
void trace_probe_write(TraceUnit *tu, const uint8_t *data, size_t size);

#endif
