/*
 * Properties that can be set while the guest runs, and one-shot faults.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qapi/visitor.h"
#include "hw/coresight/controls.h"
#include "trace.h"

typedef struct FaultProperty {
    size_t offset;
    const char *const *kinds;
} FaultProperty;

static void *field_at(Object *obj, size_t offset)
{
    return (char *)obj + offset;
}

static void get_switch(Object *obj, Visitor *v, const char *name, void *offset,
                       Error **errp)
{
    bool value = qatomic_read((bool *)field_at(obj, (size_t)offset));

    visit_type_bool(v, name, &value, errp);
}

static void set_switch(Object *obj, Visitor *v, const char *name, void *offset,
                       Error **errp)
{
    bool value;

    if (visit_type_bool(v, name, &value, errp)) {
        qatomic_set((bool *)field_at(obj, (size_t)offset), value);
    }
}

static void get_number(Object *obj, Visitor *v, const char *name, void *offset,
                       Error **errp)
{
    uint64_t value =
        qatomic_read_u64((uint64_t *)field_at(obj, (size_t)offset));

    visit_type_uint64(v, name, &value, errp);
}

static void set_number(Object *obj, Visitor *v, const char *name, void *offset,
                       Error **errp)
{
    uint64_t value;

    if (visit_type_uint64(v, name, &value, errp)) {
        qatomic_set_u64((uint64_t *)field_at(obj, (size_t)offset), value);
    }
}

void coresight_add_switch(ObjectClass *klass, const char *name, size_t offset,
                          const char *description)
{
    object_class_property_add(klass, name, "bool", get_switch, set_switch, NULL,
                              (void *)offset);
    object_class_property_set_description(klass, name, description);
}

void coresight_add_number(ObjectClass *klass, const char *name, size_t offset,
                          const char *description)
{
    object_class_property_add(klass, name, "uint64", get_number, set_number,
                              NULL, (void *)offset);
    object_class_property_set_description(klass, name, description);
}

void coresight_add_counter(ObjectClass *klass, const char *name, size_t offset,
                           const char *description)
{
    object_class_property_add(klass, name, "uint64", get_number, NULL, NULL,
                              (void *)offset);
    object_class_property_set_description(klass, name, description);
}

static void get_kind(Object *obj, Visitor *v, const char *name, void *opaque,
                     Error **errp)
{
    const FaultProperty *p = opaque;
    CoreSightFault *fault = field_at(obj, p->offset);
    unsigned kind = qatomic_read(&fault->kind);
    /* A saved state can hold any number. */
    bool known = kind < g_strv_length((char **)p->kinds);
    g_autofree char *value = g_strdup(p->kinds[known ? kind : 0]);

    visit_type_str(v, name, &value, errp);
}

static void set_kind(Object *obj, Visitor *v, const char *name, void *opaque,
                     Error **errp)
{
    const FaultProperty *p = opaque;
    CoreSightFault *fault = field_at(obj, p->offset);
    g_autofree char *value = NULL, *all = NULL;

    if (!visit_type_str(v, name, &value, errp)) {
        return;
    }
    for (int kind = 0; p->kinds[kind]; kind++) {
        if (g_str_equal(value, p->kinds[kind])) {
            qatomic_store_release(&fault->kind, kind);
            return;
        }
    }
    all = g_strjoinv(", ", (char **)p->kinds);
    error_setg(errp, "no fault is called '%s'; there are %s", value, all);
}

void coresight_add_fault(ObjectClass *klass, size_t offset,
                         const char *const *kinds)
{
    FaultProperty *p = g_new(FaultProperty, 1);

    *p = (FaultProperty){ offset, kinds };
    object_class_property_add(klass, "fault", "string", get_kind, set_kind,
                              NULL, p);
    object_class_property_set_description(klass, "fault",
                                          "The fault that is to strike once");
    coresight_add_number(klass, "fault-after",
                         offset + offsetof(CoreSightFault, after),
                         "Bytes of trace that pass before the fault");
}

size_t coresight_fault_pass(CoreSightFault *fault, size_t size)
{
    size_t distance = coresight_fault_distance(fault);

    if (distance != SIZE_MAX) {
        size = MIN(size, distance);
        qatomic_set_u64(&fault->after, distance - size);
    }
    return size;
}

int coresight_fault_strike(CoreSightFault *fault, Object *device)
{
    int kind = qatomic_xchg(&fault->kind, CORESIGHT_NO_FAULT);

    trace_coresight_fault(object_get_canonical_path_component(device), kind);
    return kind;
}
