/*
 * QEMU's command line.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_MACHINE_H
#define HARNESS_MACHINE_H

#include "harness/shares.h"

typedef struct Machine {
    /* What shapes the guest as it boots, starting with the program. */
    GPtrArray *guest_args;
    /* What may differ when that guest is resumed. */
    GPtrArray *host_args;
} Machine;

/* Each of the others adds to what the first began. */
void machine_init(Machine *machine, const Options *options);
void machine_add_firmware(Machine *machine, const char *path);
void machine_add_gdb(Machine *machine, const char *socket);
void machine_add_elf(Machine *machine, const Options *options);
void machine_add_linux(Machine *machine, const Options *options,
                       const char *kernel_dir, const char *initramfs,
                       const GPtrArray *shares, const char *empty_dir);
void machine_clear(Machine *machine);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Machine, machine_clear)

/* 9p's name for element @index of the shares. */
#define SHARE_TAG "share%u"

#endif
