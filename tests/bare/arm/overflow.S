// An overflow loses whole packets, and a sync and a Trace On follow it.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete: --set trace-unit.fault=overflow --set trace-unit.fault-after=200
// run etm4: --set trace-unit.fault=overflow --set trace-unit.fault-after=200 --board etm4
#include "bare.inc"

    trace_setup
    trace_enable
    churn 1000                  //# 1 OVERFLOW*
                                //# 2 ASYNC
                                //# 2 TRACE_ON
                                //# 900-970 ADDR_MATCH *
                                //# 0 *BAD*
    trace_disable
    pass
