/*
 * A table of the symbols that name code, from ELF files or kallsyms
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/code/symbols.h"

#define AARCH64_PLT_HEADER 32

/* A symbol with no size ends at the next, but does not reach across a hole. */
#define MAX_GUESSED_SIZE (1 << 20)

enum {
    RANK_GLOBAL,
    RANK_LOCAL,
    RANK_WEAK,
    RANK_LABEL, /* has no size */
};

struct Symbols {
    GArray *all;    /* Symbol, by address and then by preference */
    GPtrArray *map; /* those that own their addresses, without overlap */
    GStringChunk *names;
    bool complete;
};

Symbols *symbols_new(void)
{
    Symbols *symbols = g_new0(Symbols, 1);

    symbols->all = array_new(Symbol);
    symbols->map = g_ptr_array_new();
    symbols->names = g_string_chunk_new(16 << 10);
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    g_array_unref(symbols->all);
    g_ptr_array_unref(symbols->map);
    g_string_chunk_free(symbols->names);
    g_free(symbols);
}

static void add(Symbols *symbols, const char *name, size_t length,
                uint64_t start, uint64_t size, unsigned rank)
{
    Symbol symbol = {
        .start = start,
        .end = start + MIN(size, UINT64_MAX - start),
        .name = g_string_chunk_insert_len(symbols->names, name, length),
        .rank = rank,
    };

    g_array_append_val(symbols->all, symbol);
}

static void add_table(Symbols *symbols, Elf *elf, Elf_Scn *section,
                      const GElf_Shdr *header, bool thumb)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;

    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
        unsigned type = GELF_ST_TYPE(symbol.st_info);
        unsigned bind = GELF_ST_BIND(symbol.st_info);
        uint64_t start = symbol.st_value & ~(uint64_t)thumb;
        GElf_Shdr home;

        /* "$x" and its like mark code and data, and name nothing. */
        if (!name || !*name || *name == '$' ||
            (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
            !gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home) ||
            !(home.sh_flags & SHF_EXECINSTR)) {
            continue;
        }
        if (symbol.st_size) {
            add(symbols, name, strlen(name), start, symbol.st_size,
                bind == STB_GLOBAL ? RANK_GLOBAL
                : bind == STB_WEAK ? RANK_WEAK
                                   : RANK_LOCAL);
        } else {
            add(symbols, name, strlen(name), start,
                MIN(home.sh_addr + home.sh_size - start, MAX_GUESSED_SIZE),
                RANK_LABEL);
        }
    }
}

/* The entries of .plt come in the order of the jump slots in .rela.plt. */
static void add_plt(Symbols *symbols, Elf *elf, const GElf_Shdr *plt,
                    Elf_Scn *relocations)
{
    g_autoptr(GArray) slots = array_new(size_t);
    Elf_Data *data = elf_getdata(relocations, NULL), *table;
    GElf_Shdr header, table_header;
    Elf_Scn *table_section;
    GElf_Rela entry;
    uint64_t size;

    gelf_getshdr(relocations, &header);
    table_section = elf_getscn(elf, header.sh_link);
    table = elf_getdata(table_section, NULL);
    for (int i = 0; data && gelf_getrela(data, i, &entry); i++) {
        if (GELF_R_TYPE(entry.r_info) != R_AARCH64_TLSDESC) {
            *(size_t *)array_add(slots) = GELF_R_SYM(entry.r_info);
        }
    }
    if (!table || !slots->len || !gelf_getshdr(table_section, &table_header)) {
        return;
    }
    /* Entries have 16 bytes, or 24 with branch protection. */
    size = plt->sh_size >= AARCH64_PLT_HEADER + 24 * slots->len ? 24 : 16;
    for (size_t i = 0; i < slots->len; i++) {
        g_autofree char *name = NULL;
        const char *target = NULL;
        GElf_Sym symbol;

        if (gelf_getsym(table, g_array_index(slots, size_t, i), &symbol)) {
            target = elf_strptr(elf, table_header.sh_link, symbol.st_name);
        }
        name = g_strconcat(target ? target : "", "@plt", NULL);
        add(symbols, name, strlen(name),
            plt->sh_addr + AARCH64_PLT_HEADER + i * size, size, RANK_GLOBAL);
    }
}

void symbols_add_elf(Symbols *symbols, Elf *elf)
{
    Elf_Scn *section = NULL, *relocations = NULL;
    GElf_Shdr header, plt = { 0 };
    GElf_Ehdr file;
    size_t names;

    if (!gelf_getehdr(elf, &file) || elf_getshdrstrndx(elf, &names)) {
        return;
    }
    while ((section = elf_nextscn(elf, section)) &&
           gelf_getshdr(section, &header)) {
        const char *name = elf_strptr(elf, names, header.sh_name);

        symbols->complete |= header.sh_type == SHT_SYMTAB;
        if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) {
            add_table(symbols, elf, section, &header, file.e_machine == EM_ARM);
        } else if (!g_strcmp0(name, ".plt")) {
            plt = header;
        } else if (header.sh_type == SHT_RELA &&
                   !g_strcmp0(name, ".rela.plt")) {
            relocations = section;
        }
    }
    if (plt.sh_size && relocations && file.e_machine == EM_AARCH64) {
        add_plt(symbols, elf, &plt, relocations);
    }
}

/* A line is "ADDRESS TYPE NAME", and then a tab and the module, if any. */
void symbols_add_kallsyms(Symbols *symbols, GBytes *text)
{
    size_t size;
    const char *bytes = g_bytes_get_data(text, &size);
    g_autofree char *copy = g_strndup(size ? bytes : "", size);
    char *rest = copy, *line;

    while ((line = strsep(&rest, "\n"))) {
        char *type;
        uint64_t address = g_ascii_strtoull(line, &type, 16);

        if (address && strlen(type) > 3 && strchr("TtWw", type[1]) &&
            type[3] != '$') {
            add(symbols, type + 3, strcspn(type + 3, "\t\r "), address,
                MAX_GUESSED_SIZE,
                type[1] == 'T'   ? RANK_GLOBAL
                : type[1] == 't' ? RANK_LOCAL
                                 : RANK_WEAK);
        }
    }
}

/* Of aliases, choose as perf does: strong, global, few underscores, long. */
static int compare_symbols(const void *left, const void *right)
{
    const Symbol *a = left, *b = right;
    int order = compare64(a->start, b->start);

    order = order ? order : compare64(a->rank, b->rank);
    order =
        order ? order : compare64(strspn(a->name, "_"), strspn(b->name, "_"));
    return order ? order : compare64(strlen(b->name), strlen(a->name));
}

void symbols_finish(Symbols *symbols)
{
    g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
    Symbol *previous = NULL;

    g_array_sort(symbols->all, compare_symbols);
    for (size_t i = 0; i < symbols->all->len; i++) {
        Symbol *symbol = &g_array_index(symbols->all, Symbol, i);

        if (previous && symbol->start < previous->end) {
            if (symbol->start == previous->start ||
                (symbol->rank == RANK_LABEL && previous->rank != RANK_LABEL)) {
                continue;
            }
            previous->end = symbol->start;
        }
        if (symbol->rank == RANK_LOCAL) {
            const Symbol *namesake = g_hash_table_lookup(locals, symbol->name);

            symbol->local_index = namesake ? namesake->local_index + 1 : 1;
            g_hash_table_insert(locals, (void *)symbol->name, symbol);
        }
        g_ptr_array_add(symbols->map, symbol);
        previous = symbol;
    }
}

bool symbols_are_complete(const Symbols *symbols)
{
    return symbols->complete;
}

const Symbol *symbols_find(const Symbols *symbols, uint64_t address)
{
    size_t low = 0, high = symbols->map->len;

    while (low < high) {
        size_t middle = (low + high) / 2;
        const Symbol *symbol = symbols->map->pdata[middle];

        if (address < symbol->start) {
            high = middle;
        } else if (address >= symbol->end) {
            low = middle + 1;
        } else {
            return symbol;
        }
    }
    return NULL;
}

const Symbol *symbols_find_name(const Symbols *symbols, const char *name)
{
    for (size_t i = 0; i < symbols->all->len; i++) {
        const Symbol *symbol = &g_array_index(symbols->all, Symbol, i);

        if (!strcmp(symbol->name, name)) {
            return symbol;
        }
    }
    return NULL;
}
