/*
 * Fuzz the reader of perf.data. An input is the file.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_save("perf.data", data, size);
    fuzz_decode("perf.data", NULL, SL_ENGINE_NATIVE, size);
    return 0;
}
