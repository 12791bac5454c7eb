/*
 * The code that a recording refers to, and the part that all its tasks share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/code/image.h"

static GPtrArray *copy_list(const char *const *list)
{
    GPtrArray *copy = g_ptr_array_new_with_free_func(g_free);

    for (size_t i = 0; list && list[i]; i++) {
        g_ptr_array_add(copy, g_strdup(list[i]));
    }
    return copy;
}

Image *image_new(const SlOpenOptions *options)
{
    Image *image = g_new0(Image, 1);

    image->search.roots = copy_list(options->symfs);
    image->search.caches = copy_list(options->build_id_dirs);
    image->search.spare = g_strdup(options->binary);
    image->search.find_file = options->find_file;
    image_add_directory(image, g_get_home_dir());
    image->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                            (GDestroyNotify)binary_free);
    image->shared = array_new(Mapping);
    image->kernel_maps = array_new(Mapping);
    image->kernel_start = UINT64_C(1) << 63;
    if (options->binary) {
        image_file(image, options->binary);
    }
    return image;
}

void image_free(Image *image)
{
    g_ptr_array_unref(image->search.roots);
    g_ptr_array_unref(image->search.caches);
    g_free(image->search.hostname);
    g_free(image->search.spare);
    g_hash_table_unref(image->binaries);
    g_array_unref(image->shared);
    g_array_unref(image->kernel_maps);
    g_clear_pointer(&image->kallsyms, symbols_free);
    g_free(image);
}

void image_add_directory(Image *image, const char *directory)
{
    g_ptr_array_add(image->search.caches,
                    g_build_filename(directory, ".debug", NULL));
    g_ptr_array_add(image->search.roots,
                    g_build_filename(directory, "symfs", NULL));
}

static Binary *intern(Image *image, bool traced, const char *name,
                      const char *build_id)
{
    g_autofree char *key =
        g_strdup_printf("%d %s %s", traced, build_id ? build_id : "", name);
    Binary *binary = g_hash_table_lookup(image->binaries, key);

    if (!binary) {
        binary = binary_new(traced ? &image->search : NULL, name, build_id);
        g_hash_table_insert(image->binaries, g_steal_pointer(&key), binary);
    }
    return binary;
}

Binary *image_binary(Image *image, const char *name, const char *build_id)
{
    return intern(image, true, name, build_id);
}

Binary *image_file(Image *image, const char *path)
{
    return intern(image, false, path, NULL);
}

bool image_uses(const Image *image, const struct stat *file)
{
    GHashTableIter iter;
    void *value;

    g_hash_table_iter_init(&iter, image->binaries);
    while (g_hash_table_iter_next(&iter, NULL, &value)) {
        const Binary *binary = value;
        const char *path = binary->search ? binary->path : binary->name;
        struct stat status;

        if (path && !stat(path, &status) && status.st_dev == file->st_dev &&
            status.st_ino == file->st_ino) {
            return true;
        }
    }
    return false;
}

bool mapping_set_extent(Mapping *mapping, uint64_t start, uint64_t size)
{
    if (size) {
        mapping->start = start;
        mapping->last = start + MIN(size - 1, UINT64_MAX - start);
    }
    return size;
}

void image_add_dump(Image *image, const char *path, uint64_t address,
                    uint64_t length, uint64_t offset, unsigned levels,
                    unsigned memory)
{
    Binary *binary = image_file(image, path);
    Mapping mapping = {
        .offset = offset,
        .binary = binary,
        .name = binary->name,
        .kind = MAPPING_BYTES,
        .levels = levels,
        .memory = memory,
    };

    if (!length) {
        /* A file that is missing still gets a byte, so that it is named. */
        length = binary_load(binary) ? g_bytes_get_size(binary->contents) : 1;
        length -= MIN(length, offset);
    }
    if (mapping_set_extent(&mapping, address, length)) {
        g_array_append_val(image->shared, mapping);
        image->by_level |= levels != LEVELS_ALL;
    }
}

void image_add_segments(Image *image, Binary *binary, uint64_t bias,
                        const char *name, MappingKind kind)
{
    for (size_t i = 0; i < binary->segments->len; i++) {
        const Segment *segment = &g_array_index(binary->segments, Segment, i);
        Mapping mapping = {
            .offset = segment->offset,
            .binary = binary,
            .name = name,
            .kind = kind,
            .levels = name == binary->name ? LEVELS_ALL : LEVELS_HOST,
        };

        if (mapping_set_extent(&mapping, segment->address + bias,
                               segment->size)) {
            g_array_append_val(image->shared, mapping);
        }
    }
}

bool image_add_option(Image *image, const char *option, GError **error)
{
    g_autofree char *path = g_strdup(option);
    char *at = strrchr(path, '@');
    uint64_t address = 0;
    bool placed = at && parse_number(at + 1, &address);
    Binary *binary;

    if (placed) {
        *at = 0;
    }
    binary = image_file(image, path);
    if (!binary_contents(binary, error)) {
        return false;
    }
    if (binary->elf) {
        image_add_segments(image, binary, address, binary->name, MAPPING_BYTES);
        return binary->segments->len ||
               fail(error, "%s has no executable segment", path);
    }
    if (!placed) {
        return fail(error,
                    "%s is not an ELF file, so it needs an address: "
                    "%s@0x...",
                    path, path);
    }
    image_add_dump(image, path, address, 0, 0, LEVELS_ALL, 0);
    return true;
}

const Symbols *image_kallsyms(Image *image)
{
    if (g_once_init_enter(&image->kallsyms)) {
        Symbols *symbols = symbols_new();

        if (image->kallsyms_file) {
            symbols_add_kallsyms(symbols, image->kallsyms_file->contents);
        }
        symbols_finish(symbols);
        g_once_init_leave(&image->kallsyms, symbols);
    }
    return image->kallsyms;
}
