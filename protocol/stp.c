/*
 * The STPv2 encoder. Packets are strings of nibbles, most significant first,
 * and a byte holds its first nibble in the low half.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "protocol/stp.h"

enum {
    OP_M8 = 0x1,
    OP_C8 = 0x3,
    OP_D8 = 0x4, /* This and the other D8s are followed by D16, D32 and D64. */
    OP_D8MTS = 0x8,
    OP_FLAG_TS = 0xe,
    OP_C16 = 0xf3,
    OP_D8TS = 0xf4,
    OP_D8M = 0xf8,
    OP_FLAG = 0xfe,
    OP_VERSION = 0xf00,
    OP_TRIG = 0xf06,
    OP_TRIG_TS = 0xf07,
};

#define ASYNC_NIBBLES 21
#define VERSION_NATURAL_TIMESTAMPS 3

typedef struct Nibbles {
    uint8_t *out;
    size_t count;
} Nibbles;

static void put(Nibbles *n, uint64_t value, unsigned count)
{
    while (count--) {
        uint8_t nibble = value >> (count * 4) & 0xf;
        uint8_t *byte = &n->out[n->count / 2];

        *byte = n->count++ % 2 ? *byte | nibble << 4 : nibble;
    }
}

static unsigned significant_nibbles(uint64_t value)
{
    return (67 - __builtin_clzll(value | 1)) / 4;
}

static void put_opcode(Nibbles *n, unsigned opcode)
{
    put(n, opcode, significant_nibbles(opcode));
}

/* The zero nibble that put() leaves in an odd last byte is a NULL packet. */
static size_t finish(const Nibbles *n)
{
    return (n->count + 1) / 2;
}

static void put_timestamp(StpEncoder *e, Nibbles *n, uint64_t timestamp)
{
    unsigned count =
        e->timestamp_known ? significant_nibbles(timestamp ^ e->timestamp) : 16;

    /* Lengths 13 and 14 stand for 14 and 16 nibbles. */
    if (count > 12) {
        count += count % 2;
        put(n, count / 2 + 6, 1);
    } else {
        put(n, count, 1);
    }
    put(n, timestamp, count);
    e->timestamp = timestamp;
    e->timestamp_known = true;
}

static void put_origin(StpEncoder *e, Nibbles *n, const StpMessage *m)
{
    if (!e->master_known || m->master != e->master) {
        put_opcode(n, OP_M8);
        put(n, m->master, 2);
        e->master = m->master;
        e->master_known = true;
        e->channel = 0;
    }
    if (m->channel != e->channel) {
        bool wide = (m->channel ^ e->channel) > UINT8_MAX;

        put_opcode(n, wide ? OP_C16 : OP_C8);
        put(n, m->channel, wide ? 4 : 2);
        e->channel = m->channel;
    }
}

size_t stp_sync(StpEncoder *e, uint8_t *out)
{
    Nibbles n = { out };

    *e = (StpEncoder){};
    while (n.count < ASYNC_NIBBLES) {
        put(&n, 0xf, 1);
    }
    put(&n, 0, 1);
    put_opcode(&n, OP_VERSION);
    put(&n, VERSION_NATURAL_TIMESTAMPS, 1);
    return finish(&n);
}

size_t stp_encode(StpEncoder *e, const StpMessage *message, uint8_t *out)
{
    static const unsigned data_opcodes[2][2] = {
        { OP_D8, OP_D8TS },
        { OP_D8M, OP_D8MTS },
    };
    Nibbles n = { out };

    put_origin(e, &n, message);
    switch (message->kind) {
    case STP_DATA:
        put_opcode(&n, data_opcodes[message->marked][message->timestamped] +
                           __builtin_ctz(message->size));
        put(&n, message->value, message->size * 2);
        break;
    case STP_FLAG:
        put_opcode(&n, message->timestamped ? OP_FLAG_TS : OP_FLAG);
        break;
    case STP_TRIGGER:
        put_opcode(&n, message->timestamped ? OP_TRIG_TS : OP_TRIG);
        put(&n, message->value, 2);
        break;
    }
    if (message->timestamped) {
        put_timestamp(e, &n, message->timestamp);
    }
    return finish(&n);
}
