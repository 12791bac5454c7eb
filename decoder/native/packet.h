/*
 * The packets of ETMv4 and ETE (Arm ARM, D5), with their compression undone
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_NATIVE_PACKET_H
#define DECODER_NATIVE_PACKET_H

#include "decoder/util.h"

typedef enum PacketKind {
    PACKET_BAD,
    PACKET_NOTHING, /* A-sync, Ignore, or a context that says "as before" */
    PACKET_TRACE_INFO,
    PACKET_TRACE_ON,
    PACKET_ATOMS,
    PACKET_TARGET, /* an address, a context or both */
    PACKET_SOURCE_ADDRESS,
    PACKET_EXCEPTION, /* its address comes as the next packet */
    PACKET_Q,         /* likewise, unless it has one */
    PACKET_RESET,
    PACKET_EXCEPTION_RETURN,
    PACKET_TIMESTAMP,
    PACKET_MARKER,
    PACKET_CYCLES,
    PACKET_EVENT,
    PACKET_INSTRUMENTATION,
    PACKET_TRANSACTION,
    PACKET_RESOLVE, /* Commit, Cancel or Mispredict */
    PACKET_OVERFLOW,
    PACKET_DISCARD,
} PacketKind;

typedef struct Address {
    uint64_t value;
    bool thumb;
} Address;

/* The bits of a context's first byte. */
enum {
    CONTEXT_EL = 0x03,
    CONTEXT_NSE = 0x08,
    CONTEXT_AARCH64 = 0x10,
    CONTEXT_NS = 0x20,
    CONTEXT_HAS_VMID = 0x40,
    CONTEXT_HAS_ID = 0x80,
};

typedef struct Packet {
    uint8_t kind; /* PacketKind */
    bool has_address, has_context;
    uint8_t context; /* CONTEXT_* */
    bool is_target;  /* an exception's address is also a branch's target */
    bool mispredict;
    /* Oldest in bit 0, E set, and a further 1 above them. 0: none. */
    uint32_t atoms;
    /* Instructions, cycles, a level, a type, or the speculation depth. */
    uint32_t count;
    uint32_t commit, cancel;
    uint32_t vmid, context_id;
    uint64_t value;
    Address address;
    uint64_t offset;
} Packet;

typedef struct Parser {
    unsigned version; /* as source_version() */
    unsigned vmid_size, context_id_size, cycle_bits;
    uint32_t max_speculation;
    bool has_q, cycles_commit;

    /* Trace Info resets these. */
    Address history[3];
    uint64_t timestamp;
    uint32_t cycle_threshold;
} Parser;

void parser_init(Parser *parser, const SlSource *source);

/* Returns the packet's size, or 0, having changed nothing, if it is cut. */
size_t parser_parse(Parser *parser, const uint8_t *bytes, size_t size,
                    Packet *packet);

#define FIRST_ATOM_HEADER 0xc0

/* Packet.atoms for each header from FIRST_ATOM_HEADER up. */
extern const uint32_t packet_atoms[0x100 - FIRST_ATOM_HEADER];

/* The forms of an address. The low bit of each is IS, set for T32. */
typedef enum AddressForm {
    ADDRESS_SHORT = 0,
    ADDRESS_32 = 2,
    ADDRESS_64 = 4,
    ADDRESS_MATCH = 6, /* plus the index in the history */
} AddressForm;

#define MAX_ADDRESS_SIZE 8

/* Read the address at P into the history's first entry. Returns its end. */
static inline const uint8_t *parser_address(Parser *parser, unsigned form,
                                            const uint8_t *p)
{
    Address *history = parser->history, address = { 0, form & 1 };
    uint64_t raw = load64(p), mask;
    unsigned shift = address.thumb ? 1 : 2;

    if (form >= ADDRESS_MATCH) {
        address = history[form - ADDRESS_MATCH];
    } else if (form < ADDRESS_32) {
        bool more = raw & 0x80;

        mask = ((more ? UINT64_C(0x8000) : 0x80) << shift) - 1;
        raw = ((raw & 0x7f) | (raw & 0xff00) >> 1) << shift;
        address.value = (history[0].value & ~mask) | (raw & mask);
        p += 1 + more;
    } else {
        mask = form < ADDRESS_64 ? UINT32_MAX : UINT64_MAX;
        raw = (raw & ~UINT64_C(0xffff)) | (raw & 0x7f) << shift |
              ((raw & 0xff00) << (shift - 1) & 0xffff);
        address.value = (history[0].value & ~mask) | (raw & mask);
        p += form < ADDRESS_64 ? 4 : 8;
    }
    history[2] = history[1];
    history[1] = history[0];
    history[0] = address;
    return p;
}

/* The form of a Target Address packet with no context, or -1. */
static inline int packet_address_form(uint8_t header)
{
    static const int8_t forms[16] = {
        ADDRESS_MATCH,
        ADDRESS_MATCH + 1,
        ADDRESS_MATCH + 2,
        -1,
        -1,
        ADDRESS_SHORT,
        ADDRESS_SHORT + 1,
        -1,
        -1,
        -1,
        ADDRESS_32,
        ADDRESS_32 + 1,
        -1,
        ADDRESS_64,
        ADDRESS_64 + 1,
        -1,
    };

    return header >> 4 == 9 ? forms[header & 0xf] : -1;
}

#endif
