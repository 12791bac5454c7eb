/*
 * CoreSight on the Arm "virt" machine: all that the machine's code calls.
 * Without a topology, every call after coresight_board_init() does nothing.
 *
 * Machine properties:
 *  + coresight: "off", or the name of a built-in topology
 *  + coresight-topology: a device tree whose CoreSight graph is to be built
 *  + coresight-describe: draw the topology and exit
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_BOARD_H
#define HW_CORESIGHT_BOARD_H

#include "hw/acpi/aml-build.h"
#include "hw/boards.h"

/* The interrupt ID of TRBE's PPI, as in the example of its binding. */
#define CORESIGHT_TRBE_INTID 31

typedef struct CoreSightBoard {
    char *name;
    char *dtb;
    bool describe;

    MachineState *machine;
    struct CoreSightTopology *topology;
    /* The devices, by node index, and their QOM parent. */
    DeviceState **devices;
    Object *container;
} CoreSightBoard;

/* @offset is that of the CoreSightBoard in the machine's state. */
void coresight_board_class_init(ObjectClass *oc, size_t offset);

void coresight_board_init(CoreSightBoard *board, MachineState *machine);

/*
 * Give @cpu its trace unit and TRBE. They add registers to it, so call this
 * once its properties are set and before it is realized.
 */
void coresight_board_add_cpu(CoreSightBoard *board, CPUState *cpu,
                             bool has_e0pd);

/* Build the rest. @ppi_base is the GIC's input for CPU 0's interrupt ID 0. */
void coresight_board_realize(CoreSightBoard *board, DeviceState *gic,
                             unsigned ppi_base);

/* board-fdt.c. The CPUs' nodes must exist. @clock is the APB clock's phandle.
 */
void coresight_board_add_fdt(CoreSightBoard *board, uint32_t clock, bool gicv2);

/* board-acpi.c. @scope is \_SB, with the processor devices in it. */
void coresight_board_add_aml(CoreSightBoard *board, Aml *scope);

bool coresight_board_has_trbe(CoreSightBoard *board);

#endif
