/*
 * What the three files of the Trace Buffer Unit share.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_TRBE_INTERNAL_H
#define HW_CORESIGHT_TRBE_INTERNAL_H

#include "hw/coresight/trace-unit.h"
#include "hw/coresight/trbe.h"

/* TRBSR_EL1.BSC */
enum {
    STATUS_NOT_STOPPED = 0,
    STATUS_FILLED = 1,
    STATUS_TRIGGER = 2
};

/* TRBSR_EL1.FSC */
enum {
    FAULT_TRANSLATION_LEVEL_3 = 0x07,
    FAULT_EXTERNAL_ABORT = 0x10,
    FAULT_ALIGNMENT = 0x21
};

static inline uint64_t trbe_limit(const Trbe *s)
{
    return s->regs[TRBLIMITR] & R_TRBLIMITR_LIMIT_MASK;
}

/* trbe.c: the unit as the architecture has it. */

void trbe_update_irq(Trbe *s);
void trbe_stop_collection(Trbe *s, unsigned class, unsigned status);
void trbe_external_abort(Trbe *s);

/* Write at the pointer, within one page, or stop collection. */
bool trbe_write_page(Trbe *s, const uint8_t *data, size_t size);

/* Write at the pointer and move it. */
void trbe_store(Trbe *s, const uint8_t *data, size_t size);

/* trbe-faults.c: how it can go wrong. Trace passes here on its way in. */

void trbe_faults_class_init(ObjectClass *klass);
void trbe_faults_reset(Trbe *s);

/* TSB CSYNC, once the trace unit has been flushed. */
void trbe_faults_barrier(Trbe *s);

/* TRBLIMITR_EL1.E has changed. */
void trbe_faults_switched(Trbe *s);

/* The pointer has reached the limit in fill mode. @rest did not fit. */
void trbe_faults_fill(Trbe *s, const uint8_t *rest, size_t size);

/* trbe-rules.c: the checks. Each comes before the access takes effect. */

void trbe_check_read(Trbe *s, TrbeRegister reg);
void trbe_check_write(Trbe *s, TrbeRegister reg, uint64_t value);

/* Collection has started. */
void trbe_check_start(Trbe *s);

/* Whether the buffer's owner and mapping are what they were. */
void trbe_check_buffer(Trbe *s);

#endif
