// Event packets from single-shot controls and PMU events, with no trace on.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
#include "bare.inc"

#ifdef etm4
#define SW_INCR 4
#else
#define SW_INCR 0
#endif
#define MULTI_SHOT 0x1000000

    trace_setup
    trc_write TRCVICTLR, STARTED
    trc_write TRCACVR(0), function
    trc_write TRCSSCCR(0), 1
    trc_write TRCRSCTLR(2), SINGLE_SHOT(0)
    trc_write TRCEXTINSELR(0), SW_INCR
    trc_write TRCRSCTLR(3), INPUT(0)
    trc_write TRCEVENTCTL0R, 3<<24|2<<8
    trc_write TRCEVENTCTL1R, 0xf
    trace_enable                //> ASYNC
                                //> TRACE_INFO *
    bl function                 //> EVENT
    bl function
    set pmswinc_el0, 1
    isb                         //> EVENT
    trace_disable
    EXPECT_TRC(TRCSSCSR(0), 0x80000001)

    trc_write TRCSSCCR(0), MULTI_SHOT|1
    trace_enable                //> ASYNC
                                //> TRACE_INFO *
    bl function                 //> EVENT
    bl function                 //> EVENT
    trace_disable
    pass

function:
    ret
