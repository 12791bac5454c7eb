// Faults that the trace buffer is told to have, and its rougher habits.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run abort: --set trbe.fault=external-abort --set trbe.fault-after=100
// run translation: --set trbe.fault=translation --set trbe.fault-after=100
// run stop: --set trbe.fault=spurious-stop --set trbe.fault-after=100
// run spurious: --set trbe.fault=spurious-irq --set trbe.fault-after=100
// run late: --set trbe.irq-delay=1000000 --qemu-arg=-icount --qemu-arg=shift=0
// run cut: --set trbe.cut-packets=on
// run held: --set trbe.hold-back=on
#include "bare.inc"

.macro trace_for turns
    set trfcr_el2, 0x2
    churn \turns
    set trfcr_el2, 0
    isb
.endm

.macro load offset
    ldr x0, =BUFFER+\offset
    ldr x0, [x0]
.endm

.macro expect_stop status
    EXPECT_TRBIRQ(1)
    EXPECT_SYS(TRBSR, SR_IRQ|SR_S|\status)
    EXPECT_SYS(TRBPTR, BUFFER+100)
    load 104
    EXPECT(x0, 0)
.endm

    trace_setup
    set trfcr_el2, 0
    trace_enable
    buffer_enable BUFFER, 0x1000, FILL|IGNORE_TRIGGER|PHYSICAL
    trace_for 200

#ifdef held
    mrs x2, TRBPTR
    tsb csync
    mrs x3, TRBPTR
    sub x3, x3, x2
    EXPECT(x3, 64)
    // What is held when the buffer is disabled is lost.
    trace_for 200
    mrs x2, TRBPTR
    set TRBLIMITR, 0
    tsb csync
    mrs x3, TRBPTR
    sub x3, x3, x2
    EXPECT(x3, 0)
#endif
    tsb csync
#ifdef abort
    expect_stop SR_EA|SR_STAGE1|0x10
#elif defined(translation)
    expect_stop SR_STAGE1|0x07
#elif defined(stop)
    expect_stop 0
#elif defined(spurious)
    EXPECT_TRBIRQ(1)
    EXPECT_SYS(TRBSR, 0)
#endif

    // A fault strikes once, so this buffer fills.
    buffer_enable BUFFER, 0x1000, FILL|IGNORE_TRIGGER|PHYSICAL
    EXPECT_TRBIRQ(0)
    trace_for 3000
    tsb csync
    EXPECT_SYS(TRBSR, SR_IRQ|SR_WRAP|SR_S|1)
#ifdef late
    // An instruction takes a nanosecond.
    churn 300000
    EXPECT_TRBIRQ(0)
    churn 40000
#endif
    EXPECT_TRBIRQ(1)
    load 0xff8
    ldr x1, =0x7070707070707070
    cmp x0, x1
    cset x0, eq
#ifdef cut
    EXPECT(x0, 0)
#else
    EXPECT(x0, 1)
#endif
    pass
