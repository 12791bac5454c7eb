/*
 * The Trace Buffer Unit (TRBE) of one CPU.
 *
 * QEMU interface:
 *  + link property "cpu": the CPU, which has the unit's system registers
 *  + property "align": log2 of the alignment that the pointer must have
 *  + properties for faults and errata: see trbe-faults.c
 *  + sysbus IRQ 0: TRBIRQ, a level that follows TRBSR_EL1.IRQ
 *
 * Only the CPU's own thread calls these functions. The predicates accept NULL,
 * for a CPU with no such unit.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_TRBE_H
#define HW_CORESIGHT_TRBE_H

#include "hw/coresight/controls.h"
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

#define TRBE_MAX_ALIGN 11

/* A unit that holds trace back keeps this much, and more for alignment. */
#define TRBE_HELD_BYTES 64

typedef enum TrbeErratum {
    TRBE_ERRATUM_OVERWRITE,
    TRBE_ERRATUM_OUT_OF_RANGE,
    TRBE_ERRATUM_TSB,
    TRBE_ERRATUM_LOST_WRITE,
    TRBE_ERRATUM_ENABLE,
    TRBE_ERRATUM_CORRUPT,
} TrbeErratum;

/* What the rule checker last saw of the pointer's page and of the last page. */
typedef struct TrbeWatch {
    bool valid;
    uint32_t owner;
    uint64_t pages[2], frames[2];
} TrbeWatch;

struct Trbe {
    SysBusDevice parent_obj;

    CPUState *cpu;
    TraceUnit *unit;
    qemu_irq irq;
    uint8_t align;

    uint64_t regs[TRBIDR];
    /* Software wrote a pointer that lacks the alignment. */
    bool misaligned;

    /* Trace has been accepted since the last TSB CSYNC. */
    bool unsynchronized;
    TrbeWatch watch;

    /* These are properties. */
    CoreSightFault fault;
    uint64_t irq_delay;
    bool cut_packets, hold_back, power_loss;
    uint32_t errata;
    uint64_t bytes_written, power_losses;

    /* The BQL guards these two. */
    QEMUTimer *irq_timer;
    bool irq_level;
    /* The interrupt is raised for no reason, until TRBSR_EL1 is read. */
    bool spurious_irq;

    uint8_t held[TRBE_HELD_BYTES + (1 << TRBE_MAX_ALIGN)];
    uint32_t held_size;

    /* TRBE_ERRATUM_TSB: one barrier has failed, so the next will work. */
    bool barrier_failed;
    /* TRBE_ERRATUM_LOST_WRITE: there was no barrier since disabling. */
    bool ignores_writes;
    /*
     * TRBE_ERRATUM_ENABLE: for so many context synchronization events, a change
     * from @was_prohibited makes the unit @inconsistent until it is disabled.
     */
    uint8_t settling;
    bool was_prohibited, inconsistent;
};

static inline bool trbe_is_enabled(const Trbe *s)
{
    return s && FIELD_EX64(s->regs[TRBLIMITR], TRBLIMITR, E);
}

static inline bool trbe_is_collecting(const Trbe *s)
{
    return trbe_is_enabled(s) && !FIELD_EX64(s->regs[TRBSR], TRBSR, S);
}

const char *trbe_register_name(TrbeRegister reg);

/* TRBIDR_EL1.P depends on who reads it, so the CPU adds that. */
uint64_t trbe_read_register(Trbe *s, TrbeRegister reg);
void trbe_write_register(Trbe *s, TrbeRegister reg, uint64_t value);

/* The CPU has been reset. */
void trbe_warm_reset(Trbe *s);

/* The CPU is powering down. With the BQL. */
void trbe_power_down(Trbe *s);

/* Undo that reset, for a unit that was enabled and has kept its state. */
void trbe_resume(Trbe *s);

/* TSB CSYNC */
void trbe_barrier(Trbe *s);

/* Software has switched the trace unit on or off. This accepts NULL. */
void trbe_unit_switched(Trbe *s);

void trbe_settle(Trbe *s, bool prohibited);

/* Whether, in this context, the unit has to hear of each ISB and ERET... */
static inline bool trbe_is_settling(Trbe *s, bool prohibited)
{
    if (s && unlikely(s->settling)) {
        trbe_settle(s, prohibited);
    }
    return s && s->settling;
}

/* ...through this. */
static inline void trbe_context_synchronized(Trbe *s)
{
    if (s && unlikely(s->settling)) {
        s->settling--;
    }
}

bool trbe_stops_when_full(const Trbe *s);

/* Bytes that the buffer can yet take. */
uint64_t trbe_space(const Trbe *s);

/* Bytes until a wrap, a fault or the end of the trigger counter. */
uint64_t trbe_bytes_to_event(const Trbe *s);

void trbe_write(Trbe *s, const uint8_t *data, size_t size);

/* The trace unit has detected its trigger condition. */
void trbe_trigger(Trbe *s);

#endif
