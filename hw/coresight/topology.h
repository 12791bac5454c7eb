/*
 * A board's CoreSight components and the links between them, as data. From it
 * come the devices (board.c), the device tree and the ACPI tables.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_TOPOLOGY_H
#define HW_CORESIGHT_TOPOLOGY_H

#include "hw/coresight/component.h"

#define CORESIGHT_MAX_TRIGGERS 32

/* Linux numbers programmable links before static ones, and so does this. */
typedef enum CoreSightKind {
    CORESIGHT_ETE,
    CORESIGHT_ETM4,
    CORESIGHT_ETM4_SYSREG,
    CORESIGHT_STM,
    CORESIGHT_FUNNEL,
    CORESIGHT_STATIC_FUNNEL,
    CORESIGHT_REPLICATOR,
    CORESIGHT_STATIC_REPLICATOR,
    CORESIGHT_TMC_ETF,
    CORESIGHT_TMC_ETR,
    CORESIGHT_TMC_ETB,
    CORESIGHT_ETB10,
    CORESIGHT_TPIU,
    CORESIGHT_CATU,
    CORESIGHT_CPU_CTI,
    CORESIGHT_CTI,
    CORESIGHT_KINDS,
} CoreSightKind;

typedef struct CoreSightKindInfo {
    const char *description;
    /* What Linux calls it in sysfs, without the number. */
    const char *prefix;
    /* The QOM type, and a property that selects this variant of it. */
    const char *type, *property, *value;
    const char *compatible;
    /* NULL if Linux knows none. */
    const char *acpi_id;
    uint8_t in_ports, out_ports;
    bool mmio, source, sink;
} CoreSightKindInfo;

extern const CoreSightKindInfo coresight_kinds[CORESIGHT_KINDS];

/* What a CTI's trigger is wired to, numbered as in the device-tree binding. */
typedef enum CoreSightSignalType {
    CORESIGHT_GEN_IO = 0,
    CORESIGHT_ETM_EXTOUT = 10,
    CORESIGHT_ETM_EXTIN = 11,
    CORESIGHT_SNK_FULL = 12,
    CORESIGHT_SNK_ACQCOMP = 13,
    CORESIGHT_SNK_FLUSHCOMP = 14,
    CORESIGHT_SNK_FLUSHIN = 15,
    CORESIGHT_SNK_TRIGIN = 16,
    CORESIGHT_STM_ASYNCOUT = 17,
    CORESIGHT_STM_TOUT_SPTE = 18,
    CORESIGHT_STM_TOUT_SW = 19,
    CORESIGHT_STM_TOUT_HETE = 20,
    CORESIGHT_STM_HWEVENT = 21,
} CoreSightSignalType;

typedef struct CoreSightSignals {
    unsigned count;
    uint32_t trigger[CORESIGHT_MAX_TRIGGERS];
    uint32_t type[CORESIGHT_MAX_TRIGGERS];
} CoreSightSignals;

typedef struct CoreSightNode CoreSightNode;

/* The wires between a CTI and one other component. */
typedef struct CoreSightTriggers {
    CoreSightNode *peer;
    CoreSightSignals in, out;
} CoreSightTriggers;

/* The far end of a link. @node is NULL if the port is unused. */
typedef struct CoreSightEndpoint {
    CoreSightNode *node;
    unsigned port;
} CoreSightEndpoint;

struct CoreSightNode {
    CoreSightKind kind;
    /* Of a trace unit or a CPU's CTI; otherwise -1. */
    int cpu;
    /* The path of its node, if it comes from a device tree. */
    char *origin;
    /* A CATU hangs off its ETR's out-port, as in the binding. */
    CoreSightEndpoint in[CORESIGHT_MAX_IN_PORTS];
    CoreSightEndpoint out[CORESIGHT_MAX_OUT_PORTS];

    /* ETR */
    bool soc600, scatter_gather;
    uint32_t buffer_size; /* 0 leaves it to the driver */
    /* Trace unit */
    bool loses_context;
    /* CTI */
    GArray *triggers; /* of CoreSightTriggers */
    uint32_t matrix;

    /* Set by coresight_topology_finish(). */
    unsigned index;
    char *name;
    hwaddr base;
    hwaddr stimulus_base, stimulus_size; /* STM */
};

typedef struct CoreSightTopology {
    GPtrArray *nodes;
    /* Each ETE has a TRBE. */
    bool trbe;
    /* What of a real board has been bridged or left out, as sentences. */
    GPtrArray *notes;
} CoreSightTopology;

static inline const CoreSightKindInfo *coresight_kind(const CoreSightNode *node)
{
    return &coresight_kinds[node->kind];
}

static inline bool coresight_is_trace_unit(const CoreSightNode *node)
{
    return coresight_kind(node)->source && node->cpu >= 0;
}

CoreSightTopology *coresight_topology_new(void);
void coresight_topology_free(CoreSightTopology *t);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CoreSightTopology, coresight_topology_free)

CoreSightNode *coresight_topology_add(CoreSightTopology *t, CoreSightKind kind);

/* Both ports must exist and be unused. */
void coresight_topology_link(CoreSightEndpoint from, CoreSightEndpoint to);

/*
 * Join @count outputs through a tree of funnels of @kind, with @width inputs to
 * each, and return its output. One output needs no funnel.
 */
CoreSightEndpoint coresight_topology_merge(CoreSightTopology *t,
                                           CoreSightKind kind, unsigned width,
                                           const CoreSightEndpoint *outputs,
                                           unsigned count);

/* Add the CTI of @cpu. @unit is its trace unit, or NULL. */
CoreSightNode *coresight_topology_add_cpu_cti(CoreSightTopology *t, int cpu,
                                              CoreSightNode *unit);

/* Give the nodes names and addresses, and check the graph. */
bool coresight_topology_finish(CoreSightTopology *t, Error **errp);

/* Draw the way from each source to its sinks. */
char *coresight_topology_draw(const CoreSightTopology *t);

/* topology-builtin.c: one of our own boards, finished. */
CoreSightTopology *coresight_topology_builtin(const char *name, unsigned cpus,
                                              Error **errp);

/*
 * topology-dtb.c: the graph in a real board's device tree, finished. What
 * belongs to CPUs beyond the first @cpus is left out; 0 keeps them all.
 */
CoreSightTopology *coresight_topology_from_dtb(const char *path, unsigned cpus,
                                               Error **errp);

#endif
