/*
 * The CoreSight Address Translation Unit of SoC-600.
 *
 * A list of tables maps the addresses from INADDR on, 1 MiB to a table. While
 * it is disabled, the CATU passes addresses through. Its ADDRERR interrupt is
 * not wired, since Linux does not use it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/units.h"
#include "hw/coresight/bus.h"
#include "hw/coresight/catu.h"
#include "hw/coresight/dma.h"
#include "hw/registerfields.h"
#include "trace.h"

REG32(CONTROL, 0x000)
FIELD(CONTROL, ENABLE, 0, 1)
REG32(MODE, 0x004)
FIELD(MODE, TRANSLATE, 0, 1)
REG32(AXICTRL, 0x008)
REG32(IRQEN, 0x00c)
REG32(SLADDRLO, 0x020)
REG32(SLADDRHI, 0x024)
REG32(INADDRLO, 0x028)
REG32(INADDRHI, 0x02c)
REG32(STATUS, 0x100)
FIELD(STATUS, ADDRERR, 0, 1)
FIELD(STATUS, AXIERR, 4, 1)
FIELD(STATUS, READY, 8, 1)

FIELD(ENTRY, VALID, 0, 1)

#define ADDRESS_BITS 48
#define TABLE_SPAN MiB
#define PREVIOUS_TABLE_ENTRY 510
#define NEXT_TABLE_ENTRY 511
/* The largest buffer of an ETR. This also ends the walk of a circular list. */
#define MAX_TABLES (8 * GiB / TABLE_SPAN)

#define CATU_REGS (R_INADDRHI + 1)

static const uint32_t writable[CATU_REGS] = {
    [R_CONTROL] = R_CONTROL_ENABLE_MASK,
    [R_MODE] = R_MODE_TRANSLATE_MASK,
    [R_AXICTRL] = 0xf3,
    [R_IRQEN] = 1,
    [R_SLADDRLO] = -CORESIGHT_PAGE_SIZE,
    [R_SLADDRHI] = MAKE_64BIT_MASK(0, ADDRESS_BITS - 32),
    [R_INADDRLO] = (uint32_t)-TABLE_SPAN,
    [R_INADDRHI] = MAKE_64BIT_MASK(0, ADDRESS_BITS - 32),
};

struct CoreSightCATU {
    CoreSightComponent parent_obj;

    uint32_t regs[CATU_REGS];
    uint32_t errors;

    /* Where the last walk ended: a position in the list, and that table. */
    uint32_t position;
    uint64_t table;
};

static uint64_t address_register(CoreSightCATU *s, unsigned low)
{
    return deposit64(s->regs[low], 32, 32, s->regs[low + 1]);
}

static bool fail(CoreSightCATU *s, uint32_t error)
{
    s->errors |= error;
    return false;
}

static bool read_entry(CoreSightCATU *s, unsigned index, uint64_t *addr)
{
    uint8_t entry[8];

    if (!coresight_dma(s->table + index * sizeof(entry), entry, sizeof(entry),
                       false)) {
        return fail(s, R_STATUS_AXIERR_MASK);
    }
    if (!FIELD_EX64(ldq_le_p(entry), ENTRY, VALID)) {
        return fail(s, R_STATUS_ADDRERR_MASK);
    }
    *addr = ROUND_DOWN(ldq_le_p(entry), CORESIGHT_PAGE_SIZE);
    return true;
}

static void rewind_list(CoreSightCATU *s)
{
    s->position = 0;
    s->table = address_register(s, R_SLADDRLO);
}

bool coresight_catu_translate(CoreSightCATU *s, hwaddr *addr)
{
    uint64_t offset = *addr - address_register(s, R_INADDRLO);
    uint64_t position = offset / TABLE_SPAN, page;

    if (!s->regs[R_CONTROL] || !s->regs[R_MODE]) {
        return true;
    }
    if (position >= MAX_TABLES) {
        return fail(s, R_STATUS_ADDRERR_MASK);
    }
    if (position * 2 < s->position) {
        rewind_list(s);
    }
    while (s->position != position) {
        bool forward = s->position < position;

        if (!read_entry(s, forward ? NEXT_TABLE_ENTRY : PREVIOUS_TABLE_ENTRY,
                        &s->table)) {
            return false;
        }
        s->position += forward ? 1 : -1;
    }
    if (!read_entry(s, offset % TABLE_SPAN / CORESIGHT_PAGE_SIZE, &page)) {
        return false;
    }
    trace_coresight_catu_translate(*addr, page);
    *addr = page + offset % CORESIGHT_PAGE_SIZE;
    return true;
}

static bool is_register(hwaddr offset)
{
    return offset / 4 < CATU_REGS && writable[offset / 4];
}

static uint64_t catu_read(CoreSightComponent *c, hwaddr offset)
{
    CoreSightCATU *s = CORESIGHT_CATU(c);
    CORESIGHT_FABRIC_GUARD();

    if (offset == A_STATUS) {
        return FIELD_DP32(s->errors, STATUS, READY, !s->regs[R_CONTROL]);
    }
    return is_register(offset) ? s->regs[offset / 4]
                               : coresight_bad_read(c, offset);
}

static void catu_write(CoreSightComponent *c, hwaddr offset, uint64_t value)
{
    CoreSightCATU *s = CORESIGHT_CATU(c);
    bool was_enabled = s->regs[R_CONTROL];
    CORESIGHT_FABRIC_GUARD();

    if (!is_register(offset)) {
        coresight_bad_write(c, offset);
    } else if (was_enabled && offset != A_CONTROL) {
        coresight_busy_write(c, offset);
    } else {
        s->regs[offset / 4] = value & writable[offset / 4];
    }
    if (s->regs[R_CONTROL] && !was_enabled) {
        s->errors = 0;
        rewind_list(s);
    }
}

static void catu_reset(CoreSightComponent *c)
{
    CoreSightCATU *s = CORESIGHT_CATU(c);

    memset(s->regs, 0, sizeof(s->regs));
    s->errors = 0;
    rewind_list(s);
}

static void catu_realize(DeviceState *dev, Error **errp)
{
    CORESIGHT_COMPONENT(dev)->ids = (CoreSightIDs){
        .pid = CORESIGHT_ARM_PID(0x9ee),
        .devid = ADDRESS_BITS,
    };
}

static const VMStateDescription catu_vmstate = {
    .name = TYPE_CORESIGHT_CATU,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields =
        (const VMStateField[]){
            VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightCATU),
            VMSTATE_UINT32_ARRAY(regs, CoreSightCATU, CATU_REGS),
            VMSTATE_UINT32(errors, CoreSightCATU),
            VMSTATE_UINT32(position, CoreSightCATU),
            VMSTATE_UINT64(table, CoreSightCATU),
            VMSTATE_END_OF_LIST(),
        },
};

static const CoreSightRegister catu_registers[] = {
    CORESIGHT_SHOWN(CONTROL),  CORESIGHT_SHOWN(MODE),
    CORESIGHT_SHOWN(STATUS),   CORESIGHT_NAMED(AXICTRL),
    CORESIGHT_NAMED(IRQEN),    CORESIGHT_NAMED(SLADDRLO),
    CORESIGHT_NAMED(SLADDRHI), CORESIGHT_NAMED(INADDRLO),
    CORESIGHT_NAMED(INADDRHI), {},
};

static void catu_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    dc->desc = "CoreSight Address Translation Unit";
    dc->realize = catu_realize;
    dc->vmsd = &catu_vmstate;
    cc->registers = catu_registers;
    cc->read = catu_read;
    cc->write = catu_write;
    cc->reset = catu_reset;
}

static const TypeInfo catu_types[] = {
    {
        .name = TYPE_CORESIGHT_CATU,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightCATU),
        .class_init = catu_class_init,
    },
};

DEFINE_TYPES(catu_types)
