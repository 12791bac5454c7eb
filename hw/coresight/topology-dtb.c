/*
 * Reading a CoreSight topology from the device tree of a real board.
 *
 * A block that we do not model is bridged by static links if trace passes
 * through it, and otherwise left out. Disabled nodes do not exist.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "qapi/error.h"
#include "qemu/units.h"
#include "hw/coresight/topology.h"

#define MAX_DTB_SIZE (4 * MiB)
#define MAX_DEPTH 64
#define MAX_BLOCKS 4096

typedef struct Block Block;

/* An endpoint node. */
typedef struct Port {
    Block *block;
    int offset;
    bool output;
    unsigned number;
    /* NULL if the far end does not exist on our machine. */
    struct Port *remote;
    /* Where it is in the topology, once its block is built. */
    CoreSightEndpoint endpoint;
} Port;

/* A node that is a CoreSight component or has endpoints. */
struct Block {
    int offset;
    char *path;
    GPtrArray *ports;
    /* It is of the trace graph, not a display or the like. */
    bool traces;
    bool present;
    /* CORESIGHT_KINDS if we do not model it. */
    CoreSightKind kind;
    int cpu;
    CoreSightNode *node;
};

typedef struct Reader {
    const void *fdt;
    CoreSightTopology *t;
    GPtrArray *blocks;
    /* By phandle: Port, Block, and CPU number plus one. */
    GHashTable *ports, *block_phandles, *cpus;
    unsigned cpu_count;
} Reader;

static uint32_t get_u32(Reader *r, int offset, const char *name)
{
    int len;
    const void *value = fdt_getprop(r->fdt, offset, name, &len);

    return value && len >= 4 ? ldl_be_p(value) : 0;
}

static bool has(Reader *r, int offset, const char *name)
{
    return fdt_getprop(r->fdt, offset, name, NULL);
}

static const char *get_string(Reader *r, int offset, const char *name)
{
    return fdt_stringlist_get(r->fdt, offset, name, 0, NULL) ?: "";
}

static void *follow(Reader *r, GHashTable *table, int offset, const char *name)
{
    return g_hash_table_lookup(table,
                               GUINT_TO_POINTER(get_u32(r, offset, name)));
}

static void remember(Reader *r, GHashTable *table, int offset, void *value)
{
    uint32_t phandle = fdt_get_phandle(r->fdt, offset);

    if (phandle) {
        g_hash_table_insert(table, GUINT_TO_POINTER(phandle), value);
    }
}

static bool is_named(Reader *r, int offset, const char *wanted)
{
    const char *name = fdt_get_name(r->fdt, offset, NULL);

    return strcspn(name, "@") == strlen(wanted) &&
           g_str_has_prefix(name, wanted);
}

static bool is_compatible(Reader *r, int offset, const char *compatible)
{
    return !fdt_node_check_compatible(r->fdt, offset, compatible);
}

static CoreSightKind kind_of(Reader *r, int offset)
{
    CoreSightKind kind = 0;

    while (kind < CORESIGHT_KINDS &&
           !is_compatible(r, offset, coresight_kinds[kind].compatible)) {
        kind++;
    }
    return kind;
}

static void free_block(void *opaque)
{
    Block *block = opaque;

    g_ptr_array_unref(block->ports);
    g_free(block->path);
    g_free(block);
}

static void read_ports(Reader *r, Block *block, const char *name, bool output)
{
    int ports = fdt_subnode_offset(r->fdt, block->offset, name);
    int port, endpoint;

    if (ports < 0) {
        return;
    }
    fdt_for_each_subnode(port, r->fdt, ports) {
        fdt_for_each_subnode(endpoint, r->fdt, port) {
            Port *p = g_new0(Port, 1);

            p->block = block;
            p->offset = endpoint;
            p->output = output;
            p->number = get_u32(r, port, "reg");
            g_ptr_array_add(block->ports, p);
            remember(r, r->ports, endpoint, p);
        }
    }
}

static void read_block(Reader *r, int offset, const char *path, bool enabled)
{
    Block *block = g_new0(Block, 1);

    block->offset = offset;
    block->path = g_strdup(path);
    block->ports = g_ptr_array_new_with_free_func(g_free);
    block->kind = kind_of(r, offset);
    block->present = enabled;
    block->traces = block->kind != CORESIGHT_KINDS ||
                    strstr(get_string(r, offset, "compatible"), "coresight");
    read_ports(r, block, "in-ports", false);
    read_ports(r, block, "out-ports", true);
    if (block->traces || block->ports->len) {
        g_ptr_array_add(r->blocks, block);
        remember(r, r->block_phandles, offset, block);
    } else {
        free_block(block);
    }
}

static void read_tree(Reader *r, int parent, const char *parent_path,
                      bool parent_enabled, unsigned depth)
{
    int offset;

    fdt_for_each_subnode(offset, r->fdt, parent) {
        g_autofree char *name =
            g_strescape(fdt_get_name(r->fdt, offset, NULL), NULL);
        g_autofree char *path = g_strconcat(parent_path, "/", name, NULL);
        const char *status = get_string(r, offset, "status");
        bool enabled =
            parent_enabled && (!*status || g_str_has_prefix(status, "ok"));

        if (g_str_equal(parent_path, "/cpus") &&
            g_str_equal(get_string(r, offset, "device_type"), "cpu")) {
            remember(r, r->cpus, offset, GUINT_TO_POINTER(++r->cpu_count));
        }
        if (enabled && is_compatible(r, offset, "arm,trace-buffer-extension")) {
            r->t->trbe = true;
        }
        read_block(r, offset, path, enabled);
        if (depth < MAX_DEPTH) {
            read_tree(r, offset, path, enabled, depth + 1);
        }
    }
}

static const char *direction(const Port *port)
{
    return port->output ? "out" : "in";
}

/* Pair up the ports of @block and of all that is linked to it. */
static bool resolve_ports(Reader *r, Block *block, Error **errp)
{
    for (unsigned i = 0; block->present && i < block->ports->len; i++) {
        Port *port = block->ports->pdata[i];
        Port *remote = follow(r, r->ports, port->offset, "remote-endpoint");

        /* Real boards keep empty inputs for sources that they omit. */
        if (!port->output && !has(r, port->offset, "remote-endpoint")) {
            continue;
        }
        if (!remote) {
            error_setg(errp, "%s-port %u of %s is dangling", direction(port),
                       port->number, block->path);
            return false;
        }
        if (!remote->block->present) {
            continue;
        }
        if (remote->output == port->output ||
            follow(r, r->ports, remote->offset, "remote-endpoint") != port) {
            error_setg(errp,
                       "%s-port %u of %s is dangling: %s-port %u of %s does "
                       "not lead back to it",
                       direction(port), port->number, block->path,
                       direction(remote), remote->number, remote->block->path);
            return false;
        }
        port->remote = remote;
        if (!remote->block->traces) {
            remote->block->traces = true;
            if (!resolve_ports(r, remote->block, errp)) {
                return false;
            }
        }
    }
    return true;
}

static unsigned count_links(const Block *block, bool output)
{
    unsigned count = 0;

    for (unsigned i = 0; i < block->ports->len; i++) {
        const Port *port = block->ports->pdata[i];

        count += port->remote && port->output == output;
    }
    return count;
}

static void note(Reader *r, const Block *block, const char *fate)
{
    g_autofree char *compatible =
        g_strescape(get_string(r, block->offset, "compatible"), NULL);

    g_ptr_array_add(r->t->notes,
                    g_strdup_printf("%s (%s) is not modelled: %s", block->path,
                                    compatible, fate));
}

/* Leave out a block that we do not model if no trace can pass through it. */
static void prune(Reader *r, Block *block)
{
    if (!block->present || block->kind != CORESIGHT_KINDS ||
        (count_links(block, false) && count_links(block, true))) {
        return;
    }
    block->present = false;
    note(r, block, "left out");
    for (unsigned i = 0; i < block->ports->len; i++) {
        Port *port = block->ports->pdata[i];
        Port *remote = g_steal_pointer(&port->remote);

        if (remote) {
            remote->remote = NULL;
            prune(r, remote->block);
        }
    }
}

/* The binding does not say how a TMC is configured: that is in its DEVID. */
static CoreSightKind guess_tmc(Reader *r, const Block *block)
{
    for (unsigned i = 0; i < block->ports->len; i++) {
        const Port *port = block->ports->pdata[i];

        if (port->output && port->remote) {
            return port->remote->block->kind == CORESIGHT_CATU
                       ? CORESIGHT_TMC_ETR
                       : CORESIGHT_TMC_ETF;
        }
    }
    if (is_named(r, block->offset, "etf")) {
        return CORESIGHT_TMC_ETF;
    }
    return is_named(r, block->offset, "etb") ? CORESIGHT_TMC_ETB
                                             : CORESIGHT_TMC_ETR;
}

static bool build_component(Reader *r, Block *block, Error **errp)
{
    CoreSightKind kind = block->kind;
    unsigned used[2] = {};
    CoreSightNode *node;

    if (kind == CORESIGHT_TMC_ETF) {
        kind = guess_tmc(r, block);
    }
    node = block->node = coresight_topology_add(r->t, kind);
    node->origin = g_strdup(block->path);
    node->cpu = block->cpu;
    node->loses_context =
        has(r, block->offset, "arm,coresight-loses-context-with-cpu");
    if (kind == CORESIGHT_TMC_ETR) {
        node->scatter_gather = has(r, block->offset, "arm,scatter-gather");
        node->buffer_size = get_u32(r, block->offset, "arm,buffer-size");
        /* The CATU is a part of SoC-600. */
        node->soc600 = count_links(block, true) && !node->scatter_gather;
    }

    for (unsigned i = 0; i < block->ports->len; i++) {
        Port *port = block->ports->pdata[i];
        unsigned limit = port->output ? coresight_kinds[kind].out_ports
                                      : coresight_kinds[kind].in_ports;
        /* Where there is only one port, its number means nothing. */
        unsigned number = limit == 1 ? 0 : port->number;

        if (!port->remote) {
            continue;
        }
        if (number >= limit || (used[port->output] & BIT(number))) {
            error_setg(errp, "%s, a %s, has no free %s-port %u", block->path,
                       coresight_kinds[kind].description, direction(port),
                       port->number);
            return false;
        }
        used[port->output] |= BIT(number);
        port->endpoint = (CoreSightEndpoint){ node, number };
    }
    return true;
}

static CoreSightNode *add_bridge_part(Reader *r, const Block *block,
                                      CoreSightKind kind, CoreSightNode *before)
{
    CoreSightNode *node = coresight_topology_add(r->t, kind);

    node->origin = g_strdup(block->path);
    if (before) {
        coresight_topology_link((CoreSightEndpoint){ before, 0 },
                                (CoreSightEndpoint){ node, 0 });
    }
    return node;
}

/* A chain of static funnels and then replicators, linked by their ports 0. */
static void build_bridge(Reader *r, Block *block)
{
    CoreSightNode *last =
        add_bridge_part(r, block, CORESIGHT_STATIC_FUNNEL, NULL);
    unsigned number = 0, outputs = count_links(block, true);

    note(r, block, "bridged");
    for (unsigned i = 0; i < block->ports->len; i++) {
        Port *port = block->ports->pdata[i];

        /* read_block() has put the inputs first. */
        if (!port->remote) {
            continue;
        } else if (!port->output) {
            if (number == CORESIGHT_MAX_IN_PORTS) {
                last = add_bridge_part(r, block, CORESIGHT_STATIC_FUNNEL, last);
                number = 1;
            }
            port->endpoint = (CoreSightEndpoint){ last, number++ };
        } else if (--outputs) {
            last = add_bridge_part(r, block, CORESIGHT_STATIC_REPLICATOR, last);
            port->endpoint = (CoreSightEndpoint){ last, 1 };
        } else {
            port->endpoint = (CoreSightEndpoint){ last, 0 };
        }
    }
}

static bool read_signals(Reader *r, int offset, const char *sigs_name,
                         const char *types_name, CoreSightSignals *signals)
{
    int sigs_len, types_len;
    const uint32_t *sigs = fdt_getprop(r->fdt, offset, sigs_name, &sigs_len);
    const uint32_t *types = fdt_getprop(r->fdt, offset, types_name, &types_len);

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

static CoreSightNode *associate(Reader *r, int offset)
{
    Block *block = follow(r, r->block_phandles, offset, "arm,cs-dev-assoc");

    return block ? block->node : NULL;
}

/* Wires to what is not a component of ours are left out. */
static bool build_cti(Reader *r, Block *block, Error **errp)
{
    CoreSightNode *cti;
    int conn;

    if (block->kind == CORESIGHT_CPU_CTI) {
        cti = coresight_topology_add_cpu_cti(r->t, block->cpu,
                                             associate(r, block->offset));
    } else {
        cti = coresight_topology_add(r->t, CORESIGHT_CTI);
    }
    cti->origin = g_strdup(block->path);
    cti->matrix = get_u32(r, block->offset, "arm,cti-ctm-id");

    fdt_for_each_subnode(conn, r->fdt, block->offset) {
        CoreSightTriggers wires = { associate(r, conn) };

        if (!read_signals(r, conn, "arm,trig-in-sigs", "arm,trig-in-types",
                          &wires.in) ||
            !read_signals(r, conn, "arm,trig-out-sigs", "arm,trig-out-types",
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

static bool is_cti(const Block *block)
{
    return block->kind == CORESIGHT_CPU_CTI || block->kind == CORESIGHT_CTI;
}

static bool is_trace_unit(const Block *block)
{
    return block->kind == CORESIGHT_ETE || block->kind == CORESIGHT_ETM4 ||
           block->kind == CORESIGHT_ETM4_SYSREG;
}

/* Find the CPU of each trace unit and CTI, and drop those beyond @cpus. */
static bool assign_cpus(Reader *r, unsigned cpus, Error **errp)
{
    g_autofree Block **owners = g_new0(Block *, r->cpu_count * 2);
    bool found = false;

    for (unsigned i = 0; i < r->blocks->len; i++) {
        Block *block = r->blocks->pdata[i];
        Block **owner;

        block->cpu = -1;
        if (!block->present ||
            !(is_trace_unit(block) || block->kind == CORESIGHT_CPU_CTI)) {
            continue;
        }
        block->cpu =
            GPOINTER_TO_INT(follow(r, r->cpus, block->offset, "cpu")) - 1;
        if (block->cpu < 0) {
            error_setg(errp, "%s names no CPU", block->path);
            return false;
        }
        owner = &owners[block->cpu * 2 + is_cti(block)];
        if (*owner) {
            error_setg(errp, "%s and %s belong to the same CPU", (*owner)->path,
                       block->path);
            return false;
        }
        *owner = block;
        block->present = !cpus || block->cpu < cpus;
        found |= block->present && is_trace_unit(block);
    }
    if (!found) {
        error_setg(errp, "no CPU has an enabled ETMv4 or ETE node");
    } else if (cpus > r->cpu_count) {
        error_setg(errp, "the board has %u CPUs, not %u", r->cpu_count, cpus);
    }
    return found && cpus <= r->cpu_count;
}

static bool link_block(const Block *block, Error **errp)
{
    for (unsigned i = 0; i < block->ports->len; i++) {
        const Port *port = block->ports->pdata[i];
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

static bool build(Reader *r, Error **errp)
{
    Block **blocks = (Block **)r->blocks->pdata;
    unsigned count = r->blocks->len;
    bool has_ete = false;

    for (unsigned i = 0; i < count; i++) {
        if (blocks[i]->traces && !resolve_ports(r, blocks[i], errp)) {
            return false;
        }
    }
    for (unsigned i = 0; i < count; i++) {
        blocks[i]->present &= blocks[i]->traces;
        has_ete |= blocks[i]->present && blocks[i]->kind == CORESIGHT_ETE;
        prune(r, blocks[i]);
    }
    for (unsigned i = 0; i < count; i++) {
        if (!blocks[i]->present || is_cti(blocks[i])) {
            continue;
        }
        if (blocks[i]->kind == CORESIGHT_KINDS) {
            build_bridge(r, blocks[i]);
        } else if (!build_component(r, blocks[i], errp)) {
            return false;
        }
    }
    for (unsigned i = 0; i < count; i++) {
        if (!link_block(blocks[i], errp) ||
            (blocks[i]->present && is_cti(blocks[i]) &&
             !build_cti(r, blocks[i], errp))) {
            return false;
        }
    }
    r->t->trbe &= has_ete;
    return coresight_topology_finish(r->t, errp);
}

static void *load_dtb(const char *path, Error **errp)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *fdt = NULL;
    struct stat st;
    size_t size;

    if (!stat(path, &st) &&
        (!S_ISREG(st.st_mode) || st.st_size > MAX_DTB_SIZE)) {
        error_setg(errp, "not a regular file of at most %d MiB",
                   (int)(MAX_DTB_SIZE / MiB));
    } else if (!g_file_get_contents(path, &fdt, &size, &error)) {
        error_setg(errp, "%s", error->message);
    } else if (size < sizeof(struct fdt_header) ||
               fdt_magic(fdt) != FDT_MAGIC) {
        error_setg(errp,
                   "not a device tree blob (dtc -O dtb compiles a source)");
    } else if (fdt_check_full(fdt, size)) {
        error_setg(errp, "the device tree is damaged: %s",
                   fdt_strerror(fdt_check_full(fdt, size)));
    } else {
        return g_steal_pointer(&fdt);
    }
    return NULL;
}

static bool read_topology(CoreSightTopology *t, const void *fdt, unsigned cpus,
                          Error **errp)
{
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(free_block);
    g_autoptr(GHashTable) ports = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) phandles = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) cpu_numbers = g_hash_table_new(NULL, NULL);
    Reader r = { fdt, t, blocks, ports, phandles, cpu_numbers };

    read_tree(&r, 0, "", true, 0);
    if (blocks->len > MAX_BLOCKS) {
        error_setg(errp, "there are more than %d components", MAX_BLOCKS);
        return false;
    }
    return assign_cpus(&r, cpus, errp) && build(&r, errp);
}

CoreSightTopology *coresight_topology_from_dtb(const char *path, unsigned cpus,
                                               Error **errp)
{
    ERRP_GUARD();
    g_autoptr(CoreSightTopology) t = coresight_topology_new();
    g_autofree void *fdt = load_dtb(path, errp);

    if (!fdt || !read_topology(t, fdt, cpus, errp)) {
        error_prepend(errp, "%s: ", path);
        return NULL;
    }
    return g_steal_pointer(&t);
}
