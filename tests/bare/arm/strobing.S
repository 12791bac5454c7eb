// The kernel's autofdo configuration: one window of trace in each period.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
#include "bare.inc"

#define WINDOW 299
#define PERIOD 9

    trace_setup
    trc_write TRCRSCTLR(2), COUNTER_ZERO(0)
    trc_write TRCRSCTLR(3), COUNTER_ZERO(1)
    trc_write TRCCNTRLDVR(0), WINDOW
    trc_write TRCCNTCTLR(0), SELF_RELOAD|ALWAYS
    trc_write TRCCNTRLDVR(1), PERIOD
    trc_write TRCCNTVR(1), PERIOD
    trc_write TRCCNTCTLR(1), PAIR(1)<<8|2
    trc_write TRCVICTLR, STARTED|3
    trace_enable
    // 30,000 cycles, with an address in every three.
    churn 10000
    trace_disable
    pass

//# 10 TRACE_ON
//# 990-1010 ADDR_*
