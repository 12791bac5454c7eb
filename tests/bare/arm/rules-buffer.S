// The rule checker's reports on a trace buffer, and its silence on good code.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete: --set checker.report=on --set trbe.align=2
#include "bare.inc"
#include "mmu.inc"

.macro trace_a_while
    set trfcr_el2, 0x2
    churn 4
    set trfcr_el2, 0
    isb
.endm

.macro buffer_disable
    tsb csync
    set TRBLIMITR, 0
.endm

    mmu_on 2
    trace_setup
    set trfcr_el2, 0
    trace_enable
    buffer_enable ALIAS, 0x2000, FILL|IGNORE_TRIGGER
    trace_a_while
    tsb csync
    mrs x0, TRBPTR
    mrs x0, TRBSR

    trace_a_while
    mrs x0, TRBLIMITR
    mrs x0, TRBPTR              //! no-barrier: trbe0 TRBPTR_EL1: read *
    mrs x0, TRBSR               //! no-barrier: trbe0 TRBSR_EL1: read *
    set TRBBASER, ALIAS         //! enabled: trbe0 TRBBASER_EL1: *
    set TRBLIMITR, 0            //! no-barrier: trbe0 TRBLIMITR_EL1: disabled *
    tsb csync

                                //! bad-pointer: trbe0 TRBPTR_EL1: * outside *
    buffer_enable ALIAS, 0x2000, FILL, 0x2000
                                //! bad-pointer: trbe0 TRBPTR_EL1: * misaligned*
    buffer_enable ALIAS, 0x2000, FILL, 2
    buffer_disable

    // A mapping may change while the buffer is off.
    map stage1, GIB|BLOCK|ACCESSED
    buffer_enable SPARE, 0x2000, FILL|IGNORE_TRIGGER
    trace_a_while
    tsb csync
    map stage1, 0
    buffer_disable              //! mapping-changed: trbe0 TRBPTR_EL1: page 0xc1000000 *

    buffer_enable ALIAS, 0x2000, FILL|IGNORE_TRIGGER
    set mdcr_el2, 3<<24
    buffer_disable              //! owner-changed: trbe0 *
    set mdcr_el2, 0
    pass
