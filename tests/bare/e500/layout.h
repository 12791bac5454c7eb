/*
 * Where things are, for the bare-metal tests' C and assembly alike
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_BARE_E500_LAYOUT_H
#define TESTS_BARE_E500_LAYOUT_H

#define PMC(n) (16 + (n))
#define PMLCA(n) (144 + (n))
#define PMLCB(n) (272 + (n))
#define PMGC0 400
#define USER(pmr) ((pmr)-16)

#define SPR_DEC 22
#define SPR_PID 48
#define SPR_DECAR 54
#define SPR_ESR 62
#define SPR_IVPR 63
#define SPR_TBL 268
#define SPR_PVR 287
#define SPR_TSR 336
#define SPR_TCR 340
#define SPR_MAS(n) (624 + (n))
#define SPR_MAS7 944
#define SPR_HID0 1008
#define SPR_L1CSR0 1010
#define SPR_L1CSR1 1011
#define SPR_BUCSR 1013

/* Where the tests map the machine's devices */
#define CCSR 0xe0000000
#define UART (CCSR + 0x4500)
#define UART_IER (UART + 1)

/* What the handlers leave behind, low enough to need no base register */
#define NOTE_ESR 0x100
#define NOTE_ADDRESS 0x104
#define NOTE_PMC0 0x108
#define NOTE_PMGC0 0x10c
/* The interrupts taken, a digit each, the latest on the right */
#define NOTE_ORDER 0x110
#define NOTE_TICKS 0x114

#define TOOK_EXTERNAL 1
#define TOOK_MONITOR 2
#define TOOK_DECREMENTER 3

/* The lengths of the handlers, in instructions */
#define FAULT_INSNS 6
#define SYSCALL_INSNS 5
#define DECREMENTER_INSNS 10

#endif
