// Who may reach the trace registers, and which trap comes first.
//
// SPDX-License-Identifier: GPL-2.0-or-later

// run ete: --el 3
#include "bare.inc"

#define SYSREG 0x18
#define TTRF 0x80000
#define E2TB(n) (n<<24)
#define NSTB(n) (n<<24)
#define HDFGRTR s3_4_c3_c1_4
#define HDFGWTR s3_4_c3_c1_5

// Run an instruction at a lower level, and keep its outcome.
.macro at level, instruction:vararg
    go_down 3, \level
    try \instruction
    mov x2, x20
    mov x3, x21
.if \level == 0
    go_up 1, svc
.endif
    go_up 3, smc
    mov x20, x2
    mov x21, x3
.endm

// The fine-grained trap at this bit, and no other, catches the instruction.
.macro fine_trap line, register, bit, instruction:vararg
    set \register, 1<<\bit
    at 1, \instruction
    expect \line, x21, 2
    set \register, ~(1<<\bit)
    at 1, \instruction
    expect \line, x21, 0
    set \register, 0
.endm
#define READ_TRAP(bit, ...) fine_trap __LINE__, HDFGRTR, bit, __VA_ARGS__
#define WRITE_TRAP(bit, ...) fine_trap __LINE__, HDFGWTR, bit, __VA_ARGS__

    set scr_el3, SCR_NON_SECURE
    set mdcr_el3, NSTB(3)
    set mdcr_el2, E2TB(3)

    at 0, trc_read TRCSTATR
    EXPECT_TRAP(1, 0)
    at 1, trc_write TRCSTATR, 0
    EXPECT_TRAP(1, 0)
    at 1, trc_read TRCSTALLCTLR
    EXPECT_TRAP(1, 0)

    set cptr_el3, 1<<20
    try trc_read TRCSTATR
    EXPECT_TRAP(3, SYSREG)
    at 1, trc_read TRCSTATR
    EXPECT_TRAP(3, SYSREG)
    set HDFGRTR, 1<<47
    at 1, trc_read TRCSTATR
    EXPECT_TRAP(2, SYSREG)
    set HDFGRTR, 0
    set cptr_el2, 1<<20
    at 2, trc_read TRCSTATR
    EXPECT_TRAP(2, SYSREG)
    set cpacr_el1, 1<<28
    at 1, trc_read TRCSTATR
    EXPECT_TRAP(1, SYSREG)
    set cpacr_el1, 0
    set cptr_el3, 0
    // With VHE, the bit moves.
    set hcr_el2, HCR_RW|HCR_E2H
    at 1, trc_read TRCSTATR
    EXPECT_TRAP(0, 0)
    set cptr_el2, 1<<28
    at 1, trc_read TRCSTATR
    EXPECT_TRAP(2, SYSREG)
    set cptr_el2, 0
    set hcr_el2, HCR_RW

    READ_TRAP(33, trc_read TRCCONFIGR)
    READ_TRAP(34, trc_read TRCAUTHSTATUS)
    READ_TRAP(35, trc_read TRCAUXCTLR)
    READ_TRAP(36, trc_read TRCCLAIMCLR)
    READ_TRAP(37, trc_read TRCCNTVR(1))
    READ_TRAP(40, trc_read TRCIDR(3))
    READ_TRAP(41, trc_read TRCIMSPEC0)
    READ_TRAP(43, trc_read TRCOSLSR)
    READ_TRAP(44, trc_read TRCPRGCTLR)
    READ_TRAP(45, trc_read TRCSEQSTR)
    READ_TRAP(46, trc_read TRCSSCSR(0))
    READ_TRAP(47, trc_read TRCSTATR)
    READ_TRAP(48, trc_read TRCVICTLR)
    READ_TRAP(50, mrs x0, TRBBASER)
    READ_TRAP(51, mrs x0, TRBIDR)
    READ_TRAP(52, mrs x0, TRBLIMITR)
    READ_TRAP(53, mrs x0, TRBMAR)
    READ_TRAP(54, mrs x0, TRBPTR)
    READ_TRAP(55, mrs x0, TRBSR)
    READ_TRAP(56, mrs x0, TRBTRG)
    WRITE_TRAP(33, trc_write TRCCONFIGR, 0)
    WRITE_TRAP(44, trc_write TRCPRGCTLR, 0)
    WRITE_TRAP(49, msr trfcr_el1, xzr)
    WRITE_TRAP(54, msr TRBPTR, xzr)

    set mdcr_el3, NSTB(3)|TTRF
    at 2, mrs x0, trfcr_el2
    EXPECT_TRAP(3, SYSREG)
    set mdcr_el2, E2TB(3)|TTRF
    at 1, mrs x0, trfcr_el1
    EXPECT_TRAP(2, SYSREG)

    set mdcr_el2, E2TB(2)
    set mdcr_el3, NSTB(2)
    at 1, mrs x0, TRBPTR
    EXPECT_TRAP(2, SYSREG)
    at 2, mrs x0, TRBPTR
    EXPECT_TRAP(3, SYSREG)
    // Secure state owns the buffer.
    set mdcr_el3, NSTB(1)
    at 2, mrs x0, TRBPTR
    EXPECT_TRAP(3, SYSREG)
    at 2, mrs x4, TRBIDR
    EXPECT(x4, 0x30)
    // EL2 owns it.
    set mdcr_el3, NSTB(3)
    set mdcr_el2, E2TB(0)
    at 1, mrs x4, TRBIDR
    EXPECT(x4, 0x30)
    at 2, mrs x4, TRBIDR
    EXPECT(x4, 0x20)
    pass
