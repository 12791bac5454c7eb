/*
 * What an instruction does, as far as the e500 performance monitor can tell
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_PPC_E500_PMU_OPERATION_H
#define HW_PPC_E500_PMU_OPERATION_H

typedef enum E500OperationKind {
    E500_OP_NONE,
    E500_OP_FPU,
    E500_OP_VECTOR,
    E500_OP_TLBWE,
    /* The load/store unit executes all that follow. */
    E500_OP_LOAD,
    E500_OP_STORE,
    E500_OP_BARRIER,
    /* TLB maintenance and messages */
    E500_OP_BROADCAST,
    /* Cache operations */
    E500_OP_DCBA,
    E500_OP_DCBF,
    E500_OP_DCBI,
    E500_OP_DCBST,
    E500_OP_DCBT,
    E500_OP_DCBZ,
    E500_OP_ICBI,
    E500_OP_ICBT,
    E500_OP_LOCK,
} E500OperationKind;

/* How the effective address is formed */
typedef enum E500AddressForm {
    E500_FORM_NONE,
    E500_FORM_X,
    E500_FORM_D,
    E500_FORM_DS,
    /* The displacement is in the RB field, in units of the size. */
    E500_FORM_SPE,
} E500AddressForm;

enum {
    E500_OP_UPDATE = 1 << 0,
    E500_OP_MULTIPLE = 1 << 1,
    E500_OP_CONDITIONAL = 1 << 2,
    E500_OP_EXTERNAL_PID = 1 << 3,
    /* The data's register, if it is not a general one */
    E500_OP_FPR = 1 << 4,
    E500_OP_VR = 1 << 5,
};

typedef struct E500Operation {
    uint8_t kind;
    uint8_t form;
    /* The bytes that one micro-op loads or stores */
    uint8_t size;
    uint8_t flags;
} E500Operation;

/*
 * Returns NULL for a branch, and for an instruction that does nothing but
 * complete. The result means nothing for one that is illegal.
 */
const E500Operation *e500_operation(uint32_t opcode, bool has_spe);

#endif
