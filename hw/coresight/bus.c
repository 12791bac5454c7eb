/*
 * The trace bus (ATB) between CoreSight components.
 *
 * There is no back-pressure: trace that meets a closed port or a stopped sink
 * is dropped, where hardware might stall the source until it overflows.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/bus.h"
#include "trace.h"

QemuRecMutex coresight_fabric_lock;

static void __attribute__((constructor)) init_fabric_lock(void)
{
    qemu_rec_mutex_init(&coresight_fabric_lock);
}

void coresight_connect(CoreSightComponent *from, unsigned out_port,
                       CoreSightComponent *to, unsigned in_port)
{
    assert(out_port < ARRAY_SIZE(from->out) && !from->out[out_port].component);
    assert(in_port < ARRAY_SIZE(to->in) && !to->in[in_port].component);
    from->out[out_port] = (CoreSightPort){ to, in_port };
    to->in[in_port] = (CoreSightPort){ from, out_port };
}

/* Unchecked, because this is on the path of every batch. */
static CoreSightComponentClass *class_of(CoreSightComponent *c)
{
    return (CoreSightComponentClass *)object_get_class((Object *)c);
}

static bool port_enabled(CoreSightComponent *c, unsigned port)
{
    return !class_of(c)->port_enabled || class_of(c)->port_enabled(c, port);
}

void coresight_forward(CoreSightComponent *link, unsigned port, uint8_t id,
                       const uint8_t *data, size_t len)
{
    CoreSightComponent *to = link->out[port].component;
    unsigned in_port = link->out[port].number;

    if (to && class_of(to)->receive && port_enabled(to, in_port)) {
        class_of(to)->receive(to, in_port, id, data, len);
    }
}

void coresight_send(CoreSightComponent *source, uint8_t id, const uint8_t *data,
                    size_t len)
{
    if (len && source->out[0].component) {
        CORESIGHT_FABRIC_GUARD();

        trace_coresight_send(id, len);
        coresight_forward(source, 0, id, data, len);
    }
}

void coresight_flush_upstream(CoreSightComponent *c)
{
    for (unsigned port = 0; port < ARRAY_SIZE(c->in); port++) {
        CoreSightComponent *from = c->in[port].component;

        if (from && port_enabled(c, port)) {
            coresight_flush_upstream(from);
            if (class_of(from)->flush) {
                class_of(from)->flush(from);
            }
        }
    }
}
