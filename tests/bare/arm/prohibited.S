// Nothing is traced in a region that TRFCR_ELx prohibits, not even its address.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"

    trace_setup
    set trfcr_el2, 0
    trace_enable
    isb
    set trfcr_el2, 0x2
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
allowed:                        //> ADDR_CTXT_L_64IS0 allowed AArch64 EL2 NS
    // The change holds from the next synchronisation, which is still traced.
    set trfcr_el2, 0
    isb                         //> ATOM_F1 E
    cbnz xzr, .

    set trfcr_el1, 0x1
    go_down 2, 1
    go_down 1, 0                //> TRACE_ON
user:                           //> ADDR_CTXT_L_64IS0 user AArch64 EL0 NS
    go_up 1, svc                //> EXCEPT Call
kernel:                         //> ADDR_S_IS0 kernel
    go_up 2, hvc

    // Under VHE, EL0 follows EL2's register, which has the name of EL1's.
    set hcr_el2, HCR_RW|HCR_E2H|HCR_TGE
    go_down 2, 0
    go_up 2, svc
    set trfcr_el1, 0x1
    set trfcr_el12, 0
    EXPECT_SYS(trfcr_el2, 0x1)
    go_down 2, 0                //> TRACE_ON
hosted:                         //> ADDR_CTXT_L_64IS0 hosted AArch64 EL0 NS
    go_up 2, svc                //> EXCEPT Call
host:                           //> ADDR_S_IS0 host
    trace_disable
    pass
