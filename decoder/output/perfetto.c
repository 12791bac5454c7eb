/*
 * The format perfetto: a timeline of each thread's calls
 *
 * It is Chrome's Trace Event Format, whose times are microseconds.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <json-glib/json-glib.h>

#include "decoder/output/report.h"
#include "decoder/sample/stacks.h"

/* Above any of Linux's, for the idle task and for trace that names none. */
#define FIRST_MADE_UP_TID 0x1000000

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
    g_autofree char *comm = printable(track->comm);
    g_autofree char *name = json_quote(comm);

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
    stacks_run(&report->pass, report->recording,
               report->options->samples.timeless, functions,
               &(StackClient){ begin_slice, end_slice, &perfetto });
    text_puts(&report->out, "\n]}\n");
}
