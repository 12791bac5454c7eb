// Register offsets and fields, declared apart from the model's own.
//
// SPDX-License-Identifier: GPL-2.0-or-later

#define TRCPRGCTLR 0x004
#define TRCSTATR 0x00c
#define TRCCONFIGR 0x010
#define TRCAUXCTLR 0x018
#define TRCEVENTCTL0R 0x020
#define TRCEVENTCTL1R 0x024
#define TRCRSR 0x028
#define TRCSTALLCTLR 0x02c
#define TRCTSCTLR 0x030
#define TRCSYNCPR 0x034
#define TRCCCCTLR 0x038
#define TRCBBCTLR 0x03c
#define TRCVICTLR 0x080
#define TRCVIIECTLR 0x084
#define TRCVISSCTLR 0x088
#define TRCSEQEVR(n) (0x100+4*n)
#define TRCSEQRSTEVR 0x118
#define TRCSEQSTR 0x11c
#define TRCEXTINSELR(n) (0x120+4*n)
#define TRCCNTRLDVR(n) (0x140+4*n)
#define TRCCNTCTLR(n) (0x150+4*n)
#define TRCCNTVR(n) (0x160+4*n)
#define TRCIMSPEC0 0x1c0
#define TRCIDR(n) (0x1e0+4*n)
#define TRCRSCTLR(n) (0x200+4*n)
#define TRCSSCCR(n) (0x280+4*n)
#define TRCSSCSR(n) (0x2a0+4*n)
#define TRCOSLAR 0x300
#define TRCOSLSR 0x304
#define TRCACVR(n) (0x400+8*n)
#define TRCACATR(n) (0x480+8*n)
#define TRCCIDCVR(n) (0x600+8*n)
#define TRCVMIDCVR(n) (0x640+8*n)
#define TRCCIDCCTLR0 0x680
#define TRCCLAIMSET 0xfa0
#define TRCCLAIMCLR 0xfa4
#define TRCLAR 0xfb0
#define TRCAUTHSTATUS 0xfb8
#define TRCDEVARCH 0xfbc

#define CONFIG_BB 0x8
#define CONFIG_CCI 0x10
#define CONFIG_CID 0x40
#define CONFIG_VMID 0x80
#define CONFIG_TS 0x800
#define CONFIG_RS 0x1000
#define CONFIG_VMIDOPT 0x8000

// TRCVICTLR
#define ALWAYS 1
#define STARTED 0x200
#define FORCE_RESET 0x400
#define FORCE_SERROR 0x800
#define NOT_EL(n) (0x100000<<n)

// TRCRSCTLR<n>
#define INPUT(n) (0x00000|1<<n)
#define COUNTER_ZERO(n) (0x20000|1<<n)
#define STATE(n) (0x20000|0x10<<n)
#define SINGLE_SHOT(n) (0x30000|1<<n)
#define ADDRESS(n) (0x40000|1<<n)
#define RANGE(n) (0x50000|1<<n)
#define CONTEXT(n) (0x60000|1<<n)
#define VMID(n) (0x70000|1<<n)
#define INVERT 0x100000
#define INVERT_PAIR 0x200000
#define PAIR(n) (0x80|n)

// TRCCNTCTLR<n>
#define SELF_RELOAD 0x10000
#define CHAINED 0x20000

#define TRBLIMITR s3_0_c9_c11_0
#define TRBPTR s3_0_c9_c11_1
#define TRBBASER s3_0_c9_c11_2
#define TRBSR s3_0_c9_c11_3
#define TRBMAR s3_0_c9_c11_4
#define TRBTRG s3_0_c9_c11_6
#define TRBIDR s3_0_c9_c11_7

// TRBLIMITR_EL1
#define FILL 0
#define WRAP 2
#define CIRCULAR 6
#define STOP_ON_TRIGGER 0
#define IRQ_ON_TRIGGER 0x08
#define IGNORE_TRIGGER 0x18
#define PHYSICAL 0x20

// TRBSR_EL1
#define SR_S 0x20000
#define SR_EA 0x40000
#define SR_WRAP 0x100000
#define SR_TRG 0x200000
#define SR_IRQ 0x400000
#define SR_STAGE1 (0x24<<26)
#define SR_STAGE2 (0x25<<26)

#define HCR_VM 0x1
#define HCR_FMO 0x8
#define HCR_IMO 0x10
#define HCR_AMO 0x20
#define HCR_VF 0x40
#define HCR_VI 0x80
#define HCR_VSE 0x100
#define HCR_TWI 0x2000
#define HCR_TGE 0x8000000
#define HCR_RW 0x80000000
#define HCR_E2H 0x400000000

// SCR_EL3: AArch64 below, with HVC and fine-grained traps.
#define SCR_SECURE 0x8000530
#define SCR_NON_SECURE (SCR_SECURE|1)
#define SCR_RW 0x400
#define SCR_EEL2 0x40000

// MDCR_EL2 and MDCR_EL3
#define E2TB_EL1 0x3000000
#define MDCR_STE 0x40000

// SPSR_ELx, with interrupts masked.
#define TO_EL(n) (0x3c0|n<<2|((n>0)&1))
