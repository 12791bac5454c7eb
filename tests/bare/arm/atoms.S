// Each direct P0 instruction gives one atom, and no other instruction does.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
#include "bare.inc"

    trace_setup
    trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
start:                          //> ADDR_CTXT_L_64IS0 start AArch64 EL2 NS
    cbz xzr, 1f
1:  cbnz xzr, 1f
1:  tbz xzr, 3, 1f              //> ATOM_F3 ENE
1:  dsb sy
    dmb sy
    try svc 0                   //> EXCEPT Call
after_call:                     //> ADDR_S_IS0 after_call
                                //> ADDR_S_IS0 el2_sync
                                //> ATOM_F1 E
                                //> ADDR_MATCH after_call
                                //etm4> EXCEPT_RTN
    cmp x0, x0
    b.ne 1f
1:  b.al 1f
1:  bl 1f
1:  isb                         //> ATOM_F4 NEEE
    trace_disable
    pass
