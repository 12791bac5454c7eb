// An AArch32 kernel can drop to User mode with no exception return.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run etm4: --board etm4
#include "bare.inc"

#define TO_A32_SUPERVISOR 0x1d3

    trace_setup
    trc_write TRCVICTLR, STARTED|ALWAYS|NOT_EL(1)|NOT_EL(2)
    set hcr_el2, HCR_IMO|HCR_TWI
    set sctlr_el1, 0x00c50878
    set spsr_el2, TO_A32_SUPERVISOR
    set elr_el2, kernel
    trace_enable
    mov x18, TO_EL(2)
    adr x19, 1f
    eret
1:  trace_disable
    pass

kernel:
    .inst 0xf57ff06f // isb
    .inst 0xf1020010 // cps 0x10
                                //> ASYNC
                                //> TRACE_INFO *
                                //> TRACE_ON
user:                           //> ADDR_CTXT_L_64IS0 user AArch32 EL0 NS
    .inst 0xf57ff06f // isb
                                //> ATOM_F1 E
    .inst 0xe320f003 // wfi
                                //> EXCEPT Trap
                                //> ADDR_S_IS0 user+4
