// Asynchronous exceptions give the first instruction that did not run. An SError
// can be traced even where nothing else is.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"

// Return to EL1 with a virtual interrupt pending, take it there, and come back.
.macro interrupt pending, label
    set hcr_el2, HCR_RW|HCR_AMO|HCR_IMO|HCR_FMO|\pending
    go_down 2, 1
    mov x18, TO_EL(1)
    try msr daifclr, 7
\label:
    go_up 2, hvc
.endm

    trace_setup
    trc_write TRCVICTLR, STARTED|ALWAYS|NOT_EL(2)
    trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 * AArch64 EL1 NS
    interrupt HCR_VI, irq       //> EXCEPT IRQ
                                //> ADDR_S_IS0 irq
                                //> ADDR_S_IS0 el1_irq
                                //> ATOM_F1 E
                                //> ADDR_MATCH irq
                                //> EXCEPT Call
                                //> ADDR_S_IS0 irq+20
                                //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 *
    interrupt HCR_VF, fiq       //> EXCEPT FIQ
                                //> ADDR_S_IS0 fiq
                                //> ADDR_S_IS0 el1_fiq
                                //> ATOM_F1 E
                                //> ADDR_MATCH fiq
                                //> EXCEPT Call
                                //> ADDR_S_IS0 fiq+20
    trace_disable

    trc_write TRCVICTLR, STARTED|ALWAYS|NOT_EL(1)|NOT_EL(2)|FORCE_SERROR
    trace_enable
    interrupt HCR_VI, unseen
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 serror AArch64 EL1 NS
    interrupt HCR_VSE, serror   //> EXCEPT System Error
                                //> ADDR_MATCH serror
    trace_disable
    pass
