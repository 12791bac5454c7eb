/*
 * Atom packets, in their six formats.
 *
 * Long runs of E take format 6. All else is looked up nine atoms at a time, in
 * a table of the shortest way to send them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "protocol/etm-atoms.h"

/* Format 6 is this many E atoms, then one atom of either kind. */
#define RUN_MIN 3
#define RUN_MAX 23

EtmAtomPackets etm_atom_table[2 << ETM_TABLE_ATOMS];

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
    char text[ETM_TABLE_ATOMS + 1] = "";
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

/* Try each first packet, longest first; shorter tails are in the table. */
static EtmAtomPackets shortest_packets(unsigned atoms, unsigned count)
{
    EtmAtomPackets best = { .size = sizeof(best.bytes) + 1 };

    for (unsigned rest = 0; rest < count; rest++) {
        uint8_t first = single_packet(atoms >> rest, count - rest);
        const EtmAtomPackets *tail = etm_look_up_atoms(atoms, rest);

        if (first && tail->size + 1 < best.size) {
            best = (EtmAtomPackets){ { first, tail->bytes[0], tail->bytes[1] },
                                     tail->size + 1 };
        }
    }
    return best;
}

static void __attribute__((constructor)) fill_table(void)
{
    for (unsigned count = 1; count <= ETM_TABLE_ATOMS; count++) {
        for (unsigned atoms = 0; atoms < 1U << count; atoms++) {
            etm_atom_table[1 << count | atoms] = shortest_packets(atoms, count);
        }
    }
}

uint8_t *etm_put_many_atoms(uint8_t *out, uint64_t atoms, unsigned count)
{
    while (count > ETM_TABLE_ATOMS) {
        /* The last atom cannot be part of the run: it ends the packet. */
        unsigned run = __builtin_clzll(~((atoms & ~1ULL) << (64 - count)));

        if (run >= ETM_TABLE_ATOMS) {
            run = run < RUN_MAX ? run : RUN_MAX;
            count -= run + 1;
            *out++ = run_packet(run, atoms >> count & 1);
        } else {
            count -= ETM_TABLE_ATOMS;
            out = etm_put_few_atoms(out, atoms >> count, ETM_TABLE_ATOMS);
        }
    }
    return etm_put_few_atoms(out, atoms, count);
}
