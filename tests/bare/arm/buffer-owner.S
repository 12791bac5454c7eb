// When EL1 owns the trace buffer, stage 2 applies and EL2 is not traced.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"
#include "mmu.inc"

.macro session base, mode=0
    buffer_enable \base, 0x1000, FILL|IGNORE_TRIGGER|\mode
    trace_enable
    go_down 2, 1
    go_up 2, hvc
    trace_disable
.endm

    trace_setup
    mmu_on 1
    set vtcr_el2, 0x80000060
    set vttbr_el2, stage2
    set hcr_el2, HCR_RW|HCR_VM
    set mdcr_el2, E2TB_EL1

    session ALIAS
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 * AArch64 EL1 NS
                                //> EXCEPT Call
                                //> ADDR_S_IS0 *
    EXPECT_SYS(TRBSR, 0)
    EXPECT_SYS(TRBPTR, ALIAS+29)
    ldr x0, =BUFFER
    ldr x0, [x0, 8]
    EXPECT(x0, 0x8504000180000000)

    // The second stage has no such alias.
    session ALIAS, PHYSICAL
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 * AArch64 EL1 NS
                                //> EXCEPT Call
                                //> ADDR_S_IS0 *
    EXPECT_SYS(TRBSR, SR_STAGE2|SR_IRQ|SR_S|0x05)

    map stage1, 2*GIB|BLOCK|ACCESSED
    session SPARE
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 * AArch64 EL1 NS
                                //> EXCEPT Call
                                //> ADDR_S_IS0 *
    EXPECT_SYS(TRBSR, SR_STAGE2|SR_IRQ|SR_S|0x05)
    pass
