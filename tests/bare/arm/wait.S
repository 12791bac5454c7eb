// WFI and WFE are P0 instructions, except before ETMv4.3.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run one: --cpus 1
// run etm4: --board etm4
#include "bare.inc"

#define GICD_CTLR 0x08000000
#define GICR_WAKER 0x080a0014
#define GICR_IGROUPR0 0x080b0080
#define GICR_ISENABLER0 0x080b0100
#define TIMER_INTID 26

.macro poke address, value
    ldr x1, =\address
    ldr w0, =\value
    str w0, [x1]
.endm

    // EL2's timer ends the WFI. Its interrupt stays masked.
    poke GICD_CTLR, 0x12
    poke GICR_WAKER, 0
    poke GICR_IGROUPR0, 0xffffffff
    poke GICR_ISENABLER0, 1<<TIMER_INTID
    set icc_pmr_el1, 0xff
    set icc_igrpen1_el1, 1
    trace_setup
    mrs x0, cntfrq_el0
    lsr x0, x0, 3
    msr cnthp_tval_el2, x0
    set cnthp_ctl_el2, 1
    adr x2, end
    trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
start:                          //> ADDR_CTXT_L_64IS0 start AArch64 EL2 NS
    // The atom is sent before the CPU sleeps.
    wfi                         //ete> ATOM_F1 E
                                //one> ATOM_F1 E
    // This one has no need to sleep.
    wfi
    wfe
    br x2                       //ete> ATOM_F3 EEE
                                //one> ATOM_F3 EEE
                                //etm4> ATOM_F1 E
end:                            //> ADDR_S_IS0 end
    isb                         //> ATOM_F1 E
    trace_disable
    pass
