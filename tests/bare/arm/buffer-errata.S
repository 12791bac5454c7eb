// Each erratum does its damage, and does none after Linux's workaround.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run overwrite: --set trbe.erratum-overwrite=on
// run range: --set trbe.erratum-out-of-range=on
// run barrier: --set trbe.erratum-tsb=on
// run lost: --set trbe.erratum-lost-write=on
// run enable: --set trbe.erratum-enable=on
// run corrupt: --set trbe.erratum-corrupt=on
#include "bare.inc"

#define IGNORES 0x7070707070707070

.macro start size=0x1000
    tsb csync
    set TRBLIMITR, 0
    tsb csync
    buffer_enable BUFFER, \size, FILL|IGNORE_TRIGGER|PHYSICAL
    isb
.endm

.macro trace_for turns
    set trfcr_el2, 0x2
    churn \turns
    set trfcr_el2, 0
    isb
    tsb csync
.endm

.macro load offset
    ldr x0, =BUFFER+\offset
    ldr x0, [x0]
.endm

    trace_setup
    set trfcr_el2, 0
    trace_enable
    isb
    start
#ifdef overwrite
    trace_for 3000
    EXPECT_SYS(TRBSR, SR_IRQ|SR_WRAP|SR_S|1)
    EXPECT_SYS(TRBPTR, BUFFER+192)
    load 0
    EXPECT(x0, IGNORES)
    load 184
    EXPECT(x0, IGNORES)

#elif defined(range)
    trace_for 3000
    EXPECT_SYS(TRBSR, SR_IRQ|SR_WRAP|SR_S|1)
    EXPECT_SYS(TRBPTR, BUFFER)
    load 0x1038
    EXPECT(x0, IGNORES)
    load 0x1040
    EXPECT(x0, 0)

#elif defined(barrier)
    trace_for 200
    mrs x2, TRBPTR
    tsb csync
    mrs x3, TRBPTR
    sub x3, x3, x2
    EXPECT(x3, 64)

#elif defined(lost)
    set TRBLIMITR, 0
    set TRBPTR, 0
    EXPECT_SYS(TRBPTR, BUFFER)
    tsb csync
    set TRBPTR, 0
    EXPECT_SYS(TRBPTR, 0)

#else
    // The first byte of the A-sync is inverted.
    trace_for 10
    load 0
    EXPECT(x0, 0xff)
#endif
#ifdef enable
    start
    isb
    trace_for 10
    load 0
    EXPECT(x0, 0)
    load 8
    EXPECT(x0, 0x8504000180000000)
#endif
    pass
