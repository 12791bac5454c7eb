/*
 * The format folded: each call stack with its count of instructions
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "decoder/output/report.h"
#include "decoder/sample/stacks.h"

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
            function->text = g_strdelimit(g_strdup(function->name), ";", '_');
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

    stacks_run(&report->pass, report->recording,
               report->options->samples.timeless, functions,
               &(StackClient){ enter_node, leave_node, &folded });
    for (size_t i = 0; i < nodes->len; i++) {
        const Node *node = nodes->pdata[i];

        if (node->instructions) {
            write_stack(&report->out, node, path);
        }
    }
}
