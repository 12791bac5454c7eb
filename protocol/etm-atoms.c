/*
 * Atom packets, in their six formats.
 *
 * Long runs of E take format 6. All else is looked up nine atoms at a time, in
 * a table of the shortest way to send them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>

#include "protocol/etm-packet.h"

#define TABLE_ATOMS 9

/* Format 6 is this many E atoms, then one atom of either kind. */
#define RUN_MIN 3
#define RUN_MAX 23

typedef struct Packets {
    uint8_t bytes[3];
    uint8_t size;
} Packets;

/* Indexed by the atoms, with a 1 above them that gives their number. */
static Packets table[2 << TABLE_ATOMS];

static uint8_t run_packet(unsigned run, bool last_is_e)
{
    return (last_is_e ? 0xc0 : 0xe0) | (run - RUN_MIN);
}

/* The packet that holds exactly these atoms, or 0 if none does. */
static uint8_t single_packet(unsigned atoms, unsigned count)
{
    static const uint8_t formats_1_to_3[] = { 0, 0xf6, 0xd8, 0xf8 };
    static const struct {
        const char *atoms;
        uint8_t packet;
    } formats_4_and_5[] = {
        { "NEEE", 0xdc },  { "NNNN", 0xdd },  { "NENE", 0xde },
        { "ENEN", 0xdf },  { "NEEEE", 0xf5 }, { "NNNNN", 0xd5 },
        { "NENEN", 0xd6 }, { "ENENE", 0xd7 },
    };
    char text[TABLE_ATOMS + 1] = "";
    unsigned oldest_lowest = 0;

    for (unsigned i = 0; i < count; i++) {
        bool taken = atoms >> (count - 1 - i) & 1;

        text[i] = taken ? 'E' : 'N';
        oldest_lowest |= taken << i;
    }
    if (count <= 3) {
        return formats_1_to_3[count] | oldest_lowest;
    }
    if (strspn(text, "E") >= count - 1) {
        return run_packet(count - 1, atoms & 1);
    }
    for (size_t i = 0; i < sizeof(formats_4_and_5) / sizeof(*formats_4_and_5);
         i++) {
        if (!strcmp(text, formats_4_and_5[i].atoms)) {
            return formats_4_and_5[i].packet;
        }
    }
    return 0;
}

static const Packets *look_up(uint64_t atoms, unsigned count)
{
    return &table[1 << count | (atoms & ((1 << count) - 1))];
}

/* Try each first packet, longest first; shorter tails are in the table. */
static Packets shortest_packets(unsigned atoms, unsigned count)
{
    Packets best = { .size = sizeof(best.bytes) + 1 };

    for (unsigned rest = 0; rest < count; rest++) {
        uint8_t first = single_packet(atoms >> rest, count - rest);
        const Packets *tail = look_up(atoms, rest);

        if (first && tail->size + 1 < best.size) {
            best = (Packets){ { first, tail->bytes[0], tail->bytes[1] },
                              tail->size + 1 };
        }
    }
    return best;
}

static void __attribute__((constructor)) fill_table(void)
{
    for (unsigned count = 1; count <= TABLE_ATOMS; count++) {
        for (unsigned atoms = 0; atoms < 1U << count; atoms++) {
            table[1 << count | atoms] = shortest_packets(atoms, count);
        }
    }
}

static uint8_t *put_packets(uint8_t *out, const Packets *packets)
{
    memcpy(out, packets, sizeof(*packets));
    return out + packets->size;
}

void etm_write_atoms(EtmWriter *w, uint64_t atoms, unsigned count)
{
    uint8_t *out = w->out;

    while (count > TABLE_ATOMS) {
        /* The last atom cannot be part of the run: it ends the packet. */
        unsigned run = __builtin_clzll(~((atoms & ~1ULL) << (64 - count)));

        if (run >= TABLE_ATOMS) {
            run = run < RUN_MAX ? run : RUN_MAX;
            count -= run + 1;
            *out++ = run_packet(run, atoms >> count & 1);
        } else {
            count -= TABLE_ATOMS;
            out = put_packets(out, look_up(atoms >> count, TABLE_ATOMS));
        }
    }
    w->out = put_packets(out, look_up(atoms, count));
}
