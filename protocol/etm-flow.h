/*
 * From control flow to an ETMv4 or ETE byte stream: which packets an event
 * needs, and in what order. Arm ARM (DDI 0487), sections D4.3 and D4.5.
 *
 * Nothing is said about where execution goes until it is known to be traced
 * there. Until then the packets are "owed", and a gap cancels the debt.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef PROTOCOL_ETM_FLOW_H
#define PROTOCOL_ETM_FLOW_H

#include <stddef.h>

#include "protocol/etm-log.h"
#include "protocol/etm-packet.h"

/* The most that one logged branch adds to the stream: an atom and an address */
#define ETM_FLOW_BRANCH_BYTES 10

/*
 * The most that a sync, a change of context, one logged branch and one further
 * P0 element add, with their timestamp, cycle count, event and waiting atoms.
 */
#define ETM_FLOW_STEP_BYTES 128

/* Call etm_flow_take() after any step that leaves this many bytes waiting. */
#define ETM_FLOW_BATCH_BYTES 4096

#define ETM_RETURN_STACK_DEPTH 15

/* What kind of P0 instruction ran, and how. */
enum {
    ETM_P0_TAKEN = 1 << 0,
    ETM_P0_INDIRECT = 1 << 1,
    ETM_P0_LINK = 1 << 2,
    ETM_P0_ISB = 1 << 3,
    ETM_P0_EXCEPTION_RETURN = 1 << 4,
    /* It lies in a region where branch broadcasting is on. */
    ETM_P0_BROADCAST = 1 << 5,
};

typedef struct EtmFlowConfig {
    bool ete;
    bool return_stack;
    bool timestamps;
    /* The timestamp event is always active. */
    bool steady_timestamps;
    EtmIdSizes ids;
    /* Bytes between syncs, or 0 for none. */
    uint32_t sync_period;
    /* 0 for no cycle counting. Counts above the limit are unknown. */
    uint32_t cycle_threshold;
    uint32_t cycle_limit;
    uint64_t (*now)(void *opaque);
    void *opaque;
} EtmFlowConfig;

typedef struct EtmFlow {
    EtmFlowConfig config;
    EtmWriter writer;

    /* There has been no gap since etm_flow_start(). */
    bool on;
    uint32_t owed;
    /* Where the instructions that no P0 element implies yet begin. */
    uint64_t target;
    EtmContext context;

    /* Atoms that wait to share a packet, newest in bit 0. */
    uint64_t atoms;
    uint32_t atom_count;

    /* A ring with the newest entry at @return_top. */
    uint64_t returns[ETM_RETURN_STACK_DEPTH + 1];
    uint8_t return_top;
    uint8_t return_count;

    /* Cycles since the last cycle count. The first count is unknown. */
    uint64_t cycles;
    uint32_t elements_since_timestamp;
    /* The offset in @buffer at which the next periodic sync is due. */
    int64_t sync_offset;

    uint8_t buffer[ETM_FLOW_BATCH_BYTES + 2 * ETM_FLOW_STEP_BYTES +
                   ETM_LOG_ATOMS * ETM_FLOW_BRANCH_BYTES + ETM_WRITER_SLACK];
} EtmFlow;

/* Begin a new stream. It stays empty until there is something to trace. */
void etm_flow_init(EtmFlow *f, const EtmFlowConfig *config);

/* The stream has a new reader: start a gap, and end it with a sync. */
void etm_flow_restart(EtmFlow *f);

/* Execution from @address on is traced. Does nothing if trace is on. */
void etm_flow_start(EtmFlow *f, uint64_t address);

/* Execution since the last P0 element is not traced. */
void etm_flow_stop(EtmFlow *f);

void etm_flow_set_context(EtmFlow *f, const EtmContext *context);

/* A traced P0 instruction. @link is the address of the one after it. */
void etm_flow_branch(EtmFlow *f, unsigned p0, uint64_t target, uint64_t link);

/* A traced exception. etm_flow_jump() or a gap must come next. */
void etm_flow_exception(EtmFlow *f, EtmException type, uint64_t address);
void etm_flow_jump(EtmFlow *f, uint64_t vector);

/* Events 0 to 3, one bit each. These are traced during gaps too. */
void etm_flow_events(EtmFlow *f, unsigned events);

/* The timestamp event fired. Requests in close succession are merged. */
void etm_flow_request_timestamp(EtmFlow *f);

static inline void etm_flow_count_cycles(EtmFlow *f, uint64_t cycles)
{
    f->cycles += cycles;
}

/* How many more cycles make a cycle count due. */
static inline uint32_t etm_flow_cycles_to_count(const EtmFlow *f)
{
    uint32_t threshold = f->config.cycle_threshold;

    if (!threshold) {
        return UINT32_MAX;
    }
    return f->cycles < threshold ? threshold - f->cycles : 0;
}

/*
 * Whether plain branches can go through a log now. They cannot in a gap, nor
 * while a timestamp waits for the very next P0 element.
 */
bool etm_flow_can_log(const EtmFlow *f);

/*
 * Make @log full after at most @budget more atoms. Until it has been read, no
 * other function may be called.
 */
void etm_flow_open_log(EtmFlow *f, EtmLog *log, size_t budget);
void etm_flow_read_log(EtmFlow *f, const EtmLog *log);

/* The log just read ended with a branch to @target: a place for a sync. */
void etm_flow_checkpoint(EtmFlow *f, uint64_t target);

/* Turn the waiting atoms into packets. */
void etm_flow_flush(EtmFlow *f);

static inline size_t etm_flow_size(const EtmFlow *f)
{
    return f->writer.out - f->buffer;
}

/* Remove the packets made so far. They last until the next call on @f. */
const uint8_t *etm_flow_take(EtmFlow *f, size_t *size);

#endif
