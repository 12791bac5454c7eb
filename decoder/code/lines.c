/*
 * Functions and their source lines, from DWARF
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <dwarf.h>
#include <fcntl.h>
#include <unistd.h>

#include "decoder/code/lines.h"

typedef struct Walk {
    SubprogramFunc *func;
    void *opaque;
    const char *directory;
    GArray *unit_lines; /* Line, by address */
    GArray *own_lines;
    bool found;
} Walk;

const char *die_symbol(Dwarf_Die *die)
{
    Dwarf_Attribute value;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &value));

    return name ? name : dwarf_diename(die);
}

unsigned die_number(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute value;
    Dwarf_Word number;

    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &value),
                           &number)
               ? 0
               : number;
}

static void read_lines(Dwarf_Die *unit, GArray *out)
{
    Dwarf_Lines *rows;
    size_t n = 0;

    g_array_set_size(out, 0);
    dwarf_getsrclines(unit, &rows, &n);
    for (size_t i = 0; i + 1 < n; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Line line = { .file = dwarf_linesrc(row, NULL, NULL) };
        bool ends = false;
        int number = 0;

        dwarf_lineaddr(row, &line.start);
        dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &line.end);
        dwarf_lineendsequence(row, &ends);
        dwarf_lineno(row, &number);
        dwarf_linediscriminator(row, &line.discriminator);
        line.number = number;
        if (!ends && number > 0 && line.file) {
            g_array_append_val(out, line);
        }
    }
}

static int visit_function(Dwarf_Die *die, void *opaque)
{
    Walk *walk = opaque;
    const GArray *all = walk->unit_lines;
    Subprogram subprogram = { die, walk->directory };
    Dwarf_Addr base, start, end;
    ptrdiff_t next = 0;

    g_array_set_size(walk->own_lines, 0);
    /* The linker leaves the functions that it dropped at address 0. */
    while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0 && start) {
        size_t first = array_count_below(all, offsetof(Line, start), start);
        size_t last = array_count_below(all, offsetof(Line, start), end);

        subprogram.entry = subprogram.entry ? subprogram.entry : start;
        if (first < last) {
            g_array_append_vals(walk->own_lines,
                                &g_array_index(all, Line, first), last - first);
        }
    }
    subprogram.lines = (const Line *)walk->own_lines->data;
    subprogram.n_lines = walk->own_lines->len;
    if (subprogram.n_lines && die_symbol(die)) {
        walk->func(walk->opaque, &subprogram);
        walk->found = true;
    }
    return DWARF_CB_OK;
}

/* By descriptor, because libdw must write to a file's compressed sections. */
static void walk_file(Walk *walk, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    Dwarf *dwarf = fd < 0 ? NULL : dwarf_begin(fd, DWARF_C_READ);
    Dwarf_Attribute value;
    Dwarf_CU *cu = NULL;
    Dwarf_Die unit, split;
    uint8_t type;

    while (dwarf &&
           !dwarf_get_units(dwarf, cu, &cu, NULL, &type, &unit, &split)) {
        walk->directory =
            dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &value));
        read_lines(&unit, walk->unit_lines);
        dwarf_getfuncs(type == DW_UT_skeleton && split.cu ? &split : &unit,
                       visit_function, walk, 0);
    }
    dwarf_end(dwarf);
    if (fd >= 0) {
        close(fd);
    }
}

bool lines_walk(Binary *binary, SubprogramFunc *func, void *opaque)
{
    g_autoptr(GArray) unit_lines = array_new(Line), own_lines = array_new(Line);
    Walk walk = { func, opaque, NULL, unit_lines, own_lines };
    Binary *debug;

    walk_file(&walk, binary->path);
    debug = walk.found ? NULL : binary_find_debug(binary);
    if (debug) {
        walk_file(&walk, debug->path);
        binary_free(debug);
    }
    return walk.found;
}
