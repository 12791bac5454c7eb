// The trace buffer in fill mode: no packet is cut, and a new buffer has a sync.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"
#include "mmu.inc"

.macro load offset
    ldr x0, =BUFFER+\offset
    ldr x0, [x0]
.endm

    mmu_on 2
    trace_setup
    buffer_enable ALIAS, 0x2000, FILL|IGNORE_TRIGGER
    trace_enable
    isb
    set trfcr_el2, 0
    isb
    tsb csync
    // A-sync, Trace Info, Trace On, an address with context and two atoms.
    load 8
    EXPECT(x0, 0x8504000180000000)
    load 24
    EXPECT(x0, 0xdb32)
    EXPECT_SYS(TRBPTR, ALIAS+26)
    EXPECT_SYS(TRBSR, 0)
    EXPECT_TRBIRQ(0)

    set trfcr_el2, 0x2
    churn 5000
    EXPECT_TRBIRQ(1)
    EXPECT_SYS(TRBSR, SR_IRQ|SR_WRAP|SR_S|1)
    EXPECT_SYS(TRBPTR, ALIAS)
    load 0x1ff8
    EXPECT(x0, 0x7070707070707070)
    load 0x2000
    EXPECT(x0, 0)

    set TRBPTR, ALIAS+0x1000
    set TRBSR, 0
    isb
    tsb csync
    EXPECT_TRBIRQ(0)
    load 0x1008
    EXPECT(x0, 0x8504000180000000)

    // The interrupt follows the bit, even with the buffer disabled.
    trace_disable
    set TRBLIMITR, 0
    set TRBSR, SR_IRQ
    EXPECT_TRBIRQ(1)

    // The end of one stream, here a timestamp, is not the start of the next.
    set TRBSR, 0
    trc_write TRCCONFIGR, CONFIG_TS
    trace_enable
    churn 2
    buffer_enable ALIAS, 0x2000, FILL|IGNORE_TRIGGER
    isb
    trace_disable
    load 8
    EXPECT(x0, 0x8504000180000000)
    pass
