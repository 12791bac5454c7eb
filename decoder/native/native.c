/*
 * The native engine, for ETMv4 and ETE
 *
 * Packets go from the parser through speculation to the walker. Nearly all of a
 * trace is atoms and addresses in code that is already cached, and while
 * nothing is held back one loop takes those straight from bytes to ranges.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/native/native.h"
#include "decoder/native/speculation.h"

#define MAX_ATOMS 24

typedef struct Native {
    Engine engine;
    Parser parser;
    Speculation speculation;
    Walker walker;
    bool informed;  /* a Trace Info has come since the reset */
    Packet waiting; /* for its address, unless its kind is PACKET_NOTHING */
} Native;

bool native_serves(const SlSource *source)
{
    return source_is_etm4(source) && source_profile(source) != 'M';
}

/* Tell the walker where the fast loop stands. */
static void settle(Walker *walker, Block *block, const SlElement *out)
{
    walker->flow->n_elements = out - walker->flow->elements;
    if (block) {
        walker_jump(walker, block->start, block->isa);
        walker->block = block;
    }
}

/* Returns at the first packet that it leaves to the general path. */
static void decode_quickly(Native *self, Window *window)
{
    Walker *walker = &self->walker;
    Flow *flow = walker->flow;
    const uint8_t *p = window->next, *end = window->end - MAX_ADDRESS_SIZE;
    const uint64_t base = window_offset(window, p) - (uintptr_t)p;
    SlElement *out = flow_reserve(flow, BATCH_SIZE + MAX_ATOMS);
    const SlElement *full = flow->elements + BATCH_SIZE;
    Block *block = walker->block;

    while (p < end && out < full) {
        if (G_LIKELY(*p >= FIRST_ATOM_HEADER)) {
            uint32_t atoms = packet_atoms[*p - FIRST_ATOM_HEADER];
            uint64_t offset = base + (uintptr_t)p;
            Block *last;
            bool taken;

            if (G_UNLIKELY(!block)) {
                break;
            }
            p++;
            do {
                taken = atoms & 1;
                atoms >>= 1;
                block_report(block, taken, offset, out++);
                last = block;
                block = block->next[taken];
            } while (block && atoms > 1);
            if (block) {
                continue;
            }
            if (G_UNLIKELY(atoms > 1 || !taken || !last->awaits_address)) {
                settle(walker, NULL, out);
                walker_leave(walker, last, taken, offset);
                walker_atoms(walker, atoms, offset);
                window->next = p;
                return;
            }
            walker_jump(walker, last->end, last->isa);
            walker->has_pc = false;
        } else {
            const Address *address = &self->parser.history[0];
            int form = packet_address_form(*p);

            if (G_UNLIKELY(form < 0)) {
                break;
            }
            p = parser_address(&self->parser, form, p + 1);
            walker_jump(walker, address->value,
                        walker_isa(walker, address->thumb));
            block =
                *blocks_slot(walker->blocks, walker_space(walker, walker->pc),
                             walker->pc, walker->mode | walker->isa);
        }
    }
    settle(walker, block, out);
    window->next = p;
}

static bool can_hurry(const Native *self, const Window *window)
{
    const Flow *flow = self->walker.flow;

    return speculation_is_idle(&self->speculation) &&
           self->walker.has_context && self->waiting.kind == PACKET_NOTHING &&
           !flow->hook && !flow->may_have_execd &&
           window->end - window->next > MAX_ADDRESS_SIZE;
}

static void begin(Native *self, const Packet *info)
{
    Packet under_way = { .kind = PACKET_TRANSACTION,
                         .value = SL_TRANSACTION_UNDER_WAY,
                         .offset = info->offset };

    self->informed = true;
    speculation_begin(&self->speculation, info->count);
    if (info->value) {
        speculation_add(&self->speculation, &under_way);
    }
}

/* A context may come between an exception or Q packet and its address. */
static void complete(Native *self, const Packet *packet)
{
    Packet *waiting = &self->waiting;

    if (packet->kind != PACKET_TARGET) {
        flow_lose_sync(self->walker.flow, packet->offset, SL_LOSS_BAD_FLOW);
        return;
    }
    if (packet->has_context) {
        waiting->has_context = true;
        waiting->context = packet->context;
        waiting->vmid = packet->vmid;
        waiting->context_id = packet->context_id;
    }
    if (packet->has_address) {
        waiting->has_address = true;
        waiting->address = packet->address;
        speculation_add(&self->speculation, waiting);
        waiting->kind = PACKET_NOTHING;
    }
}

static void take_packet(Native *self, const Packet *packet)
{
    Flow *flow = self->walker.flow;
    PacketKind kind = packet->kind;

    if (kind == PACKET_BAD) {
        flow_lose_sync(flow, packet->offset, SL_LOSS_BAD_PACKET);
    } else if (!self->informed && kind == PACKET_TRACE_INFO) {
        begin(self, packet);
    } else if (kind == PACKET_NOTHING ||
               (!self->informed &&
                !(kind == PACKET_EVENT && self->walker.ete))) {
        return;
    } else if (kind == PACKET_OVERFLOW || kind == PACKET_DISCARD) {
        speculation_finish(&self->speculation, true);
        flow_lose_sync(flow, packet->offset,
                       kind == PACKET_OVERFLOW ? SL_LOSS_OVERFLOW
                                               : SL_LOSS_DISCARD);
    } else if (self->waiting.kind != PACKET_NOTHING) {
        complete(self, packet);
    } else if ((kind == PACKET_EXCEPTION || kind == PACKET_Q) &&
               !packet->has_address) {
        self->waiting = *packet;
    } else {
        speculation_add(&self->speculation, packet);
    }
}

static void native_decode(Engine *engine, Window *window)
{
    Native *self = (Native *)engine;
    const Flow *flow = self->walker.flow;
    Packet packet;
    size_t size;

    while (!flow_is_full(flow)) {
        if (can_hurry(self, window)) {
            const uint8_t *start = window->next;

            decode_quickly(self, window);
            if (window->next != start) {
                continue;
            }
        }
        size = parser_parse(&self->parser, window->next,
                            window->end - window->next, &packet);
        if (!size) {
            return;
        }
        packet.offset = window_offset(window, window->next);
        take_packet(self, &packet);
        /* An A-sync may begin inside what only looked like a packet. */
        window->next += flow->lost && packet.kind != PACKET_OVERFLOW &&
                                packet.kind != PACKET_DISCARD
                            ? 1
                            : size;
    }
}

static void native_reset(Engine *engine)
{
    Native *self = (Native *)engine;

    self->informed = false;
    self->waiting.kind = PACKET_NOTHING;
    speculation_reset(&self->speculation);
    walker_reset(&self->walker);
}

static void native_finish(Engine *engine, Window *window)
{
    Native *self = (Native *)engine;

    if (window->next < window->end) {
        flow_lose_sync(self->walker.flow, window_offset(window, window->next),
                       SL_LOSS_CUT_PACKET);
    } else {
        speculation_finish(&self->speculation, false);
    }
}

static void native_free(Engine *engine)
{
    Native *self = (Native *)engine;

    speculation_clear(&self->speculation);
    g_free(self);
}

Engine *native_engine_new(const SlSource *source, Flow *flow, Blocks *blocks)
{
    Native *self = g_new0(Native, 1);

    self->engine =
        (Engine){ native_reset, native_decode, native_finish, native_free };
    parser_init(&self->parser, source);
    walker_init(&self->walker, source, flow, blocks);
    speculation_init(&self->speculation, source, &self->walker);
    return &self->engine;
}
