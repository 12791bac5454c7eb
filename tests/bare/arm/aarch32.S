// A32 and T32: interworking, IT blocks and conditional P0 instructions.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
#include "bare.inc"

#define TO_A32_USER 0x400001d0

    trace_setup CONFIG_RS
    trc_write TRCVICTLR, STARTED|ALWAYS|NOT_EL(1)|NOT_EL(2)
    go_down 2, 1
    set sctlr_el1, 0x30d50820
    set spsr_el1, TO_A32_USER
    set elr_el1, arm
    ldr x2, =thumb+1
    ldr x3, =returned
    ldr x4, =table
    trace_enable
    mov x18, TO_EL(1)
    adr x19, 1f
    eret
1:  trace_disable
    pass

    // The Z flag is set throughout.
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
arm:                            //> ADDR_CTXT_L_64IS0 arm AArch32 EL0 NS
    .inst 0x112fff12 // bxne r2
    .inst 0xee070f95 // mcr p15, 0, r0, c7, c5, 4: an ISB
    .inst 0xe12fff32 // blx r2
                                //> ATOM_F3 NEE
                                //> ADDR_S_IS1 thumb
    .inst 0xe1a0f003 // mov pc, r3
                                //> ATOM_F4 NNNN
                                //> ATOM_F3 EEE
returned:                       //> ADDR_S_IS0 returned
    .inst 0xe594f000 // ldr pc, [r4]
                                //> ATOM_F1 E
                                //> ADDR_S_IS1 last

thumb:
    .hword 0xd1fe // bne .
    .hword 0xbf1c // itt ne
    .hword 0xf3bf, 0x8f6f // isbne
    .hword 0x4718 // bxne r3
    .hword 0xb102 // cbz r2, .+4
    .hword 0xb902 // cbnz r2, .+4
    .hword 0xde00 // udf
    .hword 0x4770 // bx lr
last:
    .hword 0xdf00 // svc 0
                                //> EXCEPT Call
                                //> ADDR_S_IS1 last+2
    .skip 4
    .balign 4
table:
    .word last+1
