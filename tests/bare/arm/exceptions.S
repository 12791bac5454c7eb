// The type and the address of each kind of synchronous exception.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"

    trace_setup
    // The handler is left out, so each exception is followed by a gap.
    trc_write TRCVICTLR, STARTED|ALWAYS|NOT_EL(2)
    set hcr_el2, HCR_RW|HCR_TWI|HCR_TGE
    set sctlr_el1, 0x30d50800
    ldr x2, =misaligned+2
    ldr x3, =0x000f000000000000
    trace_enable
    go_down 2, 0
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
start:                          //> ADDR_CTXT_L_64IS0 start AArch64 EL0 NS
    try svc 0                   //> EXCEPT Call
called:                         //> ADDR_S_IS0 called
                                //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 called *
    try udf 0                   //> EXCEPT Trap
                                //> ADDR_S_IS0 called+12
                                //> TRACE_ON
undefined:                      //> ADDR_CTXT_L_64IS0 undefined *
    try brk 0                   //> EXCEPT Inst Debug
                                //> ADDR_S_IS0 undefined+12
                                //> TRACE_ON
broken:                         //> ADDR_CTXT_L_64IS0 broken *
    try ldr x0, [x3]            //> EXCEPT Data Fault
                                //> ADDR_S_IS0 broken+12
                                //> TRACE_ON
loaded:                         //> ADDR_CTXT_L_64IS0 loaded *
    // A P0 instruction that traps has no atom.
    try wfi                     //> EXCEPT Trap
                                //> ADDR_S_IS0 loaded+12
                                //> TRACE_ON
waited:                         //> ADDR_CTXT_L_64IS0 waited *
    try br x3                   //> ATOM_F1 E
                                //> ADDR_L_64IS0 0xf000000000000
                                //> EXCEPT Inst Fault
                                //> ADDR_MATCH 0xf000000000000
                                //> TRACE_ON
fetched:                        //> ADDR_CTXT_L_64IS0 fetched *
    try br x2                   //> ATOM_F1 E
                                //> ADDR_S_IS0 misaligned
                                //> EXCEPT Alignment
                                //> ADDR_MATCH misaligned
                                //> TRACE_ON
aligned:                        //> ADDR_CTXT_L_64IS0 aligned *
    go_up 2, svc                //> EXCEPT Call
end:                            //> ADDR_S_IS0 end
    trace_disable
    pass
misaligned:
    nop
    nop
