// Event 0 triggers the trace buffer, after its counter has run out.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"

#define TRB_TRIG 0x400e

// Leaves in x2 how many bytes were written after the trigger.
.macro session mode, count
    buffer_enable BUFFER, 0x10000, FILL|\mode
    set TRBTRG, \count
    trace_enable
    bl trigger
    mrs x3, TRBPTR
    churn 1000
    trace_disable
    mrs x2, TRBPTR
    sub x2, x2, x3
.endm

    trace_setup
    trc_write TRCACVR(0), trigger
    trc_write TRCRSCTLR(2), ADDRESS(0)
    trc_write TRCEVENTCTL0R, 2
    // Counter 0 counts the buffer's trigger events.
    trc_write TRCEXTINSELR(0), TRB_TRIG
    trc_write TRCRSCTLR(3), INPUT(0)
    trc_write TRCCNTCTLR(0), 3
    trc_write TRCCNTVR(0), 10

    session STOP_ON_TRIGGER, 0
    EXPECT_SYS(TRBSR, SR_TRG|SR_IRQ|SR_S|2)
    EXPECT(x2, 0)

    session STOP_ON_TRIGGER, 512
    EXPECT_SYS(TRBSR, SR_TRG|SR_IRQ|SR_S|2)
    EXPECT_SYS(TRBTRG, 0)
    add x2, x2, 4
    lsr x2, x2, 3
    EXPECT(x2, 512/8)

    session IRQ_ON_TRIGGER, 512
    EXPECT_SYS(TRBSR, SR_TRG|SR_IRQ)
    lsr x2, x2, 5
    EXPECT(x2, 2000/32)

    session IGNORE_TRIGGER, 0
    EXPECT_SYS(TRBSR, SR_TRG)
    EXPECT_TRC(TRCCNTVR(0), 10-4)
    pass

trigger:
    ret
