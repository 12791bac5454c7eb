// Breakpoints, watchpoints and single steps.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"

#define MDSCR_SS 0x1
#define MDSCR_MDE 0x8000
#define SPSR_SS 0x200000

    trace_setup
    trc_write TRCVICTLR, STARTED|ALWAYS|NOT_EL(1)|NOT_EL(2)
    go_down 2, 1
    set dbgbvr0_el1, stop_here
    set dbgbcr0_el1, 0x1e5
    set dbgwvr0_el1, BUFFER
    set dbgwcr0_el1, 0x1ffd
    set mdscr_el1, MDSCR_MDE
    mov x2, BUFFER
    trace_enable
    go_down 1, 0
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
start:                          //> ADDR_CTXT_L_64IS0 start AArch64 EL0 NS
    try ldr x0, [x2]            //> EXCEPT Data Debug
                                //> ADDR_S_IS0 start+12
                                //> TRACE_ON
watched:                        //> ADDR_CTXT_L_64IS0 watched *
    mov x18, TO_EL(1)
    adr x19, 1f
stop_here:                      //> EXCEPT Inst Debug
    nop                         //> ADDR_S_IS0 stop_here
1:  set mdscr_el1, MDSCR_SS
    set spsr_el1, TO_EL(0)|SPSR_SS
    set elr_el1, stepped
    mov x18, TO_EL(1)
    adr x19, 1f
    eret                        //> TRACE_ON
stepped:                        //> ADDR_CTXT_L_64IS0 stepped *
    cbz xzr, target             //> ATOM_F1 E
    nop                         //> EXCEPT Inst Debug
target:                         //> ADDR_S_IS0 target
    nop
1:  trace_disable
    pass
