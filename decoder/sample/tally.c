/*
 * What decoding found: counts, losses and missing code
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "decoder/engine/element.h"
#include "decoder/sample/tally.h"

#define GROUP 16

void tally_init(Tally *tally)
{
    *tally = (Tally){
        .by_stream = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .losses = array_new(Loss),
        .missing = g_tree_new_full(tree_compare_strings, NULL, g_free, g_free),
    };
}

void tally_clear(Tally *tally)
{
    g_hash_table_unref(tally->by_stream);
    g_array_unref(tally->losses);
    g_tree_unref(tally->missing);
}

/* An order that does not depend on which thread finished first. */
static int compare_losses(const Loss *a, const Loss *b)
{
    int order = compare64(b->is_error, a->is_error);

    order =
        order ? order : compare64((uintptr_t)a->stream, (uintptr_t)b->stream);
    order = order ? order : compare64((uintptr_t)a->chunk, (uintptr_t)b->chunk);
    return order ? order : compare64(a->offset, b->offset);
}

static void keep_loss(Tally *tally, const Loss *loss)
{
    size_t i = tally->losses->len;

    while (i && compare_losses(
                    loss, &g_array_index(tally->losses, Loss, i - 1)) < 0) {
        i--;
    }
    g_array_insert_vals(tally->losses, i, loss, 1);
    g_array_set_size(tally->losses, MIN(tally->losses->len, MAX_LOSSES));
}

static Missing *find_missing(Tally *tally, const char *explanation)
{
    Missing *missing = g_tree_lookup(tally->missing, explanation);

    if (!missing) {
        missing = g_new(Missing, 1);
        *missing = (Missing){ .lowest_address = UINT64_MAX };
        g_tree_insert(tally->missing, g_strdup(explanation), missing);
    }
    return missing;
}

static void close_loss(ChunkTally *tally)
{
    if (tally->open) {
        keep_loss(&tally->found, &tally->loss);
        tally->found.n_losses++;
        tally->counts.skipped_bytes += tally->loss.bytes;
    }
    tally->open = false;
}

static void open_loss(ChunkTally *tally, uint64_t offset, const char *cause)
{
    close_loss(tally);
    tally->loss = (Loss){ tally->stream, tally->chunk, offset, 0, cause };
    tally->open = true;
}

void chunk_tally_begin(ChunkTally *tally, const SlStream *stream,
                       const SlChunk *chunk)
{
    *tally = (ChunkTally){ stream, chunk, { .bytes = chunk->size } };
    tally_init(&tally->found);
    /* A snapshot is meant to keep only the end. */
    if (chunk->missing && !(chunk->flags & SL_CHUNK_OVERWRITE)) {
        open_loss(tally, 0, "its data is not in the file");
        tally->loss.bytes = chunk->missing;
        tally->counts.gaps++;
    } else if (chunk->flags & SL_CHUNK_TRUNCATED) {
        open_loss(tally, 0, "the kernel reports that the buffer overran");
        tally->counts.gaps++;
    }
    close_loss(tally);
}

static void count_missing(ChunkTally *tally, uint64_t address)
{
    if (!tally->hole_count || address < tally->hole.start ||
        address > tally->hole.last) {
        g_autofree char *why = space_explain_missing(tally->space, address);

        space_region(tally->space, address, &tally->hole);
        tally->hole_count = find_missing(&tally->found, why);
    }
    tally->hole_count->count++;
    tally->hole_count->lowest_address =
        MIN(tally->hole_count->lowest_address, address);
    tally->counts.missing_code++;
}

static void count_sync_lost(ChunkTally *tally, const SlElement *element)
{
    SlLossCause cause = element->value;

    open_loss(tally, element->offset, element_loss_name(cause));
    tally->loss.is_error =
        cause == SL_LOSS_BAD_PACKET || cause == SL_LOSS_BAD_FLOW;
    tally->counts.errors += tally->loss.is_error;
    tally->counts.gaps += !tally->loss.is_error;
}

static void count_other(ChunkTally *tally, const SlElement *element)
{
    switch (element->kind) {
    case SL_ELEMENT_EXCEPTION:
        tally->counts.exceptions++;
        break;
    case SL_ELEMENT_TIMESTAMP:
        tally->counts.timestamps++;
        break;
    case SL_ELEMENT_SOFTWARE:
        tally->counts.messages++;
        break;
    case SL_ELEMENT_UNKNOWN_PATH:
        tally->counts.unknown_path += element->count;
        break;
    case SL_ELEMENT_THREAD:
        tally->space = element->thread->space;
        tally->hole_count = NULL;
        break;
    case SL_ELEMENT_NO_CODE:
        count_missing(tally, element->address);
        break;
    case SL_ELEMENT_SYNC_LOST:
        count_sync_lost(tally, element);
        break;
    case SL_ELEMENT_SKIPPED:
        if (!tally->open) {
            open_loss(tally, element->offset, "no A-sync before it");
        }
        tally->loss.bytes += element->value;
        break;
    case SL_ELEMENT_SYNC:
        close_loss(tally);
        break;
    default:
        break;
    }
}

static void count_each(ChunkTally *tally, const SlElement *elements, size_t n)
{
    for (const SlElement *e = elements; e < elements + n; e++) {
        if (e->kind == SL_ELEMENT_RANGE) {
            tally->counts.ranges++;
            tally->counts.instructions += e->count;
        } else {
            count_other(tally, e);
        }
    }
}

/* Done one at a time, this would take a fifth as long as the decoding. */
void chunk_tally_count(ChunkTally *tally, const SlElement *elements, size_t n)
{
    G_STATIC_ASSERT(SL_ELEMENT_RANGE == 0);

    for (; n >= GROUP; elements += GROUP, n -= GROUP) {
        uint64_t instructions = 0;
        uint8_t kinds = 0;

#pragma GCC unroll 16
        for (size_t i = 0; i < GROUP; i++) {
            kinds |= elements[i].kind;
            instructions += elements[i].count;
        }
        if (kinds) {
            count_each(tally, elements, GROUP);
        } else {
            tally->counts.ranges += GROUP;
            tally->counts.instructions += instructions;
        }
    }
    count_each(tally, elements, n);
}

static void add_counts(Counts *sum, const Counts *counts)
{
    for (size_t i = 0; i < sizeof(Counts); i += sizeof(uint64_t)) {
        G_STRUCT_MEMBER(uint64_t, sum, i) +=
            G_STRUCT_MEMBER(uint64_t, counts, i);
    }
}

static gboolean add_missing(void *explanation, void *value, void *into)
{
    Missing *sum = find_missing(into, explanation);
    const Missing *missing = value;

    sum->count += missing->count;
    sum->lowest_address = MIN(sum->lowest_address, missing->lowest_address);
    return false;
}

void chunk_tally_end(ChunkTally *tally, Tally *into)
{
    Counts *counts = g_hash_table_lookup(into->by_stream, tally->stream);

    close_loss(tally);
    if (!counts) {
        counts = g_new0(Counts, 1);
        g_hash_table_insert(into->by_stream, (void *)tally->stream, counts);
    }
    add_counts(counts, &tally->counts);
    add_counts(&into->total, &tally->counts);
    for (size_t i = 0; i < tally->found.losses->len; i++) {
        keep_loss(into, &g_array_index(tally->found.losses, Loss, i));
    }
    into->n_losses += tally->found.n_losses;
    g_tree_foreach(tally->found.missing, add_missing, into);
    tally_clear(&tally->found);
}

static gboolean describe_missing(void *explanation, void *value, void *lines)
{
    const Missing *missing = value;
    char *line = g_strdup_printf("no code in %" PRIu64
                                 " place%s, from 0x%" PRIx64 ": %s",
                                 missing->count, missing->count == 1 ? "" : "s",
                                 missing->lowest_address, (char *)explanation);

    g_ptr_array_add(lines, line);
    return false;
}

GStrv tally_describe(const Tally *tally)
{
    GPtrArray *lines = g_ptr_array_new_null_terminated(1, NULL, true);

    for (size_t i = 0; i < tally->losses->len; i++) {
        const Loss *loss = &g_array_index(tally->losses, Loss, i);
        GString *line = g_string_new(NULL);

        g_string_printf(line, "%s, chunk %td, byte %" PRIu64 ": %s",
                        loss->stream->name, loss->chunk - loss->stream->chunks,
                        loss->offset, loss->cause);
        if (loss->bytes) {
            g_string_append_printf(line, "; %" PRIu64 " bytes lost",
                                   loss->bytes);
        }
        g_ptr_array_add(lines, g_string_free(line, false));
    }
    if (tally->n_losses > tally->losses->len) {
        g_ptr_array_add(
            lines, g_strdup_printf("%" PRIu64
                                   " more losses; --format ranges shows all",
                                   tally->n_losses - tally->losses->len));
    }
    g_tree_foreach(tally->missing, describe_missing, lines);
    return (GStrv)g_ptr_array_free(lines, false);
}
