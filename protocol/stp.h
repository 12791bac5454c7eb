/*
 * An encoder of the MIPI System Trace Protocol, version 2, as an STM uses it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef PROTOCOL_STP_H
#define PROTOCOL_STP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most that one call writes. */
#define STP_MAX_BYTES 32

typedef enum StpKind {
    STP_DATA,
    STP_FLAG,
    STP_TRIGGER,
} StpKind;

typedef struct StpMessage {
    StpKind kind;
    uint8_t master;
    uint16_t channel;
    /* Of data: its size, 1, 2, 4 or 8 bytes, and whether it has a marker. */
    unsigned size;
    bool marked;
    /* The data, or the byte that a trigger carries. */
    uint64_t value;
    bool timestamped;
    uint64_t timestamp;
} StpMessage;

/* What the decoder remembers. stp_sync() initializes it. */
typedef struct StpEncoder {
    uint64_t timestamp;
    uint16_t channel;
    uint8_t master;
    bool master_known, timestamp_known;
} StpEncoder;

/*
 * Write packets to @out and return their size. A NULL packet fills the last
 * byte if need be, so nothing is ever held back.
 */
size_t stp_sync(StpEncoder *e, uint8_t *out);
size_t stp_encode(StpEncoder *e, const StpMessage *message, uint8_t *out);

#endif
