// A CPU's reset is traced, and its trace unit keeps its registers.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"

#define CPU_OFF 0x84000002
#define CPU_ON 0xc4000003

.macro power_on cpu, entry
1:  ldr x0, =CPU_ON
    mov x1, \cpu
    adr x2, \entry
    smc 0
    cbnz x0, 1b
.endm

    power_on 1, other_cpu
    trace_setup
    trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
start:                          //> ADDR_CTXT_L_64IS0 start AArch64 EL2 NS
    isb                         //> ATOM_F1 E
    ldr x0, =CPU_OFF
    smc 0                       //> PE_RESET*
other_cpu:
    power_on 0, again
    b .
again:
    // Reset has set the OS lock.
    EXPECT_TRC(TRCPRGCTLR, 1)
    EXPECT_TRC(TRCSTATR, 3)
    pass
