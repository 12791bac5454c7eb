// Runs the entries of a generated program, at their levels, and handles its
// exceptions. EL2 uses x19 to x26 and EL1 uses x27 and x28; they hold 32 bits,
// since that is all that survives a visit to AArch32.
//
// SPDX-License-Identifier: GPL-2.0-or-later

#include "layout.h"

#define HCR 0x80000038 // RW, and all interrupts to EL2
#define DATA 0x41000000

#define PSCI_CPU_OFF 0x84000002
#define PSCI_CPU_ON 0xc4000003
#define PSCI_AFFINITY_INFO 0xc4000004
#define PSCI_OFF 1

.macro set sysreg, value
    ldr x0, =\value
    msr \sysreg, x0
.endm

.macro poke address, value
    ldr x1, =\address
    ldr w0, =\value
    str w0, [x1]
.endm

    .globl _start
_start:
    b start
finish:
    isb
    adr x1, exit_block
    mov x0, 0x18
    hlt 0xf000
    // An interrupt's return to A32 code aligns the PC, so it must get back.
    .org MISALIGNED-2-0x40200000
    .inst 0xe12fff1e // bx lr
    .balign 8
exit_block:
    .quad 0x20026, 0

start:
    set vbar_el1, vectors1
    set vbar_el2, vectors2
    set hcr_el2, HCR
    set sctlr_el1, 0x30d50820
    set dbgwvr0_el1, DATA+0x100
    set dbgwcr0_el1, 0x1ffd
    set mdscr_el1, 0x8000
    msr oslar_el1, xzr

    // The GIC passes EL2's timer on.
    poke 0x08000000, 0x12
    poke 0x080a0014, 0
    poke 0x080b0080, 0xffffffff
    poke 0x080b0100, 1<<26
    set icc_pmr_el1, 0xff
    set icc_igrpen1_el1, 1

    ldr x19, =PAYLOAD
    ldr w20, [x19, HEADER_POWER_UPS]
    ldr x21, =DATA
    cbz w20, 3f
1:  ldr x0, =PSCI_CPU_ON
    mov x1, 1
    adr x2, second_cpu
    mov x3, x20
    smc 0
2:  yield
    ldr w0, [x21]
    cmp w0, w20
    b.ne 2b
    ldr x0, =PSCI_AFFINITY_INFO
    mov x1, 1
    mov x2, 0
    smc 0
    cmp x0, PSCI_OFF
    b.ne 2b
    sub w20, w20, 1
    cbnz w20, 1b

3:  ldr w20, [x19, HEADER_ROUNDS]
    ldr w21, [x19, HEADER_TIMER_TICKS]
    msr cnthp_tval_el2, x21
    cmp x21, 0
    cset x0, ne
    msr cnthp_ctl_el2, x0
    ldr w0, [x19, HEADER_SETUP]
    blr x0

    ldr x1, =DATA+0x100
    ldr x2, =DATA
    ldr x3, =0x09000018
    ldr x5, =0x9e3779b9
    ldr x12, =0x0f000000
    ldr x13, =DATA+0x1000
next_entry:
    subs w20, w20, 1
    b.mi finish
    and x0, x20, ENTRIES-1
    add x0, x19, x0, lsl 3
    ldp w25, w26, [x0, HEADER_ENTRIES]
    msr elr_el2, x25
    msr spsr_el2, x26
    eret

// Each power-up but the first is a reset with trace on.
second_cpu:
    ldr x1, =DATA
    str w0, [x1]
    isb
    ldr x0, =PSCI_CPU_OFF
    smc 0

// Step over an instruction that faulted, or return from a call that did. For
// SVC and HVC, go to "call" with ESR_ELx in the first register.
.macro synchronous level, esr, class, call
    mrs \esr, esr_el\level
    lsr \class, \esr, 26
    sub \class, \class, 0x11
    cmp \class, 0x16-0x11
    b.ls \call
    sub \class, \class, 0x20-0x11
    cmp \class, 0x22-0x20
    b.ls 1f
    ubfx \esr, \esr, 25, 1
    mrs \class, elr_el\level
    add \class, \class, \esr, lsl 1
    add \class, \class, 2
    msr elr_el\level, \class
    eret
1:  mrs \esr, spsr_el\level
    mov \class, x30
    tbz \esr, 4, 2f
    bfi \esr, x14, 5, 1
    and \class, x14, 0xfffffffe
2:  msr spsr_el\level, \esr
    msr elr_el\level, \class
    eret
.endm

sync1:
    synchronous 1, x27, x28, 3f
3:  msr contextidr_el1, x4
    isb
    ands x27, x27, 0xff
    b.eq 4f
    hvc 0
4:  eret

// A virtual interrupt: have EL2 withdraw it.
interrupt1:
    mov x27, 0
    hvc 0
    eret

sync2:
    synchronous 2, x25, x26, 3f
    // An HVC carries EL1's request in x27.
3:  cmp x26, 0x16-0x11
    csel x25, x27, x25, eq
    and x25, x25, 0xff
    cmp x25, CALL_DONE
    b.eq next_entry
    mov x26, 0x20
    lsl x26, x26, x25
    ldr x25, =HCR
    orr x25, x25, x26
    msr hcr_el2, x25
    eret

interrupt2:
    mrs x25, icc_iar1_el1
    msr cnthp_tval_el2, x21
    msr icc_eoir1_el1, x25
    eret
    .ltorg

.macro vectors name, sync, interrupt
    .balign 0x800
\name:
.rept 4
    .balign 0x80
    b \sync
.rept 3
    .balign 0x80
    b \interrupt
.endr
.endr
.endm

    vectors vectors1, sync1, interrupt1
    vectors vectors2, sync2, interrupt2

    .org PAYLOAD-0x40200000
    .ascii PAYLOAD_MARKER
    .org PAYLOAD-0x40200000+PAYLOAD_SIZE
