/*
 * The formats packets and ranges: each chunk of each stream, as it is
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "decoder/engine/element.h"
#include "decoder/output/report.h"

#define OFFSET_WIDTH 10
#define BYTE_COLUMNS 12

typedef void ListFunc(Report *report, Reader *reader);

static void write_heading(Text *out, const SlStream *stream, size_t i)
{
    static const char *const flags[] = { "truncated", "overwrite", "partial",
                                         "collision" };
    const SlChunk *chunk = &stream->chunks[i];

    text_printf(out, "# %s, chunk %zu: %zu bytes%s from %s", stream->name, i,
                chunk->size, chunk->framing ? " of frames" : "",
                chunk->source->name);
    if (chunk->tid >= 0) {
        text_printf(out, ", tid %d, AUX offset %#" PRIx64, chunk->tid,
                    chunk->aux_offset);
    }
    for (size_t bit = 0; bit < G_N_ELEMENTS(flags); bit++) {
        if (chunk->flags >> bit & 1) {
            text_printf(out, ", %s", flags[bit]);
        }
    }
    text_puts(out, "\n");
}

static void list_chunks(Report *report, ListFunc *list)
{
    size_t n;
    const SlStream *streams = sl_recording_streams(report->recording, &n);
    Reader reader;

    reader_init(&reader, &report->pass, report->recording);
    for (size_t i = 0; i < n; i++) {
        const SlStream *stream = &streams[i];

        for (size_t j = 0; j < stream->n_chunks &&
                           reader_start(&reader, stream, &stream->chunks[j]);
             j++) {
            write_heading(&report->out, stream, j);
            list(report, &reader);
        }
    }
    reader_clear(&reader);
}

static void write_offset(Text *out, uint64_t offset)
{
    char *p = put_decimal(text_reserve(out, 32), offset, OFFSET_WIDTH, ' ');

    text_commit(out, mempcpy(p, "  ", 2));
}

static void write_packet(void *opaque, uint64_t offset, const uint8_t *bytes,
                         size_t size, const char *text)
{
    Text *out = opaque;

    write_offset(out, offset);
    for (size_t i = 0; i < MAX(size, BYTE_COLUMNS); i++) {
        char *p = text_reserve(out, 3);

        memset(p, ' ', 3);
        if (i < size) {
            put_hex(p, bytes[i], 2, '0');
        }
        text_commit(out, p + 3);
    }
    text_puts(out, text);
    text_puts(out, "\n");
}

static void list_packets(Report *report, Reader *reader)
{
    const SlElement *elements;
    GError *error = NULL;

    if (!sl_chunk_list_packets(reader->tally.chunk, 0, UINT64_MAX, write_packet,
                               &report->out, &error)) {
        pass_fail(&report->pass, error);
    }
    /* Decode as well, so that the exit status is that of the other formats. */
    while (reader_next(reader, &elements)) {
    }
}

void format_packets(Report *report)
{
    list_chunks(report, list_packets);
}

static void list_elements(Report *report, Reader *reader)
{
    SlProtocol protocol = reader->tally.chunk->source->protocol;
    Text *out = &report->out;
    const SlElement *elements;
    size_t n;

    while ((n = reader_next(reader, &elements))) {
        for (const SlElement *e = elements; e < elements + n; e++) {
            write_offset(out, e->offset);
            if (e->kind == SL_ELEMENT_RANGE) {
                text_commit(out, element_put_range(
                                     text_reserve(out, MAX_RANGE_TEXT), e));
            } else {
                g_autofree char *text = sl_element_describe(e, protocol);

                text_puts(out, text);
            }
            text_puts(out, "\n");
        }
    }
}

void format_ranges(Report *report)
{
    list_chunks(report, list_elements);
}
