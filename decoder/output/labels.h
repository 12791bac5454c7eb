/*
 * The words that lines begin with, and a cache of text about addresses
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_OUTPUT_LABELS_H
#define DECODER_OUTPUT_LABELS_H

#include "decoder/output/report.h"

/* Append "symbol+0x10 (file)", as perf script has it. */
void append_location(GString *text, const SlSpace *space, uint64_t address);

typedef void LabelFunc(void *opaque, GString *text, const SlSpace *space,
                       uint64_t address);

typedef struct Label {
    const SlSpace *space;
    uint64_t address;
    GString *text;
} Label;

#define LABEL_BITS 17

/* Keeps what MAKE said of the latest addresses. */
typedef struct Labels {
    LabelFunc *make;
    void *opaque;
    Label slots[1 << LABEL_BITS];
} Labels;

Labels *labels_new(LabelFunc *make, void *opaque);
void labels_free(Labels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Labels, labels_free)

/* The address and its location. */
LabelFunc label_address;

void labels_fill(Labels *labels, Label *label, const SlSpace *space,
                 uint64_t address);

static inline void labels_write(Labels *labels, Text *out, const SlSpace *space,
                                uint64_t address)
{
    Label *label = &labels->slots[address_slot(space, address, LABEL_BITS)];

    if (label->address != address || label->space != space) {
        labels_fill(labels, label, space, address);
    }
    text_write(out, label->text->str, label->text->len);
}

/* "comm pid/tid [cpu] time: " */
typedef struct Prefix {
    bool timed, in_seconds;
    struct PrefixText {
        const SlThread *thread;
        int cpu;
        uint64_t second; /* TEXT ends with it, if the time is in seconds */
        size_t length;
        char text[128];
    } recent[16];
} Prefix;

void prefix_init(Prefix *prefix, const Report *report);
void prefix_write(Prefix *prefix, Text *out, const SlThread *thread, int cpu,
                  uint64_t time);

#endif
