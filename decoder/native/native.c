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

/* The fast loop reads a whole address, and then one more header. */
#define QUICK_MARGIN (MAX_ADDRESS_SIZE + 1)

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

/* Where the fast loop stands. */
typedef struct Cursor {
    const uint8_t *byte;
    Block *block;
    SlElement *out;
} Cursor;

/*
 * Its one hard-to-predict choice, how many atoms a packet has, depends on the
 * bytes alone and not on the blocks that are still being loaded.
 */
static Cursor run_quickly(Native *self, const Window *window, Cursor at)
{
    Walker *walker = &self->walker;
    const Blocks blocks = *walker->blocks;
    const uint8_t *end = window->end - QUICK_MARGIN;
    const uint64_t base = window_offset(window, at.byte) - (uintptr_t)at.byte;
    const SlElement *full = walker->flow->elements + BATCH_SIZE;
    const void *user = walker_space(walker, 0);
    const void *kernel = walker_space(walker, UINT64_MAX);
    const uint64_t kernel_start = walker->flow->recording->image->kernel_start;

    while (at.byte < end && at.out < full) {
        uint8_t header = *at.byte;

        if (G_LIKELY(header >= FIRST_ATOM_HEADER)) {
            uint32_t atoms = packet_atoms[header - FIRST_ATOM_HEADER];
            Cursor next = at;

            do {
                block_report(next.block, atoms & 1, base + (uintptr_t)at.byte,
                             next.out++);
                next.block = next.block->next[atoms & 1];
                atoms >>= 1;
            } while (atoms > 1);
            if (G_UNLIKELY(next.block == &block_unknown)) {
                break;
            }
            at = next;
            at.byte++;
        } else {
            const Address *address = &self->parser.history[0];
            int form = packet_address_form(header);

            /* The commonest form is worth a copy of its own. */
            if (G_LIKELY(form == ADDRESS_SHORT)) {
                at.byte =
                    parser_address(&self->parser, ADDRESS_SHORT, at.byte + 1);
            } else if (form >= 0) {
                at.byte = parser_address(&self->parser, form, at.byte + 1);
            } else {
                break;
            }
            at.block = *blocks_slot(
                &blocks, address->value < kernel_start ? user : kernel,
                address->value,
                walker->mode | walker_isa(walker, address->thumb));
            if (G_UNLIKELY(!at.block)) {
                walker_jump(walker, address->value,
                            walker_isa(walker, address->thumb));
                at.block = &block_unknown;
                break;
            }
        }
    }
    return at;
}

static void decode_quickly(Native *self, Window *window)
{
    Walker *walker = &self->walker;
    Flow *flow = walker->flow;
    Cursor at = run_quickly(
        self, window,
        (Cursor){ window->next, walker->block ? walker->block : &block_unknown,
                  flow_reserve(flow, BATCH_SIZE + MAX_ATOMS) });

    flow->n_elements = at.out - flow->elements;
    window->next = at.byte;
    if (at.block == &block_awaited) {
        walker_jump(walker, at.out[-1].range.end, at.out[-1].isa);
        walker->has_pc = false;
    } else if (at.block != &block_unknown) {
        walker_jump(walker, at.block->start, at.block->isa);
        walker->block = at.block;
    }
    /* Atoms that led off the links. Those of a return stack always do. */
    if (*at.byte >= FIRST_ATOM_HEADER) {
        walker_atoms(walker, packet_atoms[*at.byte - FIRST_ATOM_HEADER],
                     window_offset(window, window->next++));
    }
}

static bool can_hurry(const Native *self, const Window *window)
{
    const Flow *flow = self->walker.flow;

    return speculation_is_idle(&self->speculation) &&
           self->walker.has_context && self->waiting.kind == PACKET_NOTHING &&
           !flow->hook && !flow->may_have_execd &&
           window->end - window->next > QUICK_MARGIN;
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
    Flow *flow = self->walker.flow;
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
        if (flow->lost) {
            /* It shows here, even if a packet that was held back caused it. */
            flow->elements[flow->n_elements - 1].offset = packet.offset;
        }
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
