/*
 * The words that lines begin with, and a cache of text about addresses
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "decoder/output/labels.h"
#include "decoder/sample/functions.h"
#include "decoder/sample/timeline.h"

#define NS_PER_SECOND 1000000000

static void append_hex(GString *text, uint64_t value, size_t width)
{
    char digits[16];

    g_string_append_len(text, digits,
                        put_hex(digits, value, width, ' ') - digits);
}

void append_location(GString *text, const SlSpace *space, uint64_t address)
{
    SlLocation at;

    sl_space_locate(space, address, &at);
    if (at.symbol) {
        g_autofree char *name = demangle(at.symbol);

        append_printable(text, name);
        g_string_append(text, "+0x");
        append_hex(text, address - at.start, 0);
    } else {
        g_string_append(text, "[unknown]");
    }
    g_string_append(text, " (");
    append_printable(text, at.file ? at.file : "[unknown]");
    g_string_append_c(text, ')');
}

void label_address(void *opaque, GString *text, const SlSpace *space,
                   uint64_t address)
{
    append_hex(text, address, 16);
    g_string_append_c(text, ' ');
    append_location(text, space, address);
}

Labels *labels_new(LabelFunc *make, void *opaque)
{
    Labels *labels = g_new0(Labels, 1);

    labels->make = make;
    labels->opaque = opaque;
    return labels;
}

void labels_free(Labels *labels)
{
    for (size_t i = 0; i < G_N_ELEMENTS(labels->slots); i++) {
        if (labels->slots[i].text) {
            g_string_free(labels->slots[i].text, true);
        }
    }
    g_free(labels);
}

void labels_fill(Labels *labels, Label *label, const SlSpace *space,
                 uint64_t address)
{
    label->space = space;
    label->address = address;
    label->text =
        label->text ? g_string_truncate(label->text, 0) : g_string_new(NULL);
    labels->make(labels->opaque, label->text, space, address);
}

void prefix_init(Prefix *prefix, const Report *report)
{
    bool timed = !report->options->samples.timeless &&
                 recording_is_timed(report->recording);

    *prefix =
        (Prefix){ timed, timed && recording_has_clock(report->recording) };
}

void prefix_write(Prefix *prefix, Text *out, const SlThread *thread, int cpu,
                  uint64_t time)
{
    struct PrefixText *recent =
        &prefix->recent[(unsigned)cpu % G_N_ELEMENTS(prefix->recent)];
    uint64_t second = prefix->in_seconds ? time / NS_PER_SECOND : 0;
    char *p = text_reserve(out, sizeof(recent->text) + 32);

    if (recent->thread != thread || recent->cpu != cpu ||
        recent->second != second) {
        g_autofree char *comm = printable(thread->comm);

        *recent = (struct PrefixText){ thread, cpu, second };
        recent->length = g_snprintf(
            recent->text, sizeof(recent->text),
            prefix->in_seconds ? "%16.60s %5d/%-5d [%03d] %5" PRIu64 "."
                               : "%16.60s %5d/%-5d [%03d] ",
            comm, thread->pid, thread->tid, cpu, second);
    }
    memcpy(p, recent->text, sizeof(recent->text));
    p += recent->length;
    if (prefix->in_seconds) {
        p = put_digits(p, time - second * NS_PER_SECOND, 10, 9, 9, '0');
    } else if (prefix->timed) {
        p = put_decimal(p, time, 15, ' ');
    }
    text_commit(out, prefix->timed ? mempcpy(p, ": ", 2) : p);
}
