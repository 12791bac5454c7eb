/*
 * The topologies of the boards "trbe", "etm4", "etm4-sysreg" and "soc".
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "hw/coresight/topology.h"

#define CPUS_PER_CLUSTER 4
/* Trace IDs run from 0x01 to 0x6f. */
#define SOURCES_PER_SINK 111

static CoreSightEndpoint output(CoreSightNode *node, unsigned port)
{
    return (CoreSightEndpoint){ node, port };
}

/* Add a node that @from feeds. */
static CoreSightNode *feed(CoreSightTopology *t, CoreSightEndpoint from,
                           CoreSightKind kind)
{
    CoreSightNode *node = coresight_topology_add(t, kind);

    coresight_topology_link(from, (CoreSightEndpoint){ node, 0 });
    return node;
}

static CoreSightNode *add_unit(CoreSightTopology *t, CoreSightKind kind,
                               unsigned cpu)
{
    CoreSightNode *unit = coresight_topology_add(t, kind);

    unit->cpu = cpu;
    return unit;
}

/* Add @count trace units and their funnels, and return the last funnel. */
static CoreSightNode *add_clusters(CoreSightTopology *t, CoreSightKind kind,
                                   unsigned first, unsigned count)
{
    CoreSightEndpoint units[SOURCES_PER_SINK] = {}, out;

    for (unsigned i = 0; i < count; i++) {
        units[i] = output(add_unit(t, kind, first + i), 0);
        if (kind == CORESIGHT_ETE) {
            coresight_topology_add_cpu_cti(t, first + i, units[i].node);
        }
    }
    out = coresight_topology_merge(t, CORESIGHT_FUNNEL, CPUS_PER_CLUSTER, units,
                                   count);
    /* One CPU has a funnel too, so that sysfs looks the same. */
    return count == 1 ? feed(t, out, CORESIGHT_FUNNEL) : out.node;
}

/* Give @peer the next two triggers of @cti in each direction. */
static void wire(CoreSightNode *cti, CoreSightNode *peer, uint32_t in0,
                 uint32_t in1, uint32_t out0, uint32_t out1)
{
    unsigned first = cti->triggers->len * 2;
    CoreSightTriggers wires = {
        .peer = peer,
        .in = { 2, { first, first + 1 }, { in0, in1 } },
        .out = { 2, { first, first + 1 }, { out0, out1 } },
    };

    g_array_append_val(cti->triggers, wires);
}

static void wire_sink(CoreSightNode *cti, CoreSightNode *sink)
{
    wire(cti, sink, CORESIGHT_SNK_FULL, CORESIGHT_SNK_ACQCOMP,
         CORESIGHT_SNK_FLUSHIN, CORESIGHT_SNK_TRIGIN);
}

/* The CPUs that the first sinks cannot serve get an ETF and an ETR. */
static void add_further_cpus(CoreSightTopology *t, CoreSightKind kind,
                             unsigned first, unsigned cpus)
{
    for (; first < cpus; first += SOURCES_PER_SINK) {
        unsigned count = MIN(cpus - first, SOURCES_PER_SINK);
        CoreSightNode *funnel = add_clusters(t, kind, first, count);
        CoreSightNode *etf = feed(t, output(funnel, 0), CORESIGHT_TMC_ETF);

        feed(t, output(etf, 0), CORESIGHT_TMC_ETR)->scatter_gather = true;
    }
}

static void build_trbe(CoreSightTopology *t, unsigned cpus)
{
    t->trbe = true;
    for (unsigned cpu = 0; cpu < cpus; cpu++) {
        add_unit(t, CORESIGHT_ETE, cpu);
    }
}

static void build_etm4(CoreSightTopology *t, unsigned cpus, CoreSightKind kind)
{
    unsigned count = MIN(cpus, SOURCES_PER_SINK);
    CoreSightNode *clusters = add_clusters(t, kind, 0, count);
    CoreSightNode *funnel = feed(t, output(clusters, 0), CORESIGHT_FUNNEL);
    CoreSightNode *etf = feed(t, output(funnel, 0), CORESIGHT_TMC_ETF);
    CoreSightNode *replicator = feed(t, output(etf, 0), CORESIGHT_REPLICATOR);

    feed(t, output(replicator, 0), CORESIGHT_TPIU);
    feed(t, output(replicator, 1), CORESIGHT_TMC_ETR)->scatter_gather = true;
    add_further_cpus(t, kind, count, cpus);
}

static void build_soc(CoreSightTopology *t, unsigned cpus)
{
    unsigned count = MIN(cpus, SOURCES_PER_SINK - 1);
    CoreSightNode *clusters = add_clusters(t, CORESIGHT_ETE, 0, count);
    CoreSightNode *cpu_bus =
        feed(t, output(clusters, 0), CORESIGHT_STATIC_FUNNEL);
    CoreSightNode *stm = coresight_topology_add(t, CORESIGHT_STM);
    CoreSightNode *cti0 = coresight_topology_add(t, CORESIGHT_CTI);
    CoreSightNode *cti1 = coresight_topology_add(t, CORESIGHT_CTI);
    CoreSightEndpoint sources[] = { output(cpu_bus, 0), output(stm, 0) };
    CoreSightEndpoint all = coresight_topology_merge(
        t, CORESIGHT_FUNNEL, 2, sources, ARRAY_SIZE(sources));
    CoreSightNode *etf = feed(t, all, CORESIGHT_TMC_ETF);
    CoreSightNode *root = feed(t, output(etf, 0), CORESIGHT_STATIC_REPLICATOR);
    CoreSightNode *to_memory = feed(t, output(root, 0), CORESIGHT_REPLICATOR);
    CoreSightNode *to_port = feed(t, output(root, 1), CORESIGHT_REPLICATOR);
    CoreSightNode *to_ram = feed(t, output(to_port, 0), CORESIGHT_REPLICATOR);
    CoreSightNode *etr600 = feed(t, output(to_memory, 0), CORESIGHT_TMC_ETR);
    CoreSightNode *etr400 = feed(t, output(to_memory, 1), CORESIGHT_TMC_ETR);

    t->trbe = true;
    etr600->soc600 = true;
    feed(t, output(etr600, 0), CORESIGHT_CATU);
    etr400->scatter_gather = true;

    wire_sink(cti0, etf);
    wire_sink(cti0, etr600);
    wire_sink(cti0, etr400);
    wire(cti0, stm, CORESIGHT_STM_TOUT_SPTE, CORESIGHT_STM_TOUT_SW,
         CORESIGHT_STM_HWEVENT, CORESIGHT_STM_HWEVENT);
    wire_sink(cti1, feed(t, output(to_ram, 0), CORESIGHT_TMC_ETB));
    wire_sink(cti1, feed(t, output(to_ram, 1), CORESIGHT_ETB10));
    wire_sink(cti1, feed(t, output(to_port, 1), CORESIGHT_TPIU));
    /* A TPIU has no buffer to report on. */
    g_array_index(cti1->triggers, CoreSightTriggers, 2).in.count = 0;

    add_further_cpus(t, CORESIGHT_ETE, count, cpus);
}

CoreSightTopology *coresight_topology_builtin(const char *name, unsigned cpus,
                                              Error **errp)
{
    g_autoptr(CoreSightTopology) t = coresight_topology_new();

    if (g_str_equal(name, "trbe")) {
        build_trbe(t, cpus);
    } else if (g_str_equal(name, "etm4")) {
        build_etm4(t, cpus, CORESIGHT_ETM4);
    } else if (g_str_equal(name, "etm4-sysreg")) {
        build_etm4(t, cpus, CORESIGHT_ETM4_SYSREG);
    } else if (g_str_equal(name, "soc")) {
        build_soc(t, cpus);
    } else {
        error_setg(errp, "no CoreSight board is called '%s'", name);
        error_append_hint(
            errp, "Valid values are off, trbe, etm4, etm4-sysreg and soc.\n");
        return NULL;
    }
    return coresight_topology_finish(t, errp) ? g_steal_pointer(&t) : NULL;
}
