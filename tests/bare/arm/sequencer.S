// The sequencer moves on events, and selector pairs combine its states.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
#include "bare.inc"

.macro visit function
    trace_enable
    bl \function
    trace_disable
.endm

    trace_setup
    trc_write TRCVICTLR, STARTED
    trc_write TRCACVR(0), forward
    trc_write TRCACVR(1), twice
    trc_write TRCACVR(2), backward
    trc_write TRCACVR(3), reset
    trc_write TRCRSCTLR(2), ADDRESS(0)
    trc_write TRCRSCTLR(3), ADDRESS(1)
    trc_write TRCRSCTLR(4), ADDRESS(2)
    trc_write TRCRSCTLR(5), ADDRESS(3)
    trc_write TRCSEQEVR(0), 2
    trc_write TRCSEQEVR(1), 3
    trc_write TRCSEQEVR(2), 4<<8|3
    trc_write TRCSEQRSTEVR, 5

    visit twice
    EXPECT_TRC(TRCSEQSTR, 0)
    visit forward
    EXPECT_TRC(TRCSEQSTR, 1)
    visit twice
    EXPECT_TRC(TRCSEQSTR, 3)
    visit backward
    EXPECT_TRC(TRCSEQSTR, 2)
    visit reset
    EXPECT_TRC(TRCSEQSTR, 0)

    // Trace in state 1 or state 3.
    trc_write TRCRSCTLR(6), STATE(1)|INVERT|INVERT_PAIR
    trc_write TRCRSCTLR(7), STATE(3)|INVERT
    trc_write TRCVICTLR, STARTED|PAIR(3)
    trace_enable
    bl forward
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
in_state_1:                     //> ADDR_CTXT_L_64IS0 in_state_1 *
    bl twice                    //> ATOM_F2 EE
in_state_3:                     //> ADDR_S_IS0 in_state_3
    bl backward                 //> ATOM_F2 EE
    isb
    trace_disable
    pass

.irp function, forward, twice, backward, reset
\function:
    nop
    nop
    ret
.endr
