/*
 * The format lcov: line and function coverage, as geninfo(1) describes it
 *
 * A line's count is that of its busiest instruction within a function, summed
 * over the functions that have a copy of it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "decoder/code/lines.h"
#include "decoder/output/profiles.h"

typedef struct Item {
    const char *file;
    const char *function; /* NULL for a line */
    unsigned line;
    uint64_t count;
} Item;

typedef struct Coverage {
    const Profile *profile;
    GStringChunk *strings;
    GArray *items;
} Coverage;

/* Within a file, functions come before lines. */
static int compare_items(const void *left, const void *right)
{
    const Item *a = left, *b = right;
    int order = a->file == b->file ? 0 : strcmp(a->file, b->file);

    order = order ? order : compare64(!a->function, !b->function);
    order = order ? order : compare64(a->line, b->line);
    return order ? order : g_strcmp0(a->function, b->function);
}

static void merge_items(GArray *array, bool sum)
{
    Item *items = (Item *)array->data;
    size_t n = 0;

    g_array_sort(array, compare_items);
    for (size_t i = 0; i < array->len; i++) {
        if (!n || compare_items(&items[n - 1], &items[i])) {
            items[n++] = items[i];
        } else if (sum) {
            items[n - 1].count += items[i].count;
        } else {
            items[n - 1].count = MAX(items[n - 1].count, items[i].count);
        }
    }
    g_array_set_size(array, n);
}

static const char *keep_name(Coverage *coverage, const char *name)
{
    g_autofree char *safe = printable(name);

    return g_string_chunk_insert_const(coverage->strings, safe);
}

static const char *full_path(Coverage *coverage, const Subprogram *subprogram,
                             const char *file)
{
    const char *directory = subprogram->directory;
    g_autofree char *path = directory && g_path_is_absolute(directory)
                                ? g_canonicalize_filename(file, directory)
                                : g_strdup(file);

    return keep_name(coverage, path);
}

static void add_function(void *opaque, const Subprogram *subprogram)
{
    Coverage *coverage = opaque;
    g_autoptr(GArray) items = array_new(Item);
    const Line *lines = subprogram->lines;
    const char *file = NULL;

    for (size_t i = 0; i < subprogram->n_lines; i++) {
        if (!i || lines[i].file != lines[i - 1].file) {
            file = full_path(coverage, subprogram, lines[i].file);
        }
        *(Item *)array_add(items) =
            (Item){ file, NULL, lines[i].number,
                    profile_count(coverage->profile, lines[i].start,
                                  lines[i].end) };
    }
    *(Item *)array_add(items) = (Item){
        full_path(coverage, subprogram, lines[0].file),
        keep_name(coverage, die_symbol(subprogram->die)),
        lines[0].number,
        profile_count(coverage->profile, subprogram->entry, 0),
    };
    merge_items(items, false);
    g_array_append_vals(coverage->items, items->data, items->len);
}

/* ITEMS has those of one file. */
static void write_file(Text *out, const Item *items, size_t n)
{
    size_t functions = 0, hit = 0;

    text_printf(out, "TN:\nSF:%s\n", items[0].file);
    for (; functions < n && items[functions].function; functions++) {
        text_printf(out, "FN:%u,%s\n", items[functions].line,
                    items[functions].function);
    }
    for (size_t i = 0; i < functions; i++) {
        text_printf(out, "FNDA:%" PRIu64 ",%s\n", items[i].count,
                    items[i].function);
        hit += items[i].count != 0;
    }
    text_printf(out, "FNF:%zu\nFNH:%zu\n", functions, hit);
    hit = 0;
    for (size_t i = functions; i < n; i++) {
        text_printf(out, "DA:%u,%" PRIu64 "\n", items[i].line, items[i].count);
        hit += items[i].count != 0;
    }
    text_printf(out, "LF:%zu\nLH:%zu\nend_of_record\n", n - functions, hit);
}

static bool write_lcov(Text *out, const Profile *profile)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autoptr(GArray) array = array_new(Item);
    Coverage coverage = { profile, strings, array };
    bool found = lines_walk(profile->binary, add_function, &coverage);
    const Item *items;

    merge_items(array, true);
    items = (const Item *)array->data;
    for (size_t first = 0, i = 1; i <= array->len; i++) {
        if (i == array->len || items[i].file != items[first].file) {
            write_file(out, items + first, i - first);
            first = i;
        }
    }
    return found;
}

void format_lcov(Report *report)
{
    write_profiles(report, write_lcov, "line tables; build with -g");
}
