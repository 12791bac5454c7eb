// In its regions, branch broadcasting sends the target of each taken branch.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"

#define INCLUDE 0x100

    trace_setup CONFIG_BB|CONFIG_RS
    trc_write TRCACVR(0), region
    trc_write TRCACVR(1), region_end
    trc_write TRCBBCTLR, INCLUDE|1
    trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
start:                          //> ADDR_CTXT_L_64IS0 start *
    bl region                   //> ATOM_F3 ENE
                                //> ADDR_S_IS0 region_end
                                //> ATOM_F1 E
    // It overrides the return stack.
back:                           //> ADDR_S_IS0 back
    isb                         //> ATOM_F1 E
    trace_disable

    // With no range to exclude, it is on everywhere.
    trc_write TRCBBCTLR, 0
    trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
again:                          //> ADDR_CTXT_L_64IS0 again *
    b end                       //> ATOM_F1 E
end:                            //> ADDR_S_IS0 end
    cbnz xzr, .                 //> ATOM_F1 N
    trace_disable
    pass

region:
    cbnz xzr, .
    b region_end
region_end:
    ret
