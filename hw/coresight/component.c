/*
 * The base class of CoreSight components: ID registers, software lock and
 * claim tags, as in the Arm CoreSight Architecture Specification (IHI0029).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/cutils.h"
#include "hw/coresight/component.h"
#include "hw/coresight/controls.h"
#include "hw/registerfields.h"
#include "trace.h"

REG32(ITCTRL, 0xf00)
REG32(CLAIMSET, 0xfa0)
REG32(CLAIMCLR, 0xfa4)
REG32(DEVAFF0, 0xfa8)
REG32(DEVAFF1, 0xfac)
REG32(LAR, 0xfb0)
REG32(LSR, 0xfb4)
FIELD(LSR, SLI, 0, 1)
FIELD(LSR, SLK, 1, 1)
REG32(AUTHSTATUS, 0xfb8)
REG32(DEVARCH, 0xfbc)
REG32(DEVID2, 0xfc0)
REG32(DEVID1, 0xfc4)
REG32(DEVID, 0xfc8)
REG32(DEVTYPE, 0xfcc)
REG32(PIDR4, 0xfd0)
REG32(PIDR7, 0xfdc)
REG32(PIDR0, 0xfe0)
REG32(PIDR3, 0xfec)
REG32(CIDR0, 0xff0)
REG32(CIDR3, 0xffc)

#define CLAIM_TAGS 0xf
#define DEBUGGER_TAG 0x1
#define UNLOCK_KEY 0xc5acce55
#define COMPONENT_ID 0xb105900d

static const CoreSightRegister management_registers[] = {
    CORESIGHT_NAMED(ITCTRL),   CORESIGHT_NAMED(CLAIMSET),
    CORESIGHT_NAMED(CLAIMCLR), CORESIGHT_NAMED(LAR),
    CORESIGHT_NAMED(LSR),      CORESIGHT_NAMED(AUTHSTATUS),
    CORESIGHT_NAMED(DEVARCH),  CORESIGHT_NAMED(DEVID),
    CORESIGHT_NAMED(DEVTYPE),  {},
};

const char *coresight_name(CoreSightComponent *c)
{
    return object_get_canonical_path_component(OBJECT(c));
}

static const char *find_name(const CoreSightRegister *list, hwaddr offset)
{
    while (list && list->name && list->offset != offset) {
        list++;
    }
    return list ? list->name : NULL;
}

CoreSightName coresight_register_name(CoreSightComponent *c, hwaddr offset)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);
    const char *listed = find_name(cc->registers, offset)
                             ?: find_name(management_registers, offset);
    CoreSightName name;

    if (cc->name_register && cc->name_register(offset, &name)) {
        return name;
    }
    if (listed) {
        pstrcpy(name.text, sizeof(name.text), listed);
    } else {
        snprintf(name.text, sizeof(name.text), "0x%03" HWADDR_PRIx, offset);
    }
    return name;
}

void coresight_trace_access(CoreSightComponent *c, hwaddr offset,
                            uint64_t value, bool is_write)
{
    if (is_write && trace_event_get_state_backends(TRACE_CORESIGHT_WRITE)) {
        trace_coresight_write(coresight_name(c),
                              coresight_register_name(c, offset).text, value);
    } else if (!is_write &&
               trace_event_get_state_backends(TRACE_CORESIGHT_READ)) {
        trace_coresight_read(coresight_name(c),
                             coresight_register_name(c, offset).text, value);
    }
}

void coresight_describe(CoreSightComponent *c, GString *text)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);

    g_string_append_printf(text, "%s:%s CLAIM=0x%x", coresight_name(c),
                           c->locked ? " locked" : "",
                           coresight_management_read(c, A_CLAIMCLR));
    for (const CoreSightRegister *r = cc->registers; r && r->name; r++) {
        if (r->shown) {
            g_string_append_printf(text, " %s=0x%" PRIx64, r->name,
                                   cc->read(c, r->offset));
        }
    }
    g_string_append_c(text, '\n');
}

void coresight_bad_access(CoreSightComponent *c, CoreSightRule rule,
                          hwaddr offset, const char *how)
{
    if (coresight_checker_is_on()) {
        coresight_breach(rule, OBJECT(c),
                         coresight_register_name(c, offset).text, "%s", how);
    }
}

uint64_t coresight_bad_read(CoreSightComponent *c, hwaddr offset)
{
    coresight_bad_access(c, CORESIGHT_RULE_ABSENT_REGISTER, offset,
                         "read, but absent or write-only");
    return 0;
}

void coresight_bad_write(CoreSightComponent *c, hwaddr offset)
{
    coresight_bad_access(c, CORESIGHT_RULE_ABSENT_REGISTER, offset,
                         "written, but absent or read-only");
}

void coresight_busy_write(CoreSightComponent *c, hwaddr offset)
{
    coresight_bad_access(c, CORESIGHT_RULE_ENABLED, offset,
                         "written while enabled");
}

/* An ID is spread over consecutive registers, a byte in each. */
static uint32_t id_byte(uint64_t id, hwaddr distance)
{
    return extract64(id, distance / 4 * 8, 8);
}

uint32_t coresight_management_read(CoreSightComponent *c, hwaddr offset)
{
    switch (offset) {
    case A_ITCTRL: /* There is no integration mode. */
    case A_DEVID1:
    case A_DEVID2:
        return 0;
    case A_CLAIMSET:
        return CLAIM_TAGS;
    case A_CLAIMCLR:
        return qatomic_read(&c->claim) |
               (qatomic_read(&c->claimed_by_debugger) ? DEBUGGER_TAG : 0);
    case A_DEVAFF0:
        return extract64(c->ids.devaff, 0, 32);
    case A_DEVAFF1:
        return extract64(c->ids.devaff, 32, 32);
    case A_LSR:
        return (c->ids.software_lock ? R_LSR_SLI_MASK : 0) |
               (c->locked ? R_LSR_SLK_MASK : 0);
    case A_AUTHSTATUS:
        return c->ids.authstatus;
    case A_DEVARCH:
        return c->ids.devarch;
    case A_DEVID:
        return c->ids.devid;
    case A_DEVTYPE:
        return c->ids.devtype;
    case A_PIDR4 ... A_PIDR7:
        return id_byte(c->ids.pid >> 32, offset - A_PIDR4);
    case A_PIDR0 ... A_PIDR3:
        return id_byte(c->ids.pid, offset - A_PIDR0);
    case A_CIDR0 ... A_CIDR3:
        return id_byte(COMPONENT_ID, offset - A_CIDR0);
    default:
        return coresight_bad_read(c, offset);
    }
}

void coresight_management_write(CoreSightComponent *c, hwaddr offset,
                                uint32_t value)
{
    switch (offset) {
    case A_ITCTRL:
        break;
    case A_CLAIMSET:
        qatomic_or(&c->claim, value & CLAIM_TAGS);
        break;
    case A_CLAIMCLR:
        qatomic_and(&c->claim, ~value);
        break;
    case A_LAR:
        c->locked = c->ids.software_lock && value != UNLOCK_KEY;
        break;
    default:
        coresight_bad_write(c, offset);
    }
}

static uint64_t component_read(void *opaque, hwaddr offset, unsigned size)
{
    CoreSightComponent *c = opaque;
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);
    uint64_t value = 0;

    if (offset >= CORESIGHT_MANAGEMENT_BASE) {
        value = coresight_management_read(c, offset);
    } else if (cc->read) {
        value = cc->read(c, offset);
    }
    coresight_trace_access(c, offset, value, false);
    return value;
}

static void component_write(void *opaque, hwaddr offset, uint64_t value,
                            unsigned size)
{
    CoreSightComponent *c = opaque;
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);

    coresight_trace_access(c, offset, value, true);
    if (c->locked && offset != A_LAR) {
        coresight_bad_access(c, CORESIGHT_RULE_SOFTWARE_LOCK, offset,
                             "written under the software lock");
    } else if (offset >= CORESIGHT_MANAGEMENT_BASE) {
        coresight_management_write(c, offset, value);
    } else if (cc->write) {
        cc->write(c, offset, value);
    }
}

static const MemoryRegionOps component_ops = {
    .read = component_read,
    .write = component_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 4, .max_access_size = 8 },
    .impl = { .min_access_size = 4, .max_access_size = 4 },
};

static void component_reset_hold(Object *obj, ResetType type)
{
    CoreSightComponent *c = CORESIGHT_COMPONENT(obj);
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);

    c->claim = 0;
    c->locked = c->ids.software_lock;
    if (cc->reset) {
        cc->reset(c);
    }
}

static void component_init(Object *obj)
{
    CoreSightComponent *c = CORESIGHT_COMPONENT(obj);

    memory_region_init_io(&c->iomem, obj, &component_ops, c,
                          object_get_typename(obj), CORESIGHT_REGS_SIZE);
    sysbus_init_mmio(SYS_BUS_DEVICE(obj), &c->iomem);
}

static const VMStateDescription vmstate_debugger = {
    .name = TYPE_CORESIGHT_COMPONENT "/debugger",
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_BOOL(claimed_by_debugger, CoreSightComponent),
            VMSTATE_END_OF_LIST(),
        },
};

const VMStateDescription vmstate_coresight_component = {
    .name = TYPE_CORESIGHT_COMPONENT,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT32(claim, CoreSightComponent),
            VMSTATE_BOOL(locked, CoreSightComponent),
            VMSTATE_END_OF_LIST(),
        },
    .subsections =
        (const VMStateDescription *const[]){ &vmstate_debugger, NULL },
};

static void component_class_init(ObjectClass *klass, void *data)
{
    RESETTABLE_CLASS(klass)->phases.hold = component_reset_hold;
    coresight_add_switch(klass, "claimed",
                         offsetof(CoreSightComponent, claimed_by_debugger),
                         "An external debugger has claimed the component");
}

static const TypeInfo component_types[] = {
    {
        .name = TYPE_CORESIGHT_COMPONENT,
        .parent = TYPE_SYS_BUS_DEVICE,
        .abstract = true,
        .instance_size = sizeof(CoreSightComponent),
        .instance_init = component_init,
        .class_size = sizeof(CoreSightComponentClass),
        .class_init = component_class_init,
    },
};

DEFINE_TYPES(component_types)
