/*
 * What an instruction does, as far as the e500 performance monitor can tell
 *
 * The tables cover the instructions that QEMU gives to these cores.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/bitops.h"
#include "operation.h"

#define LOAD(form, size, flags)                                                \
    {                                                                          \
        E500_OP_LOAD, E500_FORM_##form, size, flags                            \
    }
#define STORE(form, size, flags)                                               \
    {                                                                          \
        E500_OP_STORE, E500_FORM_##form, size, flags                           \
    }
#define CACHE(kind, flags)                                                     \
    {                                                                          \
        E500_OP_##kind, E500_FORM_X, 0, flags                                  \
    }

#define UPDATE E500_OP_UPDATE
#define EPID E500_OP_EXTERNAL_PID
#define FPR E500_OP_FPR
#define VR E500_OP_VR

/* By primary opcode */
static const E500Operation primary[64] = {
    [4] = { E500_OP_VECTOR },
    [32] = LOAD(D, 4, 0),                 /* lwz */
    [33] = LOAD(D, 4, UPDATE),            /* lwzu */
    [34] = LOAD(D, 1, 0),                 /* lbz */
    [35] = LOAD(D, 1, UPDATE),            /* lbzu */
    [36] = STORE(D, 4, 0),                /* stw */
    [37] = STORE(D, 4, UPDATE),           /* stwu */
    [38] = STORE(D, 1, 0),                /* stb */
    [39] = STORE(D, 1, UPDATE),           /* stbu */
    [40] = LOAD(D, 2, 0),                 /* lhz */
    [41] = LOAD(D, 2, UPDATE),            /* lhzu */
    [42] = LOAD(D, 2, 0),                 /* lha */
    [43] = LOAD(D, 2, UPDATE),            /* lhau */
    [44] = STORE(D, 2, 0),                /* sth */
    [45] = STORE(D, 2, UPDATE),           /* sthu */
    [46] = LOAD(D, 4, E500_OP_MULTIPLE),  /* lmw */
    [47] = STORE(D, 4, E500_OP_MULTIPLE), /* stmw */
    [48] = LOAD(D, 4, FPR),               /* lfs */
    [49] = LOAD(D, 4, FPR | UPDATE),      /* lfsu */
    [50] = LOAD(D, 8, FPR),               /* lfd */
    [51] = LOAD(D, 8, FPR | UPDATE),      /* lfdu */
    [52] = STORE(D, 4, FPR),              /* stfs */
    [53] = STORE(D, 4, FPR | UPDATE),     /* stfsu */
    [54] = STORE(D, 8, FPR),              /* stfd */
    [55] = STORE(D, 8, FPR | UPDATE),     /* stfdu */
    [59] = { E500_OP_FPU },
    [63] = { E500_OP_FPU },
};

/* Primary opcode 31, by extended opcode */
static const E500Operation extended[1024] = {
    [6] = { E500_OP_VECTOR },     /* lvsl */
    [7] = LOAD(X, 1, VR),         /* lvebx */
    [18] = { E500_OP_BROADCAST }, /* tlbilx */
    [20] = LOAD(X, 4, 0),         /* lwarx */
    [21] = LOAD(X, 8, 0),         /* ldx */
    [22] = CACHE(ICBT, 0),
    [23] = LOAD(X, 4, 0),      /* lwzx */
    [29] = LOAD(X, 8, EPID),   /* ldepx */
    [31] = LOAD(X, 4, EPID),   /* lwepx */
    [38] = { E500_OP_VECTOR }, /* lvsr */
    [39] = LOAD(X, 2, VR),     /* lvehx */
    [52] = LOAD(X, 1, 0),      /* lbarx */
    [53] = LOAD(X, 8, UPDATE), /* ldux */
    [54] = CACHE(DCBST, 0),
    [55] = LOAD(X, 4, UPDATE), /* lwzux */
    [63] = CACHE(DCBST, EPID),
    [71] = LOAD(X, 4, VR), /* lvewx */
    [84] = LOAD(X, 8, 0),  /* ldarx */
    [86] = CACHE(DCBF, 0),
    [87] = LOAD(X, 1, 0),       /* lbzx */
    [95] = LOAD(X, 1, EPID),    /* lbepx */
    [103] = LOAD(X, 16, VR),    /* lvx */
    [116] = LOAD(X, 2, 0),      /* lharx */
    [119] = LOAD(X, 1, UPDATE), /* lbzux */
    [127] = CACHE(DCBF, EPID),
    [135] = STORE(X, 1, VR),                  /* stvebx */
    [149] = STORE(X, 8, 0),                   /* stdx */
    [150] = STORE(X, 4, E500_OP_CONDITIONAL), /* stwcx. */
    [151] = STORE(X, 4, 0),                   /* stwx */
    [157] = STORE(X, 8, EPID),                /* stdepx */
    [159] = STORE(X, 4, EPID),                /* stwepx */
    [166] = CACHE(LOCK, 0),                   /* dcbtls */
    [167] = STORE(X, 2, VR),                  /* stvehx */
    [181] = STORE(X, 8, UPDATE),              /* stdux */
    [183] = STORE(X, 4, UPDATE),              /* stwux */
    [199] = STORE(X, 4, VR),                  /* stvewx */
    [206] = { E500_OP_BROADCAST },            /* msgsnd */
    [214] = STORE(X, 8, E500_OP_CONDITIONAL), /* stdcx. */
    [215] = STORE(X, 1, 0),                   /* stbx */
    [223] = STORE(X, 1, EPID),                /* stbepx */
    [231] = STORE(X, 16, VR),                 /* stvx */
    [246] = CACHE(DCBT, 0),                   /* dcbtst */
    [247] = STORE(X, 1, UPDATE),              /* stbux */
    [255] = CACHE(DCBT, EPID),                /* dcbtstep */
    [278] = CACHE(DCBT, 0),
    [279] = LOAD(X, 2, 0),      /* lhzx */
    [287] = LOAD(X, 2, EPID),   /* lhepx */
    [311] = LOAD(X, 2, UPDATE), /* lhzux */
    [319] = CACHE(DCBT, EPID),
    [341] = LOAD(X, 4, 0),       /* lwax */
    [343] = LOAD(X, 2, 0),       /* lhax */
    [359] = LOAD(X, 16, VR),     /* lvxl */
    [373] = LOAD(X, 4, UPDATE),  /* lwaux */
    [375] = LOAD(X, 2, UPDATE),  /* lhaux */
    [390] = CACHE(LOCK, 0),      /* dcblc */
    [407] = STORE(X, 2, 0),      /* sthx */
    [415] = STORE(X, 2, EPID),   /* sthepx */
    [439] = STORE(X, 2, UPDATE), /* sthux */
    [470] = CACHE(DCBI, 0),
    [487] = STORE(X, 16, VR),                 /* stvxl */
    [534] = LOAD(X, 4, 0),                    /* lwbrx */
    [535] = LOAD(X, 4, FPR),                  /* lfsx */
    [566] = { E500_OP_BROADCAST },            /* tlbsync */
    [567] = LOAD(X, 4, FPR | UPDATE),         /* lfsux */
    [598] = { E500_OP_BARRIER },              /* msync */
    [599] = LOAD(X, 8, FPR),                  /* lfdx */
    [607] = LOAD(X, 8, FPR | EPID),           /* lfdepx */
    [631] = LOAD(X, 8, FPR | UPDATE),         /* lfdux */
    [662] = STORE(X, 4, 0),                   /* stwbrx */
    [663] = STORE(X, 4, FPR),                 /* stfsx */
    [694] = STORE(X, 1, E500_OP_CONDITIONAL), /* stbcx. */
    [695] = STORE(X, 4, FPR | UPDATE),        /* stfsux */
    [726] = STORE(X, 2, E500_OP_CONDITIONAL), /* sthcx. */
    [727] = STORE(X, 8, FPR),                 /* stfdx */
    [735] = STORE(X, 8, FPR | EPID),          /* stfdepx */
    [758] = CACHE(DCBA, 0),
    [759] = STORE(X, 8, FPR | UPDATE), /* stfdux */
    [786] = { E500_OP_BROADCAST },     /* tlbivax */
    [790] = LOAD(X, 2, 0),             /* lhbrx */
    [854] = { E500_OP_BARRIER },       /* mbar */
    [918] = STORE(X, 2, 0),            /* sthbrx */
    [978] = { E500_OP_TLBWE },
    [982] = CACHE(ICBI, 0),
    [983] = STORE(X, 4, FPR), /* stfiwx */
    [991] = CACHE(ICBI, EPID),
    [1014] = CACHE(DCBZ, 0),
    [1023] = CACHE(DCBZ, EPID),
};

/* Primary opcodes 58 and 62, by their last two bits */
static const E500Operation ds_loads[4] = {
    LOAD(DS, 8, 0),      /* ld */
    LOAD(DS, 8, UPDATE), /* ldu */
    LOAD(DS, 4, 0),      /* lwa */
};
static const E500Operation ds_stores[4] = {
    STORE(DS, 8, 0),      /* std */
    STORE(DS, 8, UPDATE), /* stdu */
};

/*
 * SPE's loads and stores are 0x300 to 0x33f under primary opcode 4. Bit 0
 * selects a displacement, and bits 3 to 5 the direction and the size.
 */
static const E500Operation spe[8][2] = {
    [0] = { LOAD(X, 8, 0), LOAD(SPE, 8, 0) },   /* evld* */
    [1] = { LOAD(X, 2, 0), LOAD(SPE, 2, 0) },   /* evlhh* */
    [2] = { LOAD(X, 4, 0), LOAD(SPE, 4, 0) },   /* evlwh[eo]* */
    [3] = { LOAD(X, 4, 0), LOAD(SPE, 4, 0) },   /* evlw?splat */
    [4] = { STORE(X, 8, 0), STORE(SPE, 8, 0) }, /* evstd* */
    [6] = { STORE(X, 4, 0), STORE(SPE, 4, 0) }, /* evstwh* */
    [7] = { STORE(X, 4, 0), STORE(SPE, 4, 0) }, /* evstww* */
};

static const E500Operation *look_up(uint32_t opcode, bool has_spe)
{
    unsigned major = extract32(opcode, 26, 6);

    if (major == 4 && has_spe) {
        return extract32(opcode, 6, 5) == 0x300 >> 6
                   ? &spe[extract32(opcode, 3, 3)][opcode & 1]
                   : NULL;
    }
    switch (major) {
    case 31:
        return &extended[extract32(opcode, 1, 10)];
    case 58:
        return &ds_loads[opcode & 3];
    case 62:
        return &ds_stores[opcode & 3];
    default:
        return &primary[major];
    }
}

const E500Operation *e500_operation(uint32_t opcode, bool has_spe)
{
    const E500Operation *op = look_up(opcode, has_spe);

    return op && op->kind != E500_OP_NONE ? op : NULL;
}
