// The OS lock disables the unit, whatever TRCPRGCTLR says.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
#include "bare.inc"

#ifdef etm4
#define MODEL 0x08
.macro lock value
    trc_write TRCOSLAR, \value
.endm
#else
#define MODEL 0x10
.macro lock value
    set oslar_el1, \value
.endm
#endif

    trace_setup
    lock 1
    EXPECT_TRC(TRCOSLSR, MODEL|2)
    // This is the order in which Linux restores a unit.
    trace_enable
    trc_write TRCCONFIGR, CONFIG_CID
    EXPECT_TRC(TRCSTATR, 3)
    lock 0
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
start:                          //> ADDR_CTXT_L_64IS0 start * CID=0x0
    EXPECT_TRC(TRCSTATR, 0)
    // An enabled unit ignores programming.
    trc_write TRCSYNCPR, 8
    EXPECT_TRC(TRCSYNCPR, 0)    //> ATOM_F2 EE
    lock 1
    EXPECT_TRC(TRCSTATR, 3)
    pass
