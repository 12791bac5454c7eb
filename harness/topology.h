/*
 * The CoreSight graph of an Arm board. QEMU reads and draws it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_TOPOLOGY_H
#define HARNESS_TOPOLOGY_H

#include "harness/options.h"

/* The CPUs in a device tree blob, or 0 if the file is not one. */
int topology_count_cpus(const char *path);

/* QEMU's -machine for the board or topology of @options. */
char *topology_machine(const Options *options);

/* The graph as a tree. A bad --topology fails with STATUS_BAD_INPUT. */
char *topology_draw(const Options *options, GError **errp);

#endif
