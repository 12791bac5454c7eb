/*
 * The e500's branch predictor: a branch target buffer and a link stack
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_PPC_E500_PMU_PREDICTOR_H
#define HW_PPC_E500_PMU_PREDICTOR_H

#define E500_BTB_ENTRIES 512
#define E500_BTB_WAYS 4
#define E500_LINK_STACK_DEPTH 8

typedef struct E500BtbEntry {
    /* The low half of the branch's address, plus 1; 0 if the entry is free */
    uint32_t tag;
    uint32_t target;
    /* From 0, strongly not taken, to 3, strongly taken */
    uint8_t history;
} E500BtbEntry;

typedef struct E500Predictor {
    /* Set by set, each from its most to its least recently used way */
    E500BtbEntry btb[E500_BTB_ENTRIES];
    /* A ring: deep calls overwrite the oldest entries. */
    uint32_t link_stack[E500_LINK_STACK_DEPTH];
    uint8_t link_top;
} E500Predictor;

typedef struct E500Prediction {
    bool hit;
    bool taken;
    uint32_t target;
} E500Prediction;

extern const VMStateDescription vmstate_e500_predictor;

/* Return what was predicted for the branch at @pc, and learn what it did. */
E500Prediction e500_predictor_branch(E500Predictor *predictor, uint32_t pc,
                                     bool taken, uint32_t target);

void e500_predictor_push(E500Predictor *predictor, uint32_t return_address);
uint32_t e500_predictor_pop(E500Predictor *predictor);

void e500_predictor_invalidate(E500Predictor *predictor);

#endif
