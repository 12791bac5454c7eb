/*
 * A table of the symbols that name code, from ELF files or kallsyms
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_CODE_SYMBOLS_H
#define DECODER_CODE_SYMBOLS_H

#include <gelf.h>

#include "decoder/util.h"

typedef struct Symbol {
    uint64_t start, end;
    const char *name;
    unsigned rank; /* among the names of one address, the lowest is used */
    unsigned local_index; /* from 1 among the local symbols of its name, or 0 */
} Symbol;

typedef struct Symbols Symbols;

Symbols *symbols_new(void);
void symbols_free(Symbols *symbols);
void symbols_add_elf(Symbols *symbols, Elf *elf);
void symbols_add_kallsyms(Symbols *symbols, GBytes *text);

/* Call this between the adding and the finding. */
void symbols_finish(Symbols *symbols);

/* Whether any came from more than a dynamic symbol table. */
bool symbols_are_complete(const Symbols *symbols);

const Symbol *symbols_find(const Symbols *symbols, uint64_t address);
const Symbol *symbols_find_name(const Symbols *symbols, const char *name);

#endif
