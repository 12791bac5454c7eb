/*
 * ETMv4 and ETE packets, apart from atoms and plain addresses.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "protocol/etm-address.h"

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
    /* For T32 code, this is one higher. */
    HEADER_ADDRESS_64_WITH_CONTEXT = 0x85,
};

#define CONTINUES 0x80

static void put_byte(EtmWriter *w, uint8_t byte)
{
    *w->out++ = byte;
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

static void put_context(EtmWriter *w, const EtmContext *context, EtmIdSizes ids)
{
    put_byte(w, context->el | context->aarch64 << 4 | context->non_secure << 5 |
                    !!ids.vmid << 6 | !!ids.context_id << 7);
    etm_put(w, context->vmid, ids.vmid);
    etm_put(w, context->context_id, ids.context_id);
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
    etm_push_history(w, address);
    put_byte(w, HEADER_ADDRESS_64_WITH_CONTEXT + (address & ETM_ADDRESS_T32));
    etm_put(w, etm_long_address(address), 8);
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
    etm_push_history(w, 0);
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
