/*
 * ETMv4 and ETE packets: their bytes, and the state that compresses them.
 * Arm ARM (DDI 0487), chapter D5. etm-flow.h decides which packet comes when.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef PROTOCOL_ETM_PACKET_H
#define PROTOCOL_ETM_PACKET_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Every address here has this bit set if, and only if, the code is T32. */
#define ETM_ADDRESS_T32 1

#define ETM_IGNORE_PACKET 0x70

/* A writer may scribble this many bytes past the packet that it appends. */
#define ETM_WRITER_SLACK 8

typedef enum EtmException {
    ETM_EXCEPTION_RESET = 0,
    ETM_EXCEPTION_DEBUG_HALT = 1,
    ETM_EXCEPTION_CALL = 2,
    ETM_EXCEPTION_TRAP = 3,
    ETM_EXCEPTION_SYSTEM_ERROR = 4,
    ETM_EXCEPTION_INST_DEBUG = 6,
    ETM_EXCEPTION_DATA_DEBUG = 7,
    ETM_EXCEPTION_ALIGNMENT = 10,
    ETM_EXCEPTION_INST_FAULT = 11,
    ETM_EXCEPTION_DATA_FAULT = 12,
    ETM_EXCEPTION_IRQ = 14,
    ETM_EXCEPTION_FIQ = 15,
} EtmException;

typedef struct EtmContext {
    uint32_t context_id;
    uint32_t vmid;
    uint8_t el;
    bool aarch64;
    bool non_secure;
} EtmContext;

/* How many bytes of each ID a context carries. 0 leaves the ID out. */
typedef struct EtmIdSizes {
    uint8_t context_id;
    uint8_t vmid;
} EtmIdSizes;

typedef struct EtmWriter {
    /* Where the next packet goes. The caller makes sure that there is room. */
    uint8_t *out;
    /* What the decoder remembers: the last addresses, newest first, and time */
    uint64_t history[3];
    uint64_t timestamp;
} EtmWriter;

/* Append the low @size bytes of @value. */
static inline void etm_put(EtmWriter *w, uint64_t value, unsigned size)
{
    value = htole64(value);
    memcpy(w->out, &value, sizeof(value));
    w->out += size;
}

/* A-sync and Trace Info. A @cycle_threshold of 0 means no cycle counting. */
void etm_write_sync(EtmWriter *w, unsigned cycle_threshold);

void etm_write_trace_on(EtmWriter *w);

void etm_write_context(EtmWriter *w, const EtmContext *context, EtmIdSizes ids);
void etm_write_address_with_context(EtmWriter *w, uint64_t address,
                                    const EtmContext *context, EtmIdSizes ids);

void etm_write_exception(EtmWriter *w, EtmException type, uint64_t address);

/* ETE only: its Reset exception has no address. */
void etm_write_pe_reset(EtmWriter *w);

/* ETMv4 only. */
void etm_write_exception_return(EtmWriter *w);

/* Pass this for a number of cycles that is not known. */
#define ETM_CYCLES_UNKNOWN UINT32_MAX

void etm_write_timestamp(EtmWriter *w, uint64_t time, uint32_t cycles);

/* @excess is the count less the threshold. */
void etm_write_cycle_count(EtmWriter *w, uint32_t excess);

/* One bit for each of events 0 to 3; at least one must be set. */
void etm_write_events(EtmWriter *w, unsigned events);

#endif
