// A periodic sync has an address and a context, but no Trace On.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run etm4: --board etm4
#include "bare.inc"

    trace_setup
    trc_write TRCSYNCPR, 10
    trace_enable
    // 10,000 bytes, at 1,024 a period and 24 for each sync.
    churn 5000
    trace_disable
    pass

//# 10 ASYNC
//# 10 TRACE_INFO *
//# 10 ADDR_CTXT_L_64IS0 *
//# 1 TRACE_ON
