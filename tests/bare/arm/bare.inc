// What every test program starts with. The test's own code follows this file,
// and ends with "pass". The macros use x0, x1 and x16 to x22.
//
// SPDX-License-Identifier: GPL-2.0-or-later

#include "registers.inc"

#define UART 0x09000000
#define ETM0 0x0b000000
#define GICR_ISPENDR0 0x080b0200
#define TRBE_INTID 31
#define BUFFER 0x41000000

.macro set sysreg, value
    ldr x0, =\value
    msr \sysreg, x0
.endm

// Trace unit registers, by offset. A run tagged "etm4" has them in memory.
.macro trc_access opcode, offset
    .inst \opcode | ((\offset) >> 9 & 7) << 12 | ((\offset) >> 2 & 15) << 8 | \
          ((\offset) >> 6 & 7) << 5
.endm

.macro trc_write offset, value
    ldr x0, =\value
#ifdef etm4
    mov x1, ETM0
    str w0, [x1, \offset]
#else
    trc_access 0xd5110000, \offset
#endif
.endm

.macro trc_read offset
#ifdef etm4
    mov x1, ETM0
    ldr w0, [x1, \offset]
#else
    trc_access 0xd5310000, \offset
#endif
.endm

// Unlock the unit and have it trace everything. Start at EL2 or above.
.macro trace_setup config=0
#ifdef etm4
    trc_write TRCLAR, 0xc5acce55
    trc_write TRCOSLAR, 0
#else
    set trfcr_el1, 0x63
    set trfcr_el2, 0x0b
#endif
    msr oslar_el1, xzr
    trc_write TRCCONFIGR, \config
    trc_write TRCVICTLR, STARTED|ALWAYS
.endm

// The trace starts with the instruction after this...
.macro trace_enable
    trc_write TRCPRGCTLR, 1
.endm

// ...and ends with the last P0 element before this.
.macro trace_disable
    trc_write TRCPRGCTLR, 0
.endm

.macro buffer_enable base, size, mode, offset=0
    set TRBLIMITR, 0
    set TRBSR, 0
    set TRBBASER, \base
    set TRBPTR, \base+\offset
    set TRBLIMITR, \base+\size+(\mode)+1
.endm

// Make 2 bytes of trace a turn: an atom packet and an address.
.macro churn turns
    ldr x16, =\turns
    adr x17, 91f
90: br x17
91: subs x16, x16, 1
    b.ne 90b
.endm

// Return to a lower level, at the next instruction.
.macro go_down from, to
    set spsr_el\from, TO_EL(\to)
    adr x0, 90f
    msr elr_el\from, x0
    eret
90:
.endm

// Rise to the level that an SVC, HVC or SMC is taken to.
.macro go_up level, call
    mov x18, TO_EL(\level)
    try \call 0
.endm

// Run an instruction that may take an exception, and go on after it. Then x20
// is ESR_ELx and x21 the level it was taken to, or both are 0.
.macro try instruction:vararg
    mov x20, 0
    mov x21, 0
    adr x19, 92f
    \instruction
92:
.endm

.macro expect line, register, value
    mov x16, \register
    ldr x17, =\value
    cmp x16, x17
    b.eq 90f
    mov x17, \line
    b failed
90:
.endm

#define EXPECT(register, value) expect __LINE__, register, (value)
#define EXPECT_SYS(sysreg, value) mrs x0, sysreg; EXPECT(x0, value)
#define EXPECT_TRC(offset, value) trc_read offset; EXPECT(x0, value)
#define EXPECT_TRAP(level, class)                                              \
    EXPECT(x21, level); lsr x0, x20, 26; EXPECT(x0, class)
#define EXPECT_TRBIRQ(level)                                                   \
    ldr x0, =GICR_ISPENDR0; ldr w0, [x0]; ubfx x0, x0, TRBE_INTID, 1;          \
    EXPECT(x0, level)

.macro pass
    mov x2, 0
    b exit
    .ltorg
.endm

// Every vector goes on at x19, in state x18 if that is set. An exception with
// no x19 is unexpected: that is an abort at address 0, over and over.
.macro vector level, name
    .balign 0x80
el\level\()_\name:
    mrs x20, esr_el\level
    mov x21, \level
    mrs x22, spsr_el\level
    cmp x18, 0
    csel x22, x22, x18, eq
    msr spsr_el\level, x22
    msr elr_el\level, x19
    mov x18, 0
    eret
.endm

    .text
.irp level, 1, 2, 3
    .balign 0x800
.irp from, sp0_, , lower_, a32_
.irp kind, sync, irq, fiq, serror
    vector \level, \from\kind
.endr
.endr
.endr

// Print the line in decimal and the value in hexadecimal, then fail.
failed:
    mov x1, UART
    adr x2, failure_text
1:  ldrb w0, [x2], 1
    cmp w0, '%'
    b.eq 2f
    cmp w0, '&'
    b.eq 4f
    cbz w0, 6f
    strb w0, [x1]
    b 1b
2:  mov x3, 100
3:  udiv x0, x17, x3
    msub x17, x0, x3, x17
    add x0, x0, '0'
    strb w0, [x1]
    mov x0, 10
    udiv x3, x3, x0
    cbnz x3, 3b
    b 1b
4:  mov x3, 60
5:  lsr x0, x16, x3
    and x0, x0, 15
    adr x4, digits
    ldrb w0, [x4, x0]
    strb w0, [x1]
    subs x3, x3, 4
    b.pl 5b
    b 1b
6:  mov x2, 1
exit:
    adr x1, exit_block
    str x2, [x1, 8]
    mov x0, 0x18
    hlt 0xf000

failure_text:
    .asciz "line %: the value is 0x&"
digits:
    .ascii "0123456789abcdef"
    .balign 8
exit_block:
    .quad 0x20026, 0

    .balign 0x1000
    .globl _start
_start:
    // With EL3 there is no firmware to hold the other CPUs back.
    mrs x0, mpidr_el1
    tst x0, 0xff
    b.eq 2f
1:  wfi
    b 1b
2:
    mov x18, 0
    mrs x1, currentel
.irp level, 1, 2, 3
    cmp x1, \level << 2
    b.lo 1f
    set vbar_el\level, el\level\()_sp0_sync
.if \level == 2
    set hcr_el2, HCR_RW
.endif
.endr
1:
