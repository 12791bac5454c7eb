/*
 * Read the reference: what each CPU executed, step by step.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <sys/mman.h>
#include <unistd.h>

#include "decoder/verify/reference.h"

#define ESR_GPC_INSTRUCTION (1 << 20)

static GMappedFile *map_file(Reference *reference, const char *directory,
                             const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    GMappedFile *file = g_mapped_file_new(path, false, error);

    if (file) {
        g_ptr_array_add(reference->files, file);
    }
    return file;
}

Reference *reference_open(const char *directory, GError **error)
{
    g_autoptr(Reference) reference = g_new0(Reference, 1);
    RefHeader *header = &reference->header;
    GMappedFile *file;
    const char *data;
    size_t size;

    reference->files =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_mapped_file_unref);
    file = map_file(reference, directory, "blocks", error);
    if (!file) {
        g_prefix_error(error, "the reference was not completed: ");
        return NULL;
    }
    data = g_mapped_file_get_contents(file);
    size = g_mapped_file_get_length(file);
    if (size >= sizeof(*header)) {
        memcpy(header, data, sizeof(*header));
    }
    if (header->magic != REF_MAGIC ||
        (size - sizeof(*header)) / sizeof(RefBlock) < header->n_blocks) {
        g_set_error(error, SL_ERROR, 0, "the reference in %s is damaged",
                    directory);
        return NULL;
    }
    reference->blocks = (const RefBlock *)(data + sizeof(*header));
    reference->code = (const uint8_t *)(reference->blocks + header->n_blocks);

    for (unsigned cpu = 0; cpu < header->n_cpus; cpu++) {
        g_autofree char *name = g_strdup_printf("cpu%u", cpu);

        if (!map_file(reference, directory, name, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&reference);
}

void reference_free(Reference *reference)
{
    g_ptr_array_unref(reference->files);
    g_free(reference);
}

static GMappedFile *path_file(const Reference *reference, unsigned cpu)
{
    return reference->files->pdata[1 + cpu];
}

void ref_cursor_init(RefCursor *cursor, const Reference *reference,
                     unsigned cpu)
{
    GMappedFile *file = path_file(reference, cpu);
    const uint32_t *words = (const uint32_t *)g_mapped_file_get_contents(file);

    *cursor = (RefCursor){
        .reference = reference,
        .word = words,
        .end = words + g_mapped_file_get_length(file) / 4,
    };
}

void ref_cursor_release(const RefCursor *cursor, unsigned cpu)
{
    char *start = g_mapped_file_get_contents(path_file(cursor->reference, cpu));
    size_t passed = (const char *)cursor->word - start;

    madvise(start, passed - passed % getpagesize(), MADV_DONTNEED);
}

/* The Arm ARM's table of exception types, in its section D4.4. */
static unsigned synchronous_type(const RefCursor *cursor, uint32_t esr,
                                 uint64_t elr)
{
    switch (ESR_EC(esr)) {
    case EC_SVC32:
    case EC_HVC32:
    case EC_SMC32:
    case EC_SVC64:
    case EC_HVC64:
    case EC_SMC64:
        /* A call that is trapped has the same class, but does not retire. */
        return cursor->block && elr == cursor->block_pc + cursor->block->size
                   ? TYPE_CALL
                   : TYPE_TRAP;
    case EC_BRANCH_TARGET:
    case EC_INSN_ABORT:
    case EC_INSN_ABORT + 1:
        return TYPE_INST_FAULT;
    case EC_PAC_FAIL:
    case EC_DATA_ABORT:
    case EC_DATA_ABORT + 1:
        return TYPE_DATA_FAULT;
    case EC_GRANULE_CHECK:
        return esr & ESR_GPC_INSTRUCTION ? TYPE_INST_FAULT : TYPE_DATA_FAULT;
    case EC_PC_ALIGNMENT:
    case EC_SP_ALIGNMENT:
        return TYPE_ALIGNMENT;
    case EC_BREAKPOINT:
    case EC_BREAKPOINT + 1:
    case EC_STEP:
    case EC_STEP + 1:
    case EC_BKPT32:
    case EC_VECTOR_CATCH:
    case EC_BRK64:
        return TYPE_INST_DEBUG;
    case EC_WATCHPOINT:
    case EC_WATCHPOINT + 1:
        return TYPE_DATA_DEBUG;
    default:
        return TYPE_TRAP;
    }
}

static void take_exception(RefCursor *cursor, RefVector vector)
{
    static const uint8_t asynchronous_type[] = {
        [REF_IRQ] = TYPE_IRQ,
        [REF_FIQ] = TYPE_FIQ,
        [REF_SERROR] = TYPE_SYSTEM_ERROR,
        [REF_RESET] = TYPE_RESET,
    };
    uint32_t esr = *cursor->word++;

    cursor->kind = STEP_EXCEPTION;
    cursor->pc = ref_take_address(cursor);
    cursor->size = 0;
    cursor->exception_type = vector == REF_SYNCHRONOUS
                                 ? synchronous_type(cursor, esr, cursor->pc)
                                 : asynchronous_type[vector];
}

bool ref_take_block(RefCursor *cursor)
{
    cursor->kind = STEP_INSNS;
    cursor->pc = cursor->block_pc;
    cursor->code = cursor->reference->code + cursor->block->code;
    cursor->size = ref_block_is_cut(cursor) ? *cursor->word++ & REF_VALUE_MASK
                                            : cursor->block->size;
    return cursor->size;
}

/* Take what is not a block. Returns whether that is a step. */
static bool take_event(RefCursor *cursor)
{
    uint32_t word;

    if (cursor->word >= cursor->end) {
        cursor->kind = STEP_END;
        cursor->size = 0;
        return true;
    }
    word = *cursor->word++;
    if (word >> REF_TAG_SHIFT == REF_CONTEXT) {
        cursor->context = ref_take_data(cursor, sizeof(RefContext));
        return false;
    }
    take_exception(cursor, word & REF_VALUE_MASK);
    return true;
}

void ref_cursor_next(RefCursor *cursor)
{
    while (ref_find_block(cursor) ? !ref_take_block(cursor)
                                  : !take_event(cursor)) {
        continue;
    }
}
