/*
 * A random set-up of the trace unit, and the A64 code that programs it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>

#include "tests/bare/random/program.h"

enum {
    TRCPRGCTLR = 0x004,
    TRCCONFIGR = 0x010,
    TRCEVENTCTL0R = 0x020,
    TRCEVENTCTL1R = 0x024,
    TRCSYNCPR = 0x034,
    TRCCCCTLR = 0x038,
    TRCVICTLR = 0x080,
    TRCVIIECTLR = 0x084,
    TRCVISSCTLR = 0x088,
    TRCCNTRLDVR0 = 0x140,
    TRCCNTCTLR0 = 0x150,
    TRCRSCTLR2 = 0x208,
    TRCOSLAR = 0x300,
    TRCACVR0 = 0x400,
    TRCLAR = 0xfb0,
};

#define MSR_TRFCR_EL1 0xd5181220
#define MSR_TRFCR_EL2 0xd51c1220
#define RET 0xd65f03c0

static uint32_t landmark(const Program *p, GRand *rand)
{
    return p->landmarks[g_rand_int_range(rand, 0, p->n_landmarks)];
}

static bool is_mapped(const Programming *s)
{
    return !strcmp(s->board, "etm4");
}

Programming programming_choose(const Program *p, GRand *rand, const char *board)
{
    /* Each is on in one case of so many: BB, CCI, CID, VMID, TS and RS. */
    static const struct {
        uint32_t bits;
        int odds;
    } features[] = { { 0x8, 6 },    { CONFIG_CCI, 3 }, { 0x40, 2 },
                     { 0x8080, 2 }, { 0x800, 3 },      { 0x1000, 2 } };
    Programming s = {
        .board = board,
        .by_probe = !g_rand_int_range(rand, 0, 12),
        .sync_period = g_rand_int_range(rand, 8, 14),
        .cycle_threshold =
            g_rand_int_range(rand, 4, g_rand_boolean(rand) ? 40 : 400),
        .events = !g_rand_int_range(rand, 0, 8),
        .filter = g_rand_int_range(rand, 0, FILTERS),
        .hidden_levels = g_rand_int_range(rand, 1, 7),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        if (!g_rand_int_range(rand, 0, features[i].odds)) {
            s.config |= features[i].bits;
        }
    }
    for (int i = 0; i < 4; i += 2) {
        uint32_t a = landmark(p, rand), b;

        do {
            b = landmark(p, rand);
        } while (a == b);
        s.addresses[i] = MIN(a, b);
        s.addresses[i + 1] = MAX(a, b);
    }
    s.last_excluded = p->image[s.addresses[3] - PAYLOAD + 1] << 8;
    /* The host's clock makes a case unrepeatable, so only slow runs use it. */
    s.counted_time = g_rand_boolean(rand) || !g_test_slow();
    s.timer_ticks = g_rand_int_range(rand, 100, 3000);
    if (!s.counted_time) {
        s.timer_ticks += 100000;
    }
    if (s.by_probe || (s.filter == FILTER_PROHIBITED && is_mapped(&s))) {
        s.filter = FILTER_NONE;
    }
    return s;
}

static void load_x0(Program *p, uint32_t value)
{
    put32(p, 0x52800000 | (value & 0xffff) << 5);
    put32(p, 0x72a00000 | (value >> 16) << 5);
}

static void write_register(const Programming *s, Program *p, unsigned offset,
                           uint32_t value)
{
    unsigned n = offset / 4;

    load_x0(p, value);
    if (is_mapped(s)) {
        put32(p, 0xd2a16001); /* mov x1, 0x0b000000 */
        put32(p, 0xb9000020 | n << 10);
    } else {
        put32(p,
              0xd5110000 | (n >> 7) << 12 | (n & 15) << 8 | (n >> 4 & 7) << 5);
    }
}

void programming_write(const Programming *s, Program *p)
{
    unsigned prohibited = s->filter == FILTER_PROHIBITED ? s->hidden_levels : 0;
    bool strobe = s->filter == FILTER_STROBE;
    const uint32_t writes[][2] = {
        { TRCCONFIGR, s->config },
        { TRCSYNCPR, s->sync_period },
        { TRCCCCTLR, s->cycle_threshold },
        { TRCACVR0, s->addresses[0] },
        { TRCACVR0 + 8, s->addresses[1] },
        { TRCACVR0 + 16, s->addresses[2] },
        { TRCACVR0 + 24, s->addresses[3] },
        { TRCVIIECTLR, s->filter == FILTER_RANGES ? 0x20001 : 0 },
        /* It starts out started, stops at address 0 and starts at 1. */
        { TRCVISSCTLR, s->filter == FILTER_POINTS ? 0x10002 : 0 },
        { TRCVICTLR,
          (strobe ? 0x203 : 0x201) |
              (s->filter == FILTER_LEVELS ? s->hidden_levels << 20 : 0) },
        /* Selectors 2 and 3 are the counters; 4 is an address, for event 1. */
        { TRCRSCTLR2, 0x20001 },
        { TRCRSCTLR2 + 4, 0x20002 },
        { TRCRSCTLR2 + 8, 0x40004 },
        { TRCCNTRLDVR0, 40 + 5 * s->cycle_threshold },
        { TRCCNTRLDVR0 + 4, 2 },
        { TRCCNTCTLR0, strobe ? 0x10001 : 0 },
        { TRCCNTCTLR0 + 4, strobe ? 0x8102 : 0 },
        { TRCEVENTCTL0R, s->events ? 0x400 : 0 },
        { TRCEVENTCTL1R, 0x2 },
    };

    set_header(p, HEADER_SETUP, p->at);
    if (!s->by_probe) {
        if (is_mapped(s)) {
            write_register(s, p, TRCLAR, 0xc5acce55);
        } else {
            load_x0(p, 0x60 | (~prohibited & 3));
            put32(p, MSR_TRFCR_EL1);
            load_x0(p, prohibited & 4 ? 0x8 : 0xa);
            put32(p, MSR_TRFCR_EL2);
        }
        if (g_str_has_prefix(s->board, "etm4")) {
            write_register(s, p, TRCOSLAR, 0);
        }
        for (size_t i = 0; i < G_N_ELEMENTS(writes); i++) {
            write_register(s, p, writes[i][0], writes[i][1]);
        }
        write_register(s, p, TRCPRGCTLR, 1);
    }
    put32(p, RET);
}
