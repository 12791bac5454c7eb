/*
 * Follows the code, as the packets that are past speculation direct
 *
 * Where the architecture leaves a decoder free, this does what OpenCSD does, so
 * that the engines can be compared element for element.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/native/walker.h"
#include "decoder/engine/engine.h"
#include "decoder/native/insn.h"

#define TRCCONFIGR_CCI (1 << 4)
#define TRCCONFIGR_RS (1 << 12)
#define TRCIDR0_TSMARK (1 << 23)
#define TRCIDR2_WFXMODE (1U << 31)

void walker_init(Walker *walker, const SlSource *source, Flow *flow,
                 Blocks *blocks)
{
    unsigned version = source_version(source);

    *walker = (Walker){
        .flow = flow,
        .blocks = blocks,
        .mode =
            (version >= 0x43 && source->idr2 & TRCIDR2_WFXMODE ? MODE_WFX : 0) |
            (source->config & TRCCONFIGR_RS ? MODE_RETURN_STACK : 0),
        .ete = version >= 0x50,
        .counts_cycles = source->config & TRCCONFIGR_CCI,
        .needs_marker = version >= 0x51 && source->idr0 & TRCIDR0_TSMARK,
        /* Above any return address, so that no exception walks from here. */
        .pc = UINT64_MAX,
    };
}

static void forget_pc(Walker *walker)
{
    walker->has_pc = false;
    walker->block = NULL;
    walker->link = NULL;
}

static void empty_return_stack(Walker *walker)
{
    walker->return_depth = 0;
    walker->return_due = false;
}

void walker_reset(Walker *walker)
{
    walker->has_context = walker->has_marker = false;
    walker->context.aarch64 = false;
    forget_pc(walker);
    empty_return_stack(walker);
}

/* A P0 element with no address before it means that the stack was right. */
static bool settle_return(Walker *walker, uint64_t offset)
{
    unsigned top = walker->return_top % RETURN_STACK_SIZE;

    if (!walker->return_due) {
        return true;
    }
    if (!walker->return_depth) {
        flow_lose_sync(walker->flow, offset, SL_LOSS_BAD_FLOW);
        return false;
    }
    walker_jump(walker, walker->returns[top].address, walker->returns[top].isa);
    walker->return_top--;
    walker->return_depth--;
    return true;
}

static void push_return(Walker *walker, uint64_t address, SlIsa isa)
{
    unsigned top = ++walker->return_top % RETURN_STACK_SIZE;

    walker->returns[top].address = address;
    walker->returns[top].isa = isa;
    walker->return_depth = MIN(walker->return_depth + 1, RETURN_STACK_SIZE);
}

/* A block of no instructions at the PC, for extend() to fill. */
static Block begin_block(Walker *walker)
{
    if (walker->flow->may_have_execd) {
        flow_resume(walker->flow, walker->pc);
    }
    return (Block){
        .kind = SL_ELEMENT_RANGE,
        .isa = walker->isa,
        .start = walker->pc,
        .end = walker->pc,
        .space = walker_space(walker, walker->pc),
        .mode = walker->mode | walker->isa,
    };
}

/* Add one instruction. False if there is no code for it. */
static inline bool extend(const Walker *walker, Block *block)
{
    uint32_t opcode;
    Insn insn;

    if (!flow_fetch(walker->flow, block->end, &opcode)) {
        return false;
    }
    insn = insn_decode(block->isa, opcode, block->end, walker->mode & MODE_WFX);
    block->end += insn_size(&insn);
    block->count++;
    block->last = insn.class;
    block->flags = insn.flags;
    block->target = insn.target;
    block->target_isa = insn.target_isa;
    return true;
}

static void report(Walker *walker, const Block *block, bool taken,
                   uint64_t offset)
{
    block_report(block, taken, offset, flow_reserve(walker->flow, 1));
    walker->flow->n_elements++;
}

/* Report what there is of BLOCK, and that the code ends there. */
static void run_out_of_code(Walker *walker, const Block *block, uint64_t offset)
{
    if (block->count) {
        report(walker, block, true, offset);
    }
    flow_add(walker->flow, SL_ELEMENT_NO_CODE, offset)->address = block->end;
    walker->pc = block->end;
    forget_pc(walker);
}

/* The block at the PC, or NULL. With a hook it is SCRATCH. */
static Block *find_block(Walker *walker, Block *scratch, uint64_t offset)
{
    Blocks *blocks = walker->blocks;
    Block *block;

    *scratch = begin_block(walker);
    block = *blocks_slot(blocks, scratch->space, scratch->start, scratch->mode);
    if (!block) {
        while (scratch->last == SL_INSN_OTHER) {
            if (!extend(walker, scratch)) {
                run_out_of_code(walker, scratch, offset);
                return NULL;
            }
        }
        if (walker->flow->hook) {
            return scratch;
        }
        if (blocks_are_full(blocks)) {
            blocks_clear(blocks);
            blocks_init(blocks);
            walker->link = NULL;
        }
        scratch->next[0] = scratch->next[1] = &block_unknown;
        if (insn_is_indirect(scratch->last) &&
            scratch->last != SL_INSN_EXCEPTION_RETURN &&
            !(walker->mode & MODE_RETURN_STACK)) {
            scratch->next[1] = &block_awaited;
        }
        block = blocks_add(blocks, scratch);
    }
    if (walker->link) {
        *walker->link = block;
    }
    return block;
}

/* Returns whether the next block follows from the code, with nothing to do. */
static bool branch(Walker *walker, const Block *block, bool taken)
{
    bool stacks = walker->mode & MODE_RETURN_STACK;
    bool pushes = taken && stacks && insn_links(block->last);

    if (taken && insn_is_direct(block->last)) {
        walker_jump(walker, block->target, block->target_isa);
    } else {
        walker_jump(walker, block->end, block->isa);
    }
    if (pushes) {
        push_return(walker, block->end, block->isa);
    }
    if (taken && insn_is_indirect(block->last)) {
        walker->has_pc = false;
        walker->return_due = stacks;
    }
    return walker->has_pc && !pushes;
}

static void leave(Walker *walker, Block *block, bool taken, uint64_t offset)
{
    if (branch(walker, block, taken) && !walker->flow->hook) {
        walker->link = &block->next[taken];
        walker->block = block_is_real(*walker->link) ? *walker->link : NULL;
    }
    /* ETMv4 has a packet for this. */
    if (taken && walker->ete && block->last == SL_INSN_EXCEPTION_RETURN) {
        flow_add(walker->flow, SL_ELEMENT_EXCEPTION_RETURN, offset);
    }
}

void walker_atoms(Walker *walker, uint32_t atoms, uint64_t offset)
{
    for (; atoms > 1 && settle_return(walker, offset); atoms >>= 1) {
        Block *block = walker->block, scratch;

        if (!block && walker->has_pc && walker->has_context) {
            block = find_block(walker, &scratch, offset);
        }
        if (block) {
            report(walker, block, atoms & 1, offset);
            leave(walker, block, atoms & 1, offset);
        }
    }
}

static void set_context(Walker *walker, const Packet *packet)
{
    static const uint8_t states[] = { SL_SECURE, SL_NON_SECURE, SL_ROOT,
                                      SL_REALM };
    SlContext *context = &walker->context;
    unsigned bits = packet->context;

    context->el = bits & CONTEXT_EL;
    context->aarch64 = bits & CONTEXT_AARCH64;
    context->security =
        states[(bits & CONTEXT_NSE ? 2 : 0) + (bits & CONTEXT_NS ? 1 : 0)];
    if (bits & CONTEXT_HAS_VMID) {
        context->vmid = packet->vmid;
        context->has_vmid = true;
    }
    if (bits & CONTEXT_HAS_ID) {
        context->context_id = packet->context_id;
        context->has_context_id = true;
    }
    walker->has_context = true;
    walker->isa =
        walker_isa(walker, packet->has_address ? packet->address.thumb
                                               : walker->isa == SL_ISA_T32);
    walker->block = NULL;
    walker->link = NULL;
    flow_add_context(walker->flow, packet->offset, context);
}

static void set_target(Walker *walker, const Packet *packet)
{
    if (packet->has_context) {
        set_context(walker, packet);
    }
    if (packet->has_address) {
        walker_jump(walker, packet->address.value,
                    walker_isa(walker, packet->address.thumb));
    }
}

/*
 * Everything up to ADDRESS ran, whatever it was. With no PC nothing is known to
 * have run, but code that was missing is missed again.
 */
static void walk_to(Walker *walker, uint64_t address, uint64_t offset)
{
    Block block = begin_block(walker);

    while (block.end != address) {
        if (!extend(walker, &block)) {
            run_out_of_code(walker, &block, offset);
            return;
        }
        if (!walker->has_pc) {
            return;
        }
    }
    report(walker, &block, true, offset);
    walker->pc = address;
}

static void take_exception(Walker *walker, const Packet *packet)
{
    uint64_t address = packet->address.value;
    SlElement *element;

    if (packet->is_target) {
        set_target(walker, packet);
    } else if (!settle_return(walker, packet->offset)) {
        return;
    } else if (packet->has_context) {
        set_context(walker, packet);
    }
    if (packet->has_address && walker->pc < address) {
        walk_to(walker, address, packet->offset);
    }
    walker->block = NULL;
    walker->link = NULL;
    element = flow_add(walker->flow, SL_ELEMENT_EXCEPTION, packet->offset);
    element->exception.type = packet->count;
    element->exception.has_address = packet->has_address;
    element->exception.return_address = address;
}

/* The path is known if no branch lies before the last of its instructions. */
static void follow_q(Walker *walker, const Packet *packet)
{
    Block block = begin_block(walker);
    bool branches = false;

    while (walker->has_pc && !branches && block.count < packet->count &&
           extend(walker, &block)) {
        branches = insn_is_direct(block.last) || insn_is_indirect(block.last);
    }
    if (block.count && block.count == packet->count &&
        (branches || block.end == packet->address.value)) {
        report(walker, &block, true, packet->offset);
    } else {
        SlElement *element =
            flow_add(walker->flow, SL_ELEMENT_UNKNOWN_PATH, packet->offset);

        element->isa = walker_isa(walker, packet->address.thumb);
        element->count = packet->count;
        element->range.start = block.start;
        element->range.end = packet->address.value;
    }
    set_target(walker, packet);
}

/* The branch at the address was taken, and none before it. */
static void follow_source_address(Walker *walker, const Packet *packet)
{
    uint64_t source = packet->address.value;
    Block block;

    if (!walker->has_pc || walker->pc > source) {
        walker_jump(walker, source, walker_isa(walker, packet->address.thumb));
    }
    block = begin_block(walker);
    while (block.end <= source) {
        if (!extend(walker, &block)) {
            run_out_of_code(walker, &block, packet->offset);
            return;
        }
    }
    report(walker, &block, true, packet->offset);
    branch(walker, &block, true);
}

static void add_value(Walker *walker, SlElementKind kind, const Packet *packet,
                      uint32_t count)
{
    SlElement *element = flow_add(walker->flow, kind, packet->offset);

    element->value = packet->value;
    element->count = count;
}

void walker_apply(Walker *walker, const Packet *packet)
{
    Flow *flow = walker->flow;

    switch (packet->kind) {
    case PACKET_ATOMS:
        walker_atoms(walker, packet->atoms, packet->offset);
        break;
    case PACKET_TARGET:
        set_target(walker, packet);
        break;
    case PACKET_EXCEPTION:
        take_exception(walker, packet);
        break;
    case PACKET_RESET:
        take_exception(walker, packet);
        forget_pc(walker);
        break;
    case PACKET_Q:
        if (settle_return(walker, packet->offset)) {
            follow_q(walker, packet);
        }
        break;
    case PACKET_SOURCE_ADDRESS:
        if (settle_return(walker, packet->offset) && walker->has_context) {
            follow_source_address(walker, packet);
        }
        break;
    case PACKET_TRACE_ON:
        flow_add(flow, SL_ELEMENT_TRACE_ON, packet->offset);
        empty_return_stack(walker);
        break;
    case PACKET_TRACE_INFO:
        empty_return_stack(walker);
        break;
    case PACKET_EXCEPTION_RETURN:
        flow_add(flow, SL_ELEMENT_EXCEPTION_RETURN, packet->offset);
        break;
    case PACKET_TIMESTAMP:
        if (walker->has_marker || !walker->needs_marker) {
            flow_add_timestamp(flow, packet->offset, packet->value,
                               walker->counts_cycles ? packet->count : 0);
        }
        break;
    case PACKET_MARKER:
        flow_add(flow, SL_ELEMENT_MARKER, packet->offset);
        walker->has_marker = true;
        break;
    case PACKET_CYCLES:
        add_value(walker, SL_ELEMENT_CYCLES, packet, packet->count);
        break;
    case PACKET_EVENT:
        add_value(walker, SL_ELEMENT_EVENT, packet, 0);
        break;
    case PACKET_INSTRUMENTATION:
        add_value(walker, SL_ELEMENT_INSTRUMENTATION, packet, packet->count);
        break;
    case PACKET_TRANSACTION:
        add_value(walker, SL_ELEMENT_TRANSACTION, packet, 0);
        break;
    default:
        break;
    }
}
