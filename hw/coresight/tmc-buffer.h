/*
 * The ring in which a TMC keeps trace: its own RAM, a range of system memory,
 * or the pages that a scatter-gather table lists.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_TMC_BUFFER_H
#define HW_CORESIGHT_TMC_BUFFER_H

#include "hw/coresight/catu.h"

typedef struct TMCPointer {
    /* What RRP or RWP shows: an offset in the RAM, or the address of data. */
    uint64_t addr;
    /* Scatter-gather: the address of that page's entry, and if it is last. */
    uint64_t entry;
    bool last;
} TMCPointer;

typedef struct TMCBuffer {
    /* NULL in an ETR. */
    uint8_t *ram;
    CoreSightCATU *catu;

    /* The start of the buffer, or of its table. */
    uint64_t base;
    /* In bytes. With scatter-gather, the table decides instead. */
    uint64_t size;
    bool scatter_gather;

    /* Multiples of 4. They may point anywhere: each access checks them. */
    TMCPointer read, write;
    /* The pointers are equal because the ring is full, not empty. */
    bool full;
} TMCBuffer;

/* Those that return a bool return false on a memory error. */

/* Empty the ring and point at its start. */
bool tmc_buffer_rewind(TMCBuffer *b);

/* @len is a multiple of 4. What does not fit is dropped unless @overwrite. */
bool tmc_buffer_put(TMCBuffer *b, const uint8_t *data, size_t len,
                    bool overwrite);

/* Take the oldest word of a ring that is not empty. */
bool tmc_buffer_get(TMCBuffer *b, uint32_t *word);

bool tmc_buffer_is_empty(const TMCBuffer *b);

/* The bytes held. Of scattered pages it knows only full from not: @size or 0.
 */
uint64_t tmc_buffer_level(const TMCBuffer *b);

#endif
