/*
 * Match one CPU's decoded elements with its path in the reference.
 *
 * Within a stretch of trace the two must agree step by step. After a gap the
 * trace does not say where it goes on, and in a loop many places look alike.
 * So the whole of the next stretch is tried at each, and the earliest that
 * fits is taken, which leaves the most room for what follows. The count of
 * lost instructions does not depend on that choice.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>

#include "decoder/verify/match.h"
#include "decoder/verify/precedents.h"

/* Elements to see before choosing where the trace goes on after a gap. */
static const uint64_t lookahead[GAP_KINDS] = {
    [GAP_OPTIONAL] = 1 << 12,
    [GAP_LOSS] = 1 << 19, /* enough for timer interrupts to mark a loop */
};

#define PLAIN_TRIALS 64 /* before a landmark is used to find the place */
#define BATCH (1 << 13)
#define HISTORY 64
#define RELEASE_WORDS (1 << 20)

#define TRCCONFIGR_CID (1 << 6)
#define TRCCONFIGR_VMID (1 << 7)
#define TRCCONFIGR_VMIDOPT (1 << 15)

struct Matcher {
    CodeCheck *code;
    Precedent *precedents;
    const GPtrArray *chunks;
    bool bare;

    GArray *queue;
    uint64_t first, end; /* the numbers of the queue's elements */
    uint64_t run_at;     /* how far to fill it before the next run */
    bool complete;
    const uint32_t *released;

    Position position;
    Difference difference; /* of the attempt that got furthest */
    Position preview;      /* runs ahead of POSITION, to find changed code */
    bool previewing;
};

static bool follow(Matcher *m, Position *p, Gap until);

static const SlElement *element(const Matcher *m, uint64_t number)
{
    return &g_array_index(m->queue, SlElement, number - m->first);
}

static G_GNUC_NO_INLINE bool differ(Matcher *m, const Position *p, Fault fault)
{
    if (!m->previewing &&
        (!m->difference.fault || p->next > m->difference.at.next)) {
        m->difference = (Difference){ fault, *p };
    }
    return false;
}

/* Agreement */

static bool synchronises(const SlElement *e)
{
    return e->kind == SL_ELEMENT_EXCEPTION || e->last == SL_INSN_BARRIER ||
           e->last == SL_INSN_EXCEPTION_RETURN;
}

static bool ids_agree(const Matcher *m, const Position *p,
                      const RefContext *ref)
{
    const SlSource *source = p->chunk->source;
    const SlContext *traced = &p->context;
    /* Otherwise the field holds VTTBR_EL2.VMID. */
    bool vmid_is_context = source->protocol == SL_PROTOCOL_ETE ||
                           source->config & TRCCONFIGR_VMIDOPT;

    if (source->config & TRCCONFIGR_CID &&
        (!traced->has_context_id ||
         traced->context_id != ref->contextidr_el1)) {
        return false;
    }
    if (!(source->config & TRCCONFIGR_VMID) || !vmid_is_context) {
        return true;
    }
    /* Unlike Linux, a program may leave TRFCR_EL2.CX clear to hide it. */
    return (traced->has_vmid && traced->vmid == ref->contextidr_el2) ||
           (m->bare && traced->vmid == 0);
}

/* REF is the context of the P0 element E. */
static bool context_agrees(const Matcher *m, Position *p, const RefContext *ref,
                           const SlElement *e)
{
    if ((uint8_t)p->context.el != ref->el) {
        return false;
    }
    if (ids_agree(m, p, ref)) {
        p->unsynchronised = ref;
    } else if (!p->unsynchronised || !ids_agree(m, p, p->unsynchronised)) {
        return false;
    }
    if (synchronises(e)) {
        p->unsynchronised = NULL;
    }
    return true;
}

/*
 * The next address shows a wrong atom, except before a gap or exception. LAST
 * is just past the branch's bytes, and the walk is where the branch went.
 */
static bool direction_agrees(const Position *p, const SlElement *range,
                             const uint8_t *last)
{
    bool went_on = p->walk.at.pc == range->range.end;
    uint32_t opcode;

    if (p->walk.at.kind == STEP_END) {
        return true;
    }
    /* In T32, an IT block can make any instruction conditional. */
    if (!(range->flags & SL_RANGE_TAKEN)) {
        return went_on && (range->flags & SL_RANGE_CONDITIONAL ||
                           range->isa != SL_ISA_A64);
    }
    if (!went_on || range->isa != SL_ISA_A64) {
        return true;
    }
    memcpy(&opcode, last - 4, 4);
    return a64_branch_offset(GUINT32_FROM_LE(opcode)) == 4;
}

static bool match_range(Matcher *m, Position *p, const SlElement *range)
{
    Walk *walk = &p->walk;
    uint64_t pc = range->range.start, count = 0;
    const RefContext *context = walk->context;
    const uint8_t *last = NULL;
    Duty highest = DUTY_NEVER;

    if (!p->unsynchronised) {
        p->unsynchronised = context;
    }
    while (pc != range->range.end) {
        unsigned size = MIN(walk->size, range->range.end - pc), same;

        if (walk->at.kind != STEP_INSNS || walk->at.pc != pc ||
            ref_cursor_isa(&walk->at) != range->isa) {
            return differ(m, p, FAULT_FLOW);
        }
        if (walk->duty == DUTY_NEVER) {
            return differ(m, p, FAULT_NOT_OWED);
        }
        same = code_check(m->code, p->space, &walk->at, size, &p->changed);
        if (same != size) {
            walk_advance(walk, same);
            return differ(m, p, FAULT_OPCODE);
        }
        highest = MAX(highest, walk->duty);
        count += ref_insn_count(&walk->at, size);
        context = walk->context;
        last = walk->at.code + size;
        pc += size;
        walk_advance(walk, size);
    }

    if (!last || count != range->count) {
        return differ(m, p, FAULT_FLOW);
    }
    if (highest == DUTY_ALONGSIDE) {
        return differ(m, p, FAULT_NOT_OWED);
    }
    if (!direction_agrees(p, range, last)) {
        return differ(m, p, FAULT_DIRECTION);
    }
    /* The exception is then its P0 element, and may follow an ID's write. */
    if (range->last == SL_INSN_OTHER && walk->at.kind == STEP_EXCEPTION) {
        context = walk->context;
    }
    if (!context_agrees(m, p, context, range)) {
        return differ(m, p, FAULT_CONTEXT);
    }
    p->decoded += count;
    return true;
}

/* Match RANGE, and all after it that only repeat what has matched before. */
static bool match_ranges(Matcher *m, Position *p, const SlElement *range)
{
    const RefCursor from = p->walk.at;
    uint64_t changed = p->changed;

    if (!match_range(m, p, range)) {
        return false;
    }
    if (p->changed == changed && !synchronises(range)) {
        precedents_add(m->precedents, p->space, range, &from, &p->walk.at);
    }
    /* Nothing in a span can part two contexts that have just agreed. */
    if (p->walk.context == from.context && p->unsynchronised == from.context) {
        p->next += precedents_follow(m->precedents, p->space, range + 1,
                                     element(m, m->end), &p->walk, &p->decoded);
    }
    return true;
}

/* Pass the instructions that no branch follows: no atom can imply them. */
static void pass_unimplied(Walk *walk)
{
    while (walk->at.kind == STEP_INSNS &&
           (!walk->at.block->branches ||
            walk->at.pc + walk->size !=
                walk->at.block_pc + walk->at.block->size)) {
        walk_advance(walk, walk->size);
    }
}

/* ETE gives a reset no address. */
static bool is_at_exception(const Walk *walk, const SlElement *e)
{
    return walk->at.kind == STEP_EXCEPTION &&
           (e->exception.has_address
                ? walk->at.pc == e->exception.return_address
                : walk->at.exception_type == TYPE_RESET);
}

static bool match_exception(Matcher *m, Position *p, const SlElement *e)
{
    Walk *walk = &p->walk;

    if (!e->exception.has_address) {
        pass_unimplied(walk);
    }
    if (!is_at_exception(walk, e) ||
        walk->at.exception_type != e->exception.type) {
        return differ(m, p, FAULT_FLOW);
    }
    if (walk->duty == DUTY_NEVER) {
        return differ(m, p, FAULT_NOT_OWED);
    }
    /* One that is not owed may come from a level that the trace never shows. */
    if (walk->duty == DUTY_MUST && !context_agrees(m, p, walk->context, e)) {
        return differ(m, p, FAULT_CONTEXT);
    }
    p->exceptions++;
    p->unsynchronised = NULL;
    walk_advance(walk, 0);
    return true;
}

/* Gaps */

/* Leave out SIZE bytes of the step, or the exception, if the gap allows it. */
static bool leave_out(Position *p, unsigned size)
{
    Walk *walk = &p->walk;

    if (walk->at.kind == STEP_END) {
        return false;
    }
    if (walk->duty == DUTY_MUST) {
        if (p->gap != GAP_LOSS) {
            return false;
        }
        p->lost += size ? ref_insn_count(&walk->at, size) : 0;
    }
    walk_advance(walk, size);
    return true;
}

/* Whether the element E could begin within the step. */
static bool may_begin(const Walk *walk, const SlElement *e)
{
    switch (e->kind) {
    case SL_ELEMENT_RANGE:
        return walk->duty && e->range.start - walk->at.pc < walk->size;
    case SL_ELEMENT_EXCEPTION:
        return walk->duty && is_at_exception(walk, e);
    default:
        return walk->at.kind == STEP_END;
    }
}

/* Move to the next place where E could begin, which may be this one. */
static bool seek(Position *p, const SlElement *e)
{
    while (!may_begin(&p->walk, e)) {
        if (!leave_out(p, p->walk.size)) {
            return false;
        }
    }
    while (e->kind == SL_ELEMENT_RANGE && p->walk.at.pc < e->range.start) {
        if (!leave_out(p, e->range.start - p->walk.at.pc)) {
            return false;
        }
    }
    return true;
}

/* Try the next stretch of trace at PLACE. If it fits, P moves past it. */
static bool try_at(Matcher *m, Position *p, const Position *place)
{
    Position trial = *place;

    trial.gap = GAP_NONE;
    trial.unsynchronised = NULL;
    if (!follow(m, &trial, place->gap)) {
        return false;
    }
    *p = trial;
    return true;
}

static Gap gap_of(const SlElement *e)
{
    switch (e->kind) {
    case ELEMENT_LOSS:
        return GAP_LOSS;
    case ELEMENT_CHUNK:
    case SL_ELEMENT_TRACE_ON:
        return GAP_OPTIONAL;
    default:
        return GAP_NONE;
    }
}

/*
 * The last element of the next stretch that is new to it, so likely a rare
 * one. *VISITS counts the times that the stretch passes its own start before.
 */
static const SlElement *find_landmark(const Matcher *m, const Position *p,
                                      bool use_end, uint64_t *visits)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const SlElement *start = element(m, p->next), *landmark = start;
    uint64_t count = 0;

    *visits = 0;
    for (const SlElement *e = start;
         e < element(m, m->end) && gap_of(e) < p->gap; e++) {
        bool is_range = e->kind == SL_ELEMENT_RANGE;
        uint64_t key =
            is_range ? e->range.start : e->exception.return_address ^ 1;

        if (!is_range && e->kind != SL_ELEMENT_EXCEPTION &&
            (e->kind != ELEMENT_END || !use_end)) {
            continue;
        }
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(key))) {
            landmark = e;
            *visits = count;
        }
        if (e->kind == start->kind) {
            count += is_range ? start->range.start - e->range.start <
                                    e->range.end - e->range.start
                              : key == (start->exception.return_address ^ 1);
        }
    }
    return landmark;
}

/*
 * Trying each turn of a long loop would take quadratic time. Instead find the
 * landmark in the reference, and try the place that many visits before it.
 */
static bool resume_by_landmark(Matcher *m, Position *p, const Position *from,
                               bool use_end)
{
    Position place = *from;
    const SlElement *start = element(m, p->next);
    uint64_t visits, scouted = 0, passed = 0;
    const SlElement *landmark = find_landmark(m, p, use_end, &visits);

    for (Walk scout = place.walk;; walk_advance(&scout, scout.size)) {
        if (scouted >= visits && may_begin(&scout, landmark)) {
            for (; seek(&place, start) && passed < scouted - visits; passed++) {
                if (!leave_out(&place, place.walk.size)) {
                    return false;
                }
            }
            if (may_begin(&place.walk, start) && try_at(m, p, &place)) {
                return true;
            }
        }
        if (scout.at.kind == STEP_END) {
            return false;
        }
        scouted += may_begin(&scout, start);
    }
}

/* Find where the trace goes on after a gap, and match the stretch there. */
static bool resume(Matcher *m, Position *p)
{
    const SlElement *e = element(m, p->next);
    Position place = *p;

    for (unsigned trials = 0; seek(&place, e); trials++) {
        if (trials == PLAIN_TRIALS) {
            /* The end is the best landmark, unless untraced code ran last. */
            return resume_by_landmark(m, p, &place, true) ||
                   resume_by_landmark(m, p, &place, false);
        }
        if (try_at(m, p, &place)) {
            return true;
        }
        if (!leave_out(&place, place.walk.size)) {
            return false;
        }
    }
    /* Show the first thing that is missing, not the end of a vain search. */
    place = *p;
    place.gap = GAP_OPTIONAL;
    seek(&place, e);
    return differ(m, &place, FAULT_FLOW);
}

/* Trace shows nothing after a bare program's last branch or exception. */
static bool ends_untraceably(Walk walk)
{
    pass_unimplied(&walk);
    return walk.at.kind == STEP_END;
}

/* The probe halts each CPU as QEMU exits, which no program can see. */
static bool is_final_halt(const Matcher *m, const Position *p,
                          const SlElement *e)
{
    return e->kind == SL_ELEMENT_EXCEPTION && m->bare &&
           e->exception.type == TYPE_DEBUG_HALT && ends_untraceably(p->walk);
}

static bool match_end(Matcher *m, Position *p)
{
    if (m->bare && ends_untraceably(p->walk)) {
        return true;
    }
    return seek(p, element(m, p->next)) || differ(m, p, FAULT_FLOW);
}

static bool sees_enough(const Matcher *m, const Position *p)
{
    return m->complete || m->previewing || m->end - p->next > lookahead[p->gap];
}

/* Match the queue from P on, and stop at a gap of the kind UNTIL or wider. */
static bool follow(Matcher *m, Position *p, Gap until)
{
    while (p->next < m->end && p->gap < until) {
        const SlElement *e = element(m, p->next);
        bool ok = true;

        switch (e->kind) {
        case SL_ELEMENT_RANGE:
        case SL_ELEMENT_EXCEPTION:
            if (is_final_halt(m, p, e)) {
                break;
            }
            if (p->gap) {
                if (!sees_enough(m, p)) {
                    return true;
                }
                if (!resume(m, p)) {
                    return false;
                }
                continue;
            }
            ok = e->kind == SL_ELEMENT_RANGE ? match_ranges(m, p, e)
                                             : match_exception(m, p, e);
            break;
        case ELEMENT_CHUNK:
            p->chunk = m->chunks->pdata[e->value];
            p->gap = MAX(p->gap, gap_of(e));
            break;
        case ELEMENT_LOSS:
        case SL_ELEMENT_TRACE_ON:
            p->gap = MAX(p->gap, gap_of(e));
            break;
        case SL_ELEMENT_CONTEXT:
            p->context = e->context;
            break;
        case SL_ELEMENT_THREAD:
            p->space = e->thread->space;
            break;
        case ELEMENT_END:
            ok = match_end(m, p);
            break;
        case ELEMENT_TIME_REVERSED:
            /* Virtual time does go back as KVM loads a guest's offset. */
            ok =
                (p->walk.context && p->walk.context->flags & REF_TIME_OFFSET) ||
                differ(m, p, FAULT_DAMAGE);
            break;
        case SL_ELEMENT_NO_CODE:
        case SL_ELEMENT_UNKNOWN_PATH:
        case SL_ELEMENT_SYNC_LOST:
            return differ(m, p, FAULT_DAMAGE);
        default:
            break;
        }
        if (!ok) {
            return false;
        }
        p->next++;
    }
    return true;
}

/* The queue */

Matcher *matcher_new(const Scope *scope, unsigned cpu, CodeCheck *code,
                     const GPtrArray *chunks, bool bare)
{
    Matcher *m = g_new0(Matcher, 1);

    m->code = code;
    m->chunks = chunks;
    m->bare = bare;
    m->queue = g_array_new(false, false, sizeof(SlElement));
    m->position.gap = GAP_OPTIONAL;
    walk_init(&m->position.walk, scope, cpu);
    m->precedents = precedents_new(m->position.walk.at.reference);
    m->released = m->position.walk.at.word;
    m->preview = m->position;
    return m;
}

void matcher_free(Matcher *m)
{
    g_array_unref(m->queue);
    g_free(m->precedents);
    g_free(m);
}

void matcher_add(Matcher *m, const SlElement *elements, size_t n)
{
    if (n) {
        g_array_append_vals(m->queue, elements, n);
        m->end += n;
        m->complete = elements[n - 1].kind == ELEMENT_END;
    }
}

bool matcher_run(Matcher *m)
{
    Position *p = &m->position;

    if (m->end < m->run_at && !m->complete) {
        return true;
    }
    if (!follow(m, p, GAP_KINDS)) {
        return false;
    }

    /* Twice the lookahead, so that little is moved twice. */
    m->run_at = MAX(m->end + BATCH, p->next + 2 * lookahead[p->gap]);
    if (p->next - m->first > HISTORY) {
        g_array_remove_range(m->queue, 0, p->next - HISTORY - m->first);
        m->first = p->next - HISTORY;
    }
    if (p->walk.at.word - m->released > RELEASE_WORDS) {
        ref_cursor_release(&p->walk.at, p->walk.cpu);
        m->released = p->walk.at.word;
    }
    return true;
}

const Position *matcher_position(const Matcher *m)
{
    return &m->position;
}

const Difference *matcher_difference(const Matcher *m)
{
    return &m->difference;
}

const SlElement *matcher_element(const Matcher *m, uint64_t number)
{
    return number >= m->first && number < m->end ? element(m, number) : NULL;
}

bool matcher_next_opcode(Matcher *m, uint64_t address, uint32_t *opcode)
{
    const SlElement wanted = { .kind = SL_ELEMENT_RANGE,
                               .range.start = address };
    Position place;

    /* The preview chooses with no lookahead, so it may have to start over. */
    m->previewing = true;
    if (m->preview.next <= m->position.next ||
        !follow(m, &m->preview, GAP_KINDS)) {
        m->preview = m->position;
        follow(m, &m->preview, GAP_KINDS);
    }
    m->previewing = false;

    place = m->preview;
    place.gap = GAP_LOSS;
    if (!seek(&place, &wanted)) {
        return false;
    }
    *opcode = 0;
    memcpy(opcode, place.walk.at.code, ref_insn_size(&place.walk.at, 0));
    *opcode = GUINT32_FROM_LE(*opcode);
    return true;
}
