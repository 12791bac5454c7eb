// Include and exclude ranges. A block is traced whole or not at all.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
#include "bare.inc"

    trace_setup
    trc_write TRCACVR(0), first_in
    trc_write TRCACVR(1), last_in
    trc_write TRCACVR(2), hole
    trc_write TRCACVR(3), hole_end
    trc_write TRCVIIECTLR, 0x20001
    trace_enable
    bl outside
    bl leading
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 leading *
                                //> ATOM_F1 E
    bl hole
    bl whole_page               //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 whole_page *
                                //> ATOM_F2 NE
                                //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 called *
                                //> ATOM_F1 E
    bl last_in                  //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 last_in *
                                //> ATOM_F1 E
    bl outside
    trace_disable
    pass

outside:
    ret

    .balign 0x1000
leading:
    nop
first_in:
    ret
hole:
    cbnz xzr, .
hole_end:
    ret

    .balign 0x1000
whole_page:
    mov x2, x30
    cbnz xzr, .
    bl outside
called:
    br x2

    // The last block runs on into a page that has nothing to trace.
    .balign 0x1000
    .skip 0xffc
last_in:
    nop
    nop
    ret
