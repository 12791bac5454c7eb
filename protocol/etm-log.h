/*
 * The branch log: what translated code writes while it is being traced, and
 * etm_flow_read_log() turns into packets.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef PROTOCOL_ETM_LOG_H
#define PROTOCOL_ETM_LOG_H

#include <stdint.h>

#define ETM_LOG_ATOMS 63

/* The target of a direct branch, which is logged only for its link. */
#define ETM_LOG_DIRECT UINT64_MAX

/* A taken branch whose atom does not say everything. */
typedef struct EtmLogEntry {
    /* EtmLog.atoms just after the branch's own atom, which places the entry */
    uint64_t atoms;
    uint64_t target;
    /* The return address, or 0. Written only if the return stack is on. */
    uint64_t link;
} EtmLogEntry;

typedef struct EtmLog {
    /*
     * Each P0 instruction shifts its atom in at the bottom. Above the atoms
     * rides a marker bit, and the log is full when that reaches bit 63. There
     * are no more entries than atoms, so this is the only check needed.
     */
    uint64_t atoms;
    EtmLogEntry *next;
    EtmLogEntry entries[ETM_LOG_ATOMS];
} EtmLog;

static inline void etm_log_clear(EtmLog *log)
{
    log->atoms = 1;
    log->next = log->entries;
}

#endif
