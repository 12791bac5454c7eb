/*
 * Holds packets back until the P0 elements among them are committed
 *
 * Any other packet takes effect with the next P0 element. A trace unit that
 * does not speculate commits each P0 element by sending it (Arm ARM, D4.3).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/native/speculation.h"

#define TRCIDR0_COMMTRANS (1 << 30)

/* Far more than any core speculates. It bounds the memory for a bad trace. */
#define MAX_QUEUE (1 << 16)

void speculation_init(Speculation *speculation, const SlSource *source,
                      Walker *walker)
{
    *speculation = (Speculation){
        .walker = walker,
        .max_depth = source->idr8,
        .start_is_p0 = !(source->idr0 & TRCIDR0_COMMTRANS),
    };
}

void speculation_clear(Speculation *speculation)
{
    g_free(speculation->queue);
}

void speculation_reset(Speculation *speculation)
{
    speculation->head = speculation->tail = 0;
    speculation->depth = speculation->unseen = 0;
}

void speculation_begin(Speculation *speculation, uint32_t depth)
{
    speculation->depth = speculation->unseen =
        MIN(depth, speculation->max_depth);
}

static unsigned count_p0(const Speculation *speculation, const Packet *packet)
{
    switch (packet->kind) {
    case PACKET_ATOMS:
        return 31 - __builtin_clz(packet->atoms);
    case PACKET_EXCEPTION:
    case PACKET_RESET:
    case PACKET_Q:
    case PACKET_SOURCE_ADDRESS:
        return 1;
    case PACKET_TRANSACTION:
        return packet->value == SL_TRANSACTION_START &&
               speculation->start_is_p0;
    default:
        return 0;
    }
}

/* Whether it holds even if the instructions around it never ran. */
static bool is_independent(const Packet *packet)
{
    return packet->kind == PACKET_TIMESTAMP || packet->kind == PACKET_MARKER ||
           packet->kind == PACKET_CYCLES || packet->kind == PACKET_EVENT ||
           packet->kind == PACKET_INSTRUMENTATION ||
           packet->kind == PACKET_TRACE_INFO;
}

/* Only the oldest N of ATOMS. */
static uint32_t oldest_atoms(uint32_t atoms, unsigned n)
{
    return bit_field(atoms, 0, n) | 1U << n;
}

static void commit(Speculation *speculation, uint64_t n)
{
    uint64_t unseen = MIN(n, speculation->unseen);
    Walker *walker = speculation->walker;

    speculation->depth -= n;
    speculation->unseen -= unseen;
    for (n -= unseen; n && !walker->flow->lost;) {
        Packet *packet = &speculation->queue[speculation->head];
        unsigned p0 = count_p0(speculation, packet);

        if (p0 > n) {
            walker_atoms(walker, oldest_atoms(packet->atoms, n),
                         packet->offset);
            packet->atoms >>= n;
            return;
        }
        walker_apply(walker, packet);
        speculation->head++;
        n -= p0;
    }
}

static void cancel(Speculation *speculation, uint64_t n)
{
    Packet *queue = speculation->queue;
    size_t end = speculation->tail, i = end;

    speculation->depth -= n;
    for (; n && i > speculation->head; i--) {
        unsigned p0 = count_p0(speculation, &queue[i - 1]);

        if (p0 > n) {
            queue[i - 1].atoms = oldest_atoms(queue[i - 1].atoms, p0 - n);
            n = 0;
            break;
        }
        n -= p0;
    }
    speculation->unseen -= n;
    for (speculation->tail = i; i < end; i++) {
        if (is_independent(&queue[i])) {
            queue[speculation->tail++] = queue[i];
        }
    }
}

/* Turn the newest atom round. Addresses sent after it no longer hold. */
static bool mispredict(Speculation *speculation)
{
    for (size_t i = speculation->tail; i-- > speculation->head;) {
        Packet *packet = &speculation->queue[i];

        if (packet->kind == PACKET_ATOMS) {
            packet->atoms ^= (1U << count_p0(speculation, packet)) >> 1;
            return true;
        }
        if (packet->kind == PACKET_TARGET) {
            packet->has_address = false;
        }
    }
    return speculation->unseen;
}

/* False if the queue is too long, and all of it waits on a P0 element. */
static bool make_room(Speculation *s)
{
    while (s->tail - s->head > MAX_QUEUE / 2 && !s->unseen &&
           !count_p0(s, &s->queue[s->head])) {
        walker_apply(s->walker, &s->queue[s->head++]);
    }
    if (s->head) {
        s->tail -= s->head;
        memmove(s->queue, s->queue + s->head, s->tail * sizeof(Packet));
        s->head = 0;
    }
    if (2 * s->tail >= s->capacity) {
        s->capacity = 2 * s->capacity + 16;
        s->queue = g_renew(Packet, s->queue, s->capacity);
    }
    return s->tail < MAX_QUEUE;
}

static bool enqueue(Speculation *speculation, const Packet *packet)
{
    Packet *last;

    if (speculation->head == speculation->tail) {
        speculation->head = speculation->tail = 0;
    }
    if (speculation->tail == speculation->capacity && !make_room(speculation)) {
        return false;
    }
    last = &speculation->queue[speculation->tail++];
    *last = *packet;
    last->kind = last->kind == PACKET_RESOLVE ? PACKET_ATOMS : last->kind;
    speculation->depth += count_p0(speculation, last);
    return true;
}

static bool resolve(Speculation *speculation, const Packet *packet)
{
    if (packet->commit > speculation->depth) {
        return false;
    }
    commit(speculation, packet->commit);
    if ((packet->kind != PACKET_RESOLVE || packet->atoms) &&
        !enqueue(speculation, packet)) {
        return false;
    }
    if (speculation->depth > speculation->max_depth) {
        commit(speculation, speculation->depth - speculation->max_depth);
    }
    if (packet->cancel > speculation->depth) {
        return false;
    }
    if (packet->cancel) {
        cancel(speculation, packet->cancel);
    }
    return !packet->mispredict || mispredict(speculation);
}

void speculation_add(Speculation *speculation, const Packet *packet)
{
    Flow *flow = speculation->walker->flow;

    if (!resolve(speculation, packet) && !flow->lost) {
        flow_lose_sync(flow, packet->offset, SL_LOSS_BAD_FLOW);
    }
}

void speculation_finish(Speculation *speculation, bool discarded)
{
    for (size_t i = speculation->head; i < speculation->tail; i++) {
        const Packet *packet = &speculation->queue[i];
        bool ends_transaction = packet->kind == PACKET_TRANSACTION &&
                                packet->value >= SL_TRANSACTION_COMMIT;

        if (is_independent(packet) ||
            (ends_transaction && !discarded && !speculation->depth)) {
            walker_apply(speculation->walker, packet);
        } else if (!discarded && (count_p0(speculation, packet) ||
                                  packet->kind == PACKET_TRACE_ON ||
                                  packet->kind == PACKET_EXCEPTION_RETURN)) {
            break;
        }
    }
    speculation_reset(speculation);
}
