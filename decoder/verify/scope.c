/*
 * What had to be traced, what might be, and what must not be.
 *
 * This follows from perf's event, the command's tasks and what they executed.
 * Nothing here asks the trace unit, nor looks at what was written to it.
 *
 * A task's user code is owed from exec to exit. Its kernel code is owed in a
 * window: from the driver's return from starting the event until it is asked
 * to stop it. Around the window the unit is being switched, so trace is free
 * to be there or not.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/util.h"
#include "decoder/verify/scope.h"

#define CONFIG_ID(event) ((event)->config2 >> 32)

/* The last start or stop point that one context of the reference passed. */
typedef struct Passage {
    uint32_t order;
    unsigned cpu;
    bool started;
} Passage;

struct Scope {
    const Reference *reference;
    VerifyOwner owner;
    bool user, kernel;
    bool system_wide;
    Duty most; /* that anything can have */
    TaskSet *tasks;
    uint64_t start_event, stop_event; /* the driver's, if KERNEL */
    FilterAction filtering; /* FILTER_START stands for both kinds of point */
    bool per_thread;
    bool always_active; /* nothing can clear TRCRSR.TA */
    GArray *passages;   /* in order; NULL if they do not tell the state */
};

/* Linux keeps the start/stop state in the event, while that is switched out. */
static Duty start_stop_state(const Walk *walk)
{
    const GArray *passages = walk->scope->passages;
    unsigned low = 0, high;

    if (!passages) {
        return DUTY_MAY;
    }
    for (high = passages->len; low < high;) {
        unsigned middle = (low + high) / 2;

        if (g_array_index(passages, Passage, middle).order <
            walk->context->order) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    while (low--) {
        const Passage *passage = &g_array_index(passages, Passage, low);

        if (walk->scope->per_thread || passage->cpu == walk->cpu) {
            return passage->started ? DUTY_MUST : DUTY_ALONGSIDE;
        }
    }
    return DUTY_ALONGSIDE;
}

static void enter_linux_context(Walk *walk)
{
    const Scope *scope = walk->scope;
    const RefContext *context = walk->context;
    const Task *task = task_set_find(scope->tasks, ref_context_tid(context));
    /* A guest's, or that of a hypervisor outside the kernel, names no task. */
    bool is_foreign = context->flags & REF_IN_GUEST ||
                      context->el > (context->flags & REF_E2H ? 2 : 1);
    bool is_user = context->el == 0;
    bool in_command = task && (task != scope->tasks->first || context->execs);
    bool is_wanted = is_user ? scope->user : scope->kernel;

    walk->needs_window = false;
    if (is_foreign) {
        walk->context_duty = is_wanted ? DUTY_MAY : DUTY_NEVER;
    } else if (in_command && is_user) {
        walk->in_window = true;
        walk->context_duty = is_wanted ? DUTY_MUST : DUTY_NEVER;
    } else if (scope->system_wide || (task && !is_user)) {
        walk->needs_window = is_wanted && scope->kernel;
        walk->context_duty = is_wanted ? DUTY_MAY : DUTY_NEVER;
    } else {
        walk->in_window &= task != NULL;
        walk->context_duty = DUTY_NEVER;
    }

    walk->filters = task_set_filters(scope->tasks, task, context->execs);
    if (scope->filtering == FILTER_START) {
        walk->started = start_stop_state(walk);
    }
}

static void enter_context(Walk *walk)
{
    walk->context = walk->at.context;
    if (walk->scope->owner == VERIFY_PERF) {
        enter_linux_context(walk);
    } else {
        walk->context_duty = DUTY_MUST;
    }
}

static void follow_driver(Walk *walk, uint64_t previous_end)
{
    const Scope *scope = walk->scope;

    if (walk->at.pc == scope->start_event) {
        walk->window_opens = previous_end;
    } else if (walk->at.pc == scope->stop_event) {
        walk->in_window = false;
    } else if (walk->at.pc == walk->window_opens) {
        walk->in_window = true;
        walk->window_opens = 0;
    }
}

/* Shorten the step so that ADDRESS is not inside it. */
static void split_at(Walk *walk, uint64_t address)
{
    uint64_t offset = address - walk->at.pc;

    if (offset && offset < walk->size) {
        /* Keep an instruction whole. */
        for (walk->size = 0; walk->size < offset;) {
            walk->size += ref_insn_size(&walk->at, walk->size);
        }
    }
}

/* The most that the address filters ask of the step. */
static Duty apply_filters(Walk *walk)
{
    uint64_t pc = walk->at.pc;
    Duty duty = DUTY_ALONGSIDE;

    for (unsigned i = 0; i < walk->filters->len; i++) {
        const Filter *filter = &g_array_index(walk->filters, Filter, i);
        uint64_t end = filter->start + filter->size;

        split_at(walk, filter->start);
        split_at(walk, end);
        split_at(walk, end + 1);
        if (pc - filter->start < filter->size) {
            duty = DUTY_MUST;
        } else if (pc == end && filter->action == FILTER_RANGE) {
            /* Linux programs the end, and comparators include both ends. */
            duty = MAX(duty, DUTY_MAY);
        } else if (pc == end) {
            walk->point = MAX(walk->point, filter->action);
        }
    }
    if (walk->scope->filtering == FILTER_RANGE) {
        return duty;
    }

    /* Both kinds of point are themselves traced. */
    duty = walk->point == FILTER_START ? DUTY_MUST : walk->started;
    if (walk->point) {
        walk->started =
            walk->point == FILTER_START ? DUTY_MUST : DUTY_ALONGSIDE;
    }
    return duty;
}

/* An exception is traced if what came just before it was (TRCRSR.TA). */
static Duty exception_duty(const Scope *scope, Duty here, Duty before)
{
    if (here == DUTY_MUST && (before == DUTY_MUST || scope->always_active)) {
        return DUTY_MUST;
    }
    return here || before ? DUTY_MAY : DUTY_NEVER;
}

static void next_step(Walk *walk)
{
    RefCursor *at = &walk->at;
    Duty before =
        at->kind == STEP_INSNS ? walk->duty : MIN(walk->duty, DUTY_MAY);
    Duty duty;

    if (!at->size) {
        uint64_t previous_end = at->pc;

        ref_cursor_next(at);
        if (at->context != walk->context) {
            enter_context(walk);
        }
        if (walk->scope->kernel && at->kind == STEP_INSNS) {
            follow_driver(walk, previous_end);
        }
    }

    duty =
        walk->needs_window && walk->in_window ? DUTY_MUST : walk->context_duty;
    walk->size = at->size;
    walk->point = FILTER_NONE;
    if (at->kind != STEP_INSNS) {
        duty = at->kind == STEP_END ? DUTY_NEVER
                                    : exception_duty(walk->scope, duty, before);
    } else if (walk->scope->filtering && duty) {
        Duty filtered = apply_filters(walk);

        duty = MIN(duty, filtered);
    }
    walk->duty = MIN(duty, walk->scope->most);
}

void walk_init(Walk *walk, const Scope *scope, unsigned cpu)
{
    *walk = (Walk){ .scope = scope, .cpu = cpu };
    ref_cursor_init(&walk->at, scope->reference, cpu);
    next_step(walk);
}

void walk_advance(Walk *walk, unsigned size)
{
    walk->at.pc += size;
    walk->at.code += size;
    walk->at.size -= size;
    walk->size -= size;
    if (!walk->size) {
        next_step(walk);
    }
}

bool walk_begin_span(const Walk *walk, Span *span)
{
    const Scope *scope = walk->scope;

    *span =
        (Span){ { scope->start_event, scope->stop_event, walk->window_opens } };
    return !scope->filtering && walk->duty >= DUTY_MAY &&
           walk->at.kind == STEP_INSNS && walk->size == walk->at.block->size;
}

void walk_end_span(Walk *walk, RefCursor at)
{
    walk->at = at;
    ref_take_block(&walk->at);
    walk->size = walk->at.size;
}

static int compare_passages(const void *a, const void *b)
{
    return compare64(((const Passage *)a)->order, ((const Passage *)b)->order);
}

/* A thread takes its start/stop state from CPU to CPU, so look ahead. */
static GArray *find_passages(const Scope *scope)
{
    GArray *passages = g_array_new(false, false, sizeof(Passage));

    for (unsigned cpu = 0; cpu < scope->reference->header.n_cpus; cpu++) {
        const RefContext *last = NULL;
        Walk walk;

        for (walk_init(&walk, scope, cpu); walk.at.kind != STEP_END;
             walk_advance(&walk, walk.size)) {
            if (!walk.point) {
                continue;
            }
            g_assert(walk.context);
            if (walk.context != last) {
                g_array_set_size(passages, passages->len + 1);
                last = walk.context;
            }
            g_array_index(passages, Passage, passages->len - 1) =
                (Passage){ last->order, cpu, walk.point == FILTER_START };
        }
    }
    g_array_sort(passages, compare_passages);
    return passages;
}

static bool find_driver(Scope *scope, SlRecording *recording, GError **error)
{
    const SlSpace *space = sl_recording_thread(recording, -1, 0)->space;

    if (!sl_space_find_symbol(space, "etm_event_start", &scope->start_event) ||
        !sl_space_find_symbol(space, "etm_event_stop", &scope->stop_event)) {
        g_set_error(error, SL_ERROR, 0,
                    "the kernel shows no etm_event_start or etm_event_stop; "
                    "it needs CONFIG_KALLSYMS and CONFIG_PROC_KCORE");
        return false;
    }
    return true;
}

Scope *scope_new(SlRecording *recording, const Reference *reference,
                 const VerifyOptions *options, GError **error)
{
    g_autoptr(Scope) scope = g_new0(Scope, 1);
    const SlEvent *event = sl_recording_event(recording);
    const SlStream *streams;
    size_t n_streams;

    scope->reference = reference;
    scope->owner = options->owner;
    scope->most = options->owner == VERIFY_PROGRAM ? DUTY_MAY : DUTY_MUST;
    if (scope->owner != VERIFY_PERF) {
        scope->always_active = true;
        return g_steal_pointer(&scope);
    }

    /* A named configuration, such as strobing, may leave out what it likes. */
    if (CONFIG_ID(event)) {
        scope->most = DUTY_MAY;
    }
    scope->user = !event->exclude_user;
    scope->kernel = !event->exclude_kernel;
    /* perf leaves it to exec only when the event is the command's own. */
    scope->system_wide = !event->enable_on_exec;
    if (scope->kernel && reference->header.levels == 1) {
        g_set_error(error, SL_ERROR, 0,
                    "perf traced the kernel, but --event did not ask for it");
        return NULL;
    }
    scope->tasks = task_set_new(recording, event->inherit || scope->system_wide,
                                options->filter, error);
    if (!scope->tasks ||
        (scope->kernel && !find_driver(scope, recording, error))) {
        return NULL;
    }

    /* Linux does not let ranges and points be mixed. */
    if (scope->tasks->filters->len) {
        scope->filtering =
            MIN(g_array_index(scope->tasks->filters, Filter, 0).action,
                FILTER_START);
    }
    streams = sl_recording_streams(recording, &n_streams);
    scope->per_thread = n_streams && streams[0].cpu < 0;
    /* ETE has FEAT_TRF, so Linux prohibits the other level, not filters it. */
    scope->always_active = !scope->filtering && n_streams &&
                           streams->n_chunks &&
                           streams->chunks->source->protocol == SL_PROTOCOL_ETE;
    /* Related tasks trade their events, and the state with them. */
    if (scope->filtering == FILTER_START && !scope->system_wide &&
        g_hash_table_size(scope->tasks->by_tid) == 1) {
        scope->passages = find_passages(scope);
    }
    return g_steal_pointer(&scope);
}

void scope_free(Scope *scope)
{
    g_clear_pointer(&scope->tasks, task_set_free);
    g_clear_pointer(&scope->passages, g_array_unref);
    g_free(scope);
}
