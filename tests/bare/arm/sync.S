// A periodic sync has an address and a context, but no Trace On.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
// run flushed:
// run etm4: --board etm4
#include "bare.inc"

    trace_setup
    trc_write TRCSYNCPR, 10
    trace_enable
    // 10,000 bytes, at 1,024 a period and 24 for each sync.
#ifdef flushed
    // The same, but a barrier empties the log before it can fill.
    ldr x16, =5000
    adr x17, 2f
1:  br x17
2:  tsb csync
    subs x16, x16, 1
    b.ne 1b
#else
    churn 5000
#endif
    trace_disable
    pass

// One at the start and one a period, but those from a full log come late.
//ete# 10 ASYNC
//ete# 10 TRACE_INFO *
//ete# 10 ADDR_CTXT_L_64IS0 *
//etm4# 10 ASYNC
//flushed# 11 ASYNC
//# 1 TRACE_ON
