/*
 * Reading the CoreSight graph in a device tree. Disabled nodes do not exist,
 * nor do blocks that we do not model and that no trace can pass through.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "qapi/error.h"
#include "qemu/bswap.h"
#include "qemu/units.h"
#include "hw/coresight/dtb-graph.h"

#define MAX_DTB_SIZE (4 * MiB)
#define MAX_DEPTH 64
#define MAX_BLOCKS 4096

uint32_t dtb_get_u32(DtbGraph *g, int offset, const char *name)
{
    int len;
    const void *value = fdt_getprop(g->fdt, offset, name, &len);

    return value && len >= 4 ? ldl_be_p(value) : 0;
}

bool dtb_has(DtbGraph *g, int offset, const char *name)
{
    return fdt_getprop(g->fdt, offset, name, NULL);
}

static const char *get_string(DtbGraph *g, int offset, const char *name)
{
    return fdt_stringlist_get(g->fdt, offset, name, 0, NULL) ?: "";
}

void *dtb_follow(DtbGraph *g, GHashTable *table, int offset, const char *name)
{
    return g_hash_table_lookup(table,
                               GUINT_TO_POINTER(dtb_get_u32(g, offset, name)));
}

static void remember(DtbGraph *g, GHashTable *table, int offset, void *value)
{
    uint32_t phandle = fdt_get_phandle(g->fdt, offset);

    if (phandle) {
        g_hash_table_insert(table, GUINT_TO_POINTER(phandle), value);
    }
}

bool dtb_is_named(DtbGraph *g, int offset, const char *wanted)
{
    const char *name = fdt_get_name(g->fdt, offset, NULL);

    return strcspn(name, "@") == strlen(wanted) &&
           g_str_has_prefix(name, wanted);
}

static bool is_compatible(DtbGraph *g, int offset, const char *compatible)
{
    return !fdt_node_check_compatible(g->fdt, offset, compatible);
}

static CoreSightKind kind_of(DtbGraph *g, int offset)
{
    CoreSightKind kind = 0;

    while (kind < CORESIGHT_KINDS &&
           !is_compatible(g, offset, coresight_kinds[kind].compatible)) {
        kind++;
    }
    return kind;
}

static void free_block(void *opaque)
{
    DtbBlock *block = opaque;

    g_ptr_array_unref(block->ports);
    g_free(block->path);
    g_free(block);
}

static void read_ports(DtbGraph *g, DtbBlock *block, const char *name,
                       bool output)
{
    int ports = fdt_subnode_offset(g->fdt, block->offset, name);
    int port, endpoint;

    if (ports < 0) {
        return;
    }
    fdt_for_each_subnode(port, g->fdt, ports) {
        fdt_for_each_subnode(endpoint, g->fdt, port) {
            DtbPort *p = g_new0(DtbPort, 1);

            p->block = block;
            p->offset = endpoint;
            p->output = output;
            p->number = dtb_get_u32(g, port, "reg");
            g_ptr_array_add(block->ports, p);
            remember(g, g->ports, endpoint, p);
        }
    }
}

static void read_block(DtbGraph *g, int offset, const char *path, bool enabled)
{
    DtbBlock *block = g_new0(DtbBlock, 1);

    block->offset = offset;
    block->path = g_strdup(path);
    block->ports = g_ptr_array_new_with_free_func(g_free);
    block->kind = kind_of(g, offset);
    block->present = enabled;
    block->traces = block->kind != CORESIGHT_KINDS ||
                    strstr(get_string(g, offset, "compatible"), "coresight");
    read_ports(g, block, "in-ports", false);
    read_ports(g, block, "out-ports", true);
    if (block->traces || block->ports->len) {
        g_ptr_array_add(g->blocks, block);
        remember(g, g->block_phandles, offset, block);
    } else {
        free_block(block);
    }
}

static void read_tree(DtbGraph *g, int parent, const char *parent_path,
                      bool parent_enabled, unsigned depth)
{
    int offset;

    fdt_for_each_subnode(offset, g->fdt, parent) {
        g_autofree char *name =
            g_strescape(fdt_get_name(g->fdt, offset, NULL), NULL);
        g_autofree char *path = g_strconcat(parent_path, "/", name, NULL);
        const char *status = get_string(g, offset, "status");
        bool enabled =
            parent_enabled && (!*status || g_str_has_prefix(status, "ok"));

        if (g_str_equal(parent_path, "/cpus") &&
            g_str_equal(get_string(g, offset, "device_type"), "cpu")) {
            remember(g, g->cpus, offset, GUINT_TO_POINTER(++g->cpu_count));
        }
        if (enabled && is_compatible(g, offset, "arm,trace-buffer-extension")) {
            g->t->trbe = true;
        }
        read_block(g, offset, path, enabled);
        if (depth < MAX_DEPTH) {
            read_tree(g, offset, path, enabled, depth + 1);
        }
    }
}

const char *dtb_direction(const DtbPort *port)
{
    return port->output ? "out" : "in";
}

/* Pair up the ports of @block and of all that is linked to it. */
static bool resolve_ports(DtbGraph *g, DtbBlock *block, Error **errp)
{
    for (unsigned i = 0; block->present && i < block->ports->len; i++) {
        DtbPort *port = block->ports->pdata[i];
        DtbPort *remote =
            dtb_follow(g, g->ports, port->offset, "remote-endpoint");

        /* Real boards keep empty inputs for sources that they omit. */
        if (!port->output && !dtb_has(g, port->offset, "remote-endpoint")) {
            continue;
        }
        if (!remote) {
            error_setg(errp, "%s-port %u of %s is dangling",
                       dtb_direction(port), port->number, block->path);
            return false;
        }
        if (!remote->block->present) {
            continue;
        }
        if (remote->output == port->output ||
            dtb_follow(g, g->ports, remote->offset, "remote-endpoint") !=
                port) {
            error_setg(errp,
                       "%s-port %u of %s is dangling: %s-port %u of %s does "
                       "not lead back to it",
                       dtb_direction(port), port->number, block->path,
                       dtb_direction(remote), remote->number,
                       remote->block->path);
            return false;
        }
        port->remote = remote;
        if (!remote->block->traces) {
            remote->block->traces = true;
            if (!resolve_ports(g, remote->block, errp)) {
                return false;
            }
        }
    }
    return true;
}

unsigned dtb_count_links(const DtbBlock *block, bool output)
{
    unsigned count = 0;

    for (unsigned i = 0; i < block->ports->len; i++) {
        const DtbPort *port = block->ports->pdata[i];

        count += port->remote && port->output == output;
    }
    return count;
}

void dtb_note(DtbGraph *g, const DtbBlock *block, const char *fate)
{
    g_autofree char *compatible =
        g_strescape(get_string(g, block->offset, "compatible"), NULL);

    g_ptr_array_add(g->t->notes,
                    g_strdup_printf("%s (%s) is not modelled: %s", block->path,
                                    compatible, fate));
}

/* Leave out a block that we do not model if no trace can pass through it. */
static void prune(DtbGraph *g, DtbBlock *block)
{
    if (!block->present || block->kind != CORESIGHT_KINDS ||
        (dtb_count_links(block, false) && dtb_count_links(block, true))) {
        return;
    }
    block->present = false;
    dtb_note(g, block, "left out");
    for (unsigned i = 0; i < block->ports->len; i++) {
        DtbPort *port = block->ports->pdata[i];
        DtbPort *remote = g_steal_pointer(&port->remote);

        if (remote) {
            remote->remote = NULL;
            prune(g, remote->block);
        }
    }
}

bool dtb_is_cti(const DtbBlock *block)
{
    return block->kind == CORESIGHT_CPU_CTI || block->kind == CORESIGHT_CTI;
}

static bool is_trace_unit(const DtbBlock *block)
{
    return block->kind == CORESIGHT_ETE || block->kind == CORESIGHT_ETM4 ||
           block->kind == CORESIGHT_ETM4_SYSREG;
}

/* Find the CPU of each trace unit and CTI, and drop those beyond @cpus. */
static bool assign_cpus(DtbGraph *g, unsigned cpus, Error **errp)
{
    g_autofree DtbBlock **owners = g_new0(DtbBlock *, g->cpu_count * 2);
    bool found = false;

    for (unsigned i = 0; i < g->blocks->len; i++) {
        DtbBlock *block = g->blocks->pdata[i];
        DtbBlock **owner;

        block->cpu = -1;
        if (!block->present ||
            !(is_trace_unit(block) || block->kind == CORESIGHT_CPU_CTI)) {
            continue;
        }
        block->cpu =
            GPOINTER_TO_INT(dtb_follow(g, g->cpus, block->offset, "cpu")) - 1;
        if (block->cpu < 0) {
            error_setg(errp, "%s names no CPU", block->path);
            return false;
        }
        owner = &owners[block->cpu * 2 + dtb_is_cti(block)];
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
    } else if (cpus > g->cpu_count) {
        error_setg(errp, "the board has %u CPUs, not %u", g->cpu_count, cpus);
    }
    return found && cpus <= g->cpu_count;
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

bool dtb_graph_read(DtbGraph *g, const char *path, unsigned cpus, Error **errp)
{
    g->blocks = g_ptr_array_new_with_free_func(free_block);
    g->ports = g_hash_table_new(NULL, NULL);
    g->block_phandles = g_hash_table_new(NULL, NULL);
    g->cpus = g_hash_table_new(NULL, NULL);
    g->fdt = load_dtb(path, errp);
    if (!g->fdt) {
        return false;
    }
    read_tree(g, 0, "", true, 0);
    if (g->blocks->len > MAX_BLOCKS) {
        error_setg(errp, "there are more than %d components", MAX_BLOCKS);
        return false;
    }
    if (!assign_cpus(g, cpus, errp)) {
        return false;
    }
    for (unsigned i = 0; i < g->blocks->len; i++) {
        DtbBlock *block = g->blocks->pdata[i];

        if (block->traces && !resolve_ports(g, block, errp)) {
            return false;
        }
    }
    for (unsigned i = 0; i < g->blocks->len; i++) {
        DtbBlock *block = g->blocks->pdata[i];

        block->present &= block->traces;
        prune(g, block);
    }
    return true;
}

void dtb_graph_clear(DtbGraph *g)
{
    g_ptr_array_unref(g->blocks);
    g_hash_table_unref(g->ports);
    g_hash_table_unref(g->block_phandles);
    g_hash_table_unref(g->cpus);
    g_free(g->fdt);
}
