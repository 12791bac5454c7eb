// A return to the top of the return stack needs no address.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
#include "bare.inc"

    trace_setup CONFIG_RS
    adr x2, leaf
    adr x3, astray
    trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
start:                          //> ADDR_CTXT_L_64IS0 start *
    bl leaf
    blr x2                      //> ATOM_F3 EEE
                                //> ADDR_S_IS0 leaf
    // A mismatch leaves the stack as it is.
    bl detour                   //> ATOM_F3 EEE
                                //> ADDR_S_IS0 astray
    isb                         //> ATOM_F2 EE
    trace_disable
    pass

leaf:
    ret
detour:
    br x3
astray:
    ret
