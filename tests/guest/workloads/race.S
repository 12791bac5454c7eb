/*
 * Two CPUs race for one counter, branch on it and on random numbers, and sleep
 * until their timers expire. No two runs are alike, unless they are made to be.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "gic.inc"

#define TIMER_INTID 26
#define CPU_ON 0xc4000003
#define SYS_EXIT 0x18
#define ROUNDS 100

    .global _start
_start:
    mov     x1, #GICD
    mov     w0, #0x12               // affinity routing, group 1
    str     w0, [x1]
    ldr     x0, =CPU_ON
    mov     x1, #1
    adr     x2, each_cpu
    mov     x3, #1
    smc     #0
    mov     x0, #0

each_cpu:                           // x0 is its number
    mov     x20, x0
    ldr     x1, =GICR_SGI
    add     x1, x1, x20, lsl #17
    enable_ppi TIMER_INTID
    msr     cnthp_ctl_el2, x0
    ldr     x21, =shared
    mov     x22, #ROUNDS

round:
    mrs     x2, s3_3_c2_c4_0        // RNDR
    and     x2, x2, #0x3fff
    add     x2, x2, #1
    msr     cnthp_tval_el2, x2
1:  ldr     x0, [x21]
    add     x0, x0, #1
    str     x0, [x21]
    tbz     x0, #2, 2f
    nop
2:  subs    x2, x2, #16
    b.gt    1b
    wfi
    subs    x22, x22, #1
    b.ne    round

    msr     cnthp_ctl_el2, xzr
    cbz     x20, 4f
    str     x20, [x21, #8]
3:  wfi
    b       3b
4:  yield
    ldr     x0, [x21, #8]
    cbz     x0, 4b
    mov     x0, #SYS_EXIT
    adr     x1, exit_block
    hlt     #0xf000

    .balign 8
exit_block:
    .quad   0x20026, 0

    .bss
    .balign 0x1000
shared:
    .skip   16
