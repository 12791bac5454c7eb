// The GICv3 of QEMU's "virt", for the bare programs.
//
// SPDX-License-Identifier: GPL-2.0-or-later

#define GICD 0x08000000
#define GICR 0x080a0000
#define GICR_SGI (GICR + 0x10000)

// Let a PPI interrupt this CPU, whose GICR_SGI frame is at x1. Sets x0 to 1.
.macro enable_ppi intid
    mov     w0, #(1 << \intid)
    str     w0, [x1, #0x80]         // GICR_IGROUPR0
    str     w0, [x1, #0x100]        // GICR_ISENABLER0
    mov     x0, #0xff
    msr     icc_pmr_el1, x0
    mov     x0, #1
    msr     icc_igrpen1_el1, x0
.endm
