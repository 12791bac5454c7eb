/*
 * A file that holds code: found and mapped when it is first needed
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <sys/stat.h>

#include "decoder/code/binary.h"

GBytes *map_file(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = NULL;
    struct stat status;

    if (stat(path, &status)) {
        g_set_error(error, SL_ERROR, 0, "%s: %s", path, g_strerror(errno));
    } else if (!S_ISREG(status.st_mode)) {
        g_set_error(error, SL_ERROR, 0, "%s is not a regular file", path);
    } else {
        file = g_mapped_file_new(path, false, error);
    }
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

char *build_id_text(const uint8_t *bytes, size_t size)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < size; i++) {
        g_string_append_printf(text, "%02x", bytes[i]);
    }
    return g_string_free(text, false);
}

char *build_id_path(const char *cache, const char *build_id, const char *name)
{
    return g_strdup_printf("%s/.build-id/%.2s/%s%s", cache, build_id,
                           build_id + 2, name);
}

Binary *binary_new(const Search *search, const char *name, const char *build_id)
{
    Binary *binary = g_new0(Binary, 1);

    elf_version(EV_CURRENT);
    binary->search = search;
    binary->name = g_strdup(name);
    binary->build_id = g_strdup(build_id);
    binary->segments = array_new(Segment);
    return binary;
}

static void unload(Binary *binary)
{
    g_clear_pointer(&binary->elf, elf_end);
    g_clear_pointer(&binary->contents, g_bytes_unref);
}

void binary_free(Binary *binary)
{
    unload(binary);
    g_clear_pointer(&binary->symbols, symbols_free);
    g_array_unref(binary->segments);
    g_free(binary->name);
    g_free(binary->build_id);
    g_free(binary->path);
    g_free(binary->problem);
    g_free(binary);
}

char *binary_own_build_id(Binary *binary)
{
    const void *id;
    ssize_t size = binary->elf ? dwelf_elf_gnu_build_id(binary->elf, &id) : 0;

    return size > 0 ? build_id_text(id, size) : NULL;
}

/* Why this is not the file that ran, or NULL. Old perfs pad build IDs. */
static const char *objection(Binary *binary)
{
    g_autofree char *id = binary_own_build_id(binary);
    GElf_Ehdr header;

    if (!binary->elf || !gelf_getehdr(binary->elf, &header)) {
        return binary->build_id ? "is not an ELF file" : NULL;
    }
    if (header.e_machine != EM_AARCH64 && header.e_machine != EM_ARM) {
        return "is not for Arm";
    }
    if (binary->build_id && (!id || !g_str_has_prefix(binary->build_id, id))) {
        return "has another build ID";
    }
    return NULL;
}

static void read_segments(Binary *binary)
{
    size_t size = g_bytes_get_size(binary->contents), n = 0;
    GElf_Ehdr header;
    GElf_Phdr segment;

    if (!gelf_getehdr(binary->elf, &header) ||
        elf_getphdrnum(binary->elf, &n)) {
        return;
    }
    binary->entry = header.e_entry;
    for (size_t i = 0; i < n && gelf_getphdr(binary->elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP) {
            binary->entry = 0;
        } else if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
                   segment.p_offset < size) {
            *(Segment *)array_add(binary->segments) =
                (Segment){ segment.p_vaddr, segment.p_offset,
                           MIN(segment.p_filesz, size - segment.p_offset) };
        }
    }
}

/* Takes PATH, which may be NULL. */
static void try_path(Binary *binary, char *path)
{
    g_autofree char *owned = path;
    g_autoptr(GError) error = NULL;
    const char *why;
    const void *data;
    size_t size;

    if (binary->path || !path) {
        return;
    }
    binary->contents = map_file(path, &error);
    if (!binary->contents) {
        if (!binary->search) {
            binary->problem = g_strdup(error->message);
        }
        return;
    }
    data = g_bytes_get_data(binary->contents, &size);
    if (size > SELFMAG && !memcmp(data, ELFMAG, SELFMAG)) {
        binary->elf = elf_memory((char *)data, size);
    }
    why = objection(binary);
    if (why) {
        unload(binary);
        if (!binary->problem) {
            binary->problem = g_strdup_printf("%s %s", path, why);
        }
        return;
    }
    read_segments(binary);
    binary->path = g_steal_pointer(&owned);
}

static void try_roots(Binary *binary, const Search *search, const char *name)
{
    for (size_t i = 0; i < search->roots->len; i++) {
        try_path(binary, g_build_filename(search->roots->pdata[i], name, NULL));
    }
    if (search->find_file) {
        try_path(binary, search->find_file(search->hostname, name));
    }
}

static void try_caches(Binary *binary, const Search *search, const char *name)
{
    for (size_t i = 0; binary->build_id && i < search->caches->len; i++) {
        try_path(binary, build_id_path(search->caches->pdata[i],
                                       binary->build_id, name));
    }
}

bool binary_load(Binary *binary)
{
    const Search *search = binary->search;

    if (g_once_init_enter(&binary->loaded)) {
        if (search) {
            try_roots(binary, search, binary->name);
            try_caches(binary, search, "/elf");
            try_caches(binary, search, "/vdso");
        }
        if (!search || binary->name[0] == '/') {
            try_path(binary, g_strdup(binary->name));
        }
        if (!binary->path && !binary->problem) {
            binary->problem = g_strdup_printf("%s was not found", binary->name);
        }
        if (search && binary->build_id) {
            try_path(binary, g_strdup(search->spare));
        }
        g_once_init_leave(&binary->loaded, 1);
    }
    return binary->path;
}

GBytes *binary_contents(Binary *binary, GError **error)
{
    if (!binary_load(binary)) {
        g_set_error_literal(error, SL_ERROR, 0, binary->problem);
    }
    return binary->contents;
}

Binary *binary_find_debug(Binary *binary)
{
    g_autofree char *id = binary_own_build_id(binary);
    g_autofree char *name =
        id ? build_id_path("/usr/lib/debug", id, ".debug") : NULL;
    Binary *debug;

    if (!id) {
        return NULL;
    }
    debug = binary_new(binary->search, name, id);
    if (binary->search) {
        try_caches(debug, binary->search, "/debug");
    }
    if (!binary_load(debug)) {
        g_clear_pointer(&debug, binary_free);
    }
    return debug;
}

const Symbols *binary_symbols(Binary *binary)
{
    if (g_once_init_enter(&binary->symbols)) {
        Symbols *symbols = symbols_new();
        Binary *debug = binary_load(binary) ? binary_find_debug(binary) : NULL;

        if (binary->elf) {
            symbols_add_elf(symbols, binary->elf);
        }
        if (debug) {
            symbols_add_elf(symbols, debug->elf);
            binary_free(debug);
        }
        symbols_finish(symbols);
        g_once_init_leave(&binary->symbols, symbols);
    }
    return binary->symbols;
}
