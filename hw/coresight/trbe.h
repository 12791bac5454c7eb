/*
 * The Trace Buffer Unit (TRBE) of one CPU.
 *
 * QEMU interface:
 *  + link property "cpu": the CPU, which has the unit's system registers
 *  + property "align": log2 of the alignment that the pointer must have
 *  + sysbus IRQ 0: TRBIRQ, a level that follows TRBSR_EL1.IRQ
 *
 * Only the CPU's own thread calls these functions. The predicates accept NULL,
 * for a CPU with no such unit.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_TRBE_H
#define HW_CORESIGHT_TRBE_H

#include "hw/coresight/trace-port.h"
#include "hw/registerfields.h"
#include "hw/sysbus.h"

#define TYPE_CORESIGHT_TRBE "coresight-trbe"
OBJECT_DECLARE_SIMPLE_TYPE(Trbe, CORESIGHT_TRBE)

/* The registers, by the op2 of their encoding. */
typedef enum TrbeRegister {
    TRBLIMITR = 0,
    TRBPTR = 1,
    TRBBASER = 2,
    TRBSR = 3,
    TRBMAR = 4,
    TRBTRG = 6,
    TRBIDR = 7,
} TrbeRegister;

FIELD(TRBLIMITR, E, 0, 1)
FIELD(TRBLIMITR, FM, 1, 2)
FIELD(TRBLIMITR, TM, 3, 2)
FIELD(TRBLIMITR, NVM, 5, 1)
FIELD(TRBLIMITR, LIMIT, 12, 52)
FIELD(TRBBASER, BASE, 12, 52)
FIELD(TRBSR, MSS, 0, 16)
FIELD(TRBSR, S, 17, 1)
FIELD(TRBSR, EA, 18, 1)
FIELD(TRBSR, WRAP, 20, 1)
FIELD(TRBSR, TRG, 21, 1)
FIELD(TRBSR, IRQ, 22, 1)
FIELD(TRBSR, EC, 26, 6)
FIELD(TRBIDR, ALIGN, 0, 4)
FIELD(TRBIDR, P, 4, 1)
FIELD(TRBIDR, F, 5, 1)

/* TRBSR_EL1.EC */
enum {
    TRBE_EC_OTHER = 0x00,
    TRBE_EC_GRANULE_CHECK = 0x1e,
    TRBE_EC_STAGE1_ABORT = 0x24,
    TRBE_EC_STAGE2_ABORT = 0x25,
};

struct Trbe {
    SysBusDevice parent_obj;

    CPUState *cpu;
    TraceUnit *unit;
    qemu_irq irq;
    uint8_t align;

    uint64_t regs[TRBIDR];
    /* Software wrote a pointer that lacks the alignment. */
    bool misaligned;
};

static inline bool trbe_is_enabled(const Trbe *s)
{
    return s && FIELD_EX64(s->regs[TRBLIMITR], TRBLIMITR, E);
}

static inline bool trbe_is_collecting(const Trbe *s)
{
    return trbe_is_enabled(s) && !FIELD_EX64(s->regs[TRBSR], TRBSR, S);
}

/* TRBIDR_EL1.P depends on who reads it, so the CPU adds that. */
uint64_t trbe_read_register(Trbe *s, TrbeRegister reg);
void trbe_write_register(Trbe *s, TrbeRegister reg, uint64_t value);

/* The CPU has been reset. */
void trbe_warm_reset(Trbe *s);

bool trbe_stops_when_full(const Trbe *s);

/* Bytes from the pointer to the limit. */
uint64_t trbe_space(const Trbe *s);

/* Bytes until the pointer wraps or the trigger counter runs out. */
uint64_t trbe_bytes_to_event(const Trbe *s);

void trbe_write(Trbe *s, const uint8_t *data, size_t size);

/* The trace unit has detected its trigger condition. */
void trbe_trigger(Trbe *s);

#endif
