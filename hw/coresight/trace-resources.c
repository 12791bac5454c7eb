/*
 * The trace unit's resources: selectors, counters, the sequencer, single-shot
 * controls and external inputs. Arm ARM (DDI 0487), section D4.6.
 *
 * Counters and the sequencer reach the selectors one cycle late, which the
 * architecture allows and which leaves no combinational loop. Comparators see
 * whole blocks: a single address matches in the block's first cycle, and a
 * range in all of them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/trace-unit.h"

/* TraceResources.signals, in the groups that TRCRSCTLR<n> selects from. */
FIELD(SIGNALS, INPUTS, 0, 4)
FIELD(SIGNALS, COUNTERS, 4, 4)
FIELD(SIGNALS, SEQUENCER, 8, 4)
FIELD(SIGNALS, SINGLE_SHOTS, 12, 8)
FIELD(SIGNALS, SINGLES, 20, 16)
FIELD(SIGNALS, RANGES, 36, 8)
FIELD(SIGNALS, CONTEXTS, 44, 8)
FIELD(SIGNALS, VMIDS, 52, 8)

#define STATE_SIGNALS (R_SIGNALS_COUNTERS_MASK | R_SIGNALS_SEQUENCER_MASK)
#define GROUP_STATE 2

/* An event is one selector or, with this bit, a pair of them. */
FIELD(EVENT, SELECTOR, 0, 5)
FIELD(EVENT, PAIR, 0, 4)
FIELD(EVENT, IS_PAIR, 7, 1)

/* A counter that only asks for timestamps this often is not worth clocking. */
#define METRONOME_MAX_PERIOD 256

/* Fewer quiet cycles do not pay for two changes of mode. */
#define MIN_QUIET_CYCLES 256

static uint64_t selected_signals(const TraceUnit *tu, unsigned selector)
{
    static const uint64_t groups[16] = {
        [0] = R_SIGNALS_INPUTS_MASK,       [GROUP_STATE] = STATE_SIGNALS,
        [3] = R_SIGNALS_SINGLE_SHOTS_MASK, [4] = R_SIGNALS_SINGLES_MASK,
        [5] = R_SIGNALS_RANGES_MASK,       [6] = R_SIGNALS_CONTEXTS_MASK,
        [7] = R_SIGNALS_VMIDS_MASK,
    };
    uint64_t control = tu->regs[R_TRCRSCTLR + selector];
    uint64_t group = groups[FIELD_EX64(control, TRCRSCTLR, GROUP)];

    return group & FIELD_EX64(control, TRCRSCTLR, SELECT) * (group & -group);
}

static bool selector_fires(const TraceUnit *tu, unsigned n)
{
    return n == TRACE_EVENT_TRUE ||
           !!(tu->resources.signals & selected_signals(tu, n)) !=
               FIELD_EX64(tu->regs[R_TRCRSCTLR + n], TRCRSCTLR, INV);
}

static bool event_is_active(const TraceUnit *tu, unsigned event)
{
    unsigned n = 2 * FIELD_EX32(event, EVENT, PAIR);

    if (!FIELD_EX32(event, EVENT, IS_PAIR)) {
        return selector_fires(tu, FIELD_EX32(event, EVENT, SELECTOR));
    }
    return (selector_fires(tu, n) && selector_fires(tu, n + 1)) !=
           FIELD_EX64(tu->regs[R_TRCRSCTLR + n], TRCRSCTLR, PAIRINV);
}

static bool event_varies(const TraceUnit *tu, unsigned event)
{
    unsigned n = 2 * FIELD_EX32(event, EVENT, PAIR);

    if (!FIELD_EX32(event, EVENT, IS_PAIR)) {
        return selected_signals(tu, FIELD_EX32(event, EVENT, SELECTOR));
    }
    return selected_signals(tu, n) | selected_signals(tu, n + 1);
}

/* Whether any of the events in the low bytes of @events can be active. */
static bool any_can_fire(const TraceUnit *tu, uint64_t events, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        unsigned event = extract64(events, 8 * i, 8);

        if (event_varies(tu, event) || event_is_active(tu, event)) {
            return true;
        }
    }
    return false;
}

static TraceOutputs current_outputs(const TraceUnit *tu)
{
    TraceOutputs outputs = {
        .view = event_is_active(
            tu, FIELD_EX64(tu->regs[R_TRCVICTLR], TRCVICTLR, EVENT)),
        .timestamp = event_is_active(tu, tu->regs[R_TRCTSCTLR]),
    };

    for (unsigned n = 0; n < tu->design.events; n++) {
        outputs.events |=
            event_is_active(tu, extract64(tu->regs[R_TRCEVENTCTL0R], 8 * n, 8))
            << n;
    }
    return outputs;
}

/* Returns the counters that are at zero, and shortens quiet_cycles to suit. */
static unsigned clock_counters(TraceUnit *tu)
{
    TraceResources *r = &tu->resources;
    bool lower_reloads = false;
    unsigned at_zero = 0;

    r->counting = 0;
    for (unsigned n = 0; n < tu->design.counters; n++) {
        uint64_t control = tu->regs[R_TRCCNTCTLR + n];
        uint64_t *value = &tu->regs[R_TRCCNTVR + n];
        bool self = FIELD_EX64(control, TRCCNTCTLR, RLDSELF);
        bool chained = n % 2 && FIELD_EX64(control, TRCCNTCTLR, CNTCHAIN);
        bool counts =
            (chained && lower_reloads) ||
            event_is_active(tu, FIELD_EX64(control, TRCCNTCTLR, CNTEVENT));
        bool forced =
            event_is_active(tu, FIELD_EX64(control, TRCCNTCTLR, RLDEVENT));
        bool wraps = self && counts && !forced && *value == 0;

        at_zero |= (self ? wraps : *value == 0) << n;
        lower_reloads = forced || wraps;
        if (lower_reloads && *value != tu->regs[R_TRCCNTRLDVR + n]) {
            *value = tu->regs[R_TRCCNTRLDVR + n];
            r->quiet_cycles = 0;
        } else if (!lower_reloads && counts && *value) {
            --*value;
            r->counting |= BIT(n);
            r->quiet_cycles = MIN(r->quiet_cycles, *value);
        }
    }
    return at_zero;
}

static bool moves_forward(const TraceUnit *tu, unsigned from)
{
    return from < 3 &&
           event_is_active(
               tu, FIELD_EX64(tu->regs[R_TRCSEQEVR + from], TRCSEQEVR, F));
}

/* Between any two states, forward wins. */
static bool moves_back(const TraceUnit *tu, unsigned from)
{
    return from > 0 && !moves_forward(tu, from - 1) &&
           event_is_active(
               tu, FIELD_EX64(tu->regs[R_TRCSEQEVR + from - 1], TRCSEQEVR, B));
}

/* Returns the state that it was in, and those that it passed through. */
static unsigned clock_sequencer(TraceUnit *tu)
{
    unsigned old = tu->regs[R_TRCSEQSTR] & 3;
    unsigned state = old;
    unsigned visited = BIT(old);

    if (!tu->design.sequencer) {
        return 0;
    }
    if (event_is_active(tu, tu->regs[R_TRCSEQRSTEVR])) {
        state = 0;
    } else if (moves_forward(tu, state)) {
        while (moves_forward(tu, state)) {
            visited |= BIT(state++);
        }
    } else {
        while (moves_back(tu, state)) {
            visited |= BIT(state--);
        }
    }
    if (state != old) {
        tu->regs[R_TRCSEQSTR] = state;
        tu->resources.quiet_cycles = 0;
    }
    return visited;
}

static void clock_once(TraceUnit *tu)
{
    TraceResources *r = &tu->resources;
    uint64_t signals = r->signals;

    r->outputs = current_outputs(tu);
    r->quiet_cycles = UINT32_MAX;
    signals = FIELD_DP64(signals, SIGNALS, COUNTERS, clock_counters(tu));
    signals = FIELD_DP64(signals, SIGNALS, SEQUENCER, clock_sequencer(tu));
    if (signals != r->signals) {
        r->signals = signals;
        r->quiet_cycles = 0;
    }
}

static void count_quietly(TraceUnit *tu, uint32_t cycles)
{
    for (unsigned rest = tu->resources.counting; rest; rest &= rest - 1) {
        tu->regs[R_TRCCNTVR + ctz32(rest)] -= cycles;
    }
    tu->resources.quiet_cycles -= cycles;
}

/* Run for @cycles with these signals from outside, and add to @outputs. */
static void advance(TraceUnit *tu, uint64_t inputs, uint32_t cycles,
                    TraceOutputs *outputs)
{
    TraceResources *r = &tu->resources;

    if (cycles && inputs != (r->signals & ~STATE_SIGNALS)) {
        r->signals = (r->signals & STATE_SIGNALS) | inputs;
        r->quiet_cycles = 0;
    }
    while (cycles) {
        uint32_t skip = MIN(cycles, r->quiet_cycles);

        if (skip) {
            count_quietly(tu, skip);
            cycles -= skip;
        } else {
            clock_once(tu);
            cycles--;
        }
        outputs->view |= r->outputs.view;
        outputs->timestamp |= r->outputs.timestamp;
        outputs->events |= r->outputs.events;
    }
}

static unsigned fire_single_shots(TraceUnit *tu, TraceMatches matches)
{
    unsigned fired = 0;

    for (unsigned n = 0; n < tu->design.single_shots; n++) {
        uint64_t control = tu->regs[R_TRCSSCCR + n];
        uint64_t *status = &tu->regs[R_TRCSSCSR + n];

        if ((FIELD_EX64(control, TRCSSCCR, SAC) & matches.singles) ||
            (FIELD_EX64(control, TRCSSCCR, ARC) & matches.ranges) ||
            FIELD_EX64(*status, TRCSSCSR, PENDING)) {
            fired |= (FIELD_EX64(control, TRCSSCCR, RST) ||
                      !FIELD_EX64(*status, TRCSSCSR, STATUS))
                     << n;
            *status = R_TRCSSCSR_STATUS_MASK | R_TRCSSCSR_INST_MASK;
        }
    }
    return fired;
}

/* Nothing but the passing of cycles can change the resources. */
static bool is_self_contained(const TraceUnit *tu)
{
    return !(tu->resources.selected & ~STATE_SIGNALS) && !tu->filter.used;
}

bool trace_resources_are_quiet(const TraceUnit *tu)
{
    const TraceResources *r = &tu->resources;

    return r->quiet_cycles >= MIN_QUIET_CYCLES && is_self_contained(tu) &&
           !r->outputs.timestamp && !r->outputs.events;
}

TraceOutputs trace_resources_run(TraceUnit *tu, TraceMatches matches,
                                 uint32_t cycles)
{
    TraceResources *r = &tu->resources;
    uint64_t levels = r->steady_inputs;
    uint64_t pulses = 0;
    TraceOutputs outputs = { 0 };
    bool view;

    if (cycles <= r->quiet_cycles && is_self_contained(tu)) {
        count_quietly(tu, cycles);
        return r->outputs;
    }

    levels = FIELD_DP64(levels, SIGNALS, RANGES, matches.ranges);
    levels = FIELD_DP64(levels, SIGNALS, CONTEXTS, tu->filter.context_matches);
    levels = FIELD_DP64(levels, SIGNALS, VMIDS, tu->filter.vmid_matches);
    if (qatomic_read(&r->pending_inputs)) {
        pulses = qatomic_xchg(&r->pending_inputs, 0);
    }
    pulses = FIELD_DP64(pulses, SIGNALS, SINGLES, matches.singles);
    pulses = FIELD_DP64(pulses, SIGNALS, SINGLE_SHOTS,
                        fire_single_shots(tu, matches));

    /* Events that software restored, from before the unit was saved. */
    outputs.events = FIELD_EX64(tu->regs[R_TRCRSR], TRCRSR, EVENT);
    tu->regs[R_TRCRSR] &= ~R_TRCRSR_EVENT_MASK;

    advance(tu, (levels | pulses) & r->selected, 1, &outputs);
    view = outputs.view;
    advance(tu, levels & r->selected, MAX(cycles, 1) - 1, &outputs);
    outputs.view = view;
    return outputs;
}

TraceMatches trace_resources_comparators(const TraceUnit *tu)
{
    TraceMatches used = {
        .singles = FIELD_EX64(tu->resources.selected, SIGNALS, SINGLES),
        .ranges = FIELD_EX64(tu->resources.selected, SIGNALS, RANGES),
    };

    for (unsigned n = 0; n < tu->design.single_shots; n++) {
        used.singles |= FIELD_EX64(tu->regs[R_TRCSSCCR + n], TRCSSCCR, SAC);
        used.ranges |= FIELD_EX64(tu->regs[R_TRCSSCCR + n], TRCSSCCR, ARC);
    }
    return used;
}

/* The input selectors that select @input. ETE knows it by its PMU event. */
static unsigned selectors_of(const TraceUnit *tu, TraceInput input)
{
    static const uint16_t pmu_events[] = {
        [TRACE_INPUT_CTI] = 0x4018,
        0x4019,
        0x401a,
        0x401b,
        [TRACE_INPUT_SW_INCR] = 0x0000,
        [TRACE_INPUT_INST_RETIRED] = 0x0008,
        [TRACE_INPUT_CPU_CYCLES] = 0x0011,
        [TRACE_INPUT_TRB_WRAP] = 0x400c,
        [TRACE_INPUT_TRB_TRIG] = 0x400e,
    };
    const uint64_t *select = &tu->regs[R_TRCEXTINSELR];
    unsigned selectors = 0;

    for (unsigned n = 0; n < tu->design.input_selectors; n++) {
        selectors |= (tu->design.ete ? (uint16_t)select[n] == pmu_events[input]
                                     : extract64(*select, 8 * n, 8) == input)
                     << n;
    }
    return selectors;
}

void trace_resources_pulse(TraceUnit *tu, TraceInput input)
{
    if (qatomic_read(&tu->engine.running)) {
        qatomic_or(&tu->resources.pending_inputs, selectors_of(tu, input));
    }
}

/*
 * Linux gets timestamps from a counter that wraps every second cycle. To clock
 * it would cost the fast path, for requests that are then merged anyway.
 */
static bool is_metronome(const TraceUnit *tu, unsigned counter)
{
    unsigned event = tu->regs[R_TRCTSCTLR];
    uint64_t at_zero = FIELD_DP64(BIT(counter), TRCRSCTLR, GROUP, GROUP_STATE);

    return tu->regs[R_TRCCNTCTLR + counter] ==
               (R_TRCCNTCTLR_RLDSELF_MASK | TRACE_EVENT_TRUE) &&
           tu->regs[R_TRCCNTRLDVR + counter] < METRONOME_MAX_PERIOD &&
           event <= R_EVENT_SELECTOR_MASK &&
           tu->regs[R_TRCRSCTLR + event] == at_zero;
}

/* Whether anything moves, apart from the counters and timestamp requests. */
static bool has_moving_parts(const TraceUnit *tu)
{
    const uint64_t *regs = tu->regs;
    bool moving =
        event_varies(tu, FIELD_EX64(regs[R_TRCVICTLR], TRCVICTLR, EVENT)) ||
        any_can_fire(tu, regs[R_TRCEVENTCTL0R], tu->design.events) ||
        any_can_fire(tu, regs[R_TRCSEQRSTEVR], 1) ||
        FIELD_EX64(regs[R_TRCRSR], TRCRSR, EVENT);

    for (unsigned n = 0; n < 3; n++) {
        moving |= any_can_fire(tu, regs[R_TRCSEQEVR + n], 2);
    }
    for (unsigned n = 0; n < tu->design.single_shots; n++) {
        moving |= (regs[R_TRCSSCCR + n] & ~R_TRCSSCCR_RST_MASK) ||
                  FIELD_EX64(regs[R_TRCSSCSR + n], TRCSSCSR, PENDING);
    }
    return moving;
}

void trace_resources_start(TraceUnit *tu)
{
    TraceResources *r = &tu->resources;
    bool metronome = false;

    r->quiet_cycles = 0;
    r->signals = 0;
    r->selected = 0;
    for (unsigned n = 2; n < 2 * tu->design.selector_pairs; n++) {
        r->selected |= selected_signals(tu, n);
    }
    /* With one instruction a cycle, these two events never pause. */
    r->steady_inputs = selectors_of(tu, TRACE_INPUT_INST_RETIRED) |
                       selectors_of(tu, TRACE_INPUT_CPU_CYCLES);
    if (tu->design.sequencer) {
        r->signals = FIELD_DP64(r->signals, SIGNALS, SEQUENCER,
                                BIT(tu->regs[R_TRCSEQSTR] & 3));
    }

    r->live = has_moving_parts(tu);
    for (unsigned n = 0; n < tu->design.counters; n++) {
        uint64_t control = tu->regs[R_TRCCNTCTLR + n];

        if (is_metronome(tu, n)) {
            metronome = true;
        } else {
            r->live |= any_can_fire(tu, control, 2) ||
                       FIELD_EX64(control, TRCCNTCTLR, CNTCHAIN);
        }
        if (!FIELD_EX64(control, TRCCNTCTLR, RLDSELF) &&
            !tu->regs[R_TRCCNTVR + n]) {
            r->signals |= BIT(R_SIGNALS_COUNTERS_SHIFT + n);
        }
    }
    r->live |= !metronome && event_varies(tu, tu->regs[R_TRCTSCTLR]);
    r->outputs = current_outputs(tu);
    r->outputs.timestamp |= metronome;
}
