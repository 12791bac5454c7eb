// A range can depend on the level, the context ID and the VMID.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete:
#include "bare.inc"

#define IF_CONTEXT 0x4
#define IF_VMID 0x8
#define NOT_AT_EL2 0x4000

    trace_setup
    trc_write TRCACVR(0), first
    trc_write TRCACVR(1), first
    trc_write TRCACATR(0), IF_CONTEXT|IF_VMID
    trc_write TRCACATR(1), IF_CONTEXT|IF_VMID
    trc_write TRCACVR(2), second
    trc_write TRCACVR(3), second
    trc_write TRCACATR(2), NOT_AT_EL2
    trc_write TRCACATR(3), NOT_AT_EL2
    // The low byte of the context ID does not count.
    trc_write TRCCIDCVR(0), 0x1200
    trc_write TRCCIDCCTLR0, 0x1
    trc_write TRCVMIDCVR(0), 7
    trc_write TRCVIIECTLR, 0x3
    trace_enable

    set contextidr_el1, 0x1234
    bl first
    set contextidr_el2, 7
    bl first
                                //> ASYNC
                                //> TRACE_INFO INFO=0x0 *
                                //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 first AArch64 EL2 NS
                                //> ATOM_F1 E
    set trfcr_el2, 0x3
    bl first
    set trfcr_el2, 0xb
    set contextidr_el1, 0x1334
    bl first

    bl second
    go_down 2, 1
    bl second                   //> TRACE_ON
                                //> ADDR_CTXT_L_64IS0 second AArch64 EL1 NS
                                //> ATOM_F1 E
    trace_disable
    pass

first:
    ret
second:
    ret
