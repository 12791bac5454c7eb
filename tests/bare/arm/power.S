// CPU_SUSPEND and CPU_OFF take the power of a CPU, and if asked of its units.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run waits: --set trace-unit.power-loss=on --set trbe.power-loss=on
// run kept: --set power.idle-states=on
// run lost: --set power.idle-states=on --set trace-unit.power-loss=on --set trbe.power-loss=on
// run etm4: --set power.idle-states=on --set trace-unit.power-loss=on --board etm4
#include "bare.inc"

#define CPU_SUSPEND 0xc4000001
#define CPU_OFF 0x84000002
#define CPU_ON 0xc4000003
#define POWER_DOWN 0x10000

#define GICD_CTLR 0x08000000
#define GICR_IGROUPR0 0x080b0080
#define GICR_ISENABLER0 0x080b0100
#define HYP_TIMER_INTID 26

.macro store address, value
    ldr x1, =\address
    ldr w0, =\value
    str w0, [x1]
.endm

.macro psci function, a=0, b=0, c=0
    ldr x0, =\function
    ldr x1, =\a
    ldr x2, =\b
    ldr x3, =\c
    smc 0
.endm

.macro program
    trace_setup
    trc_write TRCSYNCPR, 12
    trc_write TRCCLAIMSET, 2
#ifndef etm4
    buffer_enable BUFFER, 0x1000, FILL|PHYSICAL
#endif
.endm

.macro expect_state retained
    EXPECT_TRC(TRCSYNCPR, 12*\retained)
    EXPECT_TRC(TRCCLAIMCLR, 2*\retained)
#ifdef etm4
    EXPECT_TRC(TRCOSLSR, 0xa)
#else
    EXPECT_SYS(TRBBASER, BUFFER*\retained)
#endif
.endm

    program
    set tpidr_el2, 1
    store GICD_CTLR, 0x12
    store GICR_IGROUPR0, 1<<HYP_TIMER_INTID
    store GICR_ISENABLER0, 1<<HYP_TIMER_INTID
#ifdef waits
    // A CPU that only waits needs its GIC interface on.
    set icc_pmr_el1, 0xff
    set icc_igrpen1_el1, 1
#endif
    set cnthp_tval_el2, 1000000
    set cnthp_ctl_el2, 1
    psci CPU_SUSPEND, POWER_DOWN, resumed, 0x1234
#ifdef waits
    EXPECT_SYS(tpidr_el2, 1)
    expect_state 1
    b awake
#endif
    EXPECT(xzr, 1)
resumed:
#ifdef waits
    EXPECT(xzr, 1)
#endif
    EXPECT(x0, 0x1234)
    EXPECT_SYS(tpidr_el2, 0)
    // It slept until the timer, which is always on, had expired.
    EXPECT_SYS(cnthp_ctl_el2, 5)
#ifdef kept
    expect_state 1
    EXPECT_SYS(TRBLIMITR, BUFFER+0x1000+PHYSICAL+1)
#else
    expect_state 0
#endif

awake:
    program
    psci CPU_ON, 1, other_cpu
    psci CPU_OFF
other_cpu:
    psci CPU_ON, 0, again
    cbnz x0, other_cpu
    psci CPU_OFF
again:
#ifdef kept
    expect_state 1
#else
    expect_state 0
#endif
    pass
