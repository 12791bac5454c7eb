/*
 * Atom packets. The usual case is inline: see etm-atoms.c for the rest.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef PROTOCOL_ETM_ATOMS_H
#define PROTOCOL_ETM_ATOMS_H

#include "protocol/etm-packet.h"

#define ETM_TABLE_ATOMS 9

/* The most that one call takes: a multiple of the above that fits a word. */
#define ETM_MANY_ATOMS 63

typedef struct EtmAtomPackets {
    uint8_t bytes[3];
    uint8_t size;
} EtmAtomPackets;

/* Indexed by the atoms, with a 1 above them that gives their number. */
extern EtmAtomPackets etm_atom_table[2 << ETM_TABLE_ATOMS];

static inline const EtmAtomPackets *etm_look_up_atoms(uint64_t atoms,
                                                      unsigned count)
{
    return &etm_atom_table[1 << count | (atoms & ((1 << count) - 1))];
}

static inline uint8_t *etm_put_few_atoms(uint8_t *out, uint64_t atoms,
                                         unsigned count)
{
    EtmAtomPackets packets = *etm_look_up_atoms(atoms, count);

    memcpy(out, &packets, sizeof(packets));
    return out + packets.size;
}

uint8_t *etm_put_many_atoms(uint8_t *out, uint64_t atoms, unsigned count);

/* The low @count bits of @atoms, oldest first from the top; 1 is E. */
static inline void etm_write_atoms(EtmWriter *w, uint64_t atoms, unsigned count)
{
    w->out = count <= ETM_TABLE_ATOMS
                 ? etm_put_few_atoms(w->out, atoms, count)
                 : etm_put_many_atoms(w->out, atoms, count);
}

#endif
