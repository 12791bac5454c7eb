/*
 * Which instructions are P0, and where they go
 *
 * The lists are those of the Arm ARM, D4.4. In each table the first match
 * counts. In AArch32 the usual ways to return are told from other indirect
 * jumps.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/native/insn.h"

/* How an encoding holds its target. */
typedef enum Form {
    NO_TARGET,
    A64_IMM26,
    A64_IMM19,
    A64_IMM14,
    A64_IMM9,
    A32_B,
    A32_BLX,
    T16_B_COND,
    T16_B,
    T16_CBZ,
    T32_B_COND,
    T32_B,
    T32_BLX,
} Form;

typedef struct Encoding {
    uint32_t mask, bits;
    uint8_t class, form;
    bool conditional;
} Encoding;

/* clang-format off */
static const Encoding a64[] = {
    { 0xff000000, 0x54000000, SL_INSN_JUMP, A64_IMM19, true }, /* B.cond */
    { 0x7e000000, 0x34000000, SL_INSN_JUMP, A64_IMM19, true }, /* CBZ */
    { 0xfc000000, 0x14000000, SL_INSN_JUMP, A64_IMM26 },       /* B */
    { 0xfc000000, 0x94000000, SL_INSN_CALL, A64_IMM26 },       /* BL */
    { 0x7e000000, 0x36000000, SL_INSN_JUMP, A64_IMM14, true }, /* TBZ */
    { 0xfffffc1f, 0xd65f0000, SL_INSN_RETURN },
    { 0xfffffc1f, 0xd61f0000, SL_INSN_INDIRECT_JUMP },         /* BR */
    { 0xfffffc1f, 0xd63f0000, SL_INSN_INDIRECT_CALL },         /* BLR */
    { 0xfffffbe0, 0xd65f0be0, SL_INSN_RETURN },                /* RETAA */
    { 0xffc0001f, 0x5500001f, SL_INSN_RETURN },                /* RETAASPPC */
    { 0xfffff800, 0xd71f0800, SL_INSN_INDIRECT_JUMP },         /* BRAA */
    { 0xfffff81f, 0xd61f081f, SL_INSN_INDIRECT_JUMP },         /* BRAAZ */
    { 0xfffff800, 0xd73f0800, SL_INSN_INDIRECT_CALL },         /* BLRAA */
    { 0xfffff81f, 0xd63f081f, SL_INSN_INDIRECT_CALL },         /* BLRAAZ */
    { 0xffffffff, 0xd69f03e0, SL_INSN_EXCEPTION_RETURN },
    { 0xfffffbff, 0xd69f0bff, SL_INSN_EXCEPTION_RETURN },      /* ERETAA */
    { 0xfffff0ff, 0xd50330df, SL_INSN_BARRIER },               /* ISB */
    { 0xffffffdf, 0xd503205f, SL_INSN_WAIT },                  /* WFE, WFI */
    { 0xffffffc0, 0xd5031000, SL_INSN_WAIT },                  /* WFET, WFIT */
    { 0xffffffe0, 0xd5233060, SL_INSN_TSTART },
    { 0x7f00c000, 0x74000000, SL_INSN_JUMP, A64_IMM9, true },  /* CB<cc> */
    { 0x7f004000, 0x75000000, SL_INSN_JUMP, A64_IMM9, true },  /* CB<cc> # */
    { 0xff008000, 0x74008000, SL_INSN_JUMP, A64_IMM9, true },  /* CBB, CBH */
    { 0 },
};

static const Encoding a32[] = {
    { 0xfe000000, 0xfa000000, SL_INSN_CALL, A32_BLX },
    { 0xfe500000, 0xf8100000, SL_INSN_INDIRECT_JUMP }, /* RFE */
    { 0xfff000f0, 0xf5700060, SL_INSN_BARRIER },       /* ISB */
    { 0xf0000000, 0xf0000000, SL_INSN_OTHER },
    { 0x0f000000, 0x0a000000, SL_INSN_JUMP, A32_B },
    { 0x0f000000, 0x0b000000, SL_INSN_CALL, A32_B },
    { 0x0ff000ff, 0x0120001e, SL_INSN_RETURN },        /* BX LR */
    { 0x0ff000f0, 0x01200010, SL_INSN_INDIRECT_JUMP }, /* BX */
    { 0x0ff000f0, 0x01200020, SL_INSN_INDIRECT_JUMP }, /* BXJ */
    { 0x0ff000f0, 0x01200030, SL_INSN_INDIRECT_CALL }, /* BLX */
    { 0x0fffffff, 0x0160006e, SL_INSN_EXCEPTION_RETURN },
    { 0x0fffa000, 0x08bd8000, SL_INSN_RETURN },        /* POP {.., PC} */
    { 0x0e108000, 0x08108000, SL_INSN_INDIRECT_JUMP }, /* LDM {.., PC} */
    { 0x0ffff000, 0x049df000, SL_INSN_RETURN },        /* POP PC */
    { 0x0e50f000, 0x0410f000, SL_INSN_INDIRECT_JUMP }, /* LDR PC, immediate */
    { 0x0e50f010, 0x0610f000, SL_INSN_INDIRECT_JUMP }, /* LDR PC, register */
    { 0x0ff0ffff, 0x01a0f00e, SL_INSN_RETURN },        /* MOV PC, LR */
    { 0x0ffffffe, 0x0320f002, SL_INSN_WAIT },
    { 0x0fff0fff, 0x0e070f95, SL_INSN_BARRIER },       /* CP15ISB */
    /* These have ones where a data-processing instruction names the PC. */
    { 0x0f900080, 0x01000000, SL_INSN_OTHER },         /* MSR register */
    { 0x0fb000f0, 0x01800090, SL_INSN_OTHER },         /* STL, STLB */
    { 0x0ff000f0, 0x01e00090, SL_INSN_OTHER },         /* STLH */
    { 0x0fb00000, 0x03200000, SL_INSN_OTHER },         /* MSR #, hints */
    { 0x0f900000, 0x03100000, SL_INSN_OTHER },         /* comparisons */
    { 0x0c00f000, 0x0000f000, SL_INSN_INDIRECT_JUMP },
    { 0 },
};

static const Encoding t16[] = {
    { 0xfe00, 0xde00, SL_INSN_OTHER },                 /* UDF, SVC */
    { 0xf000, 0xd000, SL_INSN_JUMP, T16_B_COND, true },
    { 0xf800, 0xe000, SL_INSN_JUMP, T16_B },
    { 0xf500, 0xb100, SL_INSN_JUMP, T16_CBZ, true },
    { 0xfff8, 0x4770, SL_INSN_RETURN },                /* BX LR */
    { 0xff80, 0x4700, SL_INSN_INDIRECT_JUMP },         /* BX */
    { 0xff80, 0x4780, SL_INSN_INDIRECT_CALL },         /* BLX */
    { 0xff00, 0xbd00, SL_INSN_RETURN },                /* POP {.., PC} */
    { 0xffff, 0x46f7, SL_INSN_RETURN },                /* MOV PC, LR */
    { 0xfd87, 0x4487, SL_INSN_INDIRECT_JUMP },         /* ADD PC, MOV PC */
    { 0xffef, 0xbf20, SL_INSN_WAIT },
    { 0 },
};

/* With the first halfword on top. */
static const Encoding t32[] = {
    { 0xf800d000, 0xf000d000, SL_INSN_CALL, T32_B },
    { 0xf800d000, 0xf0009000, SL_INSN_JUMP, T32_B },
    { 0xf800d001, 0xf000c000, SL_INSN_CALL, T32_BLX },
    { 0xffe0d000, 0xf3c08000, SL_INSN_INDIRECT_JUMP }, /* BXJ, SUBS PC, LR */
    { 0xfffffff0, 0xf3bf8f60, SL_INSN_BARRIER },       /* ISB */
    { 0xfffffffe, 0xf3af8002, SL_INSN_WAIT },
    { 0xfb80d000, 0xf3808000, SL_INSN_OTHER },         /* other control */
    { 0xf800d000, 0xf0008000, SL_INSN_JUMP, T32_B_COND, true },
    { 0xfff0ffe0, 0xe8d0f000, SL_INSN_INDIRECT_JUMP }, /* TBB, TBH */
    { 0xffd00000, 0xe8100000, SL_INSN_INDIRECT_JUMP }, /* RFEDB */
    { 0xffd00000, 0xe9900000, SL_INSN_INDIRECT_JUMP }, /* RFEIA */
    { 0xffff8000, 0xe8bd8000, SL_INSN_RETURN },        /* POP {.., PC} */
    { 0xfe508000, 0xe8108000, SL_INSN_INDIRECT_JUMP }, /* LDM {.., PC} */
    { 0xffffff00, 0xf85dfb00, SL_INSN_RETURN },        /* POP PC */
    { 0xfff0f000, 0xf8d0f000, SL_INSN_INDIRECT_JUMP }, /* LDR PC, #imm12 */
    { 0xfffff000, 0xf85ff000, SL_INSN_INDIRECT_JUMP }, /* LDR PC, literal */
    { 0xfff0f800, 0xf850f800, SL_INSN_INDIRECT_JUMP }, /* LDR PC, #imm8 */
    { 0xfff0ffc0, 0xf850f000, SL_INSN_INDIRECT_JUMP }, /* LDR PC, register */
    { 0xffff0fff, 0xee070f95, SL_INSN_BARRIER },       /* CP15ISB */
    { 0 },
};
/* clang-format on */

static int64_t signed_field(uint64_t value, unsigned shift, unsigned width)
{
    uint64_t sign = UINT64_C(1) << (width - 1);

    return (bit_field(value, shift, width) ^ sign) - sign;
}

/* S:I1:I2:imm10:imm11, where I is set if J equals S. */
static int64_t t32_offset(uint32_t op)
{
    uint32_t s = bit_field(op, 26, 1);
    uint32_t i1 = bit_field(op, 13, 1) == s, i2 = bit_field(op, 11, 1) == s;

    return 2 * signed_field(s << 23 | i1 << 22 | i2 << 21 |
                                bit_field(op, 16, 10) << 11 | (op & 0x7ff),
                            0, 24);
}

/* S:J2:J1:imm6:imm11 */
static int64_t t32_conditional_offset(uint32_t op)
{
    return 2 * signed_field(bit_field(op, 26, 1) << 19 |
                                bit_field(op, 11, 1) << 18 |
                                bit_field(op, 13, 1) << 17 |
                                bit_field(op, 16, 6) << 11 | (op & 0x7ff),
                            0, 20);
}

static uint64_t target_of(Form form, uint32_t op, uint64_t address)
{
    switch (form) {
    case A64_IMM26:
        return address + 4 * signed_field(op, 0, 26);
    case A64_IMM19:
        return address + 4 * signed_field(op, 5, 19);
    case A64_IMM14:
        return address + 4 * signed_field(op, 5, 14);
    case A64_IMM9:
        return address + 4 * signed_field(op, 5, 9);
    case A32_B:
        return address + 8 + 4 * signed_field(op, 0, 24);
    case A32_BLX:
        return address + 8 + 4 * signed_field(op, 0, 24) +
               2 * bit_field(op, 24, 1);
    case T16_B_COND:
        return address + 4 + 2 * signed_field(op, 0, 8);
    case T16_B:
        return address + 4 + 2 * signed_field(op, 0, 11);
    case T16_CBZ:
        return address + 4 +
               2 * (bit_field(op, 9, 1) << 5 | bit_field(op, 3, 5));
    case T32_B_COND:
        return address + 4 + t32_conditional_offset(op);
    case T32_B:
        return address + 4 + t32_offset(op);
    case T32_BLX:
        return (address & ~UINT64_C(3)) + 4 + t32_offset(op);
    default:
        return 0;
    }
}

Insn insn_decode(SlIsa isa, uint32_t opcode, uint64_t address, bool wfx)
{
    Insn insn = { .target_isa = isa };
    const Encoding *encoding;

    if (isa == SL_ISA_A64) {
        /* Only the group of branches and system instructions matters. */
        if (bit_field(opcode, 26, 3) != 5) {
            return insn;
        }
        encoding = a64;
    } else if (isa == SL_ISA_A32) {
        encoding = a32;
        insn.flags = opcode < 0xe0000000 ? SL_RANGE_CONDITIONAL : 0;
    } else if (sl_insn_size(isa, opcode) == 2) {
        encoding = t16;
        insn.flags = SL_RANGE_NARROW;
    } else {
        encoding = t32;
        opcode = opcode << 16 | opcode >> 16;
    }
    while ((opcode & encoding->mask) != encoding->bits) {
        encoding++;
    }
    insn.class = encoding->class == SL_INSN_WAIT && !wfx ? SL_INSN_OTHER
                                                         : encoding->class;
    insn.flags |= encoding->conditional ? SL_RANGE_CONDITIONAL : 0;
    insn.target = target_of(encoding->form, opcode, address);
    if (isa != SL_ISA_A64) {
        insn.target &= UINT32_MAX;
        insn.target_isa = encoding->form == A32_BLX   ? SL_ISA_T32
                          : encoding->form == T32_BLX ? SL_ISA_A32
                                                      : isa;
    }
    return insn;
}
