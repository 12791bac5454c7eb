/*
 * The format calls: each function that is entered, indented by its depth
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/output/labels.h"
#include "decoder/sample/stacks.h"

#define MAX_INDENT 200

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
    stacks_run(&report->pass, report->recording,
               report->options->samples.timeless, functions,
               &(StackClient){ write_call, NULL, &calls });
}
