/*
 * Explain a difference between the trace and what ran.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>
#include <string.h>

#include "decoder/util.h"
#include "decoder/verify/report.h"

#define GOOD_ELEMENTS 6
#define BYTES_BEFORE 16
#define BYTES_AFTER 8

typedef struct Listing {
    GString *text;
    uint64_t offset; /* of the packet to mark */
} Listing;

static void add_address(GString *text, const SlSpace *space, uint64_t address)
{
    g_autofree char *place = sl_space_describe(space, address);

    g_string_append_printf(text, "0x%" PRIx64 " in ", address);
    append_printable(text, place);
}

static void add_exception(GString *text, const SlSpace *space, unsigned type,
                          uint64_t address)
{
    static const char *const names[16] = {
        [TYPE_RESET] = "Reset",
        [TYPE_DEBUG_HALT] = "Debug halt",
        [TYPE_CALL] = "Call",
        [TYPE_TRAP] = "Trap",
        [TYPE_SYSTEM_ERROR] = "System Error",
        [TYPE_INST_DEBUG] = "Inst debug",
        [TYPE_DATA_DEBUG] = "Data debug",
        [TYPE_ALIGNMENT] = "Alignment",
        [TYPE_INST_FAULT] = "Inst fault",
        [TYPE_DATA_FAULT] = "Data fault",
        [TYPE_IRQ] = "IRQ",
        [TYPE_FIQ] = "FIQ",
    };

    g_string_append_printf(text, "exception %u (%s), to return to ", type,
                           type < 16 && names[type] ? names[type] : "other");
    add_address(text, space, address);
}

static void add_element(GString *text, const SlSpace *space, const SlElement *e)
{
    g_autofree char *line = NULL;

    switch (e->kind) {
    case SL_ELEMENT_RANGE:
        g_string_append_printf(text, "%u instruction%s%s from ", e->count,
                               e->count == 1 ? "" : "s",
                               e->flags & SL_RANGE_TAKEN ? "" : " (N)");
        add_address(text, space, e->range.start);
        break;
    case SL_ELEMENT_EXCEPTION:
        add_exception(text, space, e->exception.type,
                      e->exception.return_address);
        break;
    case SL_ELEMENT_NO_CODE:
        g_string_append(text, "no code for ");
        add_address(text, space, e->address);
        break;
    case ELEMENT_END:
        g_string_append(text, "the end of the trace");
        break;
    case ELEMENT_TIME_REVERSED:
        g_string_append_printf(
            text, "timestamp %" PRIu64 ", which is before the last", e->value);
        break;
    default:
        line = sl_element_describe(e, SL_PROTOCOL_ETE);
        g_string_append(text, line);
    }
}

static void add_opcode(GString *text, const uint8_t *bytes, unsigned size)
{
    uint32_t opcode = 0;

    memcpy(&opcode, bytes, size);
    g_string_append_printf(text, "%0*x", size * 2, GUINT32_FROM_LE(opcode));
}

static void add_step(GString *text, const SlSpace *space, const RefCursor *at)
{
    if (at->kind == STEP_END) {
        g_string_append(text, "nothing more");
        return;
    }
    if (at->kind == STEP_EXCEPTION) {
        add_exception(text, space, at->exception_type, at->pc);
    } else {
        add_opcode(text, at->code, ref_insn_size(at, 0));
        g_string_append(text, " at ");
        add_address(text, space, at->pc);
    }
    g_string_append_printf(text, ", EL%u, task %u", at->context->el,
                           ref_context_tid(at->context));
}

static void add_details(GString *text, const SlSpace *space,
                        const Difference *difference)
{
    const RefCursor *at = &difference->at.walk.at;
    const SlContext *context = &difference->at.context;
    const uint8_t *image;
    size_t size;

    if (difference->fault == FAULT_CONTEXT) {
        g_string_append_printf(
            text,
            "  context:  traced EL%d, context ID %u, VMID %u;"
            " CONTEXTIDR_EL1 %u, CONTEXTIDR_EL2 %u\n",
            context->el, context->context_id, context->vmid,
            at->context->contextidr_el1, at->context->contextidr_el2);
    } else if (difference->fault == FAULT_OPCODE) {
        image = sl_space_code(space, at->pc, &size);
        if (image && size >= ref_insn_size(at, 0)) {
            g_string_append(text, "  image:    ");
            add_opcode(text, image, ref_insn_size(at, 0));
            g_string_append_c(text, '\n');
        }
    }
}

static void add_good_elements(GString *text, const SlSpace *space,
                              const Matcher *matcher, uint64_t next)
{
    const SlElement *good[GOOD_ELEMENTS], *e;
    unsigned n = 0;

    while (n < GOOD_ELEMENTS && (e = matcher_element(matcher, --next))) {
        if (e->kind == SL_ELEMENT_RANGE || e->kind == SL_ELEMENT_EXCEPTION) {
            good[n++] = e;
        }
    }
    if (n) {
        g_string_append(text, "  last good instructions:\n");
    }
    while (n--) {
        g_string_append(text, "    ");
        add_element(text, space, good[n]);
        g_string_append_c(text, '\n');
    }
}

static void add_packet(void *opaque, uint64_t offset, const uint8_t *bytes,
                       size_t size, const char *description)
{
    Listing *listing = opaque;

    g_string_append_printf(listing->text, "  %c %8" PRIu64 "  %s\n",
                           offset == listing->offset ? '>' : ' ', offset,
                           description);
}

static void add_packets(GString *text, const SlChunk *chunk, uint64_t offset)
{
    g_autoptr(GError) error = NULL;
    Listing listing = { text, offset };

    g_string_append_printf(text,
                           "  packets of %s, in %zu bytes at AUX offset "
                           "0x%" PRIx64 " with flags 0x%x:\n",
                           chunk->source->name, chunk->size, chunk->aux_offset,
                           chunk->flags);
    if (!sl_chunk_list_packets(chunk, offset - MIN(offset, BYTES_BEFORE),
                               offset + BYTES_AFTER, add_packet, &listing,
                               &error)) {
        g_string_append_printf(text, "    %s\n", error->message);
    }
}

void report_difference(GString *text, SlRecording *recording,
                       const Matcher *matcher)
{
    static const char *const headlines[] = {
        [FAULT_FLOW] = "the trace is not what ran",
        [FAULT_NOT_OWED] = "the trace holds what was not to be traced",
        [FAULT_DIRECTION] = "a branch went the other way",
        [FAULT_OPCODE] = "the decoder read other code than ran",
        [FAULT_CONTEXT] = "the trace has the wrong context",
        [FAULT_DAMAGE] = "the trace is damaged",
    };
    const Difference *difference = matcher_difference(matcher);
    const Position *at = &difference->at;
    const SlElement *e = matcher_element(matcher, at->next);
    const SlSpace *space = at->space;

    if (!space) {
        int tid =
            at->walk.context ? (int)ref_context_tid(at->walk.context) : -1;

        space = sl_recording_thread(recording, tid, UINT64_MAX)->space;
    }
    g_string_append_printf(text, "CPU %u: %s, after %" PRIu64 " instructions\n",
                           at->walk.cpu, headlines[difference->fault],
                           at->decoded);
    add_good_elements(text, space, matcher, at->next);
    g_string_append(text, "  decoded:  ");
    add_element(text, space, e);
    g_string_append(text, "\n  executed: ");
    add_step(text, space, &at->walk.at);
    g_string_append_c(text, '\n');
    add_details(text, space, difference);
    if (at->chunk) {
        add_packets(text, at->chunk, e->offset);
    }
}
