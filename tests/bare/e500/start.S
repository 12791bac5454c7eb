/*
 * Entry point and interrupt handlers of the bare-metal tests
 *
 * The handlers own r14 and r15.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "layout.h"

    .macro took digit
    lwz     14, NOTE_ORDER(0)
    slwi    14, 14, 4
    ori     14, 14, \digit
    stw     14, NOTE_ORDER(0)
    .endm

    .macro vector spr, handler
    li      3, \handler - vectors
    mtspr   \spr, 3
    .endm

    .macro quiet_uart
    lis     15, UART_IER@ha
    li      14, 0
    stb     14, UART_IER@l(15)
    .endm

    .text
    .balign 0x10000
vectors:
    /* Where every interrupt that no test expects arrives */
    b       unexpected_interrupt

    /* Skip the instruction. */
    .balign 16
fault:
    mfsrr0  14
    addi    14, 14, 4
    mtsrr0  14
    mfspr   14, SPR_ESR
    stw     14, NOTE_ESR(0)
    rfi

    /* Return in supervisor mode. */
    .balign 16
syscall:
    mfsrr1  14
    li      15, 0x4000
    andc    14, 14, 15
    mtsrr1  14
    rfi

    /* Note the state, and disable the interrupt. */
    .balign 16
monitor:
    mfpmr   14, PMC(0)
    stw     14, NOTE_PMC0(0)
    mfsrr0  14
    stw     14, NOTE_ADDRESS(0)
    mfpmr   14, PMGC0
    stw     14, NOTE_PMGC0(0)
    rlwinm  14, 14, 0, 2, 0
    mtpmr   PMGC0, 14
    took    TOOK_MONITOR
    rfi

    .balign 16
decrementer:
    lis     14, 0x0800
    mtspr   SPR_TSR, 14
    lwz     14, NOTE_TICKS(0)
    addi    14, 14, 1
    stw     14, NOTE_TICKS(0)
    took    TOOK_DECREMENTER
    rfi

    .balign 16
external:
    quiet_uart
    took    TOOK_EXTERNAL
    rfi

    .balign 16
critical:
    quiet_uart
    rfci

    .globl  _start
_start:
    lis     3, vectors@h
    mtspr   SPR_IVPR, 3
    vector  400, critical
    vector  402, fault          /* data storage */
    vector  404, external
    vector  406, fault          /* program */
    vector  407, fault          /* floating point unavailable */
    vector  408, syscall
    vector  410, decrementer
    vector  413, fault          /* data TLB error */
    vector  531, monitor
    lis     1, stack_end@h
    ori     1, 1, stack_end@l
    b       run_tests

    .bss
    .balign 16
    .space  0x4000
stack_end:
    .space  16

    .section .note.GNU-stack, "", @progbits
