// EL3 is never traced, and Secure state only if MDCR_EL3.STE allows.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete: --el 3
#include "bare.inc"

    set scr_el3, SCR_SECURE
    trace_setup
    trace_enable
    go_down 3, 1
    go_up 3, smc
    set mdcr_el3, MDCR_STE
    go_down 3, 1
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
secure:                         //> ADDR_CTXT_L_64IS0 secure AArch64 EL1 S
    go_up 3, smc                //> EXCEPT Call
monitor:                        //> ADDR_S_IS0 monitor
    set scr_el3, SCR_NON_SECURE
    go_down 3, 1                //> TRACE_ON
normal:                         //> ADDR_CTXT_L_64IS0 normal AArch64 EL1 NS
    isb                         //> ATOM_F1 E
    trace_disable
    pass
