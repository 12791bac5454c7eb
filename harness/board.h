/*
 * The machines that --board names, as data.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_BOARD_H
#define HARNESS_BOARD_H

#include <glib.h>
#include <stdbool.h>

/* What the boards of one family share. */
typedef struct Architecture {
    const char *name;
    /* Under scripts/. Makes kernels and roots, as scripts/arm-guest does. */
    const char *script;
    /* The guest's init, beside this program; NULL if the script builds it. */
    const char *init;
    const char *append; /* kernel arguments that name the console */
    /* What its kernels need: kernel-drivers/NAME.config, or NULL. */
    const char *fragment;
    const char *suite; /* its directory in kernel-drivers/suite/ */
    /* --set DEVICE.PROPERTY reaches the QOM type of this prefix and DEVICE. */
    const char *device_prefix;
    unsigned elf_machines[2]; /* EM_* of the programs that it runs */
    bool is_virt;             /* has --el, --acpi and --topology */
} Architecture;

typedef struct Board {
    const char *name;
    const Architecture *arch;
    const char *qemu;    /* in QEMU's build directory */
    const char *machine; /* -M */
    const char *cpu;     /* unless --cpu is given */
    int cpus;            /* unless --cpus is given */
    int max_cpus;
    const char *memory;   /* unless --memory is given */
    const char *fragment; /* on top of the architecture's, or NULL */
    bool has_trace;
    bool shares_sink;  /* perf's default sink serves several CPUs */
    unsigned counters; /* of an e500 performance monitor, or 0 */
    bool is_stock;     /* must work on a QEMU without our patches */
} Board;

/* What --topology stands on. It names no CPU: QEMU chooses one to suit. */
extern const Board board_of_topology;

/* NULL gives the default board. */
const Board *board_find(const char *name, GError **errp);

#endif
