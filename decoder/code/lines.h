/*
 * Functions and their source lines, from DWARF
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_CODE_LINES_H
#define DECODER_CODE_LINES_H

#include <elfutils/libdw.h>

#include "decoder/code/binary.h"

/* A row of the line table. Of those at one address, the last has the code. */
typedef struct Line {
    uint64_t start, end;
    const char *file;
    unsigned number, discriminator;
} Line;

/* A function that has code of its own. */
typedef struct Subprogram {
    Dwarf_Die *die;
    const char *directory; /* of the compilation, or NULL */
    uint64_t entry;
    const Line *lines;
    size_t n_lines;
} Subprogram;

typedef void SubprogramFunc(void *opaque, const Subprogram *subprogram);

/* False if neither BINARY nor its debug file describes any function. */
bool lines_walk(Binary *binary, SubprogramFunc *func, void *opaque);

/* The name that the linker knows, or NULL. */
const char *die_symbol(Dwarf_Die *die);

/* An attribute, perhaps of what DIE is an instance of; 0 if it has none. */
unsigned die_number(Dwarf_Die *die, unsigned attribute);

#endif
