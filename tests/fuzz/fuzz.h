/*
 * What the libFuzzer targets share. scripts/fuzz builds and runs them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "decoder/sightline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Write NAME in the current directory, which scripts/fuzz makes for the run. */
void fuzz_save(const char *name, const void *data, size_t size);

/* Open PATH and, if that works, write the format that CHOICE selects. */
void fuzz_decode(const char *path, const SlOpenOptions *options,
                 SlEngine engine, unsigned choice);

#endif
