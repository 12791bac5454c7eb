/*
 * Building, checking and drawing a CoreSight topology.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/host-utils.h"
#include "qemu/units.h"
#include "hw/coresight/topology.h"

/* Two gaps in the memory map of "virt". */
#define REGS_BASE 0x0b000000
#define REGS_WINDOW (16 * MiB)
#define STIMULUS_BASE 0x0f000000
#define STIMULUS_WINDOW (16 * MiB)

#define MAX_NODES (REGS_WINDOW / CORESIGHT_REGS_SIZE)
/* Paths that part and meet again multiply the work for each batch of trace. */
#define MAX_PATHS 256

/* clang-format off */
const CoreSightKindInfo coresight_kinds[CORESIGHT_KINDS] = {
    [CORESIGHT_ETE] = {
        "ETE", "ete", "coresight-trace-unit", "interface", "ete",
        "arm,embedded-trace-extension", "ARMHC500", 0, 1, .source = true },
    [CORESIGHT_ETM4] = {
        "ETMv4", "etm", "coresight-trace-unit", "interface", "etm4",
        "arm,coresight-etm4x", "ARMHC500", 0, 1, .mmio = true, .source = true },
    [CORESIGHT_ETM4_SYSREG] = {
        "ETMv4 by system registers", "etm",
        "coresight-trace-unit", "interface", "etm4-sysreg",
        "arm,coresight-etm4x-sysreg", "ARMHC500", 0, 1, .source = true },
    [CORESIGHT_STM] = {
        "STM", "stm", "coresight-stm", NULL, NULL,
        "arm,coresight-stm", "ARMHC502", 0, 1, .mmio = true, .source = true },
    [CORESIGHT_FUNNEL] = {
        "funnel", "funnel", "coresight-funnel", "programmable", "on",
        "arm,coresight-dynamic-funnel", "ARMHC9FF", 8, 1, .mmio = true },
    [CORESIGHT_STATIC_FUNNEL] = {
        "static funnel", "funnel", "coresight-funnel", "programmable", "off",
        "arm,coresight-static-funnel", "ARMHC9FE", 8, 1 },
    [CORESIGHT_REPLICATOR] = {
        "replicator", "replicator", "coresight-replicator", NULL, NULL,
        "arm,coresight-dynamic-replicator", "ARMHC98D", 1, 2, .mmio = true },
    [CORESIGHT_STATIC_REPLICATOR] = {
        "static replicator", "replicator", "coresight-replicator", NULL, NULL,
        "arm,coresight-static-replicator", "ARMHC985", 1, 2 },
    [CORESIGHT_TMC_ETF] = {
        "TMC as ETF", "tmc_etf", "coresight-tmc", "config", "etf",
        "arm,coresight-tmc", "ARMHC97C", 1, 1, .mmio = true, .sink = true },
    [CORESIGHT_TMC_ETR] = {
        "TMC as ETR", "tmc_etr", "coresight-tmc", "config", "etr",
        "arm,coresight-tmc", "ARMHC97C", 1, 1, .mmio = true, .sink = true },
    [CORESIGHT_TMC_ETB] = {
        "TMC as ETB", "tmc_etb", "coresight-tmc", "config", "etb",
        "arm,coresight-tmc", "ARMHC97C", 1, 0, .mmio = true, .sink = true },
    [CORESIGHT_ETB10] = {
        "ETB10", "etb", "coresight-etb10", NULL, NULL,
        "arm,coresight-etb10", NULL, 1, 0, .mmio = true, .sink = true },
    [CORESIGHT_TPIU] = {
        "TPIU", "tpiu", "coresight-tpiu", NULL, NULL,
        "arm,coresight-tpiu", "ARMHC979", 1, 0, .mmio = true, .sink = true },
    [CORESIGHT_CATU] = {
        "CATU", "catu", "coresight-catu", NULL, NULL,
        "arm,coresight-catu", "ARMHC9CA", 1, 0, .mmio = true },
    [CORESIGHT_CPU_CTI] = {
        "CTI", "cti_cpu", "coresight-cti", NULL, NULL,
        "arm,coresight-cti-v8-arch", NULL, 0, 0, .mmio = true },
    [CORESIGHT_CTI] = {
        "CTI", "cti_sys", "coresight-cti", NULL, NULL,
        "arm,coresight-cti", NULL, 0, 0, .mmio = true },
};
/* clang-format on */

static void free_node(void *opaque)
{
    CoreSightNode *node = opaque;

    g_array_unref(node->triggers);
    g_free(node->origin);
    g_free(node->name);
    g_free(node);
}

CoreSightTopology *coresight_topology_new(void)
{
    CoreSightTopology *t = g_new0(CoreSightTopology, 1);

    t->nodes = g_ptr_array_new_with_free_func(free_node);
    t->notes = g_ptr_array_new_with_free_func(g_free);
    return t;
}

void coresight_topology_free(CoreSightTopology *t)
{
    g_ptr_array_unref(t->nodes);
    g_ptr_array_unref(t->notes);
    g_free(t);
}

CoreSightNode *coresight_topology_add(CoreSightTopology *t, CoreSightKind kind)
{
    CoreSightNode *node = g_new0(CoreSightNode, 1);

    node->kind = kind;
    node->cpu = -1;
    node->triggers = g_array_new(false, false, sizeof(CoreSightTriggers));
    g_ptr_array_add(t->nodes, node);
    return node;
}

void coresight_topology_link(CoreSightEndpoint from, CoreSightEndpoint to)
{
    assert(from.node && to.node);
    assert(from.port < coresight_kind(from.node)->out_ports);
    assert(to.port < coresight_kind(to.node)->in_ports);
    assert(!from.node->out[from.port].node && !to.node->in[to.port].node);
    from.node->out[from.port] = to;
    to.node->in[to.port] = from;
}

CoreSightEndpoint coresight_topology_merge(CoreSightTopology *t,
                                           CoreSightKind kind, unsigned width,
                                           const CoreSightEndpoint *outputs,
                                           unsigned count)
{
    unsigned funnels = DIV_ROUND_UP(count, width);
    g_autofree CoreSightEndpoint *merged = g_new0(CoreSightEndpoint, funnels);

    assert(count);
    if (count == 1) {
        return outputs[0];
    }
    for (unsigned i = 0; i < count; i++) {
        if (i % width == 0) {
            merged[i / width].node = coresight_topology_add(t, kind);
        }
        coresight_topology_link(
            outputs[i],
            (CoreSightEndpoint){ merged[i / width].node, i % width });
    }
    return coresight_topology_merge(t, kind, width, merged, funnels);
}

CoreSightNode *coresight_topology_add_cpu_cti(CoreSightTopology *t, int cpu,
                                              CoreSightNode *unit)
{
    CoreSightNode *cti = coresight_topology_add(t, CORESIGHT_CPU_CTI);
    CoreSightTriggers wires = { unit, { 4 }, { 4 } };

    /* The architecture gives triggers 4 to 7 to the trace unit. */
    for (unsigned i = 0; i < 4; i++) {
        wires.in.trigger[i] = wires.out.trigger[i] = 4 + i;
        wires.in.type[i] = CORESIGHT_ETM_EXTOUT;
        wires.out.type[i] = CORESIGHT_ETM_EXTIN;
    }
    cti->cpu = cpu;
    if (unit) {
        g_array_append_val(cti->triggers, wires);
    }
    return cti;
}

static int compare_nodes(const void *a, const void *b)
{
    const CoreSightNode *x = *(CoreSightNode *const *)a;
    const CoreSightNode *y = *(CoreSightNode *const *)b;

    return x->kind != y->kind ? (int)x->kind - (int)y->kind : x->cpu - y->cpu;
}

static void name_and_place(CoreSightTopology *t)
{
    const char *prefix = "";
    hwaddr base = REGS_BASE;
    unsigned number = 0, stms = 0;

    g_ptr_array_sort(t->nodes, compare_nodes);
    for (unsigned i = 0; i < t->nodes->len; i++) {
        CoreSightNode *node = t->nodes->pdata[i];
        const CoreSightKindInfo *kind = coresight_kind(node);

        number = g_str_equal(prefix, kind->prefix) ? number + 1 : 0;
        prefix = kind->prefix;
        node->index = i;
        node->name = g_strdup_printf("%s%u", prefix,
                                     node->cpu >= 0 ? node->cpu : number);
        if (kind->mmio) {
            node->base = base;
            base += CORESIGHT_REGS_SIZE;
        }
        stms += node->kind == CORESIGHT_STM;
    }

    base = STIMULUS_BASE;
    for (unsigned i = 0; i < t->nodes->len; i++) {
        CoreSightNode *node = t->nodes->pdata[i];

        if (node->kind == CORESIGHT_STM) {
            node->stimulus_base = base;
            node->stimulus_size = pow2floor(STIMULUS_WINDOW / MAX(stms, 1));
            base += node->stimulus_size;
        }
    }
}

/* What lies downstream of a node. */
typedef struct Reach {
    bool entered;
    bool sink;
    /* 0 until the walk has left the node. */
    unsigned paths;
} Reach;

static const char *label(const CoreSightNode *node)
{
    return node->origin ?: node->name;
}

static bool walk(const CoreSightNode *node, Reach *all, Error **errp)
{
    Reach *reach = &all[node->index];
    unsigned paths = 0;

    if (reach->paths) {
        return true;
    }
    if (reach->entered) {
        error_setg(errp, "%s is part of a cycle", label(node));
        return false;
    }
    reach->entered = true;
    reach->sink = coresight_kind(node)->sink;
    for (unsigned port = 0; port < ARRAY_SIZE(node->out); port++) {
        const CoreSightNode *next = node->out[port].node;

        if (next) {
            if (!walk(next, all, errp)) {
                return false;
            }
            paths += all[next->index].paths;
            reach->sink |= all[next->index].sink;
        }
    }
    if (paths > MAX_PATHS) {
        error_setg(errp, "more than %d paths lead from %s", MAX_PATHS,
                   label(node));
        return false;
    }
    reach->paths = MAX(paths, 1);
    return true;
}

static const CoreSightNode *dead_end(const CoreSightNode *node)
{
    while (node->out[0].node || node->out[1].node) {
        node = node->out[0].node ?: node->out[1].node;
    }
    return node;
}

bool coresight_topology_finish(CoreSightTopology *t, Error **errp)
{
    g_autofree Reach *reach = g_new0(Reach, t->nodes->len);

    if (t->nodes->len > MAX_NODES) {
        error_setg(errp, "there are more than %d components", (int)MAX_NODES);
        return false;
    }
    name_and_place(t);
    for (unsigned i = 0; i < t->nodes->len; i++) {
        const CoreSightNode *node = t->nodes->pdata[i];
        bool has_trbe = t->trbe && node->kind == CORESIGHT_ETE;

        if (!walk(node, reach, errp)) {
            return false;
        }
        if (coresight_kind(node)->source && !reach[i].sink && !has_trbe) {
            error_setg(errp, "%s reaches no sink: its trace ends at %s",
                       label(node), label(dead_end(node)));
            return false;
        }
    }
    return true;
}

static void describe(GString *text, const CoreSightNode *node)
{
    g_string_append_printf(text, ": %s%s%s", coresight_kind(node)->description,
                           node->soc600 ? ", SoC-600" : "",
                           node->scatter_gather ? ", scatter-gather" : "");
    if (node->base) {
        g_string_append_printf(text, " at 0x%08" HWADDR_PRIx, node->base);
    }
    if (node->origin) {
        g_string_append_printf(text, " (%s)", node->origin);
    }
    for (unsigned i = 0; i < node->triggers->len; i++) {
        g_string_append_printf(
            text, "%s %s", i ? "," : ", wired to",
            g_array_index(node->triggers, CoreSightTriggers, i).peer->name);
    }
    g_string_append_c(text, '\n');
}

static void draw_outputs(GString *text, const CoreSightNode *node,
                         const char *indent, bool *drawn)
{
    for (unsigned port = 0; port < ARRAY_SIZE(node->out); port++) {
        const CoreSightNode *next = node->out[port].node;
        bool last = port == 1 || !node->out[1].node;
        g_autofree char *deeper =
            g_strconcat(indent, last ? "   " : "|  ", NULL);

        if (!next) {
            continue;
        }
        g_string_append_printf(text, "%s%s %s", indent, last ? "`-" : "|-",
                               next->name);
        if (coresight_kind(next)->in_ports > 1) {
            g_string_append_printf(text, " port %u", node->out[port].port);
        }
        if (drawn[next->index]) {
            g_string_append(text, ", as above\n");
        } else {
            drawn[next->index] = true;
            describe(text, next);
            draw_outputs(text, next, deeper, drawn);
        }
    }
}

static bool has_input(const CoreSightNode *node)
{
    for (unsigned port = 0; port < ARRAY_SIZE(node->in); port++) {
        if (node->in[port].node) {
            return true;
        }
    }
    return false;
}

char *coresight_topology_draw(const CoreSightTopology *t)
{
    GString *text = g_string_new("");
    g_autofree bool *drawn = g_new0(bool, t->nodes->len);

    for (unsigned i = 0; i < t->nodes->len; i++) {
        const CoreSightNode *node = t->nodes->pdata[i];

        if (has_input(node)) {
            continue;
        }
        g_string_append(text, node->name);
        describe(text, node);
        if (t->trbe && node->kind == CORESIGHT_ETE) {
            g_string_append_printf(text, "%s trbe%d: TRBE\n",
                                   node->out[0].node ? "|-" : "`-", node->cpu);
        }
        draw_outputs(text, node, "", drawn);
    }
    return g_string_free(text, false);
}
