/*
 * The table of boards.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/board.h"
#include "harness/command.h"

#include <elf.h>

/* Linux would let perf.data pile up and then pause perf, which loses trace. */
#define WRITE_BACK_EARLY                                                       \
    "sysctl.vm.dirty_background_bytes=16777216 sysctl.vm.dirty_ratio=80"

static const Architecture arm = {
    .name = "arm64",
    .script = "arm-guest",
    .init = "init-arm64",
    /* KPTI rules out TRBE, and has QEMU drop its TLB at each system call. */
    .append = "console=ttyAMA0 earlycon kpti=off " WRITE_BACK_EARLY,
    .fragment = "arm64",
    .suite = "coresight",
    .device_prefix = "coresight-",
    .elf_machines = { EM_AARCH64, EM_ARM },
    .is_virt = true,
};

static const Architecture powerpc = {
    .name = "PowerPC",
    .script = "e500-guest",
    /* Linux throttles sampling by the timer tick, which a busy host delays. */
    .append =
        "console=ttyS0 sysctl.kernel.perf_event_max_sample_rate=100000000",
    .fragment = "powerpc",
    .suite = "e500",
    .device_prefix = "e500-",
    .elf_machines = { EM_PPC, EM_PPC64 },
};

#define E500_BOARD .arch = &powerpc, .cpus = 2, .memory = "2G"
#define MPC8544DS_BOARD(title)                                                 \
    E500_BOARD, .name = (title), .qemu = "qemu-system-ppc",                    \
                .machine = "mpc8544ds", .cpu = "e500v2", .max_cpus = 15,       \
                .fragment = "e500v2"
#define PPCE500_BOARD(core)                                                    \
    E500_BOARD, .name = (core), .machine = "ppce500", .cpu = (core),           \
                .max_cpus = 32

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
        .shares_sink = true,
    },
    {
        VIRT_BOARD,
        .name = "etm4-sysreg",
        .machine = "virt,coresight=etm4-sysreg",
        .cpu = "max",
        .fragment = "etm4",
        .has_trace = true,
        .shares_sink = true,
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
    {
        MPC8544DS_BOARD("mpc8544ds"),
        .is_stock = true,
    },
    {
        MPC8544DS_BOARD("e500v2"),
        .counters = 4,
    },
    {
        PPCE500_BOARD("e500mc"),
        .qemu = "qemu-system-ppc",
        .fragment = "e500mc",
        .counters = 4,
    },
    {
        PPCE500_BOARD("e5500"),
        .qemu = "qemu-system-ppc64",
        .fragment = "e5500",
        .counters = 4,
    },
    {
        PPCE500_BOARD("e6500"),
        .qemu = "qemu-system-ppc64",
        .fragment = "e5500",
        .counters = 6,
    },
};

const Board board_of_topology = {
    VIRT_BOARD,         .name = "topology", .machine = "virt",
    .fragment = "etm4", .has_trace = true,  .shares_sink = true,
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
