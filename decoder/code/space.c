/*
 * Address spaces: what lay at an address for one process at one time
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "decoder/code/kernel.h"
#include "decoder/code/space.h"

/* Shrink REGION to the side of START..LAST that ADDRESS is on. True: inside. */
static bool clip(Region *region, uint64_t address, uint64_t start,
                 uint64_t last)
{
    if (address < start) {
        region->last = MIN(region->last, start - 1);
    } else if (address > last) {
        region->start = MAX(region->start, last + 1);
    } else {
        region->start = MAX(region->start, start);
        region->last = MIN(region->last, last);
        return true;
    }
    return false;
}

/* As clip(), for SIZE bytes at OFFSET in MAPPING's file. */
static bool clip_to_file(Region *region, uint64_t address,
                         const Mapping *mapping, uint64_t offset, uint64_t size)
{
    uint64_t span = mapping->last - mapping->start;
    uint64_t first = MAX(offset, mapping->offset) - mapping->offset;

    return size && offset + size > mapping->offset && first <= span &&
           clip(region, address, mapping->start + first,
                mapping->start +
                    MIN(offset + size - 1 - mapping->offset, span));
}

/*
 * Linux maps a program whole and then unmaps all but its first segment, and
 * perf hears only of the first step. So an mmap counts only for code segments.
 */
static bool try_mapping(const SlSpace *space, const Mapping *mapping,
                        uint64_t address, Region *region)
{
    Binary *binary = mapping->binary;
    bool found;

    if (!(mapping->levels & space->level) ||
        (space->memory && mapping->memory &&
         space->memory != mapping->memory) ||
        !clip(region, address, mapping->start, mapping->last)) {
        return false;
    }
    region->bias = 0;
    if (!binary || !binary_load(binary)) {
        region->mapping = mapping;
        return true;
    }
    found = mapping->kind != MAPPING_MMAP || !binary->segments->len;
    for (size_t i = 0; i < binary->segments->len; i++) {
        const Segment *segment = &g_array_index(binary->segments, Segment, i);

        if (clip_to_file(region, address, mapping, segment->offset,
                         segment->size)) {
            region->bias = mapping->start - mapping->offset + segment->offset -
                           segment->address;
            found = true;
            break;
        }
    }
    if (found && clip_to_file(region, address, mapping, 0,
                              g_bytes_get_size(binary->contents))) {
        region->code = g_bytes_get_data(binary->contents, NULL);
        region->code += mapping->offset + (region->start - mapping->start);
    }
    region->mapping = found ? mapping : NULL;
    return found;
}

static bool try_forwards(const SlSpace *space, const GArray *maps, size_t first,
                         uint64_t address, Region *region)
{
    for (size_t i = first; maps && i < maps->len; i++) {
        if (try_mapping(space, &g_array_index(maps, Mapping, i), address,
                        region)) {
            return true;
        }
    }
    return false;
}

static bool try_backwards(const SlSpace *space, size_t first, size_t end,
                          uint64_t address, Region *region)
{
    for (size_t i = end; i-- > first;) {
        if (try_mapping(space, &g_array_index(space->maps, Mapping, i), address,
                        region)) {
            return true;
        }
    }
    return false;
}

void space_region(const SlSpace *space, uint64_t address, Region *region)
{
    const Image *image = space->image;
    /* Snapshots often list the code that cores share under only one. */
    const SlSpace any_core = { .level = space->level };

    *region = (Region){ .last = UINT64_MAX };
    if (try_forwards(space, image->shared, 0, address, region) ||
        (space->memory &&
         try_forwards(&any_core, image->shared, 0, address, region))) {
        return;
    }
    if (clip(region, address, image->kernel_start, UINT64_MAX)) {
        try_forwards(space, image->kernel_maps, 0, address, region);
    } else if (!try_backwards(space, space->first, space->end, address,
                              region) &&
               !try_forwards(space, space->maps, space->end, address, region)) {
        try_backwards(space, 0, space->first, address, region);
    }
}

bool space_starts_at(const SlSpace *space, uint64_t address)
{
    Region region = { .last = UINT64_MAX };

    return try_forwards(space, space->maps, space->first, address, &region) &&
           region.code &&
           (region.mapping->binary->entry & ~UINT64_C(1)) ==
               address - region.bias;
}

bool space_find_mapping(const SlSpace *space, uint64_t address, size_t *index)
{
    Region region = { .last = UINT64_MAX };

    if (!try_forwards(space, space->maps, space->first, address, &region)) {
        return false;
    }
    *index = region.mapping - &g_array_index(space->maps, Mapping, 0);
    return true;
}

const uint8_t *sl_space_code(const SlSpace *space, uint64_t address,
                             size_t *size)
{
    Region region;

    space_region(space, address, &region);
    *size = region.code ? region.last - address + 1 : 0;
    return region.code ? region.code + (address - region.start) : NULL;
}

void sl_space_locate(const SlSpace *space, uint64_t address,
                     SlLocation *location)
{
    const Mapping *mapping;
    const Symbol *symbol = NULL;
    Region region, module = { .last = UINT64_MAX };

    space_region(space, address, &region);
    mapping = region.mapping;
    *location = (SlLocation){ .file_address = address - region.bias };
    if (!mapping) {
        return;
    }
    location->file = mapping->name;
    location->host_file = mapping->binary ? mapping->binary->path : NULL;
    if (mapping->kind == MAPPING_KERNEL) {
        symbol = symbols_find(image_kallsyms(space->image), address);
        if (try_forwards(space, space->image->kernel_maps, 0, address,
                         &module)) {
            location->file = module.mapping->name;
        }
    } else if (mapping->binary) {
        symbol = symbols_find(binary_symbols(mapping->binary),
                              location->file_address);
    }
    if (symbol) {
        location->symbol = symbol->name;
        location->start = symbol->start + region.bias;
        location->end = symbol->end + region.bias;
    }
}

char *sl_space_describe(const SlSpace *space, uint64_t address)
{
    SlLocation at;

    sl_space_locate(space, address, &at);
    if (at.symbol) {
        return g_strdup_printf("%s+0x%" PRIx64 " (%s)", at.symbol,
                               address - at.start, at.file);
    }
    return at.file
               ? g_strdup_printf("0x%" PRIx64 " (%s)", at.file_address, at.file)
               : g_strdup("[unknown]");
}

static bool find_symbol(const GArray *maps, size_t first, size_t end,
                        const char *name, uint64_t *address)
{
    for (size_t i = first; i < end; i++) {
        const Mapping *mapping = &g_array_index(maps, Mapping, i);
        Binary *binary = mapping->binary;
        const Symbol *symbol =
            binary ? symbols_find_name(binary_symbols(binary), name) : NULL;

        for (size_t j = 0; symbol && j < binary->segments->len; j++) {
            const Segment *in = &g_array_index(binary->segments, Segment, j);

            *address = symbol->start - in->address + in->offset -
                       mapping->offset + mapping->start;
            if (symbol->start - in->address < in->size &&
                *address >= mapping->start && *address <= mapping->last) {
                return true;
            }
        }
    }
    return false;
}

bool sl_space_find_symbol(const SlSpace *space, const char *name,
                          uint64_t *address)
{
    const GArray *shared = space->image->shared;
    const Symbol *symbol;

    if (find_symbol(space->maps, space->first, space->end, name, address) ||
        find_symbol(shared, 0, shared->len, name, address)) {
        return true;
    }
    symbol = symbols_find_name(image_kallsyms(space->image), name);
    *address = symbol ? symbol->start : 0;
    return symbol;
}

char *space_explain_missing(const SlSpace *space, uint64_t address)
{
    const Mapping *mapping;
    const Binary *binary;
    Region region;

    space_region(space, address, &region);
    mapping = region.mapping;
    binary = mapping ? mapping->binary : NULL;
    if (mapping && mapping->kind == MAPPING_KERNEL) {
        return g_strdup_printf(
            "%s has no image; record with perf record --kcore%s", mapping->name,
            strcmp(mapping->name, KERNEL_NAME) ? "" : ", or give --vmlinux");
    }
    if (!binary) {
        return g_strdup_printf("%s; give --image FILE@ADDRESS",
                               mapping ? "the code was made at run time"
                                       : "no image covers the address");
    }
    if (binary->path) {
        return g_strdup_printf("%s is too short", binary->path);
    }
    return g_strdup_printf("%s; give %s", binary->problem,
                           !binary->search ? "--image FILE@ADDRESS"
                           : binary->name[0] == '['
                               ? "--build-id-dir"
                               : "--symfs or --build-id-dir");
}
