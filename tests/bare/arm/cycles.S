// A cycle is an instruction. Counts come when they reach the threshold.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
#include "bare.inc"

.macro block instructions
.rept \instructions - 1
    nop
.endr
    cbnz xzr, .
.endm

    trace_setup CONFIG_CCI
    trc_write TRCCCCTLR, 10
    b 1f
    .ltorg
1:  trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x1 * CC_THRESHOLD=0xa
                                //> TRACE_ON
start:                          //> ADDR_CTXT_L_64IS0 start *
    // The first count is unknown.
    block 1                     //> ATOM_F1 N
                                //> CCNT_F1 Count=0x0
    block 9
    block 2                     //> ATOM_F2 NN
                                //> CCNT_F3 Count=0xb
    block 20                    //> ATOM_F1 N
                                //> CCNT_F2 Count=0x14
    block 1000                  //> ATOM_F1 N
                                //> CCNT_F1 Count=0x3e8
    // This overflows a counter of 12 bits.
    block 5000                  //> ATOM_F1 N
                                //ete> CCNT_F1 Count=0x1388
                                //etm4> CCNT_F1 Count=0x0
    trace_disable
    pass
