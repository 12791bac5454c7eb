/*
 * The branch log: what translated code writes while it is being traced, and
 * etm_flow_read_log() turns into packets.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef PROTOCOL_ETM_LOG_H
#define PROTOCOL_ETM_LOG_H

#include <stdint.h>

/* Many, since each call of the encoder upsets the host's branch predictor. */
#define ETM_LOG_ATOMS 1024

/* For the atoms that were waiting when it was opened, and to read in words. */
#define ETM_LOG_SLACK 32

/* The target of a direct branch, which is logged only for its link. */
#define ETM_LOG_DIRECT UINT64_MAX

/* A taken branch whose atom does not say everything. */
typedef struct EtmLogEntry {
    /* EtmLog.position just after the branch's own atom */
    int64_t position;
    uint64_t target;
    /* The return address, or 0. Written only if the return stack is on. */
    uint64_t link;
} EtmLogEntry;

/* It starts as zeros, and etm_log_clear() must come before any branch. */
typedef struct EtmLog {
    /*
     * The next atom's index in @not_taken. It counts down, and the log is full
     * when it is negative. There are no more entries than atoms, so this is the
     * only check needed.
     */
    int64_t position;
    EtmLogEntry *next;
    /* The oldest atom's index. */
    int64_t top;
    /* 1 for an N atom. The rest is zero, so that an E atom needs no store. */
    uint8_t not_taken[ETM_LOG_ATOMS + ETM_LOG_SLACK];
    EtmLogEntry entries[ETM_LOG_ATOMS];
} EtmLog;

/* Empty the log, and give it room for 1 to ETM_LOG_ATOMS atoms. */
void etm_log_clear(EtmLog *log, unsigned room);

#endif
