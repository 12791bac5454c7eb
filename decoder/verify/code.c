/*
 * Check executed code against the images that the decoder reads.
 *
 * A file that a process maps must hold just what ran. Two kinds of code may
 * change during the run: the kernel's, whose image shows it at one moment,
 * and that which has no image: anonymous memory, a file made in the run, or
 * a virtual machine.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>

#include "decoder/verify/code.h"

/* Where all of a block was last found in the image. */
typedef struct Sighting {
    const SlSpace *space;
    uint64_t pc;
} Sighting;

struct CodeCheck {
    const Reference *reference;
    bool bare, allow_changes;
    Sighting *sightings;
    GHashTable *patched; /* addresses that ran unlike the kernel's image */
};

CodeCheck *code_check_new(const Reference *reference, bool bare,
                          bool allow_changes)
{
    CodeCheck *check = g_new0(CodeCheck, 1);

    check->reference = reference;
    check->bare = bare;
    check->allow_changes = allow_changes;
    check->sightings = g_new0(Sighting, reference->header.n_blocks);
    return check;
}

void code_check_free(CodeCheck *check)
{
    g_clear_pointer(&check->patched, g_hash_table_unref);
    g_free(check->sightings);
    g_free(check);
}

static bool image_holds(const SlSpace *space, uint64_t address,
                        const uint8_t *code, size_t size)
{
    size_t available;
    const uint8_t *image = sl_space_code(space, address, &available);

    return image && available >= size && memcmp(image, code, size) == 0;
}

static void find_patched(CodeCheck *check, const SlSpace *space)
{
    const Reference *reference = check->reference;

    check->patched = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < reference->header.n_blocks; i++) {
        const RefBlock *block = &reference->blocks[i];
        RefCursor at = { .block = block,
                         .code = reference->code + block->code };

        if ((!block->el && !check->bare) ||
            image_holds(space, block->pc, at.code, block->size)) {
            continue;
        }
        for (unsigned offset = 0, size; offset < block->size; offset += size) {
            size = ref_insn_size(&at, offset);
            if (!image_holds(space, block->pc + offset, at.code + offset,
                             size)) {
                g_hash_table_add(check->patched,
                                 GSIZE_TO_POINTER(block->pc + offset));
            }
        }
    }
}

static bool lacks_image(const CodeCheck *check, const SlSpace *space,
                        uint64_t address)
{
    SlLocation place;

    sl_space_locate(space, address, &place);
    if (!place.file) {
        return check->reference->header.flags & REF_IN_GUEST;
    }
    /* A 32-bit task has a vDSO of its own, under the same name. */
    return !place.host_file ||
           (address <= UINT32_MAX && g_str_equal(place.file, "[vdso]"));
}

bool code_has_changed(CodeCheck *check, const SlSpace *space, uint64_t address,
                      bool in_image)
{
    if (!check->bare && (int64_t)address >= 0) {
        return (!in_image || address <= UINT32_MAX) &&
               lacks_image(check, space, address);
    }
    if (!check->patched) {
        find_patched(check, space);
    }
    return g_hash_table_contains(check->patched, GSIZE_TO_POINTER(address));
}

unsigned code_check(CodeCheck *check, const SlSpace *space, const RefCursor *at,
                    unsigned size, uint64_t *changed)
{
    const RefBlock *block = at->block;
    Sighting *last = &check->sightings[block - check->reference->blocks];

    if (last->space == space && last->pc == at->block_pc) {
        return size;
    }
    if (image_holds(space, at->block_pc, check->reference->code + block->code,
                    block->size)) {
        *last = (Sighting){ space, at->block_pc };
        return size;
    }

    for (unsigned offset = 0, length; offset < size; offset += length) {
        uint64_t pc = at->pc + offset;

        length = ref_insn_size(at, offset);
        if (image_holds(space, pc, at->code + offset, length)) {
            continue;
        }
        if (!check->allow_changes ||
            !code_has_changed(check, space, pc, false)) {
            return offset;
        }
        ++*changed;
    }
    return size;
}
