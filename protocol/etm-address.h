/*
 * Address packets. They are inline, since the encoder spends its time here.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef PROTOCOL_ETM_ADDRESS_H
#define PROTOCOL_ETM_ADDRESS_H

#include "protocol/etm-packet.h"

static inline void etm_push_history(EtmWriter *w, uint64_t address)
{
    w->history[2] = w->history[1];
    w->history[1] = w->history[0];
    w->history[0] = address;
}

/* The payload of a 64-bit address packet. A 32-bit one has its first half. */
static inline uint64_t etm_long_address(uint64_t address)
{
    if (address & ETM_ADDRESS_T32) {
        return (address & ~0xffULL) | (address >> 1 & 0x7f);
    }
    return (address & ~0xffffULL) | (address >> 1 & 0x7f00) |
           (address >> 2 & 0x7f);
}

/*
 * The shortest packet that turns the history into @address. The host cannot
 * predict which form that is, so it is selected with no branch.
 */
static inline void __attribute__((always_inline))
etm_write_address(EtmWriter *w, uint64_t address)
{
    /* A header, which is one higher for T32, and the size that follows it. */
    enum {
        MATCH = 0x0090,
        SHORT_1 = 0x0195,
        SHORT_2 = 0x0295,
        LONG_32 = 0x049a,
        LONG_64 = 0x089d,
    };
    /*
     * By the older entries that match, then by the highest bit that differs
     * from the newest, counted as in A64 code; 0 if there is none.
     */
    static const uint16_t forms[4][64] = {
        { MATCH, [1 ... 8] = SHORT_1, [9 ... 16] = SHORT_2,
          [17 ... 31] = LONG_32, [32 ... 63] = LONG_64 },
        { [0 ... 63] = MATCH + 1 },
        { [0 ... 63] = MATCH + 2 },
        { [0 ... 63] = MATCH + 1 },
    };
    unsigned t32 = address & ETM_ADDRESS_T32;
    uint64_t changed = address ^ w->history[0];
    unsigned top = 63 ^ __builtin_clzll(changed | (changed & 1) << 1 | 1);
    unsigned older =
        (address == w->history[1]) + 2 * (address == w->history[2]);
    uint64_t form = forms[older][top + (t32 && top && top < 31)];
    uint64_t slots = address >> (2 - t32);
    uint64_t brief =
        (slots & 0x7f) | (form >> 2 & 0x80) | (slots << 1 & 0xff00);
    uint64_t payload = etm_long_address(address);

    payload ^= (payload ^ brief) & -(uint64_t)(form < LONG_32);
    form += t32 && form >= SHORT_1;
    etm_push_history(w, address);
    etm_put(w, form, 1);
    etm_put(w, payload, form >> 8);
}

#endif
