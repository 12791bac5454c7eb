/*
 * A board's rule checker and power controller, and "info coresight".
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qapi/type-helpers.h"
#include "hw/coresight/checker.h"
#include "hw/coresight/lab.h"
#include "hw/coresight/power.h"
#include "hw/coresight/topology.h"
#include "hw/coresight/trace-unit.h"
#include "hw/coresight/trbe.h"
#include "monitor/monitor.h"

/* A monitor command takes no opaque pointer. */
static CoreSightBoard *the_board;

static void describe_trbe(Trbe *trbe, GString *text)
{
    g_string_append_printf(
        text, "%s:", object_get_canonical_path_component(OBJECT(trbe)));
    for (TrbeRegister reg = TRBLIMITR; reg <= TRBSR; reg++) {
        g_string_append_printf(text, " %s=0x%" PRIx64, trbe_register_name(reg),
                               trbe->regs[reg]);
    }
    g_string_append_c(text, '\n');
}

static HumanReadableText *info_coresight(Error **errp)
{
    const CoreSightTopology *t = the_board->topology;
    g_autofree char *graph = coresight_topology_draw(t);
    g_autoptr(GString) text = g_string_new(graph);

    g_string_append_c(text, '\n');
    for (unsigned i = 0; i < t->nodes->len; i++) {
        const CoreSightNode *node = t->nodes->pdata[i];
        DeviceState *dev = the_board->devices[i];

        if (node->base || coresight_is_trace_unit(node)) {
            coresight_describe(CORESIGHT_COMPONENT(dev), text);
        }
        if (coresight_is_trace_unit(node) && CORESIGHT_TRACE_UNIT(dev)->trbe) {
            describe_trbe(CORESIGHT_TRACE_UNIT(dev)->trbe, text);
        }
    }
    return human_readable_text_from_str(text);
}

static void create(CoreSightBoard *board, const char *type, const char *name)
{
    DeviceState *dev = qdev_new(type);

    object_property_add_child(board->container, name, OBJECT(dev));
    qdev_realize_and_unref(dev, NULL, &error_fatal);
}

void coresight_lab_create(CoreSightBoard *board)
{
    const CoreSightTopology *t = board->topology;

    create(board, TYPE_CORESIGHT_CHECKER, "checker");
    create(board, TYPE_CORESIGHT_POWER, "power");
    coresight_power_add_fdt(board->machine->fdt, board->machine->smp.cpus);

    /* Linux saves a memory-mapped unit only if the device tree asks for it. */
    for (unsigned i = 0; i < t->nodes->len; i++) {
        CoreSightNode *node = t->nodes->pdata[i];

        if (node->kind == CORESIGHT_ETM4 &&
            CORESIGHT_TRACE_UNIT(board->devices[i])->power_loss) {
            node->loses_context = true;
        }
    }

    the_board = board;
    monitor_register_hmp_info_hrt("coresight", info_coresight);
}
