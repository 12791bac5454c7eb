/*
 * Address spaces: what lay at an address for one process at one time
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_CODE_SPACE_H
#define DECODER_CODE_SPACE_H

#include "decoder/code/image.h"

/*
 * MAPS has all that the process ever mapped, oldest first, and the space is
 * those from FIRST up to END. The others serve for what these leave unmapped:
 * the trace does not always say when a mapping came into force.
 */
struct SlSpace {
    Image *image;
    const GArray *maps; /* Mapping, or NULL */
    size_t first, end;
    unsigned level;  /* one bit of a Mapping's levels */
    unsigned memory; /* whose dumps come first, or 0 */
};

/* A stretch of addresses that have the same mapping, or none. */
typedef struct Region {
    uint64_t start, last;
    const Mapping *mapping;
    const uint8_t *code; /* at START; NULL if the bytes are missing */
    uint64_t bias;       /* above the addresses that the file itself uses */
} Region;

void space_region(const SlSpace *space, uint64_t address, Region *region);

/* Whether a program in SPACE would start at ADDRESS. */
bool space_starts_at(const SlSpace *space, uint64_t address);

/* The first of MAPS, from FIRST on and past END too, that holds ADDRESS. */
bool space_find_mapping(const SlSpace *space, uint64_t address, size_t *index);

/* Why ADDRESS has no code, and what would supply it. */
char *space_explain_missing(const SlSpace *space, uint64_t address);

#endif
