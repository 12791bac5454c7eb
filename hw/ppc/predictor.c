/*
 * The e500's branch predictor
 *
 * After section 4.4.1.2 of the e500 Core Family Reference Manual: a miss
 * predicts "not taken", only taken branches allocate, and static hints are
 * ignored. Silicon looks up fetch groups; this looks up each branch by its own
 * address.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "migration/vmstate.h"
#include "predictor.h"

#define BTB_SETS (E500_BTB_ENTRIES / E500_BTB_WAYS)
#define WEAKLY_TAKEN 2
#define STRONGLY_TAKEN 3

static void move_to_front(E500BtbEntry *set, int way, E500BtbEntry entry)
{
    for (; way > 0; way--) {
        set[way] = set[way - 1];
    }
    set[0] = entry;
}

E500Prediction e500_predictor_branch(E500Predictor *predictor, uint32_t pc,
                                     bool taken, uint32_t target)
{
    E500BtbEntry *set = &predictor->btb[pc / 4 % BTB_SETS * E500_BTB_WAYS];
    uint32_t tag = pc + 1;

    for (int way = 0; way < E500_BTB_WAYS; way++) {
        E500BtbEntry entry = set[way];
        E500Prediction prediction = {
            .hit = true,
            .taken = entry.history >= WEAKLY_TAKEN,
            .target = entry.target,
        };

        if (entry.tag != tag) {
            continue;
        }
        if (taken) {
            entry.history += entry.history < STRONGLY_TAKEN;
            entry.target = target;
        } else {
            entry.history -= entry.history > 0;
        }
        move_to_front(set, way, entry);
        return prediction;
    }
    if (taken) {
        move_to_front(set, E500_BTB_WAYS - 1,
                      (E500BtbEntry){ tag, target, STRONGLY_TAKEN });
    }
    return (E500Prediction){ .hit = false };
}

void e500_predictor_push(E500Predictor *predictor, uint32_t return_address)
{
    predictor->link_stack[++predictor->link_top % E500_LINK_STACK_DEPTH] =
        return_address;
}

uint32_t e500_predictor_pop(E500Predictor *predictor)
{
    return predictor->link_stack[predictor->link_top-- % E500_LINK_STACK_DEPTH];
}

void e500_predictor_invalidate(E500Predictor *predictor)
{
    memset(predictor, 0, sizeof(*predictor));
}

static const VMStateDescription vmstate_entry = {
    .name = "e500-pmu/predictor/entry",
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT32(tag, E500BtbEntry),
            VMSTATE_UINT32(target, E500BtbEntry),
            VMSTATE_UINT8(history, E500BtbEntry),
            VMSTATE_END_OF_LIST(),
        },
};

const VMStateDescription vmstate_e500_predictor = {
    .name = "e500-pmu/predictor",
    .fields =
        (const VMStateField[]){
            VMSTATE_STRUCT_ARRAY(btb, E500Predictor, E500_BTB_ENTRIES, 0,
                                 vmstate_entry, E500BtbEntry),
            VMSTATE_UINT32_ARRAY(link_stack, E500Predictor,
                                 E500_LINK_STACK_DEPTH),
            VMSTATE_UINT8(link_top, E500Predictor),
            VMSTATE_END_OF_LIST(),
        },
};
