// Translation tables for the trace buffer's tests, in blocks of 1 GiB.
//
// SPDX-License-Identifier: GPL-2.0-or-later

#define GIB 0x40000000
// The buffer's RAM appears again at ALIAS, and SPARE is the test's to map.
#define ALIAS (BUFFER+GIB)
#define SPARE (BUFFER+2*GIB)

#define BLOCK 0x1
#define ACCESSED 0x400
#define READ_ONLY 0x80
#define STAGE2_RW 0xfc

.macro map table, entry
    ldr x1, =\table
    ldr x0, =\entry
    str x0, [x1, 3*8]
    tlbi alle1
    tlbi alle2
.endm

.macro mmu_on level
    set mair_el\level, 0xff
    set tcr_el\level, 0x80800020
    set ttbr0_el\level, stage1
    set sctlr_el\level, 0x30c50831
    isb
.endm

    .pushsection .data
    .balign 0x1000
stage1:
    .quad BLOCK|ACCESSED, GIB|BLOCK|ACCESSED, GIB|BLOCK|ACCESSED, 0
    .balign 0x1000
stage2:
    .quad BLOCK|ACCESSED|STAGE2_RW, GIB|BLOCK|ACCESSED|STAGE2_RW, 0, 0
    .popsection
