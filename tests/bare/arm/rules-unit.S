// The rule checker's reports on a trace unit, and its silence on good code.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete: --set checker.report=on --set trace-unit.sequencer=off --set trace-unit.cycle-counting=off
// run etm4: --set checker.report=on --set trace-unit.sequencer=off --set trace-unit.cycle-counting=off --board etm4
// run allowed: --strict --set checker.allow=enabled,absent-register:TRC* --set trace-unit.sequencer=off
#include "bare.inc"

.macro try_write offset
#ifdef etm4
    trc_write \offset, 0
#else
    try trc_access 0xd5110000, \offset
    EXPECT_TRAP(2, 0)
#endif
.endm

#ifdef etm4
    trc_write TRCOSLAR, 0       //etm4! software-lock: etm0 TRCOSLAR: *
    trace_setup
    trc_write TRCOSLAR, 1
    isb
    trc_read TRCDEVARCH
    trc_read TRCCONFIGR
    trc_read TRCIDR(1)          //etm4! os-lock: etm0 TRCIDR1: *
#endif
    trace_setup
    trc_read TRCIDR(1)
    trc_write TRCRSCTLR(2), 0
                                //ete! absent-register: ete0 TRCRSCTLR1: written*
    try_write TRCRSCTLR(1)      //etm4! absent-register: etm0 TRCRSCTLR1: written*
                                //ete! absent-register: ete0 TRCSEQEVR0: *
    try_write TRCSEQEVR(0)      //etm4! absent-register: etm0 TRCSEQEVR0: *
                                //ete! absent-register: ete0 TRCCCCTLR: read*
    trc_read TRCCCCTLR          //etm4! absent-register: etm0 TRCCCCTLR: read*

    trace_enable
    isb
                                //ete! enabled: ete0 TRCSYNCPR: *, in meddle, called from *
    bl meddle                   //etm4! enabled: etm0 TRCSYNCPR: *, in meddle, called from *
    trace_disable
    isb
    bl meddle
    pass

    .type meddle, %function
meddle:
    trc_write TRCSYNCPR, 12
    ret
    .size meddle, . - meddle
