/*
 * A CoreSight topology as device-tree nodes, by the bindings in Linux's
 * Documentation/devicetree/bindings/arm/.
 *
 * libfdt puts a new node before its siblings, so all loops here run backwards:
 * Linux numbers devices in the order of the tree.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "hw/arm/bsa.h"
#include "hw/arm/fdt.h"
#include "hw/coresight/board.h"
#include "hw/coresight/topology.h"
#include "system/device_tree.h"

typedef struct Phandles {
    uint32_t node;
    uint32_t in[CORESIGHT_MAX_IN_PORTS];
    uint32_t out[CORESIGHT_MAX_OUT_PORTS];
} Phandles;

typedef struct Writer {
    void *fdt;
    uint32_t clock;
    /* By node index. */
    Phandles *phandles;
} Writer;

static void allocate_phandles(void *fdt, const CoreSightNode *node, Phandles *p)
{
    p->node = qemu_fdt_alloc_phandle(fdt);
    for (unsigned port = 0; port < coresight_kind(node)->in_ports; port++) {
        p->in[port] = qemu_fdt_alloc_phandle(fdt);
    }
    for (unsigned port = 0; port < coresight_kind(node)->out_ports; port++) {
        p->out[port] = qemu_fdt_alloc_phandle(fdt);
    }
}

static void add_cpu_reference(void *fdt, const char *path, int cpu)
{
    g_autofree char *cpu_path = g_strdup_printf("/cpus/cpu@%d", cpu);

    /* Old versions of the machine give CPUs no phandle. */
    if (!fdt_get_phandle(fdt, fdt_path_offset(fdt, cpu_path))) {
        qemu_fdt_setprop_cell(fdt, cpu_path, "phandle",
                              qemu_fdt_alloc_phandle(fdt));
    }
    qemu_fdt_setprop_phandle(fdt, path, "cpu", cpu_path);
}

static void number_children(void *fdt, const char *path)
{
    qemu_fdt_setprop_cell(fdt, path, "#address-cells", 1);
    qemu_fdt_setprop_cell(fdt, path, "#size-cells", 0);
}

static void add_ports(Writer *w, const char *path, const CoreSightNode *node,
                      bool out)
{
    const CoreSightKindInfo *kind = coresight_kind(node);
    const Phandles *own = &w->phandles[node->index];
    int count = out ? kind->out_ports : kind->in_ports;
    g_autofree char *ports =
        g_strdup_printf("%s/%s-ports", path, out ? "out" : "in");

    for (int n = count - 1; n >= 0; n--) {
        const CoreSightEndpoint *far = out ? &node->out[n] : &node->in[n];
        g_autofree char *port = count > 1
                                    ? g_strdup_printf("%s/port@%d", ports, n)
                                    : g_strdup_printf("%s/port", ports);
        g_autofree char *endpoint = g_strconcat(port, "/endpoint", NULL);
        const Phandles *remote;

        if (!far->node) {
            continue;
        }
        remote = &w->phandles[far->node->index];
        qemu_fdt_add_path(w->fdt, endpoint);
        if (count > 1) {
            number_children(w->fdt, ports);
            qemu_fdt_setprop_cell(w->fdt, port, "reg", n);
        }
        qemu_fdt_setprop_cell(w->fdt, endpoint, "phandle",
                              out ? own->out[n] : own->in[n]);
        qemu_fdt_setprop_cell(w->fdt, endpoint, "remote-endpoint",
                              out ? remote->in[far->port]
                                  : remote->out[far->port]);
    }
}

static void set_cells(void *fdt, const char *path, const char *name,
                      const uint32_t *values, unsigned count)
{
    uint32_t cells[CORESIGHT_MAX_TRIGGERS];

    for (unsigned i = 0; i < count; i++) {
        cells[i] = cpu_to_be32(values[i]);
    }
    if (count) {
        qemu_fdt_setprop(fdt, path, name, cells, count * sizeof(cells[0]));
    }
}

static void add_triggers(Writer *w, const char *path, const CoreSightNode *cti)
{
    for (int n = cti->triggers->len - 1; n >= 0; n--) {
        const CoreSightTriggers *wires =
            &g_array_index(cti->triggers, CoreSightTriggers, n);
        const CoreSightSignals *in = &wires->in, *out = &wires->out;
        uint32_t peer = w->phandles[wires->peer->index].node;
        g_autofree char *conn = g_strdup_printf("%s/trig-conns@%x", path, n);

        if (cti->kind == CORESIGHT_CPU_CTI) {
            /* The architecture fixes the wiring. */
            qemu_fdt_setprop_cell(w->fdt, path, "arm,cs-dev-assoc", peer);
            continue;
        }
        number_children(w->fdt, path);
        qemu_fdt_add_subnode(w->fdt, conn);
        qemu_fdt_setprop_cell(w->fdt, conn, "reg", n);
        qemu_fdt_setprop_cell(w->fdt, conn, "arm,cs-dev-assoc", peer);
        set_cells(w->fdt, conn, "arm,trig-in-sigs", in->trigger, in->count);
        set_cells(w->fdt, conn, "arm,trig-in-types", in->type, in->count);
        set_cells(w->fdt, conn, "arm,trig-out-sigs", out->trigger, out->count);
        set_cells(w->fdt, conn, "arm,trig-out-types", out->type, out->count);
    }
    if (cti->matrix) {
        qemu_fdt_setprop_cell(w->fdt, path, "arm,cti-ctm-id", cti->matrix);
    }
}

static void add_registers(Writer *w, const char *path,
                          const CoreSightNode *node)
{
    static const char names[] = "stm-base\0stm-stimulus-base";

    if (node->stimulus_base) {
        qemu_fdt_setprop_sized_cells(
            w->fdt, path, "reg", 2, node->base, 2, CORESIGHT_REGS_SIZE, 2,
            node->stimulus_base, 2, node->stimulus_size);
        qemu_fdt_setprop(w->fdt, path, "reg-names", names, sizeof(names));
    } else {
        qemu_fdt_setprop_sized_cells(w->fdt, path, "reg", 2, node->base, 2,
                                     CORESIGHT_REGS_SIZE);
    }
    /* Without this clock, Linux's AMBA bus does not read the ID registers. */
    qemu_fdt_setprop_cell(w->fdt, path, "clocks", w->clock);
    qemu_fdt_setprop_string(w->fdt, path, "clock-names", "apb_pclk");
}

static void add_compatible(void *fdt, const char *path,
                           const CoreSightNode *node)
{
    const char *list[3] = { coresight_kind(node)->compatible };
    int count = 1;

    if (node->kind == CORESIGHT_CPU_CTI) {
        list[count++] = coresight_kinds[CORESIGHT_CTI].compatible;
    }
    if (node->base) {
        list[count++] = "arm,primecell";
    }
    qemu_fdt_setprop_string_array(fdt, path, "compatible", (char **)list,
                                  count);
}

static char *node_path(const CoreSightNode *node)
{
    const char *name = coresight_kind(node)->prefix;
    const char *number = node->name + strlen(name);

    if (g_str_has_prefix(name, "tmc_")) {
        name += strlen("tmc_");
    } else if (g_str_has_prefix(name, "cti_")) {
        name = "cti";
    }
    return node->base ? g_strdup_printf("/%s@%" HWADDR_PRIx, name, node->base)
                      : g_strdup_printf("/%s-%s", name, number);
}

static void add_node(Writer *w, const CoreSightNode *node)
{
    g_autofree char *path = node_path(node);

    qemu_fdt_add_subnode(w->fdt, path);
    add_compatible(w->fdt, path, node);
    qemu_fdt_setprop_cell(w->fdt, path, "phandle",
                          w->phandles[node->index].node);
    if (node->base) {
        add_registers(w, path, node);
    }
    if (node->cpu >= 0) {
        add_cpu_reference(w->fdt, path, node->cpu);
    }
    if (node->loses_context) {
        qemu_fdt_setprop(w->fdt, path, "arm,coresight-loses-context-with-cpu",
                         NULL, 0);
    }
    if (node->scatter_gather) {
        qemu_fdt_setprop(w->fdt, path, "arm,scatter-gather", NULL, 0);
    }
    if (node->buffer_size) {
        qemu_fdt_setprop_cell(w->fdt, path, "arm,buffer-size",
                              node->buffer_size);
    }
    add_triggers(w, path, node);
    add_ports(w, path, node, true);
    add_ports(w, path, node, false);
}

static void add_trbe(void *fdt, unsigned cpus, bool gicv2)
{
    uint32_t flags = GIC_FDT_IRQ_FLAGS_LEVEL_HI;

    if (gicv2) {
        flags |= MAKE_64BIT_MASK(GIC_FDT_IRQ_PPI_CPU_START, cpus);
    }
    qemu_fdt_add_subnode(fdt, "/trbe");
    qemu_fdt_setprop_string(fdt, "/trbe", "compatible",
                            "arm,trace-buffer-extension");
    qemu_fdt_setprop_cells(fdt, "/trbe", "interrupts", GIC_FDT_IRQ_TYPE_PPI,
                           INTID_TO_PPI(CORESIGHT_TRBE_INTID), flags);
}

void coresight_board_add_fdt(CoreSightBoard *board, uint32_t clock, bool gicv2)
{
    const CoreSightTopology *t = board->topology;
    Writer w = { .clock = clock };

    if (!t) {
        return;
    }
    w.fdt = board->machine->fdt;
    w.phandles = g_new0(Phandles, t->nodes->len);
    for (unsigned i = 0; i < t->nodes->len; i++) {
        allocate_phandles(w.fdt, t->nodes->pdata[i], &w.phandles[i]);
    }
    if (t->trbe) {
        add_trbe(w.fdt, board->machine->smp.cpus, gicv2);
    }
    for (int i = t->nodes->len - 1; i >= 0; i--) {
        add_node(&w, t->nodes->pdata[i]);
    }
    g_free(w.phandles);
}
