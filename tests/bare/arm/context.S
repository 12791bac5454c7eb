// A context carries the IDs that have changed. TRFCR_EL2.CX hides the VMID.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"

    trace_setup CONFIG_CID|CONFIG_VMID
    set contextidr_el1, 0x11223344
    set contextidr_el2, 0x55
    trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
start:  //> ADDR_CTXT_L_64IS0 start AArch64 EL2 NS CID=0x11223344 VMID=0x55
    isb                         //> ATOM_F1 E
    set contextidr_el1, 0x66    //> CTXT AArch64 EL2 NS CID=0x66
    isb                         //> ATOM_F1 E
    set trfcr_el2, 0x3          //> CTXT AArch64 EL2 NS VMID=0x0
    go_down 2, 1                //> ATOM_F1 E
below:                          //> ADDR_CTXT_L_64IS0 below AArch64 EL1 NS
    isb                         //> ATOM_F1 E
    trace_disable
    pass
