/*
 * The format autofdo: LLVM's sample profile, as text
 *
 * Clang's manual describes it under "Sample Profile Text Format". A place in a
 * function is its line, less the function's first, and a discriminator.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <dwarf.h>
#include <inttypes.h>

#include "decoder/code/lines.h"
#include "decoder/native/insn.h"
#include "decoder/output/profiles.h"

#define MAX_NESTING 256

/* DW_AT_GNU_discriminator, which elfutils 0.188 does not name. */
#define ATTRIBUTE_DISCRIMINATOR 0x2136

/* A function, or a copy of it that was inlined into another body. */
typedef struct Body {
    uint64_t total, entries;
    GTree *places; /* Place, by line offset and discriminator */
} Body;

typedef struct Place {
    uint64_t count;
    GTree *calls;   /* a count, by name */
    GTree *inlined; /* Body, by name */
} Place;

/* Where one DIE has code. Later scopes lie inside earlier ones. */
typedef struct Scope {
    uint64_t start, end;
    Body *body;
    unsigned first_line;
} Scope;

typedef struct Writer {
    const Profile *profile;
    GTree *functions; /* Body, by name */
    GArray *scopes;   /* of the current function */
} Writer;

static void body_free(void *data)
{
    Body *body = data;

    g_tree_unref(body->places);
    g_free(body);
}

static void place_free(void *data)
{
    Place *place = data;

    g_tree_unref(place->calls);
    g_tree_unref(place->inlined);
    g_free(place);
}

static Body *find_body(GTree *bodies, const char *name)
{
    Body *body = g_tree_lookup(bodies, name);

    if (!body) {
        body = g_new0(Body, 1);
        body->places =
            g_tree_new_full(tree_compare_numbers, NULL, NULL, place_free);
        g_tree_insert(bodies, g_strdup(name), body);
    }
    return body;
}

/* LLVM packs the base discriminator and then a factor for unrolled code. */
static unsigned take_component(unsigned *discriminator)
{
    unsigned bits = *discriminator;

    *discriminator >>= bits & 1 ? 1 : bits & 0x40 ? 14 : 7;
    return bits & 1 ? 0
                    : bit_field(bits, 1, 5) |
                          (bits & 0x40 ? bit_field(bits, 7, 7) << 5 : 0);
}

static Place *find_place(const Scope *scope, unsigned line,
                         unsigned discriminator)
{
    void *key = GUINT_TO_POINTER((line - scope->first_line) << 16 |
                                 take_component(&discriminator));
    Place *place = g_tree_lookup(scope->body->places, key);

    if (!place) {
        place = g_new0(Place, 1);
        place->calls =
            g_tree_new_full(tree_compare_strings, NULL, NULL, g_free);
        place->inlined =
            g_tree_new_full(tree_compare_strings, NULL, g_free, body_free);
        g_tree_insert(scope->body->places, key, place);
    }
    return place;
}

static Scope add_scope(Writer *writer, Dwarf_Die *die, Body *body)
{
    Scope scope = { .body = body,
                    .first_line = die_number(die, DW_AT_decl_line) };
    Dwarf_Addr base;

    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(die, next, &base, &scope.start, &scope.end)) >
         0;) {
        g_array_append_val(writer->scopes, scope);
    }
    return scope;
}

static void add_inner_scopes(Writer *writer, Dwarf_Die *parent,
                             const Scope *outer, unsigned nesting)
{
    Dwarf_Die die;

    for (int end = nesting > MAX_NESTING || dwarf_child(parent, &die); !end;
         end = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_lexical_block) {
            add_inner_scopes(writer, &die, outer, nesting + 1);
        } else if (dwarf_tag(&die) == DW_TAG_inlined_subroutine &&
                   die_symbol(&die)) {
            Place *site = find_place(outer, die_number(&die, DW_AT_call_line),
                                     die_number(&die, ATTRIBUTE_DISCRIMINATOR));
            Scope inner = add_scope(writer, &die,
                                    find_body(site->inlined, die_symbol(&die)));

            add_inner_scopes(writer, &die, &inner, nesting + 1);
        }
    }
}

static const Scope *innermost_scope(const Writer *writer, uint64_t address)
{
    const Scope *scope =
        &g_array_index(writer->scopes, Scope, writer->scopes->len - 1);

    while (scope > (const Scope *)writer->scopes->data &&
           (address < scope->start || address >= scope->end)) {
        scope--;
    }
    return scope;
}

/* Tail calls count: they are the branches to the start of another function. */
static void add_calls(const Writer *writer, const Line *line, uint64_t entry,
                      Place *place)
{
    const GArray *edges = writer->profile->edges;

    for (size_t i = profile_first_edge(writer->profile, line->start);
         i < edges->len && g_array_index(edges, Edge, i).from < line->end;
         i++) {
        const Edge *edge = &g_array_index(edges, Edge, i);
        const Symbol *callee =
            symbols_find(binary_symbols(writer->profile->binary), edge->to);
        uint64_t *count;

        if (!callee || callee->start != edge->to || strchr(callee->name, '@') ||
            (edge->to == entry && !insn_links(edge->class))) {
            continue;
        }
        count = g_tree_lookup(place->calls, callee->name);
        if (!count) {
            count = g_new0(uint64_t, 1);
            g_tree_insert(place->calls, (void *)callee->name, count);
        }
        *count += edge->count;
    }
}

static void add_function(void *opaque, const Subprogram *subprogram)
{
    Writer *writer = opaque;
    uint64_t entry = subprogram->entry;
    bool ran = false;
    Scope scope;

    for (size_t i = 0; !ran && i < subprogram->n_lines; i++) {
        ran = profile_count(writer->profile, subprogram->lines[i].start,
                            subprogram->lines[i].end);
    }
    if (!ran) {
        return;
    }
    g_array_set_size(writer->scopes, 0);
    scope =
        add_scope(writer, subprogram->die,
                  find_body(writer->functions, die_symbol(subprogram->die)));
    scope.body->entries += profile_count(writer->profile, entry, 0);
    add_inner_scopes(writer, subprogram->die, &scope, 0);

    for (size_t i = 0; i < subprogram->n_lines; i++) {
        const Line *line = &subprogram->lines[i];
        unsigned rest = line->discriminator, copies;
        Place *place;

        if (line->start == line->end) {
            continue;
        }
        place = find_place(innermost_scope(writer, line->start), line->number,
                           rest);
        take_component(&rest);
        copies = take_component(&rest);
        place->count =
            MAX(place->count,
                MAX(copies, 1) *
                    profile_count(writer->profile, line->start, line->end));
        add_calls(writer, line, entry, place);
    }
}

#define tree_for_each(node, tree)                                              \
    for (GTreeNode * (node) = g_tree_node_first(tree); (node);                 \
         (node) = g_tree_node_next(node))

static uint64_t add_up(Body *body)
{
    tree_for_each(at, body->places) {
        const Place *place = g_tree_node_value(at);

        body->total += place->count;
        tree_for_each(inlined, place->inlined) {
            body->total += add_up(g_tree_node_value(inlined));
        }
    }
    return body->total;
}

static void write_place(Text *out, GTreeNode *at, int indent)
{
    unsigned key = GPOINTER_TO_UINT(g_tree_node_key(at));

    text_printf(out, key & 0xffff ? "%*s%u.%u: " : "%*s%u: ", indent, "",
                key >> 16, key & 0xffff);
}

static void write_count(Text *out, GTreeNode *named, uint64_t count)
{
    text_put_name(out, g_tree_node_key(named));
    text_printf(out, ":%" PRIu64, count);
}

static void write_body(Text *out, const Body *body, int indent)
{
    tree_for_each(at, body->places) {
        const Place *place = g_tree_node_value(at);

        if (place->count || !g_tree_nnodes(place->inlined)) {
            write_place(out, at, indent);
            text_printf(out, "%" PRIu64, place->count);
            tree_for_each(call, place->calls) {
                text_puts(out, " ");
                write_count(out, call, *(uint64_t *)g_tree_node_value(call));
            }
            text_puts(out, "\n");
        }
        tree_for_each(inlined, place->inlined) {
            const Body *inner = g_tree_node_value(inlined);

            write_place(out, at, indent);
            write_count(out, inlined, inner->total);
            text_puts(out, "\n");
            write_body(out, inner, indent + 1);
        }
    }
}

static bool write_autofdo(Text *out, const Profile *profile)
{
    g_autoptr(GTree) functions =
        g_tree_new_full(tree_compare_strings, NULL, g_free, body_free);
    g_autoptr(GArray) scopes = array_new(Scope);
    Writer writer = { profile, functions, scopes };
    bool found = lines_walk(profile->binary, add_function, &writer);

    tree_for_each(function, functions) {
        Body *body = g_tree_node_value(function);

        write_count(out, function, add_up(body));
        text_printf(out, ":%" PRIu64 "\n", body->entries);
        write_body(out, body, 1);
    }
    return found;
}

void format_autofdo(Report *report)
{
    write_profiles(report, write_autofdo, "line tables; build with -g");
}
