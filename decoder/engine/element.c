/*
 * Elements in words
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "decoder/digits.h"
#include "decoder/engine/element.h"

const char *element_loss_name(SlLossCause cause)
{
    static const char *const names[] = {
        [SL_LOSS_BAD_PACKET] = "bad packet",
        [SL_LOSS_BAD_FLOW] = "packets out of sequence",
        [SL_LOSS_CUT_PACKET] = "packet cut by the end of the buffer",
        [SL_LOSS_OVERFLOW] = "trace unit overflow",
        [SL_LOSS_DISCARD] = "speculative trace discarded",
        [SL_LOSS_BARRIER] = "sink lost data",
    };

    return names[cause];
}

const ExceptionInfo *element_exception(uint32_t type, SlProtocol protocol)
{
    static const ExceptionInfo etm4[16] = {
        [0] = { "reset", EXCEPTION_ASYNC },
        [1] = { "debug halt", EXCEPTION_ASYNC },
        [2] = { "call", EXCEPTION_CALL },
        [3] = { "trap" },
        [4] = { "system error", EXCEPTION_ASYNC },
        [6] = { "instruction debug", EXCEPTION_ASYNC },
        [7] = { "data debug", EXCEPTION_ASYNC },
        [10] = { "alignment" },
        [11] = { "instruction fault" },
        [12] = { "data fault" },
        [14] = { "IRQ", EXCEPTION_ASYNC },
        [15] = { "FIQ", EXCEPTION_ASYNC },
    };
    static const ExceptionInfo etm3[16] = {
        [1] = { "debug halt", EXCEPTION_ASYNC },
        [2] = { "SMC" },
        [3] = { "hyp entry" },
        [4] = { "asynchronous abort", EXCEPTION_ASYNC },
        [5] = { "Jazelle" },
        [8] = { "reset", EXCEPTION_ASYNC },
        [9] = { "undefined instruction" },
        [10] = { "SVC", EXCEPTION_CALL },
        [11] = { "prefetch abort" },
        [12] = { "data abort" },
        [13] = { "generic" },
        [14] = { "IRQ", EXCEPTION_ASYNC },
        [15] = { "FIQ", EXCEPTION_ASYNC },
    };
    static const ExceptionInfo other = { "other" };
    const ExceptionInfo *table = protocol < SL_PROTOCOL_ETMV4 ? etm3 : etm4;

    return type < 16 && table[type].name ? &table[type] : &other;
}

char *element_put_range(char *out, const SlElement *range)
{
    static const char isas[][6] = { " A64 ", " A32 ", " T32 ", " ??? " };
    static const char *const names[] = {
        [SL_INSN_OTHER] = "-",
        [SL_INSN_JUMP] = "jump",
        [SL_INSN_CALL] = "call",
        [SL_INSN_INDIRECT_JUMP] = "indirect-jump",
        [SL_INSN_INDIRECT_CALL] = "indirect-call",
        [SL_INSN_RETURN] = "return",
        [SL_INSN_EXCEPTION_RETURN] = "eret",
        [SL_INSN_BARRIER] = "barrier",
        [SL_INSN_WAIT] = "wait",
        [SL_INSN_TSTART] = "tstart",
    };

    out = put_hex(mempcpy(out, "range ", 6), range->range.start, 0, 0);
    out = put_hex(mempcpy(out, " ", 1), range->range.end, 0, 0);
    out = put_decimal(mempcpy(out, " ", 1), range->count, 0, 0);
    out = mempcpy(out, isas[range->isa], 5);
    out = mempcpy(out, range->flags & SL_RANGE_TAKEN ? "E " : "N ", 2);
    return stpcpy(out, names[range->last]);
}

static char *describe_context(const SlContext *context)
{
    static const char *const states[] = { "secure", "non-secure", "root",
                                          "realm" };
    GString *text = g_string_new("context");

    if (context->el >= 0) {
        g_string_append_printf(text, " EL%d", context->el);
    }
    g_string_append_printf(text, " %s AArch%d", states[context->security],
                           context->aarch64 ? 64 : 32);
    if (context->has_context_id) {
        g_string_append_printf(text, " cid=%#x", context->context_id);
    }
    if (context->has_vmid) {
        g_string_append_printf(text, " vmid=%#x", context->vmid);
    }
    return g_string_free(text, false);
}

static char *describe_thread(const SlThread *thread)
{
    g_autofree char *comm = printable(thread->comm);

    return g_strdup_printf("thread %d/%d %s", thread->pid, thread->tid, comm);
}

static char *describe_exception(const SlElement *e, SlProtocol protocol)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "exception %u (%s)", e->exception.type,
                    element_exception(e->exception.type, protocol)->name);
    if (e->exception.has_address) {
        g_string_append_printf(text, " at %" PRIx64,
                               e->exception.return_address);
    }
    return g_string_free(text, false);
}

static char *describe_software(const SlElement *e)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "software master=%u channel=%u", e->software.master,
                    e->software.channel);
    if (e->software.bits) {
        g_string_append_printf(text, " data=0x%0*" PRIx64, e->software.bits / 4,
                               e->software.data);
    }
    g_string_append(text, e->software.marked ? " marked" : "");
    g_string_append(text, e->software.trigger ? " trigger" : "");
    return g_string_free(text, false);
}

char *sl_element_describe(const SlElement *e, SlProtocol protocol)
{
    static const char *const transactions[] = { "under way", "start", "commit",
                                                "fail" };
    char text[MAX_RANGE_TEXT];

    switch ((SlElementKind)e->kind) {
    case SL_ELEMENT_RANGE:
        return g_strndup(text, element_put_range(text, e) - text);
    case SL_ELEMENT_UNKNOWN_PATH:
        return g_strdup_printf("unknown path %" PRIx64 " %" PRIx64 " %u",
                               e->range.start, e->range.end, e->count);
    case SL_ELEMENT_NO_CODE:
        return g_strdup_printf("no code at %" PRIx64, e->address);
    case SL_ELEMENT_EXCEPTION:
        return describe_exception(e, protocol);
    case SL_ELEMENT_EXCEPTION_RETURN:
        return g_strdup("exception return");
    case SL_ELEMENT_CONTEXT:
        return describe_context(&e->context);
    case SL_ELEMENT_THREAD:
        return describe_thread(e->thread);
    case SL_ELEMENT_TRACE_ON:
        return g_strdup("trace on");
    case SL_ELEMENT_TIMESTAMP:
        return g_strdup_printf(e->count ? "timestamp %" PRIu64 " cycles %u"
                                        : "timestamp %" PRIu64,
                               e->value, e->count);
    case SL_ELEMENT_CYCLES:
        return g_strdup_printf("cycles %u", e->count);
    case SL_ELEMENT_EVENT:
        return g_strdup_printf("event %#" PRIx64, e->value);
    case SL_ELEMENT_MARKER:
        return g_strdup("timestamp marker");
    case SL_ELEMENT_TRANSACTION:
        return g_strdup_printf("transaction %s", transactions[e->value & 3]);
    case SL_ELEMENT_INSTRUMENTATION:
        return g_strdup_printf("instrumentation EL%u %#" PRIx64, e->count,
                               e->value);
    case SL_ELEMENT_SOFTWARE:
        return describe_software(e);
    case SL_ELEMENT_SYNC:
        return g_strdup("sync");
    case SL_ELEMENT_SYNC_LOST:
        return g_strdup_printf("sync lost: %s", element_loss_name(e->value));
    case SL_ELEMENT_SKIPPED:
        return g_strdup_printf("skipped %" PRIu64 " bytes", e->value);
    }
    return g_strdup("unknown");
}
