/*
 * A CoreSight topology as ACPI devices, in the form that Linux's
 * coresight-platform.c reads. Components that have no ACPI ID are left out,
 * with the links to them. TRBE is not a device: its interrupt is in the MADT.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/board.h"
#include "hw/coresight/topology.h"

#define DEVICE_GRAPH_UUID "AB02A46B-74C7-45A2-BD68-F7D344EF2153"
#define CORESIGHT_GRAPH_UUID "3ECBC8B6-1D0E-4FB3-8107-E627F805C6CD"
#define DEVICE_PROPERTIES_UUID "DAFFD814-6EBA-4D8C-8A91-BC9BBF4AA301"

/* The names of our devices, and of the machine's processor devices. */
#define NODE_NAME "T%.03X"
#define CPU_NAME "C%.03X"

static bool is_visible(const CoreSightNode *node)
{
    return node && coresight_kind(node)->acpi_id;
}

static Aml *package_of(const GPtrArray *elements)
{
    Aml *package = aml_package(elements->len);

    for (unsigned i = 0; i < elements->len; i++) {
        aml_append(package, elements->pdata[i]);
    }
    return package;
}

static void add_links(GPtrArray *links, const CoreSightEndpoint *ports,
                      unsigned count, bool output)
{
    for (unsigned port = 0; port < count; port++) {
        const CoreSightNode *far = ports[port].node;
        Aml *link;

        if (!is_visible(far)) {
            continue;
        }
        link = aml_package(4);
        aml_append(link, aml_int(port));
        aml_append(link, aml_int(ports[port].port));
        aml_append(link, far->cpu >= 0
                             ? aml_name("\\_SB." CPU_NAME "." NODE_NAME,
                                        far->cpu, far->index)
                             : aml_name("\\_SB." NODE_NAME, far->index));
        aml_append(link, aml_int(output));
        g_ptr_array_add(links, link);
    }
}

static void add_graph(GPtrArray *dsd, const CoreSightNode *node)
{
    g_autoptr(GPtrArray) graph = g_ptr_array_new();
    Aml *graphs = aml_package(3);

    add_links(graph, node->in, ARRAY_SIZE(node->in), false);
    add_links(graph, node->out, ARRAY_SIZE(node->out), true);
    if (!graph->len) {
        return;
    }
    g_ptr_array_insert(graph, 0, aml_int(graph->len));
    g_ptr_array_insert(graph, 0, aml_touuid(CORESIGHT_GRAPH_UUID));
    g_ptr_array_insert(graph, 0, aml_int(1)); /* Graph ID */

    aml_append(graphs, aml_int(0)); /* Revision */
    aml_append(graphs, aml_int(1)); /* Number of graphs */
    aml_append(graphs, package_of(graph));
    g_ptr_array_add(dsd, aml_touuid(DEVICE_GRAPH_UUID));
    g_ptr_array_add(dsd, graphs);
}

static void add_property(GPtrArray *properties, const char *name,
                         uint32_t value)
{
    if (value) {
        Aml *property = aml_package(2);

        aml_append(property, aml_string("%s", name));
        aml_append(property, aml_int(value));
        g_ptr_array_add(properties, property);
    }
}

static void add_properties(GPtrArray *dsd, const CoreSightNode *node)
{
    g_autoptr(GPtrArray) properties = g_ptr_array_new();

    add_property(properties, "arm-armhc97c-sg-enable", node->scatter_gather);
    add_property(properties, "arm,buffer-size", node->buffer_size);
    if (properties->len) {
        g_ptr_array_add(dsd, aml_touuid(DEVICE_PROPERTIES_UUID));
        g_ptr_array_add(dsd, package_of(properties));
    }
}

static Aml *resources(const CoreSightNode *node)
{
    Aml *crs = aml_resource_template();

    aml_append(crs, aml_memory32_fixed(node->base, CORESIGHT_REGS_SIZE,
                                       AML_READ_WRITE));
    if (node->stimulus_base) {
        aml_append(crs,
                   aml_memory32_fixed(node->stimulus_base, node->stimulus_size,
                                      AML_READ_WRITE));
    }
    return crs;
}

static Aml *device(const CoreSightNode *node)
{
    g_autoptr(GPtrArray) dsd = g_ptr_array_new();
    const char *id = coresight_kind(node)->acpi_id;
    Aml *dev = aml_device(NODE_NAME, node->index);

    aml_append(dev, aml_name_decl("_HID", aml_string("%s", id)));
    aml_append(dev, aml_name_decl("_UID", aml_int(node->index)));
    if (node->base) {
        aml_append(dev, aml_name_decl("_CRS", resources(node)));
    }
    if (node->kind == CORESIGHT_TMC_ETR || node->kind == CORESIGHT_CATU) {
        aml_append(dev, aml_name_decl("_CCA", aml_int(1)));
    }
    add_graph(dsd, node);
    add_properties(dsd, node);
    if (dsd->len) {
        aml_append(dev, aml_name_decl("_DSD", package_of(dsd)));
    }
    return dev;
}

void coresight_board_add_aml(CoreSightBoard *board, Aml *scope)
{
    const CoreSightTopology *t = board->topology;

    for (unsigned i = 0; t && i < t->nodes->len; i++) {
        const CoreSightNode *node = t->nodes->pdata[i];

        if (coresight_is_trace_unit(node)) {
            Aml *cpu = aml_scope(CPU_NAME, node->cpu);

            aml_append(cpu, device(node));
            aml_append(scope, cpu);
        } else if (is_visible(node)) {
            aml_append(scope, device(node));
        }
    }
}
