/*
 * The native engine against OpenCSD, on random code with random trace
 *
 * And on its own, where OpenCSD 1.5.5 departs from the architecture.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/native/insn.h"
#include "protocol/etm-flow.h"
#include "tests/unit/decoder-common.h"

#define CODE_WORDS 0x4000
#define ROUNDS 24

typedef struct Random {
    GRand *rand;
    uint32_t code[CODE_WORDS];
    GByteArray *trace;
} Random;

#define PUT(r, ...)                                                            \
    g_byte_array_append((r)->trace, (const uint8_t[]){ __VA_ARGS__ },          \
                        sizeof((const uint8_t[]){ __VA_ARGS__ }))

static unsigned below(Random *r, unsigned limit)
{
    return g_rand_int_range(r->rand, 0, limit);
}

static SlRecording *open_raw(const void *code, size_t code_size,
                             const void *trace, size_t size,
                             const char *registers)
{
    save("code", code, code_size);
    save("trace", trace, size);
    return open_recording("trace", &(SlOpenOptions){
                                       .images = LIST("code@0"),
                                       .registers = LIST(registers),
                                       .framing = "none",
                                   });
}

/* Near misses of P0 instructions, with short offsets so that code is found. */
static uint32_t random_opcode(Random *r, SlIsa isa)
{
    static const uint32_t samples[][16] = {
        [SL_ISA_A64] = { 0x54000101, 0x34000100, 0x14000010, 0x97fffff0,
                         0x36000100, 0xd65f03c0, 0xd61f0000, 0xd63f0000,
                         0xd65f0bff, 0x5500001f, 0xd71f0800, 0xd69f03e0,
                         0xd5033fdf, 0xd503207f, 0xd5031000, 0xd5233060 },
        [SL_ISA_A32] = { 0xfa000010, 0xf8100a00, 0xf57ff06f, 0x1a000010,
                         0xebfffff0, 0xe12fff1e, 0xe12fff30, 0xe8bd8010,
                         0xe49df004, 0xe79ff100, 0xe1a0f00e, 0xe320f003,
                         0xee070f95, 0xe129f000, 0xe350f000, 0xe25ef004 },
        [SL_ISA_T32] = { 0xe008d108, 0x4770b108, 0xbd104780, 0x448746f7,
                         0xbf20bf30, 0xf810f000, 0xb810f000, 0xe810f000,
                         0x8010f040, 0x8f04f3de, 0x8f6ff3bf, 0xf000e8d0,
                         0x8010e8bd, 0xfb04f85d, 0xf000f8d0, 0x8003f3af },
    };
    uint32_t opcode = samples[isa][below(r, 16)];

    for (unsigned flips = below(r, 4); flips; flips--) {
        opcode ^= 1U << below(r, 32);
    }
    return below(r, 3) ? g_rand_int(r->rand) : opcode;
}

/* The thirds of the code are A64, A32 and T32. */
static SlIsa isa_at(uint64_t address)
{
    return address * 3 / (4 * CODE_WORDS);
}

static void make_code(Random *r)
{
    for (size_t i = 0; i < CODE_WORDS; i++) {
        uint32_t opcode;

        /* OpenCSD misses CB<cc> and A32's ERET, and takes an MCR2 for ISB. */
        do {
            opcode = random_opcode(r, isa_at(4 * i));
        } while ((opcode & 0x7e000000) == 0x74000000 ||
                 (opcode & 0x0fffffff) == 0x0160006e ||
                 (opcode & 0xffff0fff) == 0xfe070f95);
        r->code[i] = opcode;
    }
}

static uint64_t random_address(Random *r, bool aarch64)
{
    uint64_t address;

    do {
        address = 4 * below(r, CODE_WORDS);
    } while ((isa_at(address) == SL_ISA_A64) != aarch64);
    return address | (isa_at(address) == SL_ISA_T32 ? ETM_ADDRESS_T32 : 0);
}

static uint64_t count_up(void *opaque)
{
    Random *r = opaque;

    return 1 + 1000 * (uint64_t)r->trace->len;
}

static void drain(Random *r, EtmFlow *flow)
{
    size_t size;
    const uint8_t *bytes = etm_flow_take(flow, &size);

    g_byte_array_append(r->trace, bytes, size);
}

static uint64_t change_context(Random *r, EtmFlow *flow)
{
    EtmContext context = { below(r, 4), below(r, 4), below(r, 3), below(r, 2),
                           true };

    etm_flow_set_context(flow, &context);
    return random_address(r, context.aarch64);
}

/* Run one instruction, or take an exception. Returns where that leads. */
static uint64_t step(Random *r, EtmFlow *flow, uint64_t pc, GArray *links)
{
    bool thumb = pc & ETM_ADDRESS_T32, aarch64 = flow->context.aarch64;
    SlIsa isa = aarch64 ? SL_ISA_A64 : thumb ? SL_ISA_T32 : SL_ISA_A32;
    uint64_t address = pc - thumb, next, target;
    unsigned p0 = below(r, 3) ? ETM_P0_TAKEN : 0;
    uint32_t opcode;
    Insn insn;

    if (address > sizeof(r->code) - 4 || !below(r, 200)) {
        etm_flow_exception(flow, ETM_EXCEPTION_IRQ, pc);
        target = change_context(r, flow);
        etm_flow_jump(flow, target);
        g_array_set_size(links, 0);
        return target;
    }
    memcpy(&opcode, (uint8_t *)r->code + address, 4);
    insn = insn_decode(isa, opcode, address, true);
    target = next = pc + insn_size(&insn);
    if (insn.class == SL_INSN_OTHER) {
        return next;
    }
    if (p0 && insn_is_direct(insn.class)) {
        target = insn.target | (insn.target_isa == SL_ISA_T32);
    } else if (p0 && insn_is_indirect(insn.class)) {
        p0 |= ETM_P0_INDIRECT;
        target = random_address(r, aarch64);
        if (links->len && below(r, 4)) {
            target = g_array_index(links, uint64_t, links->len - 1);
            g_array_set_size(links, links->len - 1);
        }
    }
    if (p0 && insn_links(insn.class)) {
        p0 |= ETM_P0_LINK;
        g_array_append_val(links, next);
    }
    etm_flow_count_cycles(flow, below(r, 20));
    etm_flow_branch(flow, p0, target, next);
    return target;
}

static void test_encoder(void)
{
    g_autofree Random *r = g_new0(Random, 1);
    g_autofree EtmFlow *flow = g_new(EtmFlow, 1);

    for (unsigned round = 0; round < ROUNDS; round++) {
        g_autoptr(GRand) rand = r->rand = g_rand_new_with_seed(round);
        g_autoptr(GByteArray) trace = r->trace = g_byte_array_new();
        g_autoptr(GArray) links = g_array_new(false, false, sizeof(uint64_t));
        EtmFlowConfig config = { .ete = round & 1,
                                 .return_stack = round & 2,
                                 .timestamps = true,
                                 .ids = { 4, 4 },
                                 .sync_period = 256,
                                 .cycle_threshold = round & 4 ? 16 : 0,
                                 .cycle_limit = 4095,
                                 .now = count_up,
                                 .opaque = r };
        g_autofree char *registers = g_strdup_printf(
            "%s,TRCIDR0=0x2801cea1,TRCIDR2=0xd0001088,TRCCONFIGR=%#x",
            config.ete ? "TRCDEVARCH=0x47705a13" : "TRCIDR1=0x4100f443",
            0x8c0 | config.return_stack << 12 | (round & 4) << 2);
        g_autoptr(SlRecording) recording = NULL;
        g_autofree char *summary = NULL;
        uint64_t pc;

        make_code(r);
        etm_flow_init(flow, &config);
        pc = change_context(r, flow);
        etm_flow_start(flow, pc);
        for (unsigned i = 0; i < 60000; i++) {
            pc = step(r, flow, pc, links);
            drain(r, flow);
        }
        etm_flow_flush(flow);
        drain(r, flow);
        recording = open_raw(r->code, sizeof(r->code), trace->data, trace->len,
                             registers);
        g_assert_cmpuint(assert_engines_agree(recording), >, 3000);
        summary = report_text(recording, (SlReportOptions){ .json = true });
        assert_has(summary, "\"problems\" : []");
    }
}

static void put_address(Random *r, uint8_t header)
{
    unsigned address = random_address(r, true);

    PUT(r, header, ADDRESS_BYTES(address));
}

/* Returns the number of unresolved P0 elements. */
static unsigned put_speculation(Random *r, unsigned depth)
{
    unsigned n = below(r, depth + 1);

    switch (below(r, 5)) {
    case 0:
        PUT(r, 0x2d, n);
        return depth - n;
    case 1:
        PUT(r, 0x2e, n);
        return depth - n;
    case 2:
        PUT(r, 0x31 + below(r, 2) * 2);
        return depth + 1;
    case 3:
        PUT(r, 0xd8 + below(r, 4), 0x34);
        return depth + 1;
    default:
        PUT(r, 0xf8 + below(r, 8), 0x38);
        return depth + 1;
    }
}

/* Packets that the encoder never sends, in any order that is well formed. */
static void put_packets(Random *r, bool speculates)
{
    unsigned depth = 0;

    PUT(r, START(0), ATOM_N);
    for (unsigned i = 0; i < 20000; i++) {
        unsigned choice = below(r, 16);

        put_address(r, 0x9a);
        if (choice < 8) {
            PUT(r, 0xf8 + below(r, 8));
            depth += 3;
        } else if (choice == 8) {
            PUT(r, 0x0a, 0x0b, 0x71 + below(r, 15), TIMESTAMP(below(r, 128)),
                0x88);
        } else if (choice == 9) {
            PUT(r, 0x06, 0x31, 0x70, TRACE_ON, 0x09, 1, 2, 3, 4, 5, 6, 7, 8, 9);
        } else if (speculates) {
            depth = put_speculation(r, MIN(depth, 16));
        } else if (choice < 13) {
            put_address(r, 0xaa);
            PUT(r, below(r, 6));
        } else {
            put_address(r, 0xb6);
        }
    }
}

static void test_packets(void)
{
    g_autofree Random *r = g_new0(Random, 1);

    for (unsigned round = 0; round < 4; round++) {
        g_autoptr(GRand) rand = r->rand = g_rand_new_with_seed(round);
        g_autoptr(GByteArray) trace = r->trace = g_byte_array_new();
        g_autofree char *registers = g_strdup_printf(
            "TRCDEVARCH=0x47735a13,TRCIDR0=0x6881cea1,TRCIDR2=0xd0001088,"
            "TRCCONFIGR=0x800,TRCIDR8=%d",
            round & 1 ? 20 : 0);
        g_autoptr(SlRecording) recording = NULL;

        make_code(r);
        put_packets(r, round & 1);
        recording = open_raw(r->code, sizeof(r->code), trace->data, trace->len,
                             registers);
        g_assert_cmpuint(assert_engines_agree(recording), >, 10000);
    }
}

/* Each case decodes TRACE over one piece of code. */
static void check(const char *registers, const uint8_t *trace, size_t size,
                  bool engines_agree, const char *expected)
{
    static const uint32_t code[] = {
        NOP, B_NE(2), NOP, 0xf4023fc1 /* CBGT to 4 */, RET, NOP,
    };
    g_autofree char *all =
        g_strconcat(registers, "," ETE_REGISTERS ",TRCCONFIGR=0", NULL);
    g_autoptr(SlRecording) recording =
        open_raw(code, sizeof(code), trace, size, all);
    g_autofree char *text = describe_stream(recording, 0);

    g_assert_cmpstr(text, ==, expected);
    if (engines_agree) {
        assert_engines_agree(recording);
    }
}

#define CHECK(registers, agree, expected, ...)                                 \
    check(registers, (const uint8_t[]){ __VA_ARGS__ },                         \
          sizeof((const uint8_t[]){ __VA_ARGS__ }), agree, expected)

static void test_damage(void)
{
    CHECK("", true, "skipped 2 bytes; 0-8; ", 0x70, 0x70, 0xff, 0x12, START(0),
          ATOM_N);
    CHECK("", true, "0-8; sync lost: bad packet; skipped 1 bytes; 10-14; ",
          START(0), ATOM_N, 0x08, ATOM_E, START(0x10), ATOM_E);
    CHECK("", true, "0-8; sync lost: trace unit overflow; 10-14; ", START(0),
          ATOM_N, 0x00, 0x05, START(0x10), ATOM_E);
    CHECK("", true, "0-8; sync lost: packet cut by the end of the buffer; ",
          START(0), ATOM_N, 0x9a, 0x01);
    CHECK("", true, "10-14; no code at 100; 0-8; ", START(0x10), ATOM_E,
          ADDRESS(0x100), ATOM_E, ATOM_E, ADDRESS(0), ATOM_N);
    CHECK("TRCCONFIGR=0x1000", true,
          "10-14; sync lost: packets out of sequence; ", START(0x10), ATOM_E,
          ATOM_E);
}

static void test_beyond_opencsd(void)
{
    CHECK("", false, "8-10; 4-8; ", START(8), ATOM_E, ATOM_N);
    CHECK("", false, "0-8; exception 0 (reset); 10-14; ", START(0), ATOM_N,
          0x06, 0x01, 0x70, ADDRESS(0x10), ATOM_E);
    /* The return's target is owed, so nothing is known to have run. */
    CHECK("", false, "0-8; 8-10; 10-14; exception 14 (IRQ) at 18; ", START(0),
          ATOM_N, ATOM_N, ATOM_E, EXCEPTION(14, 0x18));
    /* A cycle count commits one element. */
    CHECK("TRCIDR8=8,TRCIDR0=0x0801cea1", false, "0-8; cycles 0; ", START(0),
          ATOM_N, ATOM_N, 0x10, 0x2e, 1);
    /* Two elements were in flight at the sync, and are the first to commit. */
    CHECK("TRCIDR8=8", false, "0-8; ", 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80,
          0x01, 0x04, 2, ADDRESS_AT_EL(0, 0), ATOM_N, ATOM_N, 0x2d, 3);
}

static bool return_at_once(void *opaque, const SlThread *thread,
                           uint64_t address, uint32_t *opcode, bool found)
{
    *opcode = ++*(unsigned *)opaque == 3 ? RET : *opcode;
    return found;
}

static void test_hook(void)
{
    static const uint32_t code[] = { NOP, B(-1) };
    static const uint8_t trace[] = { START(0), ATOM_E, ATOM_E };
    g_autoptr(SlRecording) recording =
        open_raw(code, sizeof(code), trace, sizeof(trace),
                 ETE_REGISTERS ",TRCCONFIGR=0");
    size_t n;
    const SlChunk *chunk = sl_recording_streams(recording, &n)[0].chunks;

    for (SlEngine engine = SL_ENGINE_NATIVE; engine <= SL_ENGINE_OPENCSD;
         engine++) {
        g_autoptr(SlDecoder) decoder = sl_decoder_new(recording, engine);
        const SlElement *elements;
        unsigned reads = 0;

        sl_decoder_set_hook(decoder, return_at_once, &reads);
        g_assert_true(sl_decoder_start(decoder, chunk, NULL));
        do {
            n = sl_decoder_next(decoder, &elements);
        } while (elements[n - 1].kind != SL_ELEMENT_RANGE);
        g_assert_cmpuint(reads, ==, 2);
        g_assert_cmpuint(sl_decoder_next(decoder, &elements), ==, 1);
        g_assert_cmpuint(elements[0].last, ==, SL_INSN_RETURN);
    }
}

int main(int argc, char **argv)
{
    decoder_test_init(&argc, &argv);
    add_test("/engines/random-flow", test_encoder);
    add_test("/engines/random-packets", test_packets);
    add_test("/engines/damage", test_damage);
    add_test("/engines/beyond-opencsd", test_beyond_opencsd);
    add_test("/engines/hook", test_hook);
    return g_test_run();
}
