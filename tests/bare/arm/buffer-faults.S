// A write that fails stops the trace buffer at its address, with no exception.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete: --set trbe.align=4
#include "bare.inc"
#include "mmu.inc"

#define FLASH 0x1000
#define NOTHING 0x0f000000
#define STOPPED (SR_IRQ|SR_S)

.macro session base, offset=0, mode=0
    buffer_enable \base, 0x2000, FILL|IGNORE_TRIGGER|\mode, \offset
    trace_enable
    churn 100
    trace_disable
.endm

    mmu_on 2
    trace_setup

    // The first page is mapped and the second is not.
    session 3*GIB-0x1000, 0xfc0
    EXPECT_SYS(TRBSR, SR_STAGE1|STOPPED|0x05)
    EXPECT_SYS(TRBPTR, 3*GIB)
    EXPECT_TRBIRQ(1)

    map stage1, GIB|BLOCK
    session SPARE
    EXPECT_SYS(TRBSR, SR_STAGE1|STOPPED|0x09)
    map stage1, GIB|BLOCK|ACCESSED|READ_ONLY
    session SPARE
    EXPECT_SYS(TRBSR, SR_STAGE1|STOPPED|0x0d)
    map stage1, 1<<40|BLOCK|ACCESSED
    session SPARE
    EXPECT_SYS(TRBSR, SR_STAGE1|STOPPED|0x01)
    // The next table is in no memory.
    map stage1, NOTHING|3
    session SPARE
    EXPECT_SYS(TRBSR, SR_STAGE1|STOPPED|0x16)

    // Only RAM takes trace.
    session UART
    EXPECT_SYS(TRBSR, SR_STAGE1|STOPPED|SR_EA|0x10)
    EXPECT_SYS(TRBPTR, UART)
    session FLASH
    EXPECT_SYS(TRBSR, SR_STAGE1|STOPPED|SR_EA|0x10)
    session NOTHING
    EXPECT_SYS(TRBSR, SR_STAGE1|STOPPED|SR_EA|0x10)

    EXPECT_SYS(TRBIDR, 0x24)
    session BUFFER, 8
    EXPECT_SYS(TRBSR, SR_STAGE1|STOPPED|0x21)
    session BUFFER, 16
    EXPECT_SYS(TRBSR, 0)
    EXPECT_SYS(TRBPTR, BUFFER+16+240)
    pass
