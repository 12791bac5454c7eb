// Secure trace that still waits when EL3 turns to an AArch32 Non-secure state
// has no stage 2 to go through, and stops the buffer.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete: --el 3
#include "bare.inc"

    set scr_el3, SCR_SECURE|SCR_EEL2
    set mdcr_el3, MDCR_STE
    set mdcr_el2, E2TB_EL1
    trace_setup
    buffer_enable BUFFER, 0x1000, FILL|IGNORE_TRIGGER|PHYSICAL
    trace_enable
    go_down 3, 1
    go_up 3, smc
    set hcr_el2, HCR_RW|HCR_VM
    set scr_el3, SCR_NON_SECURE^SCR_RW|SCR_EEL2
    EXPECT_SYS(TRBSR, SR_IRQ|SR_S)
    EXPECT_SYS(TRBPTR, BUFFER)
    pass
