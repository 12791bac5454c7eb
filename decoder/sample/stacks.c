/*
 * Each thread's call stack, rebuilt from its calls, returns and exceptions
 *
 * Trace begins in mid-stack, has gaps, and shows tail calls, longjmp() and
 * signals. One rule mends all of these: when code runs outside the top frame's
 * function, unwind to that function if it is on the stack, and otherwise let it
 * take the top frame's place.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/sample/stacks.h"
#include "decoder/engine/element.h"
#include "decoder/sample/sampler.h"

/* A call any deeper takes its caller's place. */
#define MAX_DEPTH (1 << 16)

/* How many frames a return or a jump may unwind. */
#define MAX_UNWIND 512

typedef struct Cpu {
    Stack *stack;
    Stack *own; /* for the idle task, and for trace that names no thread */
    int8_t el;
} Cpu;

typedef struct Stacks {
    Functions *functions;
    const StackClient *client;
    GHashTable *by_tid;
    GPtrArray *all;
    bool timed;
    uint64_t instructions;
} Stacks;

static void pop_to(const Stacks *stacks, Stack *stack, size_t depth)
{
    for (; stack->depth > depth; stack->depth--) {
        if (stacks->client->leave) {
            stacks->client->leave(stacks->client->opaque, stack);
        }
    }
}

static void push(const Stacks *stacks, Stack *stack, Frame frame)
{
    pop_to(stacks, stack, MAX_DEPTH - 1);
    if (stack->depth == stack->capacity) {
        stack->capacity = 2 * stack->capacity + 16;
        stack->frames = g_renew(Frame, stack->frames, stack->capacity);
    }
    stack->frames[stack->depth++] = frame;
    if (stacks->client->enter) {
        stacks->client->enter(stacks->client->opaque, stack);
    }
}

static void push_exception(const Stacks *stacks, Stack *stack, const char *name,
                           uint64_t return_address, int el)
{
    char label[32];

    g_snprintf(label, sizeof(label), "[%s]", name);
    push(stacks, stack,
         (Frame){ functions_named(stacks->functions, label), return_address, el,
                  true });
}

/* The depth of the newest frame since the last exception that fits, or 0. */
static size_t find_frame(const Stack *stack, const Function *home,
                         uint64_t return_address)
{
    for (size_t i = stack->depth; i && stack->depth - i < MAX_UNWIND; i--) {
        const Frame *frame = &stack->frames[i - 1];

        if (frame->is_exception) {
            break;
        }
        if (home ? frame->function->home == home
                 : frame->return_address == return_address) {
            return i;
        }
    }
    return 0;
}

/* Returns whether it goes on somewhere else than where it was interrupted. */
static bool leave_exception(const Stacks *stacks, Stack *stack,
                            uint64_t address, int el)
{
    for (size_t i = stack->depth; i && stack->depth - i < MAX_UNWIND; i--) {
        const Frame *frame = &stack->frames[i - 1];

        if (frame->is_exception && frame->el <= el) {
            /* A lower level means that this exception's entry was lost. */
            pop_to(stacks, stack, frame->el == el ? i - 1 : stack->depth);
            return frame->el == el && frame->return_address &&
                   frame->return_address != address;
        }
    }
    return false;
}

/* Where the trace does not show how the level changed. */
static void change_level(const Stacks *stacks, Stack *stack, int el)
{
    while (stack->depth &&
           (stack_top(stack)->el > el ||
            (stack_top(stack)->el == el && stack_top(stack)->is_exception))) {
        pop_to(stacks, stack, stack->depth - 1);
    }
    if (stack->depth && stack_top(stack)->el < el &&
        !stack_top(stack)->is_exception) {
        push_exception(stacks, stack, "exception", 0, stack_top(stack)->el);
    }
}

static void settle(const Stacks *stacks, Stack *stack, FunctionAt *at, int el)
{
    Frame frame = { at->home, 0, el };
    size_t depth;

    if (stack->depth && !stack_top(stack)->is_exception) {
        if (stack_top(stack)->function->home == at->home) {
            return;
        }
        depth = at->is_entry ||
                        (at->home->nameless && stack->pending == PENDING_JUMP)
                    ? 0
                    : find_frame(stack, at->home, 0);
        if (depth) {
            pop_to(stacks, stack, depth);
            return;
        }
        frame.return_address = stack_top(stack)->return_address;
        pop_to(stacks, stack, stack->depth - 1);
    }
    push(stacks, stack, frame);
}

/* Finish what is pending, now that the thread is known to be at ADDRESS. */
static void arrive(const Stacks *stacks, Stack *stack, uint64_t address, int el)
{
    FunctionAt *at =
        functions_at(stacks->functions, stack->thread->space, address);
    bool called = stack->pending == PENDING_CALL;
    size_t depth;

    if (stack->execd && el <= 0) {
        pop_to(stacks, stack, 0);
        stack->execd = false;
    }
    if (stack->pending == PENDING_RETURN) {
        depth = find_frame(stack, NULL, address);
        pop_to(stacks, stack, depth ? depth - 1 : stack->depth);
    } else if (stack->pending == PENDING_EXCEPTION_RETURN) {
        /* A signal handler. */
        called = leave_exception(stacks, stack, address, el) && at->is_entry;
        stack->link = 0;
    }
    if (stack->pending != PENDING_HANDLER && stack->depth &&
        stack_top(stack)->el != el) {
        change_level(stacks, stack, el);
    }
    if (called) {
        push(stacks, stack,
             (Frame){ functions_called(stacks->functions, at), stack->link,
                      el });
    } else {
        settle(stacks, stack, at, el);
    }
    stack->pending = PENDING_NOTHING;
}

static void add_range(const Stacks *stacks, const Cpu *cpu,
                      const SlElement *range)
{
    static const uint8_t pending[] = {
        [SL_INSN_JUMP] = PENDING_JUMP,
        [SL_INSN_CALL] = PENDING_CALL,
        [SL_INSN_INDIRECT_JUMP] = PENDING_JUMP,
        [SL_INSN_INDIRECT_CALL] = PENDING_CALL,
        [SL_INSN_RETURN] = PENDING_RETURN,
        [SL_INSN_EXCEPTION_RETURN] = PENDING_EXCEPTION_RETURN,
    };
    Stack *stack = cpu->stack;

    if (stack->pending) {
        arrive(stacks, stack, range->range.start, cpu->el);
    }
    stack_top(stack)->instructions += range->count;
    if (range_branches(range)) {
        stack->pending = pending[range->last];
        stack->link = range->range.end;
    }
}

static void add_exception(const Stacks *stacks, const Cpu *cpu,
                          const SlElement *element, SlProtocol protocol)
{
    const ExceptionInfo *info =
        element_exception(element->exception.type, protocol);
    uint64_t address = element->exception.return_address;
    Stack *stack = cpu->stack;

    if (stack->pending && element->exception.has_address) {
        arrive(stacks, stack, address, cpu->el);
    }
    push_exception(stacks, stack,
                   info->class == EXCEPTION_CALL && cpu->el <= 0 ? "syscall"
                                                                 : info->name,
                   address, cpu->el);
    stack->pending = PENDING_HANDLER;
}

static Stack *new_stack(Stacks *stacks)
{
    Stack *stack = g_new0(Stack, 1);

    stack->pending = PENDING_JUMP;
    g_ptr_array_add(stacks->all, stack);
    return stack;
}

static void switch_thread(Stacks *stacks, Cpu *cpu, const SlThread *thread)
{
    void *tid = GINT_TO_POINTER(thread->tid);
    Stack *stack =
        thread->tid > 0 ? g_hash_table_lookup(stacks->by_tid, tid) : cpu->own;

    if (!stack) {
        stack = new_stack(stacks);
        if (thread->tid > 0) {
            g_hash_table_insert(stacks->by_tid, tid, stack);
        } else {
            cpu->own = stack;
        }
    } else if (stack->thread->space->maps != thread->space->maps ||
               stack->thread->space->first != thread->space->first) {
        stack->execd = true;
    }
    stack->thread = thread;
    stack->pending = stack->pending ? stack->pending : PENDING_JUMP;
    cpu->stack = stack;
}

/* If a handler was due, it is not traced, and what comes next is its return. */
static void pause_trace(Stack *stack)
{
    if (stack->pending == PENDING_HANDLER) {
        stack->pending = PENDING_EXCEPTION_RETURN;
    } else if (!stack->pending) {
        stack->pending = PENDING_JUMP;
    }
}

static void add_other(Stacks *stacks, Cpu *cpu, const SlElement *element,
                      SlProtocol protocol)
{
    switch (element->kind) {
    case SL_ELEMENT_CONTEXT:
        cpu->el = element->context.el;
        break;
    case SL_ELEMENT_EXCEPTION:
        add_exception(stacks, cpu, element, protocol);
        break;
    case SL_ELEMENT_EXCEPTION_RETURN:
        cpu->stack->pending = PENDING_EXCEPTION_RETURN;
        break;
    case SL_ELEMENT_TRACE_ON:
        pause_trace(cpu->stack);
        break;
    case SL_ELEMENT_NO_CODE:
        if (cpu->stack->pending) {
            arrive(stacks, cpu->stack, element->address, cpu->el);
        }
        cpu->stack->pending = PENDING_RETURN;
        break;
    case SL_ELEMENT_SYNC_LOST:
    case SL_ELEMENT_UNKNOWN_PATH:
        cpu->stack->pending = PENDING_RETURN;
        break;
    default:
        break;
    }
}

static void add_run(Stacks *stacks, Cpu *cpu, const Run *run)
{
    uint64_t passed = 0;

    g_assert(cpu->stack);
    for (const SlElement *e = run->elements; e < run->elements + run->n; e++) {
        Stack *stack = cpu->stack;

        if (e->kind == SL_ELEMENT_THREAD) {
            switch_thread(stacks, cpu, e->thread);
            continue;
        }
        if (e->kind == SL_ELEMENT_RANGE ? stack->pending != PENDING_NOTHING
                                        : e->kind == SL_ELEMENT_EXCEPTION ||
                                              e->kind == SL_ELEMENT_NO_CODE) {
            stack->cpu = run->chunk->cpu;
            stack->time = stacks->timed
                              ? MAX(stack->time, run_time(run, passed))
                              : stacks->instructions + passed;
        }
        if (e->kind == SL_ELEMENT_RANGE) {
            add_range(stacks, cpu, e);
            passed += e->count;
        } else {
            add_other(stacks, cpu, e, run->chunk->source->protocol);
        }
    }
    stacks->instructions += passed;
    if (run->ends_chunk) {
        pause_trace(cpu->stack);
    }
}

static void stack_free(void *data)
{
    Stack *stack = data;

    g_free(stack->frames);
    g_free(stack);
}

void stacks_run(Pass *pass, SlRecording *recording, bool timeless,
                Functions *functions, const StackClient *client)
{
    g_autoptr(Timeline) timeline = timeline_new(pass, recording, timeless);
    g_autoptr(GHashTable) by_tid = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(stack_free);
    Stacks stacks = { functions, client, by_tid, all,
                      !timeless && recording_is_timed(recording) };
    g_autofree Cpu *cpus = NULL;
    const Run *run;
    size_t n;

    sl_recording_streams(recording, &n);
    cpus = g_new0(Cpu, n);
    for (size_t i = 0; i < n; i++) {
        switch_thread(&stacks, &cpus[i], sl_recording_thread(recording, -1, 0));
    }
    while ((run = timeline_next(timeline))) {
        add_run(&stacks, &cpus[run->lane], run);
    }
    for (size_t i = 0; i < all->len; i++) {
        pop_to(&stacks, all->pdata[i], 0);
    }
}
