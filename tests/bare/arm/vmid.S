// ETMv4 traces VTTBR_EL2.VMID, unless a later version is told otherwise.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run etm4: --board etm4
// run v44: --qemu-arg=-M --qemu-arg=coresight=etm4-sysreg --cpu max
#include "bare.inc"

    trace_setup CONFIG_VMID
    trc_write TRCOSLAR, 0
    set vttbr_el2, 0x42<<48
#ifdef v44
    set contextidr_el2, 0x12345678
#endif
    trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 * EL2 NS VMID=0x42
    isb                         //> ATOM_F1 E
    trace_disable
    trc_write TRCCONFIGR, CONFIG_VMID|CONFIG_VMIDOPT
    trace_enable
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
                                //etm4> ADDR_CTXT_L_64IS0 * VMID=0x42
                                //v44> ADDR_CTXT_L_64IS0 * VMID=0x12345678
    isb                         //> ATOM_F1 E
    trace_disable
    pass
