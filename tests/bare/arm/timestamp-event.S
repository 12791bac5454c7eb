// A counter asks for timestamps: at its own pace, or at a limited rate.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run slow:
// run linux:
#include "bare.inc"

    trace_setup CONFIG_TS
    trc_write TRCCNTCTLR(0), SELF_RELOAD|ALWAYS
#ifdef slow
    trc_write TRCCNTRLDVR(0), 2999
    trc_write TRCCNTVR(0), 2999
#else
    trc_write TRCCNTRLDVR(0), 1
#endif
    trc_write TRCRSCTLR(2), COUNTER_ZERO(0)
    trc_write TRCTSCTLR, 2
    trace_enable
    // 31,500 cycles and 21,000 P0 elements.
    churn 10500
    trace_disable
    pass

// One more each for the start and for the end.
//slow# 12 TIMESTAMP *
//linux# 20-22 TIMESTAMP *
