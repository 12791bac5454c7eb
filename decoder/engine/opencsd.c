/*
 * The OpenCSD engine: ETMv3, PTM, ETMv4, ETE and STM
 *
 * OpenCSD recovers from some damage without a word and stops at other damage.
 * So it is watched packet by packet, and cut off at the first sign of either.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/engine/engine.h"
#include "decoder/engine/opencsd-tree.h"

#define SLICE 256

typedef struct OpenCsd {
    Engine engine;
    Tree tree;
    Flow *flow;
    bool etm4;
    uint64_t packet; /* the offset of the last */
    bool informed;   /* a Trace Info has come since the reset */
    bool stopping;   /* PACKET ends the decoding, for CAUSE */
    SlLossCause cause;
} OpenCsd;

static void stop(OpenCsd *self, SlLossCause cause)
{
    if (!self->flow->lost) {
        flow_lose_sync(self->flow, self->packet, cause);
    }
}

/* Overflow and Discard release timestamps, so they act after their packet. */
static void stop_if_due(OpenCsd *self)
{
    if (self->stopping) {
        stop(self, self->cause);
    }
}

static void watch_etm4(OpenCsd *self, const ocsd_etmv4_i_pkt *packet)
{
    if (packet->type >= ETM4_PKT_I_BAD_SEQUENCE &&
        packet->type <= ETM4_PKT_I_RESERVED_CFG) {
        stop(self, SL_LOSS_BAD_PACKET);
    } else if (packet->type == ETM4_PKT_I_INCOMPLETE_EOT) {
        self->stopping = true;
        self->cause = SL_LOSS_CUT_PACKET;
    } else if (packet->type == ETM4_PKT_I_TRACE_INFO) {
        self->informed = true;
    } else if (self->informed && (packet->type == ETM4_PKT_I_OVERFLOW ||
                                  packet->type == ETM4_PKT_I_DISCARD)) {
        self->stopping = true;
        self->cause = packet->type == ETM4_PKT_I_OVERFLOW ? SL_LOSS_OVERFLOW
                                                          : SL_LOSS_DISCARD;
    }
}

static void on_packet(const void *opaque, ocsd_datapath_op_t op,
                      ocsd_trc_index_t index, const void *packet, uint32_t size,
                      const uint8_t *bytes)
{
    OpenCsd *self = (OpenCsd *)opaque;

    if (op != OCSD_OP_DATA) {
        return;
    }
    stop_if_due(self);
    if (!self->flow->lost) {
        self->packet = tree_offset(&self->tree, index);
        if (self->etm4) {
            watch_etm4(self, packet);
        }
    }
}

static uint32_t on_read(const void *opaque, ocsd_vaddr_t address,
                        ocsd_mem_space_acc_t space, uint32_t size,
                        uint8_t *bytes)
{
    const OpenCsd *self = opaque;
    uint32_t opcode;

    if (self->flow->lost || size > sizeof(opcode)) {
        return 0;
    }
    if (self->flow->may_have_execd) {
        flow_resume(self->flow, address);
    }
    if (!flow_fetch(self->flow, address, &opcode)) {
        return 0;
    }
    memcpy(bytes, &opcode, size);
    return size;
}

static SlIsa isa_of(ocsd_isa isa)
{
    return isa == ocsd_isa_aarch64  ? SL_ISA_A64
           : isa == ocsd_isa_arm    ? SL_ISA_A32
           : isa == ocsd_isa_thumb2 ? SL_ISA_T32
                                    : SL_ISA_OTHER;
}

static SlInsnClass class_of(const ocsd_generic_trace_elem *in)
{
    static const SlInsnClass indirect[] = {
        [OCSD_S_INSTR_NONE] = SL_INSN_INDIRECT_JUMP,
        [OCSD_S_INSTR_BR_LINK] = SL_INSN_INDIRECT_CALL,
        [OCSD_S_INSTR_V8_RET] = SL_INSN_RETURN,
        [OCSD_S_INSTR_V8_ERET] = SL_INSN_EXCEPTION_RETURN,
        [OCSD_S_INSTR_V7_IMPLIED_RET] = SL_INSN_RETURN,
    };

    switch (in->last_i_type) {
    case OCSD_INSTR_BR:
        return in->last_i_subtype == OCSD_S_INSTR_BR_LINK ? SL_INSN_CALL
                                                          : SL_INSN_JUMP;
    case OCSD_INSTR_BR_INDIRECT:
        return indirect[in->last_i_subtype];
    case OCSD_INSTR_ISB:
    case OCSD_INSTR_DSB_DMB:
        return SL_INSN_BARRIER;
    case OCSD_INSTR_WFI_WFE:
        return SL_INSN_WAIT;
    case OCSD_INSTR_TSTART:
        return SL_INSN_TSTART;
    default:
        return SL_INSN_OTHER;
    }
}

static SlElement *add_span(Flow *flow, SlElementKind kind, uint64_t offset,
                           const ocsd_generic_trace_elem *in)
{
    SlElement *out = flow_add(flow, kind, offset);

    out->isa = isa_of(in->isa);
    out->count = in->num_instr_range;
    out->range.start = in->st_addr;
    out->range.end = in->en_addr;
    return out;
}

static void add_range(Flow *flow, uint64_t offset,
                      const ocsd_generic_trace_elem *in)
{
    SlElement *out = add_span(flow, SL_ELEMENT_RANGE, offset, in);

    out->last = class_of(in);
    out->flags = (in->last_instr_exec ? SL_RANGE_TAKEN : 0) |
                 (in->last_instr_cond ? SL_RANGE_CONDITIONAL : 0) |
                 (in->last_instr_sz == 2 ? SL_RANGE_NARROW : 0);
}

static void add_context(Flow *flow, uint64_t offset, const ocsd_pe_context *in)
{
    static const SlSecurity states[] = {
        [ocsd_sec_secure] = SL_SECURE,
        [ocsd_sec_nonsecure] = SL_NON_SECURE,
        [ocsd_sec_root] = SL_ROOT,
        [ocsd_sec_realm] = SL_REALM,
    };
    SlContext context = {
        .context_id = in->ctxt_id_valid ? in->context_id : 0,
        .vmid = in->vmid_valid ? in->vmid : 0,
        .has_context_id = in->ctxt_id_valid,
        .has_vmid = in->vmid_valid,
        .aarch64 = in->bits64,
        .el = in->el_valid ? in->exception_level : -1,
        .security = states[in->security_level & 3],
    };

    flow_add_context(flow, offset, &context);
}

static void add_software(Flow *flow, uint64_t offset,
                         const ocsd_generic_trace_elem *in)
{
    const ocsd_swt_info_t *info = &in->sw_trace_info;
    unsigned size = (MIN(info->swt_payload_pkt_bitsize, 64) + 7) / 8;
    unsigned n = size && in->extended_data ? info->swt_payload_num_packets : 0;
    const uint8_t *payload = in->ptr_extended_data;

    for (unsigned i = 0; i < MAX(n, 1); i++) {
        SlElement *out = flow_add(flow, SL_ELEMENT_SOFTWARE, offset);

        out->software.master = info->swt_master_id;
        out->software.channel = info->swt_channel_id;
        out->software.marked = info->swt_marker_packet;
        out->software.trigger = info->swt_trigger_event;
        if (n) {
            out->software.bits = info->swt_payload_pkt_bitsize;
            memcpy(&out->software.data, payload + i * size, size);
        }
    }
    if (info->swt_has_timestamp) {
        flow_add_timestamp(flow, offset, in->timestamp, 0);
    }
}

static void add_element(OpenCsd *self, uint64_t offset,
                        const ocsd_generic_trace_elem *in)
{
    uint32_t cycles = in->has_cc ? in->cycle_count : 0;
    Flow *flow = self->flow;
    SlElement *out;

    switch (in->elem_type) {
    case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
        add_range(flow, offset, in);
        break;
    case OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH:
        add_span(flow, SL_ELEMENT_UNKNOWN_PATH, offset, in);
        break;
    case OCSD_GEN_TRC_ELEM_ADDR_NACC:
        flow_add(flow, SL_ELEMENT_NO_CODE, offset)->address = in->st_addr;
        break;
    case OCSD_GEN_TRC_ELEM_EXCEPTION:
        out = flow_add(flow, SL_ELEMENT_EXCEPTION, offset);
        out->exception.type = in->exception_number;
        out->exception.has_address = in->excep_ret_addr;
        out->exception.return_address = in->excep_ret_addr ? in->en_addr : 0;
        break;
    case OCSD_GEN_TRC_ELEM_EXCEPTION_RET:
        flow_add(flow, SL_ELEMENT_EXCEPTION_RETURN, offset);
        break;
    case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
        add_context(flow, offset, &in->context);
        break;
    case OCSD_GEN_TRC_ELEM_TRACE_ON:
        flow_add(flow, SL_ELEMENT_TRACE_ON, offset);
        break;
    case OCSD_GEN_TRC_ELEM_TIMESTAMP:
        flow_add_timestamp(flow, offset, in->timestamp, cycles);
        return;
    case OCSD_GEN_TRC_ELEM_CYCLE_COUNT:
        flow_add(flow, SL_ELEMENT_CYCLES, offset)->count = cycles;
        return;
    case OCSD_GEN_TRC_ELEM_EVENT:
        flow_add(flow, SL_ELEMENT_EVENT, offset)->value =
            in->trace_event.ev_number;
        break;
    case OCSD_GEN_TRC_ELEM_SYNC_MARKER:
        flow_add(flow, SL_ELEMENT_MARKER, offset);
        break;
    case OCSD_GEN_TRC_ELEM_MEMTRANS:
        flow_add(flow, SL_ELEMENT_TRANSACTION, offset)->value =
            in->mem_trans - OCSD_MEM_TRANS_TRACE_INIT;
        break;
    case OCSD_GEN_TRC_ELEM_INSTRUMENTATION:
        out = flow_add(flow, SL_ELEMENT_INSTRUMENTATION, offset);
        out->count = in->sw_ite.el;
        out->value = in->sw_ite.value;
        break;
    case OCSD_GEN_TRC_ELEM_SWTRACE:
        add_software(flow, offset, in);
        break;
    case OCSD_GEN_TRC_ELEM_NO_SYNC:
        if (in->unsync_eot_info == UNSYNC_BAD_PACKET ||
            in->unsync_eot_info == UNSYNC_BAD_IMAGE) {
            stop(self, SL_LOSS_BAD_FLOW);
        }
        return;
    default:
        return;
    }
    /* ETMv3 and PTM attach their cycle counts to other elements. */
    if (cycles) {
        flow_add(flow, SL_ELEMENT_CYCLES, offset)->count = cycles;
    }
}

static ocsd_datapath_resp_t on_element(const void *opaque,
                                       ocsd_trc_index_t index, uint8_t id,
                                       const ocsd_generic_trace_elem *in)
{
    OpenCsd *self = (OpenCsd *)opaque;

    if (!self->flow->lost) {
        add_element(self, tree_offset(&self->tree, index), in);
    }
    return OCSD_RESP_CONT;
}

static void opencsd_reset(Engine *engine)
{
    OpenCsd *self = (OpenCsd *)engine;

    self->informed = self->stopping = false;
    tree_operate(&self->tree, OCSD_OP_RESET);
}

static void opencsd_decode(Engine *engine, Window *window)
{
    OpenCsd *self = (OpenCsd *)engine;
    Flow *flow = self->flow;

    while (window->next < window->end && !flow_is_full(flow)) {
        const uint8_t *slice = window->next;
        uint64_t start = window_offset(window, slice);
        ocsd_datapath_resp_t status =
            tree_feed(&self->tree, window, flow->hook ? 1 : SLICE);

        stop_if_due(self);
        if (OCSD_DATA_RESP_IS_FATAL(status) ||
            (self->etm4 && status != OCSD_RESP_CONT)) {
            stop(self, SL_LOSS_BAD_FLOW);
        }
        if (flow->lost) {
            uint64_t resume = MAX(self->packet + (self->stopping ? 2 : 1),
                                  window->start_offset);

            window->next = MIN(slice + (int64_t)(resume - start), window->next);
        }
    }
}

static void opencsd_finish(Engine *engine, Window *window)
{
    OpenCsd *self = (OpenCsd *)engine;

    tree_operate(&self->tree, OCSD_OP_EOT);
    stop_if_due(self);
}

static void opencsd_free(Engine *engine)
{
    OpenCsd *self = (OpenCsd *)engine;

    tree_destroy(&self->tree);
    g_free(self);
}

Engine *opencsd_engine_new(const SlSource *source, Flow *flow, GError **error)
{
    g_autofree OpenCsd *self = g_new0(OpenCsd, 1);

    self->engine =
        (Engine){ opencsd_reset, opencsd_decode, opencsd_finish, opencsd_free };
    self->flow = flow;
    self->etm4 = source_is_etm4(source);
    if (!tree_create(&self->tree, source, OCSD_CREATE_FLG_FULL_DECODER,
                     on_packet, self, error)) {
        return NULL;
    }
    ocsd_dt_set_gen_elem_outfn(self->tree.handle, on_element, self);
    ocsd_dt_add_callback_mem_acc(self->tree.handle, 0, UINT64_MAX,
                                 OCSD_MEM_SPACE_ANY, on_read, self);
    /* Its cache knows nothing of address spaces. */
    ocsd_dt_set_mem_acc_cacheing(self->tree.handle, false, 0, 0);
    return (Engine *)g_steal_pointer(&self);
}
