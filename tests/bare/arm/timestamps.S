// When timestamps are sent, and which clock they read.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"

#define VIRTUAL 0x20
#define OFFSET_PHYSICAL 0x40
#define CNTHCTL_ECV 0x1000

    trace_setup CONFIG_TS
    set cntvoff_el2, -0x7000000000000000
    set cntpoff_el2, -0x3000000000000000
    set cnthctl_el2, CNTHCTL_ECV
    set trfcr_el1, VIRTUAL
    trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
start:                          //> ADDR_CTXT_L_64IS0 start AArch64 EL2 NS
    // The first waits for a P0 element.
    b 1f                        //> ATOM_F1 E
                                //> TIMESTAMP Updated val = 0x70000???????????
1:  b 1f
    // EL2's choice wins.
1:  set trfcr_el2, OFFSET_PHYSICAL|0x2
    isb                         //> ATOM_F2 EE
                                //> TIMESTAMP Updated val = 0x30000???????????
    try svc 0                   //> EXCEPT Call
back:                           //> ADDR_S_IS0 back
                                //> TIMESTAMP *
                                //> ADDR_S_IS0 el2_sync
                                //> ATOM_F1 E
                                //> TIMESTAMP *
                                //> ADDR_MATCH back
    b 1f                        //> ATOM_F1 E
1:  trace_disable               //> TIMESTAMP *
    pass
