/*
 * Properties by which a test makes a device misbehave, or watches it. Unlike
 * qdev's, they can be set while the guest runs, so read their fields with
 * qatomic_read().
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_CONTROLS_H
#define HW_CORESIGHT_CONTROLS_H

#include "qemu/atomic.h"
#include "migration/vmstate.h"
#include "qom/object.h"

/* @offset is that of a bool in the instance... */
void coresight_add_switch(ObjectClass *klass, const char *name, size_t offset,
                          const char *description);

/* ...or of a uint64_t. A counter is read-only. */
void coresight_add_number(ObjectClass *klass, const char *name, size_t offset,
                          const char *description);
void coresight_add_counter(ObjectClass *klass, const char *name, size_t offset,
                           const char *description);

/* Only one thread at a time may count. */
static inline void coresight_count(uint64_t *counter, uint64_t amount)
{
    qatomic_set_u64(counter, *counter + amount);
}

/* A fault that strikes once, when @after more bytes of trace have passed. */
typedef struct CoreSightFault {
    /* The device numbers its kinds from 1. */
    int32_t kind;
    uint64_t after;
} CoreSightFault;

#define CORESIGHT_NO_FAULT 0

/* Add "fault" and "fault-after". @kinds starts with "none" and ends in NULL. */
void coresight_add_fault(ObjectClass *klass, size_t offset,
                         const char *const *kinds);

/* How many bytes may yet pass: 0 if the fault is due, SIZE_MAX with none. */
static inline size_t coresight_fault_distance(const CoreSightFault *fault)
{
    return qatomic_read(&fault->kind) == CORESIGHT_NO_FAULT
               ? SIZE_MAX
               : MIN(qatomic_read_u64(&fault->after), SIZE_MAX - 1);
}

/* Of @size bytes, how many pass before the fault. They are counted. */
size_t coresight_fault_pass(CoreSightFault *fault, size_t size);

/* The fault strikes: disarm it and return its kind. */
int coresight_fault_strike(CoreSightFault *fault, Object *device);

/* For the member "fault" of @type. */
#define VMSTATE_CORESIGHT_FAULT(type, version)                                 \
    VMSTATE_INT32_V(fault.kind, type, version),                                \
        VMSTATE_UINT64_V(fault.after, type, version)

#endif
