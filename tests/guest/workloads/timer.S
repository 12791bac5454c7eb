/*
 * A bare program that knows nothing of trace. It loops under timer interrupts,
 * reads a device in mid-block, makes calls and faults, and patches itself.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "gic.inc"

#define UART_FLAGS 0x09000018
#define TIMER_INTID 27
#define TIMER_TICKS 20000
#define INTERRUPTS 50
#define EC_SVC 0x15
#define SYS_EXIT 0x18

    .global _start
_start:
    mrs     x0, CurrentEL
    cmp     x0, #(1 << 2)
    b.eq    at_el1
    mov     x0, #(1 << 31)          // EL1 is AArch64
    msr     hcr_el2, x0
    mov     x0, #0x3c5              // EL1h, all masked
    msr     spsr_el2, x0
    adr     x0, at_el1
    msr     elr_el2, x0
    eret

at_el1:
    adr     x0, vectors
    msr     vbar_el1, x0

    ldr     x1, =GICD
    mov     w0, #0x12               // affinity routing, group 1
    str     w0, [x1]
    ldr     x1, =GICR
    str     wzr, [x1, #0x14]        // GICR_WAKER
    ldr     x1, =GICR_SGI
    enable_ppi TIMER_INTID
    msr     cntv_ctl_el0, x0

    mov     x20, #0                 // interrupts so far
    mov     x21, #0                 // turns
    ldr     x22, =UART_FLAGS
    msr     daifclr, #2
loop:
    add     x21, x21, #1
    tst     x21, #0xff
    b.ne    1f
    ldr     w0, [x22]
    add     x0, x0, #1
    svc     #0
    brk     #0
    udf     #0
1:  bl      patched
    cmp     x20, #INTERRUPTS
    b.lo    loop
    wfi

    adr     x1, patched
    ldr     w0, [x1, #8]
    str     w0, [x1]                // return one instruction sooner
    dc      cvau, x1
    dsb     ish
    ic      ivau, x1
    dsb     ish
    isb
    mov     x0, #100
2:  subs    x0, x0, #1
    b.ne    2b
    bl      patched

    mov     x0, #SYS_EXIT
    adr     x1, exit_block
    hlt     #0xf000

patched:
    nop
    nop
    ret

    .balign 8
exit_block:
    .quad   0x20026, 0              // ADP_Stopped_ApplicationExit, status 0
    .ltorg

    .balign 0x800
vectors:
    .skip   0x200
    mrs     x10, esr_el1            // synchronous: go on with what follows
    mrs     x11, elr_el1
    lsr     x10, x10, #26
    cmp     x10, #EC_SVC
    b.eq    1f
    add     x11, x11, #4
    msr     elr_el1, x11
1:  eret

    .balign 0x80
    mrs     x10, icc_iar1_el1       // IRQ
    mov     x11, #TIMER_TICKS
    msr     cntv_tval_el0, x11
    add     x20, x20, #1
    msr     icc_eoir1_el1, x10
    eret
