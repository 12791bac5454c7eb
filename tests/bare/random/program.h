/*
 * A random program in A64, A32 and T32, and a random set-up of the trace unit.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_BARE_RANDOM_PROGRAM_H
#define TESTS_BARE_RANDOM_PROGRAM_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "tests/bare/random/layout.h"

typedef struct Program {
    uint8_t image[PAYLOAD_SIZE];
    /* The address at which the next instruction goes. */
    uint32_t at;
    /* The addresses of some instructions, for comparators to match. */
    uint32_t landmarks[64];
    unsigned n_landmarks;
} Program;

void put16(Program *p, uint16_t value);
void put32(Program *p, uint32_t value);
void set_header(Program *p, unsigned offset, uint32_t value);

/* Write the functions and the entries. The set-up code is to follow them. */
void program_generate(Program *p, GRand *rand, bool pointer_auth);

typedef enum Filter {
    FILTER_NONE,
    FILTER_RANGES,
    FILTER_POINTS,
    FILTER_LEVELS,
    FILTER_PROHIBITED,
    FILTER_STROBE,
    FILTERS,
} Filter;

#define CONFIG_CCI 0x10

typedef struct Programming {
    const char *board;
    /* The program leaves the unit to the debugger; the rest does not count. */
    bool by_probe;
    uint32_t config, sync_period, cycle_threshold;
    bool events;
    /* With -icount, interrupts come at any instruction, and at the same ones */
    bool counted_time;
    uint32_t timer_ticks;

    Filter filter;
    /* An include and an exclude range; or a start and a stop point. */
    uint32_t addresses[4];
    /* The top of the halfword at the last, for that instruction's size. */
    uint16_t last_excluded;
    /* One bit for each level that is not traced. */
    unsigned hidden_levels;
} Programming;

Programming programming_choose(const Program *p, GRand *rand,
                               const char *board);

/* The code has the same length whatever the filter is. */
void programming_write(const Programming *s, Program *p);

#endif
