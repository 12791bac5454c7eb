/*
 * The trace unit's comparators, and the filters built from them: ViewInst and
 * the regions of branch broadcasting. Arm ARM (DDI 0487), D4.5.9 and D4.6.6.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/trace-unit.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): @n is declared, not evaluated */
#define FOR_EACH_BIT(n, mask)                                                  \
    for (unsigned n##_rest = (mask), n = ctz32(n##_rest); n##_rest;            \
         n##_rest &= n##_rest - 1, n = ctz32(n##_rest))
/* NOLINTEND(bugprone-macro-parentheses) */

static uint64_t single_address(const TraceUnit *tu, unsigned n)
{
    return tu->regs[R_TRCACVR + 2 * n];
}

/* A range includes both ends, and has the conditions of its lower one. */
static uint64_t range_start(const TraceUnit *tu, unsigned n)
{
    return single_address(tu, 2 * n);
}

static uint64_t range_end(const TraceUnit *tu, unsigned n)
{
    return single_address(tu, 2 * n + 1);
}

static bool range_is_armed(const TraceUnit *tu, unsigned n)
{
    return tu->filter.armed & BIT(2 * n);
}

static bool range_covers(const TraceUnit *tu, unsigned n, uint64_t first,
                         uint64_t last)
{
    return range_is_armed(tu, n) && range_start(tu, n) <= first &&
           last <= range_end(tu, n);
}

static unsigned included_ranges(const TraceUnit *tu)
{
    return FIELD_EX64(tu->regs[R_TRCVIIECTLR], TRCVIIECTLR, INCLUDE);
}

static unsigned excluded_ranges(const TraceUnit *tu)
{
    return FIELD_EX64(tu->regs[R_TRCVIIECTLR], TRCVIIECTLR, EXCLUDE);
}

static unsigned start_points(const TraceUnit *tu)
{
    return FIELD_EX64(tu->regs[R_TRCVISSCTLR], TRCVISSCTLR, START);
}

static unsigned stop_points(const TraceUnit *tu)
{
    return FIELD_EX64(tu->regs[R_TRCVISSCTLR], TRCVISSCTLR, STOP);
}

static bool is_started(const TraceUnit *tu)
{
    return FIELD_EX64(tu->regs[R_TRCVICTLR], TRCVICTLR, SSSTATUS);
}

/* Each comparator has a byte in @masks, with a bit for each byte to ignore. */
static uint8_t match_ids(uint32_t id, unsigned count, const uint64_t *values,
                         const uint64_t *masks)
{
    uint8_t matches = 0;

    for (unsigned n = 0; n < count; n++) {
        uint32_t difference = id ^ values[2 * n];

        FOR_EACH_BIT(byte, extract32(masks[n / 4], n % 4 * 8, 4)) {
            difference = deposit32(difference, byte * 8, 8, 0);
        }
        matches |= !difference << n;
    }
    return matches;
}

static bool conditions_hold(const TraceFilter *f, uint64_t attributes,
                            unsigned level)
{
    unsigned comparator = BIT(FIELD_EX64(attributes, TRCACATR, CONTEXT));

    return !(FIELD_EX64(attributes, TRCACATR, EXLEVEL) & level) &&
           (!FIELD_EX64(attributes, TRCACATR, USE_CONTEXT_ID) ||
            (f->context_matches & comparator)) &&
           (!FIELD_EX64(attributes, TRCACATR, USE_VMID) ||
            (f->vmid_matches & comparator));
}

static unsigned ends_of_ranges(unsigned ranges)
{
    unsigned comparators = 0;

    FOR_EACH_BIT(n, ranges) {
        comparators |= 3 << 2 * n;
    }
    return comparators;
}

/* Each block and each change of context is spared the unused comparators. */
void trace_filter_start(TraceUnit *tu)
{
    TraceMatches used = trace_resources_comparators(tu);

    used.singles |= start_points(tu) | stop_points(tu);
    used.ranges |= included_ranges(tu) | excluded_ranges(tu) |
                   FIELD_EX64(tu->regs[R_TRCBBCTLR], TRCBBCTLR, RANGE);
    tu->filter.used = (used.singles | ends_of_ranges(used.ranges)) &
                      (BIT(2 * tu->design.address_pairs) - 1);
}

void trace_filter_set_context(TraceUnit *tu, const TraceContext *context)
{
    const TraceDesign *d = &tu->design;
    TraceFilter *f = &tu->filter;
    unsigned level = TRACE_LEVEL(context->etm.non_secure, context->etm.el);

    f->level_traced =
        !(FIELD_EX64(tu->regs[R_TRCVICTLR], TRCVICTLR, EXLEVEL) & level);
    f->armed = 0;
    if (f->used || tu->resources.live) {
        f->context_matches =
            match_ids(context->etm.context_id, d->context_comparators,
                      &tu->regs[R_TRCCIDCVR], &tu->regs[R_TRCCIDCCTLR]);
        f->vmid_matches = match_ids(
            context->etm.vmid, context->vmid_hidden ? 0 : d->vmid_comparators,
            &tu->regs[R_TRCVMIDCVR], &tu->regs[R_TRCVMIDCCTLR]);
    }
    FOR_EACH_BIT(n, f->used) {
        f->armed |= conditions_hold(f, tu->regs[R_TRCACATR + 2 * n], level)
                    << n;
    }
    f->unarmed_view = f->level_traced && is_started(tu) && !included_ranges(tu);
}

TraceMatches trace_filter_match(const TraceUnit *tu, uint64_t first,
                                uint64_t last)
{
    TraceMatches matches = { 0 };

    FOR_EACH_BIT(n, tu->filter.armed) {
        uint64_t address = single_address(tu, n);

        matches.singles |= (first <= address && address <= last) << n;
        if (n % 2 == 0 && address <= last) {
            uint64_t end = single_address(tu, n + 1);

            matches.ranges |= (MAX(first, address) <= end) << n / 2;
        }
    }
    return matches;
}

/* Whether the block is started at any of its instructions. */
static bool pass_start_stop(TraceUnit *tu, unsigned singles)
{
    unsigned starts = singles & start_points(tu);
    unsigned points = starts | (singles & stop_points(tu));
    bool was_started = is_started(tu);
    uint64_t last_point = 0;

    FOR_EACH_BIT(n, points) {
        if (single_address(tu, n) >= last_point) {
            last_point = single_address(tu, n);
            tu->regs[R_TRCVICTLR] = FIELD_DP64(tu->regs[R_TRCVICTLR], TRCVICTLR,
                                               SSSTATUS, starts >> n & 1);
        }
    }
    return was_started || starts;
}

static bool is_excluded(const TraceUnit *tu, uint64_t first, uint64_t last)
{
    FOR_EACH_BIT(n, excluded_ranges(tu)) {
        if (range_covers(tu, n, first, last)) {
            return true;
        }
    }
    return false;
}

static bool is_included(const TraceUnit *tu, unsigned ranges, uint64_t first,
                        uint64_t last)
{
    if (!included_ranges(tu)) {
        return !is_excluded(tu, first, last);
    }
    FOR_EACH_BIT(n, ranges & included_ranges(tu)) {
        if (!is_excluded(tu, MAX(first, range_start(tu, n)),
                         MIN(last, range_end(tu, n)))) {
            return true;
        }
    }
    return false;
}

bool trace_filter_view(TraceUnit *tu, TraceMatches matches, uint64_t first,
                       uint64_t last)
{
    return pass_start_stop(tu, matches.singles) && tu->filter.level_traced &&
           is_included(tu, matches.ranges, first, last);
}

bool trace_filter_broadcasts(const TraceUnit *tu, uint64_t address)
{
    uint64_t control = tu->regs[R_TRCBBCTLR];
    bool inside = trace_filter_match(tu, address, address).ranges &
                  FIELD_EX64(control, TRCBBCTLR, RANGE);

    return inside == FIELD_EX64(control, TRCBBCTLR, MODE);
}

/* The comparators at whose addresses ViewInst can change. */
static unsigned edges(const TraceUnit *tu)
{
    unsigned armed = tu->filter.armed;
    unsigned lower_ends =
        armed & 0x5555 &
        ends_of_ranges(included_ranges(tu) | excluded_ranges(tu));

    return (armed & (start_points(tu) | stop_points(tu))) | lower_ends * 3;
}

/*
 * The window lies between the nearest pages with an edge. It wraps around, as
 * all below the first edge is like all above the last. So calls from one side
 * of a filtered function to the other do not leave it. With no edge, the
 * window is not watched.
 */
TraceRegion trace_filter_region(TraceUnit *tu, uint64_t address)
{
    uint64_t page = ROUND_DOWN(address, TRACE_PAGE_SIZE);
    uint64_t below = UINT64_MAX, above = UINT64_MAX;
    TracePort *port = tu->port;

    FOR_EACH_BIT(n, edges(tu)) {
        uint64_t edge = ROUND_DOWN(single_address(tu, n), TRACE_PAGE_SIZE);

        below = MIN(below, page - edge);
        above = MIN(above, edge - page);
        port->watch = true;
    }
    if (!above) {
        port->window_start = page;
        port->window_size = TRACE_PAGE_SIZE;
        return TRACE_REGION_MIXED;
    }
    port->window_start = page - below + TRACE_PAGE_SIZE;
    port->window_size = below + above - TRACE_PAGE_SIZE;

    return is_started(tu) && tu->filter.level_traced &&
                   is_included(tu,
                               trace_filter_match(tu, address, address).ranges,
                               address, address)
               ? TRACE_REGION_INSIDE
               : TRACE_REGION_OUTSIDE;
}
