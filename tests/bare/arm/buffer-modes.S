// The trace buffer wraps in its other modes, and can use physical addresses.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"
#include "mmu.inc"

// The start takes 25 bytes, the first turn 1 more than the others, the end 1.
#define TURNS 3000
#define BYTES (25+2*TURNS+1+1)

.macro session base, mode
    buffer_enable \base, 0x1000, \mode|IGNORE_TRIGGER
    trace_enable
    churn TURNS
    trace_disable
.endm

    mmu_on 2
    trace_setup
    session ALIAS, WRAP
    EXPECT_SYS(TRBSR, SR_IRQ|SR_WRAP)
    EXPECT_SYS(TRBPTR, ALIAS+BYTES-0x1000)

    session ALIAS, CIRCULAR
    EXPECT_SYS(TRBSR, SR_WRAP)
    EXPECT_SYS(TRBPTR, ALIAS+BYTES-0x1000)

    // As a virtual address, this would now fault.
    ldr x1, =stage1
    str xzr, [x1, 2*8]
    session ALIAS, CIRCULAR|PHYSICAL
    EXPECT_SYS(TRBSR, SR_WRAP)
    pass
