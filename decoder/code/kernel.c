/*
 * The kernel's code and symbols: kcore, vmlinux and kallsyms
 *
 * Linux patches its text as it boots and as it runs, so kcore comes first. It
 * is also the only source for modules.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/code/kernel.h"

/* Returns the record of the kernel's own text, or NULL. */
static const SlRecord *add_maps(Image *image, const GArray *records)
{
    const SlRecord *text = NULL;

    for (size_t i = 0; i < records->len; i++) {
        const SlRecord *record = &g_array_index(records, SlRecord, i);
        Mapping mapping = { .kind = MAPPING_KERNEL, .levels = LEVELS_HOST };

        if (record->kind != SL_RECORD_MMAP || record->pid != -1 ||
            !record->address ||
            !mapping_set_extent(&mapping, record->address, record->size)) {
            continue;
        }
        text = kernel_is_text(record) ? record : text;
        mapping.name = record == text ? KERNEL_NAME : record->name;
        g_array_append_val(image->kernel_maps, mapping);
        image->kernel_start = MIN(image->kernel_start, record->address);
    }
    return text;
}

/* The record has the address of one symbol, which undoes KASLR. */
static void add_vmlinux(Image *image, Binary *vmlinux, const SlRecord *text)
{
    const Symbol *anchor =
        text ? symbols_find_name(binary_symbols(vmlinux),
                                 text->name + strlen(KERNEL_NAME))
             : NULL;

    image_add_segments(image, vmlinux,
                       anchor ? text->file_offset - anchor->start : 0,
                       KERNEL_NAME, MAPPING_BYTES);
}

static void try_kallsyms(Image *image, char *path)
{
    Binary *file = image_file(image, path);

    if (!image->kallsyms_file && binary_load(file)) {
        image->kallsyms_file = file;
    }
    g_free(path);
}

bool kernel_add(Image *image, const GArray *records, const char *directory,
                const SlOpenOptions *options, GError **error)
{
    g_autofree char *kcore_path =
        g_build_filename(directory, "kcore_dir", "kcore", NULL);
    const SlRecord *text = add_maps(image, records);
    const char *id = text ? text->build_id : NULL;
    Binary *kcore = image_file(image, kcore_path);
    Binary *vmlinux = image_binary(image, KERNEL_NAME, id);

    if (options->kallsyms) {
        image->kallsyms_file = image_file(image, options->kallsyms);
        if (!binary_contents(image->kallsyms_file, error)) {
            return false;
        }
    }
    try_kallsyms(image,
                 g_build_filename(directory, "kcore_dir", "kallsyms", NULL));
    for (size_t i = 0; id && i < image->search.caches->len; i++) {
        try_kallsyms(image, build_id_path(image->search.caches->pdata[i], id,
                                          "/kallsyms"));
    }
    if (options->vmlinux) {
        g_autofree char *own = NULL;

        vmlinux = image_file(image, options->vmlinux);
        if (!binary_contents(vmlinux, error)) {
            return false;
        }
        own = binary_own_build_id(vmlinux);
        if (!vmlinux->elf || (id && own && !g_str_has_prefix(id, own))) {
            return fail(error, "%s is not the ELF file of the traced kernel",
                        options->vmlinux);
        }
    }
    if (binary_load(kcore)) {
        image_add_segments(image, kcore, 0, KERNEL_NAME, MAPPING_KERNEL);
    } else if ((text || options->vmlinux) && binary_load(vmlinux)) {
        add_vmlinux(image, vmlinux, text);
    }
    return true;
}
