// A loop packs into the longer atom formats.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"

    trace_setup
    mov x2, 30
    adr x3, second
    adr x4, third
    trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
first:                          //> ADDR_CTXT_L_64IS0 first AArch64 EL2 NS
    subs x2, x2, 1              //> ATOM_F6 EEEEEEEEEEEEEEEEEEEEEEEE
    b.ne first                  //> ATOM_F6 EEEEEN
    br x3                       //> ATOM_F1 E
second:                         //> ADDR_S_IS0 second
.rept 2
    b 1f
1:  cbnz xzr, .
.endr
    br x4                       //> ATOM_F5 ENENE
third:                          //> ADDR_S_IS0 third
    cbnz xzr, .
    isb                         //> ATOM_F2 NE
    trace_disable
    pass
