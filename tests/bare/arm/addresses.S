// An indirect branch sends its target in the shortest form.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
#include "bare.inc"

    trace_setup
    ldr x2, =near
    ldr x3, =further
    ldr x4, =far
    ldr x5, =0xffff000000001230
    b 1f
    .ltorg
1:  trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
start:                          //> ADDR_CTXT_L_64IS0 start AArch64 EL2 NS
    blr x2                      //> ATOM_F1 E
                                //> ADDR_S_IS0 near
                                //> ATOM_F1 E
back:                           //> ADDR_S_IS0 back
    blr x2                      //> ATOM_F1 E
                                //> ADDR_MATCH near
                                //> ATOM_F1 E
back2:                          //> ADDR_S_IS0 back2
    blr x3                      //> ATOM_F1 E
                                //> ADDR_S_IS0 further
                                //> ATOM_F1 E
back3:                          //> ADDR_S_IS0 back3
    blr x4                      //> ATOM_F1 E
                                //> ADDR_L_32IS0 far
                                //> ATOM_F1 E
back4:                          //> ADDR_L_32IS0 back4
    try br x5                   //> ATOM_F1 E
                                //> ADDR_L_64IS0 0xffff000000001230
                                //> EXCEPT Inst Fault
                                //> ADDR_MATCH 0xffff000000001230
                                //> ADDR_L_64IS0 el2_sync
                                //> ATOM_F1 E
back5:                          //> ADDR_S_IS0 back5
                                //etm4> EXCEPT_RTN
    isb                         //> ATOM_F1 E
    trace_disable
    pass

near:
    ret
    .skip 0x1000
further:
    ret
    .skip 0x20000
far:
    ret
