// Start and stop points are both traced, and so is all that runs between.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
#include "bare.inc"

    trace_setup
    trc_write TRCACVR(0), start_point
    trc_write TRCACVR(1), stop_point
    trc_write TRCVISSCTLR, 0x20001
    trc_write TRCVICTLR, ALWAYS
    trace_enable
    bl elsewhere
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
block:                          //> ADDR_CTXT_L_64IS0 block *
    nop
start_point:
    bl elsewhere                //> ATOM_F3 ENE
back:                           //> ADDR_S_IS0 back
    EXPECT_TRC(TRCVICTLR, STARTED|ALWAYS)
stop_point:
    nop
    cbnz xzr, .                 //> ATOM_F2 EN
    bl elsewhere
    trace_disable
    EXPECT_TRC(TRCVICTLR, ALWAYS)
    pass

    .balign 0x1000
elsewhere:
    cbnz xzr, .
    ret
