/*
 * The CoreSight graph in a device tree, with the blocks that we do not model.
 * topology-dtb.c makes a topology of it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_DTB_GRAPH_H
#define HW_CORESIGHT_DTB_GRAPH_H

#include "hw/coresight/topology.h"

typedef struct DtbBlock DtbBlock;

/* An endpoint node. */
typedef struct DtbPort {
    DtbBlock *block;
    int offset;
    bool output;
    unsigned number;
    /* NULL if the far end does not exist on our machine. */
    struct DtbPort *remote;
    /* Where it is in the topology, once its block is built. */
    CoreSightEndpoint endpoint;
} DtbPort;

/* A node that is a CoreSight component or has endpoints. */
struct DtbBlock {
    int offset;
    char *path;
    /* Of DtbPort, the inputs first. */
    GPtrArray *ports;
    /* It is of the trace graph, not a display or the like. */
    bool traces;
    /* It is enabled, its CPU exists, and it has not been left out. */
    bool present;
    /* CORESIGHT_KINDS if we do not model it. */
    CoreSightKind kind;
    int cpu;
    CoreSightNode *node;
};

typedef struct DtbGraph {
    void *fdt;
    /* Gets the notes, and whether there is a TRBE. */
    CoreSightTopology *t;
    GPtrArray *blocks;
    /* By phandle: DtbPort, DtbBlock, and CPU number plus one. */
    GHashTable *ports, *block_phandles, *cpus;
    unsigned cpu_count;
} DtbGraph;

/* Fill in @g, whose topology is set. @cpus is as for a topology from a DTB. */
bool dtb_graph_read(DtbGraph *g, const char *path, unsigned cpus, Error **errp);
void dtb_graph_clear(DtbGraph *g);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DtbGraph, dtb_graph_clear)

/* Of the node at @offset. A number that is absent is 0. */
bool dtb_has(DtbGraph *g, int offset, const char *name);
uint32_t dtb_get_u32(DtbGraph *g, int offset, const char *name);
bool dtb_is_named(DtbGraph *g, int offset, const char *wanted);
/* What @table has for the phandle in property @name, or NULL. */
void *dtb_follow(DtbGraph *g, GHashTable *table, int offset, const char *name);

/* "in" or "out" */
const char *dtb_direction(const DtbPort *port);
unsigned dtb_count_links(const DtbBlock *block, bool output);
bool dtb_is_cti(const DtbBlock *block);

/* Tell the user what becomes of a block that we do not model. */
void dtb_note(DtbGraph *g, const DtbBlock *block, const char *fate);

#endif
