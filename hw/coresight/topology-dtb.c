/*
 * The topology of a real board, from the graph in its device tree. Static links
 * bridge the blocks that we do not model.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "qapi/error.h"
#include "qemu/bswap.h"
#include "hw/coresight/dtb-graph.h"

/* The binding does not say how a TMC is configured: that is in its DEVID. */
static CoreSightKind guess_tmc(DtbGraph *g, const DtbBlock *block)
{
    for (unsigned i = 0; i < block->ports->len; i++) {
        const DtbPort *port = block->ports->pdata[i];

        if (port->output && port->remote) {
            return port->remote->block->kind == CORESIGHT_CATU
                       ? CORESIGHT_TMC_ETR
                       : CORESIGHT_TMC_ETF;
        }
    }
    if (dtb_is_named(g, block->offset, "etf")) {
        return CORESIGHT_TMC_ETF;
    }
    return dtb_is_named(g, block->offset, "etb") ? CORESIGHT_TMC_ETB
                                                 : CORESIGHT_TMC_ETR;
}

static bool build_component(DtbGraph *g, DtbBlock *block, Error **errp)
{
    CoreSightKind kind = block->kind;
    unsigned used[2] = {};
    CoreSightNode *node;

    if (kind == CORESIGHT_TMC_ETF) {
        kind = guess_tmc(g, block);
    }
    node = block->node = coresight_topology_add(g->t, kind);
    node->origin = g_strdup(block->path);
    node->cpu = block->cpu;
    node->loses_context =
        dtb_has(g, block->offset, "arm,coresight-loses-context-with-cpu");
    if (kind == CORESIGHT_TMC_ETR) {
        node->scatter_gather = dtb_has(g, block->offset, "arm,scatter-gather");
        node->buffer_size = dtb_get_u32(g, block->offset, "arm,buffer-size");
        /* The CATU is a part of SoC-600. */
        node->soc600 = dtb_count_links(block, true) && !node->scatter_gather;
    }

    for (unsigned i = 0; i < block->ports->len; i++) {
        DtbPort *port = block->ports->pdata[i];
        unsigned limit = port->output ? coresight_kinds[kind].out_ports
                                      : coresight_kinds[kind].in_ports;
        /* Where there is only one port, its number means nothing. */
        unsigned number = limit == 1 ? 0 : port->number;

        if (!port->remote) {
            continue;
        }
        if (number >= limit || (used[port->output] & BIT(number))) {
            error_setg(errp, "%s, a %s, has no free %s-port %u", block->path,
                       coresight_kinds[kind].description, dtb_direction(port),
                       port->number);
            return false;
        }
        used[port->output] |= BIT(number);
        port->endpoint = (CoreSightEndpoint){ node, number };
    }
    return true;
}

static CoreSightNode *add_bridge_part(DtbGraph *g, const DtbBlock *block,
                                      CoreSightKind kind, CoreSightNode *before)
{
    CoreSightNode *node = coresight_topology_add(g->t, kind);

    node->origin = g_strdup(block->path);
    if (before) {
        coresight_topology_link((CoreSightEndpoint){ before, 0 },
                                (CoreSightEndpoint){ node, 0 });
    }
    return node;
}

/* A chain of static funnels and then replicators, linked by their ports 0. */
static void build_bridge(DtbGraph *g, DtbBlock *block)
{
    CoreSightNode *last =
        add_bridge_part(g, block, CORESIGHT_STATIC_FUNNEL, NULL);
    unsigned number = 0, outputs = dtb_count_links(block, true);

    dtb_note(g, block, "bridged");
    for (unsigned i = 0; i < block->ports->len; i++) {
        DtbPort *port = block->ports->pdata[i];

        if (!port->remote) {
            continue;
        } else if (!port->output) {
            if (number == CORESIGHT_MAX_IN_PORTS) {
                last = add_bridge_part(g, block, CORESIGHT_STATIC_FUNNEL, last);
                number = 1;
            }
            port->endpoint = (CoreSightEndpoint){ last, number++ };
        } else if (--outputs) {
            last = add_bridge_part(g, block, CORESIGHT_STATIC_REPLICATOR, last);
            port->endpoint = (CoreSightEndpoint){ last, 1 };
        } else {
            port->endpoint = (CoreSightEndpoint){ last, 0 };
        }
    }
}

static bool read_signals(DtbGraph *g, int offset, const char *sigs_name,
                         const char *types_name, CoreSightSignals *signals)
{
    int sigs_len, types_len;
    const uint32_t *sigs = fdt_getprop(g->fdt, offset, sigs_name, &sigs_len);
    const uint32_t *types = fdt_getprop(g->fdt, offset, types_name, &types_len);

    signals->count = sigs ? sigs_len / 4 : 0;
    if (signals->count > CORESIGHT_MAX_TRIGGERS) {
        return false;
    }
    for (int i = 0; i < signals->count; i++) {
        signals->trigger[i] = ldl_be_p(&sigs[i]);
        signals->type[i] =
            types && i < types_len / 4 ? ldl_be_p(&types[i]) : CORESIGHT_GEN_IO;
        if (signals->trigger[i] >= CORESIGHT_MAX_TRIGGERS) {
            return false;
        }
    }
    return true;
}

static CoreSightNode *associate(DtbGraph *g, int offset)
{
    DtbBlock *block =
        dtb_follow(g, g->block_phandles, offset, "arm,cs-dev-assoc");

    return block ? block->node : NULL;
}

/* Wires to what is not a component of ours are left out. */
static bool build_cti(DtbGraph *g, DtbBlock *block, Error **errp)
{
    CoreSightNode *cti;
    int conn;

    if (block->kind == CORESIGHT_CPU_CTI) {
        cti = coresight_topology_add_cpu_cti(g->t, block->cpu,
                                             associate(g, block->offset));
    } else {
        cti = coresight_topology_add(g->t, CORESIGHT_CTI);
    }
    cti->origin = g_strdup(block->path);
    cti->matrix = dtb_get_u32(g, block->offset, "arm,cti-ctm-id");

    fdt_for_each_subnode(conn, g->fdt, block->offset) {
        CoreSightTriggers wires = { associate(g, conn) };

        if (!read_signals(g, conn, "arm,trig-in-sigs", "arm,trig-in-types",
                          &wires.in) ||
            !read_signals(g, conn, "arm,trig-out-sigs", "arm,trig-out-types",
                          &wires.out)) {
            error_setg(errp, "%s has more than %d triggers", block->path,
                       CORESIGHT_MAX_TRIGGERS);
            return false;
        }
        if (wires.peer && cti->kind == CORESIGHT_CTI) {
            g_array_append_val(cti->triggers, wires);
        }
    }
    return true;
}

static bool link_block(const DtbBlock *block, Error **errp)
{
    for (unsigned i = 0; i < block->ports->len; i++) {
        const DtbPort *port = block->ports->pdata[i];
        const CoreSightNode *from, *to;

        if (!port->remote || !port->output) {
            continue;
        }
        from = port->endpoint.node;
        to = port->remote->endpoint.node;
        if (!from || !to ||
            (from->kind == CORESIGHT_TMC_ETR) != (to->kind == CORESIGHT_CATU)) {
            error_setg(errp, "%s cannot feed %s", block->path,
                       port->remote->block->path);
            return false;
        }
        coresight_topology_link(port->endpoint, port->remote->endpoint);
    }
    return true;
}

static bool build(DtbGraph *g, Error **errp)
{
    DtbBlock **blocks = (DtbBlock **)g->blocks->pdata;
    unsigned count = g->blocks->len;
    bool has_ete = false;

    for (unsigned i = 0; i < count; i++) {
        if (!blocks[i]->present || dtb_is_cti(blocks[i])) {
            continue;
        }
        has_ete |= blocks[i]->kind == CORESIGHT_ETE;
        if (blocks[i]->kind == CORESIGHT_KINDS) {
            build_bridge(g, blocks[i]);
        } else if (!build_component(g, blocks[i], errp)) {
            return false;
        }
    }
    for (unsigned i = 0; i < count; i++) {
        if (!link_block(blocks[i], errp) ||
            (blocks[i]->present && dtb_is_cti(blocks[i]) &&
             !build_cti(g, blocks[i], errp))) {
            return false;
        }
    }
    g->t->trbe &= has_ete;
    return coresight_topology_finish(g->t, errp);
}

CoreSightTopology *coresight_topology_from_dtb(const char *path, unsigned cpus,
                                               Error **errp)
{
    ERRP_GUARD();
    g_autoptr(CoreSightTopology) t = coresight_topology_new();
    g_auto(DtbGraph) g = { .t = t };

    if (!dtb_graph_read(&g, path, cpus, errp) || !build(&g, errp)) {
        error_prepend(errp, "%s: ", path);
        return NULL;
    }
    return g_steal_pointer(&t);
}
