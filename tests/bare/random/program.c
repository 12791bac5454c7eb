/*
 * Random functions that branch on a pseudo-random register, loop, call the
 * functions of the tier below, and take every kind of synchronous exception.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>

#include "tests/bare/random/program.h"

#define TIERS 3
#define FUNCTIONS 6

/* The longest form of a jump, in bytes. */
#define JUMP_SLOT 20

enum {
    EQ,
    NE,
    ALWAYS = 14
};

typedef enum Isa {
    A64,
    A32,
    T32
} Isa;

typedef struct Generator {
    Program *p;
    GRand *rand;
    bool pointer_auth;
    Isa isa;
    unsigned tier;
    /* By execution state and tier. T32 functions have odd addresses. */
    uint32_t functions[2][TIERS][FUNCTIONS];
} Generator;

void put16(Program *p, uint16_t value)
{
    g_assert_cmpuint(p->at - PAYLOAD, <, PAYLOAD_SIZE);
    p->image[p->at++ - PAYLOAD] = value;
    p->image[p->at++ - PAYLOAD] = value >> 8;
}

void put32(Program *p, uint32_t value)
{
    put16(p, value);
    put16(p, value >> 16);
}

void set_header(Program *p, unsigned offset, uint32_t value)
{
    value = GUINT32_TO_LE(value);
    memcpy(p->image + offset, &value, sizeof(value));
}

static unsigned pick(Generator *g, unsigned n)
{
    return g_rand_int_range(g->rand, 0, n);
}

/* A T32 encoding above 0xffff is two halfwords, the first on top. */
static void emit(Generator *g, uint32_t encoding)
{
    if (g->isa != T32) {
        put32(g->p, encoding);
        return;
    }
    if (encoding > 0xffff) {
        put16(g->p, encoding >> 16);
    }
    put16(g->p, encoding);
}

static void emit_for(Generator *g, uint32_t a64, uint32_t a32, uint32_t t32)
{
    emit(g, g->isa == A64 ? a64 : g->isa == A32 ? a32 : t32);
}

static void nop(Generator *g)
{
    emit_for(g, 0xd503201f, 0xe320f000, 0xbf00);
}

/* An AArch32 instruction, given with no condition, that runs under @cond. */
static void emit_if(Generator *g, unsigned cond, uint32_t a32, uint32_t t32)
{
    if (g->isa == T32 && cond != ALWAYS) {
        emit(g, 0xbf08 | cond << 4);
    }
    emit_for(g, 0, cond << 28 | a32, t32);
}

static void move(Generator *g, unsigned to, unsigned from)
{
    emit_for(g, 0xaa0003e0 | from << 16 | to, 0xe1a00000 | to << 12 | from,
             0x4600 | (to & 8) << 4 | from << 3 | (to & 7));
}

/* Set the low (0) or high (1) half of a register. */
static void move_half(Generator *g, unsigned to, unsigned high, uint32_t v)
{
    emit_for(g, (high ? 0x72a00000 : 0x52800000) | v << 5 | to,
             0xe3000000 | high << 22 | (v & 0xf000) << 4 | to << 12 |
                 (v & 0xfff),
             0xf2400000 | high << 23 | (v & 0xf000) << 4 | (v & 0x800) << 15 |
                 (v & 0x700) << 4 | to << 8 | (v & 0xff));
}

static void load_r0(Generator *g, uint32_t value)
{
    move_half(g, 0, 0, value & 0xffff);
    move_half(g, 0, 1, value >> 16);
}

/* Stir REG_RANDOM, and set the flags from it. */
static void stir(Generator *g)
{
    emit_for(g, 0x4ac41c84, 0xe02443e4, 0xea8414f4);
    emit_for(g, 0x2b050084, 0xe0944005, 0x1964);
}

/* The offset fields of T32's B.W, BL and BLX. */
static uint32_t t32_offset(int32_t offset)
{
    uint32_t sign = offset < 0;

    return sign << 26 | (offset >> 12 & 0x3ff) << 16 |
           (!(offset >> 23 & 1) ^ sign) << 13 |
           (!(offset >> 22 & 1) ^ sign) << 11 | (offset >> 1 & 0x7ff);
}

static void jump_a64(Generator *g, unsigned cond, uint32_t target, bool any)
{
    uint32_t words = (int32_t)(target - g->p->at) / 4;

    if (cond == ALWAYS && pick(g, 2)) {
        load_r0(g, target);
        emit(g, g->pointer_auth && pick(g, 2) ? 0xd61f081f : 0xd61f0000);
    } else if (cond == ALWAYS) {
        emit(g, 0x14000000 | (words & 0x3ffffff));
    } else if (any && !pick(g, 6)) {
        emit(g, 0x34000000 | pick(g, 2) << 24 | (words & 0x7ffff) << 5 |
                    REG_RANDOM);
    } else if (any && words < 0x2000 && !pick(g, 3)) {
        emit(g, 0x36000000 | pick(g, 64) << 19 | words << 5 | REG_RANDOM);
    } else {
        emit(g, 0x54000000 | (words & 0x7ffff) << 5 | cond);
    }
}

/* The ways in which AArch32 code can write a register to the PC. */
static void jump_to_r0(Generator *g, unsigned cond)
{
    switch (pick(g, 6)) {
    case 0: /* bx r0 */
        emit_if(g, cond, 0x012fff10, 0x4700);
        break;
    case 1: /* mov pc, r0 */
        emit_if(g, cond, 0x01a0f000, 0x4687);
        break;
    case 2: /* bxj r0 */
        emit_if(g, cond, 0x012fff20, 0xf3c08f00);
        break;
    case 3: /* str r0, [r2]; ldr pc, [r2] */
        emit_for(g, 0, 0xe5820000, 0x6010);
        emit_if(g, cond, 0x0592f000, 0xf8d2f000);
        break;
    case 4: /* str r0, [r2, 4]; ldm r2, {r0, pc} */
        emit_for(g, 0, 0xe5820004, 0x6050);
        emit_if(g, cond, 0x08928001, 0xe8928001);
        break;
    default: /* add pc, r0, 0; or push {r0}; pop {pc} */
        if (g->isa == T32 && cond == ALWAYS) {
            emit(g, 0xb401);
        }
        emit_if(g, cond, 0x0280f000, cond == ALWAYS ? 0xbd00 : 0x4700);
    }
}

static void jump_t32(Generator *g, unsigned cond, uint32_t target, bool any)
{
    int32_t offset = target - (g->p->at + 4);

    if (any && offset < 128 && !pick(g, 4)) { /* cbz, cbnz */
        emit(g, 0xb100 | pick(g, 2) << 11 | (offset & 0x40) << 3 |
                    (offset & 0x3e) << 2 | REG_RANDOM);
    } else if (any && !pick(g, 6)) { /* tbh or tbb [pc, r0], with r0 = 0 */
        move_half(g, 0, 0, 0);
        emit(g, offset < 500 ? 0xe8dff000 : 0xe8dff010);
        put16(g->p, (target - g->p->at) / 2);
    } else if (any && !pick(g, 6)) { /* add pc, r0 */
        move_half(g, 0, 0, offset - 4);
        emit(g, 0x4487);
    } else if (cond != ALWAYS && offset >= -256 && offset < 256) {
        emit(g, 0xd000 | cond << 8 | (offset >> 1 & 0xff));
    } else {
        emit_if(g, cond, 0,
                0xf0009000 | t32_offset(offset - (cond == ALWAYS ? 0 : 2)));
    }
}

/* With @any, the jump is forward, and may depend on something else instead. */
static void jump(Generator *g, unsigned cond, uint32_t target, bool any)
{
    if (g->isa == A64) {
        jump_a64(g, cond, target, any);
    } else if (!pick(g, 3)) {
        load_r0(g, target | (g->isa == T32));
        jump_to_r0(g, cond);
    } else if (g->isa == A32) {
        emit_if(g, cond, 0x0a000000 | ((target - g->p->at - 8) >> 2 & 0xffffff),
                0);
    } else {
        jump_t32(g, cond, target, any);
    }
}

static void call(Generator *g, unsigned tier)
{
    uint32_t target = g->functions[g->isa != A64][tier][pick(g, FUNCTIONS)];
    bool same_isa = (target & 1) == (g->isa == T32);
    int32_t offset = (target & ~1) - g->p->at;

    if (!pick(g, 3)) {
        load_r0(g, target);
        if (g->isa == A64) {
            emit(g, g->pointer_auth && pick(g, 2) ? 0xd63f081f : 0xd63f0000);
        } else {
            emit_if(g, pick(g, 3) ? ALWAYS : pick(g, ALWAYS), 0x012fff30,
                    0x4780);
        }
    } else if (g->isa == A64) {
        emit(g, 0x94000000 | (offset >> 2 & 0x3ffffff));
    } else if (g->isa == A32) {
        emit(g, (same_isa ? 0xeb000000 : 0xfa000000 | (offset & 2) << 23) |
                    ((offset - 8) >> 2 & 0xffffff));
    } else if (same_isa) {
        emit(g, 0xf000d000 | t32_offset(offset - 4));
    } else {
        emit(g, 0xf000c000 | t32_offset(offset - 4 + (g->p->at & 2)));
    }
}

static void supervisor_call(Generator *g, unsigned number)
{
    emit_for(g, 0xd4000001 | number << 5, 0xef000000 | number, 0xdf00 | number);
}

static void load_from(Generator *g, unsigned base)
{
    emit_for(g, 0xb9400000 | base << 5, 0xe5900000 | base << 16,
             0xf8d00000 | base << 16);
}

static void exceptional(Generator *g)
{
    switch (pick(g, 8)) {
    case 0:
    case 1:
        supervisor_call(g, pick(g, CALL_LAST_INTERRUPT + 1));
        break;
    case 2: /* udf */
        emit_for(g, 0, 0xe7f000f0, 0xf7f0a000);
        break;
    case 3: /* brk, bkpt */
        emit_for(g, 0xd4200000, 0xe1200070, 0xbe00);
        break;
    case 4:
        load_from(g, pick(g, 2) ? REG_UNMAPPED : REG_WATCHED);
        break;
    case 5: /* This takes no exception, but QEMU abandons the block for it. */
        load_from(g, REG_DEVICE);
        break;
    case 6: /* A call to nowhere, which for A64 may be beyond 4 GiB. */
        move(g, 0, REG_UNMAPPED);
        if (g->isa == A64) {
            emit(g, 0xf2c00000 | pick(g, 2) << 11); /* movk x0, N, lsl 32 */
        }
        emit_for(g, 0xd63f0000, 0xe12fff30, 0x4780);
        break;
    default: /* A call to a misaligned address. */
        load_r0(g, MISALIGNED);
        emit_for(g, 0xd63f0000, 0xe12fff30, 0x4780);
    }
}

static void statements(Generator *g, unsigned depth, bool in_loop);

static void skip(Generator *g, unsigned depth, bool in_loop)
{
    uint32_t slot, end;

    stir(g);
    slot = g->p->at;
    g->p->at += JUMP_SLOT;
    statements(g, depth - 1, in_loop);
    end = g->p->at;

    g->p->at = slot;
    jump(g, pick(g, ALWAYS + 1), end, true);
    while (g->p->at < slot + JUMP_SLOT) {
        nop(g);
    }
    g->p->at = end;
}

static void loop(Generator *g, unsigned depth)
{
    unsigned reg = REG_LOOPS + g->tier;
    bool tight = g->tier == 0 && !pick(g, 3);
    uint32_t top;

    move_half(g, reg, 0, 1 + pick(g, tight ? 80 : 4));
    top = g->p->at;
    if (!tight) {
        statements(g, depth - 1, true);
    }
    emit_for(g, 0x71000400 | reg << 5 | reg, 0xe2500001 | reg << 16 | reg << 12,
             0xf1b00001 | reg << 16 | reg << 8);
    jump(g, NE, top, false);
}

static void statement(Generator *g, unsigned depth, bool in_loop)
{
    unsigned choice = pick(g, 100);
    Program *p = g->p;

    if (!pick(g, 8)) {
        p->landmarks[p->n_landmarks++ % G_N_ELEMENTS(p->landmarks)] = p->at;
    }
    if (choice < 40 && depth) {
        skip(g, depth, in_loop);
    } else if (choice < 50 && depth && !in_loop) {
        loop(g, depth);
    } else if (choice < 70 && g->tier) {
        call(g, g->tier - 1);
    } else if (choice == 70 || choice == 71) {
        exceptional(g);
    } else if (choice == 72) { /* isb */
        emit_for(g, 0xd5033fdf, 0xf57ff06f, 0xf3bf8f6f);
    } else if (choice == 73 && g->isa == A64) { /* wfe */
        emit(g, 0xd503205f);
    } else if (choice == 73) {
        emit_if(g, pick(g, ALWAYS + 1), 0x0320f002, 0xbf20);
    } else {
        for (unsigned n = pick(g, 10) ? 1 : pick(g, 40); n; n--) {
            stir(g);
        }
    }
}

static void statements(Generator *g, unsigned depth, bool in_loop)
{
    for (unsigned n = 1 + pick(g, 2 + depth); n; n--) {
        statement(g, depth, in_loop);
    }
}

/* Spread the code over pages, and let it run across their edges. */
static uint32_t begin(Generator *g, bool aarch32)
{
    Program *p = g->p;

    g->isa = aarch32 ? A32 + pick(g, 2) : A64;
    p->at = (p->at + 3) & ~3;
    if (!pick(g, 3)) {
        p->at = (p->at | 0xfff) + 1 + 0x1000 - 4 * pick(g, 32);
    }
    return p->at | (g->isa == T32);
}

static uint32_t function(Generator *g, bool aarch32)
{
    uint32_t address = begin(g, aarch32);
    unsigned link = REG_LINKS + g->tier;

    move(g, link, aarch32 ? 14 : 30);
    statements(g, 3, false);
    move(g, aarch32 ? 14 : 30, link);
    emit_for(g, g->pointer_auth && pick(g, 2) ? 0xd65f0bff : 0xd65f03c0,
             pick(g, 2) ? 0xe12fff1e : 0xe1a0f00e, 0x4770);
    return address;
}

static void entry(Generator *g, unsigned n)
{
    static const uint32_t a64_modes[] = { 0x0, 0x5, 0x9 };
    bool aarch32 = n % 2;
    uint32_t address = begin(g, aarch32);
    uint32_t spsr = aarch32 ? 0x10 | (address & 1) << 5 : a64_modes[n / 2 % 3];

    set_header(g->p, HEADER_ENTRIES + 8 * n, address & ~1);
    set_header(g->p, HEADER_ENTRIES + 8 * n + 4, spsr);
    for (int i = 0; i < 3; i++) {
        call(g, TIERS - 1);
        exceptional(g);
    }
    supervisor_call(g, CALL_DONE);
}

void program_generate(Program *p, GRand *rand, bool pointer_auth)
{
    Generator g = { .p = p, .rand = rand, .pointer_auth = pointer_auth };

    *p = (Program){ .at = PAYLOAD + HEADER_ENTRIES + 8 * ENTRIES };
    for (g.tier = 0; g.tier < TIERS; g.tier++) {
        for (int n = 0; n < 2 * FUNCTIONS; n++) {
            g.functions[n % 2][g.tier][n / 2] = function(&g, n % 2);
        }
    }
    for (int n = 0; n < ENTRIES; n++) {
        entry(&g, n);
    }
    p->n_landmarks = MIN(p->n_landmarks, G_N_ELEMENTS(p->landmarks));
    p->at = (p->at + 3) & ~3;
}
