/*
 * The format bolt: the branch profile that llvm-bolt takes with -data
 *
 * A line is a branch: for each end a 1, a symbol and an offset, or a 0 if it
 * has no symbol; then its mispredictions, which trace does not show, and its
 * count. Falling through into a basic block is listed as a branch, and returns
 * are not.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "decoder/native/insn.h"
#include "decoder/output/profiles.h"

typedef struct Writer {
    Text *out;
    const Profile *profile;
    const Symbols *symbols;
    GHashTable *arrivals; /* by address: how often a branch went there */
} Writer;

/* BOLT numbers local symbols, since their names need not be unique. */
static void write_end(const Writer *writer, uint64_t address)
{
    const Symbol *symbol = symbols_find(writer->symbols, address);
    g_autoptr(GString) name = NULL;

    if (!symbol) {
        text_puts(writer->out, "0 [unknown] 0 ");
        return;
    }
    name = append_printable(g_string_new(NULL), symbol->name);
    g_string_replace(name, "\\", "\\\\", 0);
    g_string_replace(name, " ", "\\ ", 0);
    g_string_replace(name, "@plt", "@PLT", 1);
    if (symbol->local_index) {
        g_string_append_printf(name, "/%u", symbol->local_index);
    }
    text_printf(writer->out, "1 %s %" PRIx64 " ", name->str,
                address - symbol->start);
}

static void write_branch(const Writer *writer, uint64_t from, uint64_t to,
                         uint64_t count)
{
    write_end(writer, from);
    write_end(writer, to);
    text_printf(writer->out, "0 %" PRIu64 "\n", count);
}

static void add_arrivals(const Writer *writer, uint64_t address, uint64_t count)
{
    void *key = GSIZE_TO_POINTER(address);

    count += GPOINTER_TO_SIZE(g_hash_table_lookup(writer->arrivals, key));
    g_hash_table_insert(writer->arrivals, key, GSIZE_TO_POINTER(count));
}

static Insn insn_at(const Writer *writer, uint64_t address)
{
    const Binary *binary = writer->profile->binary;
    const uint8_t *data = g_bytes_get_data(binary->contents, NULL);

    for (size_t i = 0; i < binary->segments->len; i++) {
        const Segment *segment = &g_array_index(binary->segments, Segment, i);
        uint64_t offset = address - segment->address;

        if (offset < segment->size && segment->size - offset >= 4) {
            return insn_decode(SL_ISA_A64,
                               load32(data + segment->offset + offset), address,
                               false);
        }
    }
    return (Insn){ SL_INSN_RETURN };
}

/* A block begins where any jump could go, and after each conditional one. */
static void write_fall_throughs(const Writer *writer, const Symbol *function)
{
    for (uint64_t at = function->start; at < function->end; at += 4) {
        Insn insn = insn_at(writer, at);

        if (insn.class == SL_INSN_JUMP) {
            add_arrivals(writer, insn.target, 0);
            add_arrivals(writer, at + 4, 0);
        }
    }
    for (uint64_t at = function->start + 4; at < function->end; at += 4) {
        Insn before = insn_at(writer, at - 4);
        bool falls =
            before.class == SL_INSN_JUMP
                ? before.flags & SL_RANGE_CONDITIONAL
                : !insn_is_indirect(before.class) || insn_links(before.class);
        uint64_t count;
        void *arrivals;

        if (falls &&
            g_hash_table_lookup_extended(writer->arrivals, GSIZE_TO_POINTER(at),
                                         NULL, &arrivals)) {
            count = profile_count(writer->profile, at, 0);
            count -= MIN(count, GPOINTER_TO_SIZE(arrivals));
            count = MIN(count, profile_count(writer->profile, at - 4, 0));
            if (count) {
                write_branch(writer, at - 4, at, count);
            }
        }
    }
}

static bool write_bolt(Text *out, const Profile *profile)
{
    g_autoptr(GHashTable) arrivals = g_hash_table_new(NULL, NULL);
    Writer writer = { out, profile, binary_symbols(profile->binary), arrivals };
    const Symbol *done = NULL;
    GElf_Ehdr header;

    if (!gelf_getehdr(profile->binary->elf, &header) ||
        header.e_machine != EM_AARCH64 ||
        !symbols_are_complete(writer.symbols)) {
        return false;
    }
    for (size_t i = 0; i < profile->edges->len; i++) {
        const Edge *edge = &g_array_index(profile->edges, Edge, i);

        if (edge->class < SL_INSN_RETURN) {
            write_branch(&writer, edge->from, edge->to, edge->count);
            add_arrivals(&writer, edge->to, edge->count);
        }
    }
    for (size_t i = 0; i < profile->spans->len; i++) {
        const Symbol *function = symbols_find(
            writer.symbols, g_array_index(profile->spans, Span, i).start);

        if (function && function != done) {
            write_fall_throughs(&writer, function);
            done = function;
        }
    }
    return true;
}

void format_bolt(Report *report)
{
    write_profiles(report, write_bolt, "AArch64 symbol table; do not strip it");
}
