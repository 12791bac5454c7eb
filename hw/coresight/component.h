/*
 * What all CoreSight components share: the management registers at the top of
 * their 4 KiB page, and ports on the trace bus (see bus.h).
 *
 * QEMU interface:
 *  + sysbus MMIO region 0: the registers. A component that has no memory-mapped
 *    interface leaves it unmapped.
 *  + property "claimed": an external debugger holds claim tag 0
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_COMPONENT_H
#define HW_CORESIGHT_COMPONENT_H

#include "hw/coresight/checker.h"
#include "hw/sysbus.h"
#include "migration/vmstate.h"
#include "qom/object.h"

#define TYPE_CORESIGHT_COMPONENT "coresight-component"
OBJECT_DECLARE_TYPE(CoreSightComponent, CoreSightComponentClass,
                    CORESIGHT_COMPONENT)

#define CORESIGHT_REGS_SIZE 0x1000
/* Registers from this offset on belong to the base class. */
#define CORESIGHT_MANAGEMENT_BASE 0xf00

#define CORESIGHT_MAX_IN_PORTS 8
#define CORESIGHT_MAX_OUT_PORTS 2

/* The peripheral ID, PIDR7 to PIDR0, of Arm's part number @part. */
#define CORESIGHT_ARM_PID(part) (0x04000bb000ULL | (part))

/* The read-only registers. A subclass fills them in when it is realized. */
typedef struct CoreSightIDs {
    uint64_t pid;
    uint64_t devaff;
    uint32_t devarch;
    uint32_t devid;
    uint32_t devtype;
    uint32_t authstatus;
    /* LAR and LSR are implemented, and the lock is set at reset. */
    bool software_lock;
} CoreSightIDs;

/* A register's name, for reports. A list of these ends with no name. */
typedef struct CoreSightRegister {
    const char *name;
    hwaddr offset;
    /* "info coresight" reads it, so reading must have no side effect. */
    bool shown;
} CoreSightRegister;

/* clang-format off */
#define CORESIGHT_NAMED(name) { #name, A_##name, false }
#define CORESIGHT_SHOWN(name) { #name, A_##name, true }
/* clang-format on */

typedef struct CoreSightName {
    char text[32];
} CoreSightName;

/* The far end of a link. @component is NULL if nothing is connected. */
typedef struct CoreSightPort {
    CoreSightComponent *component;
    unsigned number;
} CoreSightPort;

struct CoreSightComponent {
    SysBusDevice parent_obj;

    MemoryRegion iomem;
    CoreSightIDs ids;

    /* Fixed once the machine is built, so reading them needs no lock. */
    CoreSightPort in[CORESIGHT_MAX_IN_PORTS];
    CoreSightPort out[CORESIGHT_MAX_OUT_PORTS];

    uint32_t claim;
    bool locked;
    bool claimed_by_debugger;
};

/* Every hook is optional. The base class has no realize method to chain to. */
struct CoreSightComponentClass {
    SysBusDeviceClass parent_class;

    const CoreSightRegister *registers;
    /* Name a register that the list lacks, or return false. */
    bool (*name_register)(hwaddr offset, CoreSightName *name);

    /*
     * A 32-bit access below CORESIGHT_MANAGEMENT_BASE, with the BQL and
     * without the fabric lock. The software lock keeps writes from coming here.
     */
    uint64_t (*read)(CoreSightComponent *c, hwaddr offset);
    void (*write)(CoreSightComponent *c, hwaddr offset, uint64_t value);

    /* The hold phase of a reset, after the base class has done its part. */
    void (*reset)(CoreSightComponent *c);

    /* Trace arrives at in-port @port. Any thread, with the fabric lock. */
    void (*receive)(CoreSightComponent *c, unsigned port, uint8_t id,
                    const uint8_t *data, size_t len);

    /* Whether in-port @port is open, so that a flush passes. Default: it is. */
    bool (*port_enabled)(CoreSightComponent *c, unsigned port);

    /*
     * A sink downstream is flushing: send what can be sent without waiting for
     * another thread. With the BQL and without the fabric lock.
     */
    void (*flush)(CoreSightComponent *c);
};

/*
 * The management registers by their memory-mapped offset, whatever the state
 * of the software lock: for system-register access. These need no lock.
 */
uint32_t coresight_management_read(CoreSightComponent *c, hwaddr offset);
void coresight_management_write(CoreSightComponent *c, hwaddr offset,
                                uint32_t value);

/* Its offset, if it has no name. */
CoreSightName coresight_register_name(CoreSightComponent *c, hwaddr offset);

/* The trace event for an access. Memory-mapped ones have it already. */
void coresight_trace_access(CoreSightComponent *c, hwaddr offset,
                            uint64_t value, bool is_write);

/* Add a line with the component's state. With the BQL. */
void coresight_describe(CoreSightComponent *c, GString *text);

/* Tell the rule checker of an access to the register at @offset. */
void coresight_bad_access(CoreSightComponent *c, CoreSightRule rule,
                          hwaddr offset, const char *how);

/* The same, for a register that does not exist. A read yields zero. */
uint64_t coresight_bad_read(CoreSightComponent *c, hwaddr offset);
void coresight_bad_write(CoreSightComponent *c, hwaddr offset);

/* The same, for a write that is ignored because the component is enabled. */
void coresight_busy_write(CoreSightComponent *c, hwaddr offset);

/* The last part of the QOM path, for logs and trace events. */
const char *coresight_name(CoreSightComponent *c);

extern const VMStateDescription vmstate_coresight_component;

#define VMSTATE_CORESIGHT_COMPONENT(field, type)                               \
    VMSTATE_STRUCT(field, type, 0, vmstate_coresight_component,                \
                   CoreSightComponent)

#endif
