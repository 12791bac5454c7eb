/*
 * ETMv4 and ETE packets, apart from atoms (etm-atoms.c).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <endian.h>
#include <string.h>

#include "protocol/etm-packet.h"

enum {
    HEADER_TRACE_INFO = 0x01,
    HEADER_TIMESTAMP = 0x02,
    HEADER_TIMESTAMP_WITH_CYCLES = 0x03,
    HEADER_TRACE_ON = 0x04,
    HEADER_EXCEPTION = 0x06,
    HEADER_EXCEPTION_RETURN = 0x07,
    HEADER_CYCLE_COUNT_2 = 0x0d,
    HEADER_CYCLE_COUNT_1 = 0x0e,
    HEADER_CYCLE_COUNT_UNKNOWN = 0x0f,
    HEADER_CYCLE_COUNT_3 = 0x10,
    HEADER_EVENT = 0x70,
    HEADER_CONTEXT = 0x81,
    HEADER_ADDRESS_MATCH = 0x90,
    /* For T32 code, each of the following is one higher. */
    HEADER_ADDRESS_64_WITH_CONTEXT = 0x85,
    HEADER_ADDRESS_SHORT = 0x95,
    HEADER_ADDRESS_32 = 0x9a,
    HEADER_ADDRESS_64 = 0x9d,
};

#define CONTINUES 0x80

static void put_byte(EtmWriter *w, uint8_t byte)
{
    *w->out++ = byte;
}

static void put_le(EtmWriter *w, uint64_t value, unsigned size)
{
    value = htole64(value);
    memcpy(w->out, &value, sizeof(value));
    w->out += size;
}

/* Seven bits a byte, for as long as @significant has bits left. */
static void put_groups(EtmWriter *w, uint64_t value, uint64_t significant)
{
    /* The ninth byte has no continuation bit, so it holds the last eight. */
    for (int i = 0; i < 8; i++) {
        significant >>= 7;
        if (!significant) {
            put_byte(w, value & 0x7f);
            return;
        }
        put_byte(w, value | CONTINUES);
        value >>= 7;
    }
    put_byte(w, value);
}

static void push_history(EtmWriter *w, uint64_t address)
{
    w->history[2] = w->history[1];
    w->history[1] = w->history[0];
    w->history[0] = address;
}

void etm_write_sync(EtmWriter *w, unsigned cycle_threshold)
{
    enum {
        HAS_INFO = 1 << 0,
        HAS_THRESHOLD = 1 << 3,
        INFO_CYCLES = 1 << 0
    };

    memset(w->out, 0, 11);
    w->out += 11;
    put_byte(w, 0x80);

    put_byte(w, HEADER_TRACE_INFO);
    if (cycle_threshold) {
        put_byte(w, HAS_INFO | HAS_THRESHOLD);
        put_byte(w, INFO_CYCLES);
        put_groups(w, cycle_threshold, cycle_threshold);
    } else {
        put_byte(w, 0);
    }

    memset(w->history, 0, sizeof(w->history));
    w->timestamp = 0;
}

void etm_write_trace_on(EtmWriter *w)
{
    put_byte(w, HEADER_TRACE_ON);
}

/* The payload of a 64-bit address packet. A 32-bit one has its first half. */
static uint64_t long_address(uint64_t address)
{
    uint64_t t32 = (address & ~0xffULL) | (address >> 1 & 0x7f);
    uint64_t aligned = (address & ~0xffffULL) | (address >> 1 & 0x7f00) |
                       (address >> 2 & 0x7f);

    return address & ETM_ADDRESS_T32 ? t32 : aligned;
}

/*
 * The host cannot predict which form comes next, so this function computes
 * them all and selects one without branching.
 */
void etm_write_address(EtmWriter *w, uint64_t address)
{
    static const struct {
        uint8_t header;
        uint8_t size;
    } forms[] = {
        { HEADER_ADDRESS_SHORT, 1 },
        { HEADER_ADDRESS_SHORT, 2 },
        { HEADER_ADDRESS_32, 4 },
        { HEADER_ADDRESS_64, 8 },
    };
    unsigned t32 = address & ETM_ADDRESS_T32;
    uint64_t changed = address ^ w->history[0];
    uint64_t slots = address >> (2 - t32);
    uint64_t changed_slots = changed >> (2 - t32);
    unsigned form = (changed_slots >= 1 << 7) + (changed_slots >= 1 << 15) +
                    (changed > UINT32_MAX);
    uint64_t brief = (slots & 0x7f) | form * CONTINUES | (slots << 1 & 0xff00);
    uint64_t is_long = -(uint64_t)(form >> 1);
    unsigned matches = (address == w->history[0]) |
                       (address == w->history[1]) << 1 |
                       (address == w->history[2]) << 2;
    unsigned is_new = -(unsigned)!matches;

    push_history(w, address);
    put_byte(
        w, ((forms[form].header + t32) & is_new) |
               ((HEADER_ADDRESS_MATCH + __builtin_ctz(matches | 8)) & ~is_new));
    put_le(w, (long_address(address) & is_long) | (brief & ~is_long),
           forms[form].size & is_new);
}

static void put_context(EtmWriter *w, const EtmContext *context, EtmIdSizes ids)
{
    put_byte(w, context->el | context->aarch64 << 4 | context->non_secure << 5 |
                    !!ids.vmid << 6 | !!ids.context_id << 7);
    put_le(w, context->vmid, ids.vmid);
    put_le(w, context->context_id, ids.context_id);
}

void etm_write_context(EtmWriter *w, const EtmContext *context, EtmIdSizes ids)
{
    put_byte(w, HEADER_CONTEXT);
    put_context(w, context, ids);
}

/*
 * Always the 64-bit form: after a sync or a change of execution state, OpenCSD
 * and the architecture disagree on the upper half of the 32-bit one.
 */
void etm_write_address_with_context(EtmWriter *w, uint64_t address,
                                    const EtmContext *context, EtmIdSizes ids)
{
    push_history(w, address);
    put_byte(w, HEADER_ADDRESS_64_WITH_CONTEXT + (address & ETM_ADDRESS_T32));
    put_le(w, long_address(address), 8);
    put_context(w, context, ids);
}

/* E1:E0 is always 01. OpenCSD misreads 10 when the return stack is on. */
static void put_exception(EtmWriter *w, EtmException type)
{
    put_byte(w, HEADER_EXCEPTION);
    put_byte(w, type << 1 | 1);
}

void etm_write_exception(EtmWriter *w, EtmException type, uint64_t address)
{
    put_exception(w, type);
    etm_write_address(w, address);
}

void etm_write_pe_reset(EtmWriter *w)
{
    put_exception(w, ETM_EXCEPTION_RESET);
    put_byte(w, ETM_IGNORE_PACKET);
    push_history(w, 0);
}

void etm_write_exception_return(EtmWriter *w)
{
    put_byte(w, HEADER_EXCEPTION_RETURN);
}

void etm_write_timestamp(EtmWriter *w, uint64_t time, uint32_t cycles)
{
    bool has_cycles = cycles != ETM_CYCLES_UNKNOWN;

    put_byte(w, has_cycles ? HEADER_TIMESTAMP_WITH_CYCLES : HEADER_TIMESTAMP);
    put_groups(w, time, time ^ w->timestamp);
    w->timestamp = time;
    if (has_cycles) {
        put_groups(w, cycles, cycles);
    }
}

/* These are the forms of commit mode 1, which carry no commit count. */
void etm_write_cycle_count(EtmWriter *w, uint32_t excess)
{
    if (excess == ETM_CYCLES_UNKNOWN) {
        put_byte(w, HEADER_CYCLE_COUNT_UNKNOWN);
    } else if (excess < 4) {
        put_byte(w, HEADER_CYCLE_COUNT_3 | excess);
    } else if (excess < 16) {
        put_byte(w, HEADER_CYCLE_COUNT_2);
        put_byte(w, 0xf0 | excess);
    } else {
        put_byte(w, HEADER_CYCLE_COUNT_1);
        put_groups(w, excess, excess);
    }
}

void etm_write_events(EtmWriter *w, unsigned events)
{
    put_byte(w, HEADER_EVENT | events);
}
