/*
 * The packets of ETMv4 and ETE (Arm ARM, D5), with their compression undone
 *
 * Each function takes the byte after the header and returns the packet's end.
 * It may read MAX_PACKET_SIZE bytes, and marks nonsense as PACKET_BAD.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/native/packet.h"
#include "decoder/engine/engine.h"

#define MAX_PACKET_SIZE 48
#define ASYNC_ZEROS 11

#define EXCEPTION_RESET 0
#define EXCEPTION_TRANSACTION_FAILURE 0x18

#define ATOMS(n, bits) (1 << (n) | (bits))
/* Format 6: N + 3 E atoms, and then LAST. */
#define RUN(n, last) ATOMS((n) + 4, ((8 << (n)) - 1) | (last) << ((n) + 3))
#define RUNS_7(n, last)                                                        \
    RUN(n, last), RUN((n) + 1, last), RUN((n) + 2, last), RUN((n) + 3, last),  \
        RUN((n) + 4, last), RUN((n) + 5, last), RUN((n) + 6, last)
#define RUNS(last) RUNS_7(0, last), RUNS_7(7, last), RUNS_7(14, last)

/* clang-format off */
const uint32_t packet_atoms[] = {
    RUNS(1),                                                    /* c0 */
    ATOMS(5, 0x00), ATOMS(5, 0x0a), ATOMS(5, 0x15),             /* d5 */
    ATOMS(2, 0), ATOMS(2, 1), ATOMS(2, 2), ATOMS(2, 3),         /* d8 */
    ATOMS(4, 0xe), ATOMS(4, 0x0), ATOMS(4, 0xa), ATOMS(4, 0x5), /* dc */
    RUNS(0),                                                    /* e0 */
    ATOMS(5, 0x1e), ATOMS(1, 0), ATOMS(1, 1),                   /* f5 */
    ATOMS(3, 0), ATOMS(3, 1), ATOMS(3, 2), ATOMS(3, 3),         /* f8 */
    ATOMS(3, 4), ATOMS(3, 5), ATOMS(3, 6), ATOMS(3, 7),
};
/* clang-format on */

void parser_init(Parser *parser, const SlSource *source)
{
    unsigned vmid_size = bit_field(source->idr2, 10, 5);

    *parser = (Parser){
        .version = source_version(source),
        .vmid_size = vmid_size <= 4 ? vmid_size : 0,
        .context_id_size = bit_field(source->idr2, 5, 5) == 4 ? 4 : 0,
        .cycle_bits = 12 + bit_field(source->idr2, 25, 4),
        .max_speculation = source->idr8,
        .has_q = bit_field(source->idr0, 15, 2),
        /* TRCIDR0.COMMOPT means something only with TRCCCI. */
        .cycles_commit =
            !(bit_field(source->idr0, 29, 1) && bit_field(source->idr0, 7, 1)),
    };
}

static bool is_ete(const Parser *parser)
{
    return parser->version >= 0x50;
}

/* Groups of seven bits, lowest first. */
static const uint8_t *parse_number_field(const uint8_t *p, Packet *packet,
                                         uint32_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 32; shift += 7) {
        *value |= (uint32_t)(*p & 0x7f) << shift;
        if (!(*p++ & 0x80)) {
            return p;
        }
    }
    packet->kind = PACKET_BAD;
    return p;
}

static const uint8_t *parse_extension(const uint8_t *p, Packet *packet)
{
    size_t zeros = 1;

    if (*p) {
        packet->kind = *p == 3   ? PACKET_DISCARD
                       : *p == 5 ? PACKET_OVERFLOW
                                 : PACKET_BAD;
        return p + 1;
    }
    for (; zeros < ASYNC_ZEROS && !*p; p++) {
        zeros++;
    }
    packet->kind =
        zeros == ASYNC_ZEROS && *p == 0x80 ? PACKET_NOTHING : PACKET_BAD;
    return p + 1;
}

static const uint8_t *parse_trace_info(Parser *parser, const uint8_t *p,
                                       Packet *packet)
{
    enum {
        INFO,
        KEY,
        SPEC,
        CYCT,
        WNDW,
        N_SECTIONS
    };
    uint32_t present, sections[N_SECTIONS] = { 0 };

    packet->kind = PACKET_TRACE_INFO;
    p = parse_number_field(p, packet, &present);
    for (size_t i = 0; i < N_SECTIONS; i++) {
        if (present >> i & 1) {
            p = parse_number_field(p, packet, &sections[i]);
        }
    }
    packet->value = bit_field(sections[INFO], 6, 1); /* in a transaction */
    packet->count = sections[SPEC];
    memset(parser->history, 0, sizeof(parser->history));
    parser->timestamp = 0;
    parser->cycle_threshold = sections[CYCT];
    return p;
}

static const uint8_t *parse_timestamp(Parser *parser, uint8_t header,
                                      const uint8_t *p, Packet *packet)
{
    bool more = true;

    packet->kind = PACKET_TIMESTAMP;
    for (unsigned shift = 0; more; shift += 7, p++) {
        uint64_t mask = shift < 56 ? 0x7f : 0xff;

        parser->timestamp &= ~(mask << shift);
        parser->timestamp |= (*p & mask) << shift;
        more = *p & ~mask;
    }
    packet->value = parser->timestamp;
    if (header & 1) {
        p = parse_number_field(p, packet, &packet->count);
        packet->count = bit_field(packet->count, 0, parser->cycle_bits);
    }
    return p;
}

static const uint8_t *parse_exception(Parser *parser, const uint8_t *p,
                                      Packet *packet)
{
    static const uint8_t unknown_address[MAX_ADDRESS_SIZE];
    uint8_t info = *p++;

    packet->kind = PACKET_EXCEPTION;
    packet->count = bit_field(info, 1, 5);
    packet->is_target = (info & 0x41) == 0x40;
    if (info & 0x80) {
        packet->count |= bit_field(*p++, 0, 5) << 5;
    } else if (is_ete(parser) &&
               (packet->count == EXCEPTION_RESET ||
                packet->count == EXCEPTION_TRANSACTION_FAILURE)) {
        /* One more byte stands for an address, which counts as zero. */
        parser_address(parser, ADDRESS_64, unknown_address);
        packet->kind = packet->count ? PACKET_TRANSACTION : PACKET_RESET;
        packet->value = SL_TRANSACTION_FAIL;
        p++;
    }
    return p;
}

static const uint8_t *parse_cycles(const Parser *parser, uint8_t header,
                                   const uint8_t *p, Packet *packet)
{
    bool known = true;

    packet->kind = PACKET_CYCLES;
    if (header >= 0x10) {
        packet->count = header & 3;
        packet->commit = bit_field(header, 2, 2) + 1;
    } else if (header < 0x0e) {
        packet->count = *p & 0xf;
        packet->commit =
            (*p++ >> 4) + (header & 1 ? parser->max_speculation - 15 : 1);
    } else {
        known = !(header & 1);
        if (parser->cycles_commit) {
            p = parse_number_field(p, packet, &packet->commit);
        }
        if (known) {
            p = parse_number_field(p, packet, &packet->count);
        }
    }
    packet->count += known ? parser->cycle_threshold : 0;
    if (!parser->cycles_commit || !parser->max_speculation) {
        packet->commit = 0;
    }
    return p;
}

static const uint8_t *parse_resolution(uint8_t header, const uint8_t *p,
                                       Packet *packet)
{
    static const uint32_t atoms[] = { 0, ATOMS(1, 1), ATOMS(2, 3),
                                      ATOMS(1, 0) };

    packet->kind = PACKET_RESOLVE;
    packet->mispredict = header >= 0x2f;
    if (header < 0x30) {
        return parse_number_field(
            p, packet, header == 0x2d ? &packet->commit : &packet->cancel);
    }
    if (header < 0x38) {
        packet->atoms = atoms[header & 3];
        packet->cancel = header >= 0x34;
    } else {
        packet->atoms = atoms[header & 1];
        packet->cancel = bit_field(header, 1, 2) + 2;
    }
    return p;
}

static const uint8_t *parse_address(Parser *parser, unsigned form,
                                    const uint8_t *p, Packet *packet)
{
    p = parser_address(parser, form, p);
    packet->has_address = true;
    packet->address = parser->history[0];
    return p;
}

static const uint8_t *parse_context(const Parser *parser, const uint8_t *p,
                                    Packet *packet)
{
    packet->kind = PACKET_TARGET;
    packet->has_context = true;
    packet->context = *p++;
    packet->context &= parser->vmid_size ? 0xff : ~CONTEXT_HAS_VMID;
    packet->context &= parser->context_id_size ? 0xff : ~CONTEXT_HAS_ID;
    if (packet->context & CONTEXT_HAS_VMID) {
        packet->vmid = bit_field(load32(p), 0, 8 * parser->vmid_size);
        p += parser->vmid_size;
    }
    if (packet->context & CONTEXT_HAS_ID) {
        packet->context_id = load32(p);
        p += parser->context_id_size;
    }
    return p;
}

/* Its low four bits are those of a Target Address packet, or 0xc or 0xf. */
static const uint8_t *parse_q(Parser *parser, unsigned type, const uint8_t *p,
                              Packet *packet)
{
    int form = packet_address_form(0x90 | type);

    packet->kind = PACKET_Q;
    if (type == 0xf) {
        return p;
    }
    if (form >= 0 && (form & ~1) != ADDRESS_64) {
        p = parse_address(parser, form, p, packet);
    } else if (type != 0xc) {
        packet->kind = PACKET_BAD;
        return p;
    }
    return parse_number_field(p, packet, &packet->count);
}

static const uint8_t *parse_ete_only(Parser *parser, uint8_t header,
                                     const uint8_t *p, Packet *packet)
{
    if (header == 0x09 && parser->version >= 0x53) {
        packet->kind = PACKET_INSTRUMENTATION;
        packet->count = *p;
        packet->value = load64(p + 1);
        return p + 9;
    }
    if (header == 0x0a || header == 0x0b) {
        packet->kind = PACKET_TRANSACTION;
        packet->value =
            header == 0x0a ? SL_TRANSACTION_START : SL_TRANSACTION_COMMIT;
    } else if (header >= 0xb0 && header <= 0xb9 && header != 0xb3) {
        packet->kind = PACKET_SOURCE_ADDRESS;
        return parse_address(parser,
                             header < 0xb3 ? ADDRESS_MATCH + (header & 3)
                                           : header - 0xb4,
                             p, packet);
    }
    return p;
}

static const uint8_t *parse(Parser *parser, const uint8_t *p, Packet *packet)
{
    uint8_t header = *p++;

    switch (header) {
    case 0x00:
        return parse_extension(p, packet);
    case 0x01:
        return parse_trace_info(parser, p, packet);
    case 0x02 ... 0x03:
        return parse_timestamp(parser, header, p, packet);
    case 0x04:
        packet->kind = PACKET_TRACE_ON;
        return p;
    case 0x06:
        return parse_exception(parser, p, packet);
    case 0x07:
        packet->kind = is_ete(parser) ? PACKET_BAD : PACKET_EXCEPTION_RETURN;
        return p;
    case 0x0c ... 0x1f:
        return parse_cycles(parser, header, p, packet);
    case 0x2d ... 0x3f:
        return parse_resolution(header, p, packet);
    case 0x70:
        packet->kind = parser->version >= 0x43 ? PACKET_NOTHING : PACKET_BAD;
        return p;
    case 0x71 ... 0x7f:
        packet->kind = PACKET_EVENT;
        packet->value = header & 0xf;
        return p;
    case 0x80:
        packet->kind = PACKET_NOTHING;
        return p;
    case 0x81:
        return parse_context(parser, p, packet);
    case 0x82 ... 0x83:
        p = parse_address(parser, ADDRESS_32 + header - 0x82, p, packet);
        return parse_context(parser, p, packet);
    case 0x85 ... 0x86:
        p = parse_address(parser, ADDRESS_64 + header - 0x85, p, packet);
        return parse_context(parser, p, packet);
    case 0x88:
        packet->kind = parser->version >= 0x46 ? PACKET_MARKER : PACKET_BAD;
        return p;
    case 0x90 ... 0x9f:
        if (packet_address_form(header) < 0) {
            return p;
        }
        packet->kind = PACKET_TARGET;
        return parse_address(parser, packet_address_form(header), p, packet);
    case 0xa0 ... 0xaf:
        return parser->has_q ? parse_q(parser, header & 0xf, p, packet) : p;
    case FIRST_ATOM_HEADER ... 0xff:
        packet->kind = PACKET_ATOMS;
        packet->atoms = packet_atoms[header - FIRST_ATOM_HEADER];
        return p;
    default:
        return is_ete(parser) ? parse_ete_only(parser, header, p, packet) : p;
    }
}

/* Near the end, try it on copies of the parser and of the bytes. */
static size_t parse_last_bytes(Parser *parser, const uint8_t *bytes,
                               size_t size, Packet *packet)
{
    uint8_t padded[MAX_PACKET_SIZE] = { 0 };
    Parser trial = *parser;
    size_t used;

    memcpy(padded, bytes, size);
    used = parser_parse(&trial, padded, sizeof(padded), packet);
    if (used > size) {
        return 0;
    }
    *parser = trial;
    return used;
}

size_t parser_parse(Parser *parser, const uint8_t *bytes, size_t size,
                    Packet *packet)
{
    if (size < MAX_PACKET_SIZE) {
        return parse_last_bytes(parser, bytes, size, packet);
    }
    *packet = (Packet){ PACKET_BAD };
    return parse(parser, bytes, packet) - bytes;
}
