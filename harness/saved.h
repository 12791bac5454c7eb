/*
 * The cache of guests that were saved when they had booted.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_SAVED_H
#define HARNESS_SAVED_H

#include "harness/machine.h"

/*
 * A digest of all that shapes a guest before it takes its job: the arguments,
 * the kernel among them, and QEMU's program, @init and the topology.
 */
char *saved_key(const Machine *machine, const Options *options,
                const char *init);

/*
 * Link the guest of that @key to @path, where no other run can remove it.
 * False if there is none.
 */
bool saved_take(const char *key, const char *path);

/* Move @path into the cache, and make room for it. */
void saved_keep(const char *key, const char *path);
void saved_drop(const char *key);

#endif
