/*
 * The table of boards.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/board.h"
#include "harness/command.h"

#include <elf.h>

static const Architecture arm = {
    .name = "arm64",
    .script = "arm-guest",
    .init = "init-arm64",
    .append = "console=ttyAMA0 earlycon",
    .fragment = "arm64",
    .device_prefix = "coresight-",
    .elf_machines = { EM_AARCH64, EM_ARM },
    .is_virt = true,
    .can_resume = true,
};

#define VIRT_BOARD                                                             \
    .arch = &arm, .qemu = "qemu-system-aarch64", .cpus = 2, .max_cpus = 512,   \
    .memory = "2G"

/* The first is the default. */
static const Board boards[] = {
    {
        VIRT_BOARD,
        .name = "trbe",
        .machine = "virt,coresight=trbe",
        .cpu = "max",
        .fragment = "trbe",
        .has_trace = true,
    },
    {
        VIRT_BOARD,
        .name = "etm4",
        .machine = "virt,coresight=etm4",
        .cpu = "cortex-a57",
        .fragment = "etm4",
        .has_trace = true,
    },
    {
        VIRT_BOARD,
        .name = "etm4-sysreg",
        .machine = "virt,coresight=etm4-sysreg",
        .cpu = "max",
        .fragment = "etm4",
        .has_trace = true,
    },
    {
        VIRT_BOARD,
        .name = "soc",
        .machine = "virt,coresight=soc",
        .cpu = "max",
        .fragment = "soc",
        .has_trace = true,
    },
    {
        VIRT_BOARD,
        .name = "virt",
        .machine = "virt",
        .cpu = "max",
        .is_stock = true,
    },
};

const Board board_of_topology = {
    VIRT_BOARD,         .name = "topology", .machine = "virt",
    .fragment = "etm4", .has_trace = true,
};

const Board *board_find(const char *name, GError **errp)
{
    g_autoptr(GString) names = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        if (!name || g_str_equal(name, boards[i].name)) {
            return &boards[i];
        }
        g_string_append_printf(names, "%s%s", i ? ", " : "", boards[i].name);
    }
    fail(errp, STATUS_BAD_INPUT, "no board is called '%s'; there are %s", name,
         names->str);
    return NULL;
}
