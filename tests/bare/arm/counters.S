// Counters count events, chain and reload.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
#include "bare.inc"

    trace_setup
    trc_write TRCVICTLR, STARTED
    trc_write TRCACVR(0), counted
    trc_write TRCRSCTLR(2), ADDRESS(0)
    trc_write TRCCNTCTLR(0), SELF_RELOAD|2
    trc_write TRCCNTRLDVR(0), 9
    trc_write TRCCNTVR(0), 9
    trc_write TRCCNTCTLR(1), CHAINED
    trc_write TRCCNTVR(1), 100
    trace_enable
    mov x2, 47
counted:
    subs x2, x2, 1
    b.ne counted
    trace_disable
    EXPECT_TRC(TRCCNTVR(0), 9-7)
    EXPECT_TRC(TRCCNTVR(1), 100-4)

    // Trace from the third call on. Counter 1 stops at zero until reloaded.
    trc_write TRCACVR(0), function
    trc_write TRCCNTCTLR(0), 0
    trc_write TRCCNTCTLR(1), 2
    trc_write TRCCNTVR(1), 3
    trc_write TRCRSCTLR(3), COUNTER_ZERO(1)
    trc_write TRCVICTLR, STARTED|3
    trace_enable
    bl function
    bl function
    bl function
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
third:                          //> ADDR_CTXT_L_64IS0 third *
    isb                         //> ATOM_F1 E
    trace_disable
    pass

function:
    nop
    nop
    ret
