/*
 * The formats calls, perfetto and folded: three views of the call stacks
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>
#include <json-glib/json-glib.h>

#include "decoder/output/labels.h"
#include "decoder/sample/stacks.h"

#define MAX_INDENT 200

/* Above any of Linux's, for the idle task and for trace that names none. */
#define FIRST_MADE_UP_TID 0x1000000

static void run_stacks(Report *report, Functions *functions, StackClient client)
{
    stacks_run(&report->pass, report->recording,
               report->options->samples.timeless, functions, &client);
}

typedef struct Calls {
    Text *out;
    Prefix prefix;
} Calls;

static void write_call(void *opaque, Stack *stack)
{
    Calls *calls = opaque;
    Function *function = stack_top(stack)->function;
    size_t indent = MIN(2 * (stack->depth - 1), MAX_INDENT);

    if (!function->text) {
        function->text = g_strdup_printf(
            function->file && !function->nameless ? "%s (%s)\n" : "%s\n",
            function->name, function->file);
    }
    prefix_write(&calls->prefix, calls->out, stack->thread, stack->cpu,
                 stack->time);
    text_commit(calls->out,
                (char *)memset(text_reserve(calls->out, indent), ' ', indent) +
                    indent);
    text_puts(calls->out, function->text);
}

void format_calls(Report *report)
{
    g_autoptr(Functions) functions = functions_new();
    Calls calls = { &report->out };

    prefix_init(&calls.prefix, report);
    run_stacks(report, functions, (StackClient){ write_call, NULL, &calls });
}

/* Perfetto reads Chrome's Trace Event Format, whose times are microseconds. */
typedef struct Perfetto {
    Text *out;
    GPtrArray *tracks;
} Perfetto;

typedef struct Track {
    const char *comm; /* as last written */
    int pid, tid;
    char prefix[64];
} Track;

static char *json_quote(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "exception", -1);
    g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), valid);

    return json_to_string(node, false);
}

static void write_name(Perfetto *perfetto, const Track *track, const char *of)
{
    g_autofree char *name = json_quote(track->comm);

    text_printf(perfetto->out,
                "%s0,\"ph\":\"M\",\"name\":\"%s_name\",\"args\":{\"name\":%s}}",
                track->prefix, of, name);
}

static const Track *find_track(Perfetto *perfetto, Stack *stack)
{
    const SlThread *thread = stack->thread;
    Track *track = stack->cookie;

    if (!track) {
        track = stack->cookie = g_new0(Track, 1);
        track->tid = thread->tid > 0
                         ? thread->tid
                         : FIRST_MADE_UP_TID + (int)perfetto->tracks->len;
        track->pid = thread->pid > 0 ? thread->pid : track->tid;
        g_snprintf(track->prefix, sizeof(track->prefix),
                   ",\n{\"pid\":%d,\"tid\":%d,\"ts\":", track->pid, track->tid);
        g_ptr_array_add(perfetto->tracks, track);
    }
    if (track->comm != thread->comm) {
        track->comm = thread->comm;
        write_name(perfetto, track, "thread");
        if (track->pid == track->tid) {
            write_name(perfetto, track, "process");
        }
    }
    return track;
}

static void write_event(Perfetto *perfetto, Stack *stack, const char *rest)
{
    Text *out = perfetto->out;
    char *p;

    text_puts(out, find_track(perfetto, stack)->prefix);
    p = put_decimal(text_reserve(out, 32), stack->time / 1000, 0, 0);
    *p++ = '.';
    text_commit(out, put_digits(p, stack->time % 1000, 10, 3, 3, '0'));
    text_puts(out, rest);
}

static void begin_slice(void *opaque, Stack *stack)
{
    Function *function = stack_top(stack)->function;

    if (!function->text) {
        g_autofree char *name = json_quote(function->name);
        g_autofree char *file = json_quote(function->file);

        function->text = g_strdup_printf(
            ",\"ph\":\"B\",\"name\":%s,\"cat\":%s}", name, file);
    }
    write_event(opaque, stack, function->text);
}

static void end_slice(void *opaque, Stack *stack)
{
    write_event(opaque, stack, ",\"ph\":\"E\"}");
}

void format_perfetto(Report *report)
{
    g_autoptr(Functions) functions = functions_new();
    g_autoptr(GPtrArray) tracks = g_ptr_array_new_with_free_func(g_free);
    Perfetto perfetto = { &report->out, tracks };

    /* A first event that says nothing, so that all the others take a comma. */
    text_puts(&report->out,
              "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
              "{\"pid\":0,\"tid\":0,\"ts\":0,\"ph\":\"M\",\"name\":"
              "\"process_sort_index\",\"args\":{\"sort_index\":0}}");
    run_stacks(report, functions,
               (StackClient){ begin_slice, end_slice, &perfetto });
    text_puts(&report->out, "\n]}\n");
}

/* A tree of all the stacks that there were. */
typedef struct Node {
    const Function *function;
    struct Node *parent, *child, *sibling;
    uint64_t instructions;
} Node;

typedef struct Folded {
    Functions *functions;
    Node root;
    GPtrArray *nodes;
} Folded;

/* A child that is found moves to the front, where it will be wanted again. */
static Node *find_child(Folded *folded, Node *parent, const Function *function)
{
    Node **link = &parent->child, *node;

    while ((node = *link) && node->function != function) {
        link = &node->sibling;
    }
    if (node) {
        *link = node->sibling;
    } else {
        node = g_new(Node, 1);
        *node = (Node){ function, parent };
        g_ptr_array_add(folded->nodes, node);
    }
    node->sibling = parent->child;
    parent->child = node;
    return node;
}

static void enter_node(void *opaque, Stack *stack)
{
    Folded *folded = opaque;
    Frame *top = stack_top(stack);
    Node *parent = stack->depth > 1
                       ? top[-1].cookie
                       : find_child(folded, &folded->root,
                                    functions_named(folded->functions,
                                                    stack->thread->comm));

    top->cookie = find_child(folded, parent, top->function);
}

static void leave_node(void *opaque, Stack *stack)
{
    Node *node = stack_top(stack)->cookie;

    node->instructions += stack_top(stack)->instructions;
}

static void write_stack(Text *out, const Node *leaf, GPtrArray *path)
{
    for (const Node *node = leaf; node->parent; node = node->parent) {
        g_ptr_array_add(path, (void *)node->function);
    }
    while (path->len) {
        Function *function = g_ptr_array_remove_index(path, path->len - 1);

        if (!function->text) {
            function->text = g_strdelimit(g_strdup(function->name), ";\n", '_');
        }
        text_puts(out, function->text);
        text_puts(out, path->len ? ";" : " ");
    }
    text_printf(out, "%" PRIu64 "\n", leaf->instructions);
}

void format_folded(Report *report)
{
    g_autoptr(Functions) functions = functions_new();
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    Folded folded = { functions, .nodes = nodes };

    run_stacks(report, functions,
               (StackClient){ enter_node, leave_node, &folded });
    for (size_t i = 0; i < nodes->len; i++) {
        const Node *node = nodes->pdata[i];

        if (node->instructions) {
            write_stack(&report->out, node, path);
        }
    }
}
