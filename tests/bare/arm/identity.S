// ID registers and claim tags, as the Linux driver reads them.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
// run small: --set trace-unit.address-pairs=1 --set trace-unit.selector-pairs=1 --set trace-unit.return-stack=off
#include "bare.inc"

    trace_setup 0xffffffff
#if defined ete
    EXPECT_TRC(TRCDEVARCH, 0x47705a13)
    EXPECT_TRC(TRCIDR(0), 0x28000ea1)
    EXPECT_TRC(TRCIDR(1), 0x4100fff0)
    EXPECT_TRC(TRCIDR(2), 0xd0001088)
    EXPECT_TRC(TRCIDR(3), 0x01700004)
    EXPECT_TRC(TRCIDR(4), 0x11170004)
    EXPECT_TRC(TRCIDR(5), 0x284709ff)
    EXPECT_TRC(TRCCONFIGR, 0x98d9)
    EXPECT_SYS(TRBIDR, 0x20)
    mrs x2, id_aa64dfr0_el1
    ldr x0, =0xff00000000f0
    and x2, x2, x0
    EXPECT(x2, 0x110000000010)
#elif defined etm4
    // These are Juno's.
    EXPECT_TRC(TRCDEVARCH, 0x47704a13)
    EXPECT_TRC(TRCIDR(0), 0x28000ea1)
    EXPECT_TRC(TRCIDR(1), 0x4100f400)
    EXPECT_TRC(TRCIDR(2), 0x00000488)
    EXPECT_TRC(TRCIDR(4), 0x11170004)
    EXPECT_TRC(TRCCONFIGR, 0x18d9)
#else
    EXPECT_TRC(TRCIDR(0), 0x280000a1)
    EXPECT_TRC(TRCIDR(4), 0x11000001)
    EXPECT_TRC(TRCIDR(5), 0x000701ff)
    EXPECT_TRC(TRCCONFIGR, 0x88d9)
    try trc_read TRCACVR(1)
    EXPECT_TRAP(0, 0)
    try trc_read TRCACVR(2)
    EXPECT_TRAP(2, 0)
    try trc_read TRCCNTVR(0)
    EXPECT_TRAP(2, 0)
#endif

    EXPECT_TRC(TRCCLAIMSET, 0xf)
    trc_write TRCCLAIMSET, 0x6
    trc_write TRCCLAIMCLR, 0x4
    EXPECT_TRC(TRCCLAIMCLR, 0x2)
    pass
