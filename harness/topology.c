/*
 * The CoreSight graph of an Arm board.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/topology.h"
#include "harness/command.h"
#include "harness/paths.h"
#include "harness/qemu.h"

#include <libfdt.h>
#include <string.h>

int topology_count_cpus(const char *path)
{
    g_autoptr(GMappedFile) file = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                      ? g_mapped_file_new(path, false, NULL)
                                      : NULL;
    const void *fdt = file ? g_mapped_file_get_contents(file) : NULL;
    int cpus, node, count = 0;

    if (!fdt || fdt_check_full(fdt, g_mapped_file_get_length(file))) {
        return 0;
    }
    cpus = fdt_path_offset(fdt, "/cpus");
    fdt_for_each_subnode(node, fdt, cpus) {
        count += fdt_stringlist_search(fdt, node, "device_type", "cpu") == 0;
    }
    return count;
}

char *topology_machine(const Options *options)
{
    g_autofree char *path = qemu_escape(options->topology ?: "");

    return g_strconcat(options->board->machine,
                       options->topology ? ",coresight-topology=" : NULL, path,
                       NULL);
}

char *topology_draw(const Options *options, GError **errp)
{
    g_autofree char *qemu = qemu_path(options->board->qemu);
    g_autofree char *board = topology_machine(options);
    g_autofree char *machine =
        g_strconcat(board, ",coresight-describe=on", NULL);
    g_autofree char *cpus = g_strdup_printf("%d", options->cpus);
    char *argv[] = { qemu, "-machine",    machine,           "-smp",
                     cpus, "-nodefaults", "-no-user-config", NULL };
    g_autofree char *tree = NULL;
    g_autofree char *messages = NULL;
    const char *cause;
    int status;

    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &tree,
                      &messages, &status, errp)) {
        return NULL;
    }
    if (status) {
        /* QEMU begins with its own name. */
        cause = strstr(g_strchomp(messages), ": ");
        fail(errp, options->topology ? STATUS_BAD_INPUT : STATUS_OWN_FAULT,
             "%s", cause ? cause + 2 : "QEMU cannot describe the board");
        return NULL;
    }
    return g_steal_pointer(&tree);
}
