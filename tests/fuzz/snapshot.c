/*
 * Fuzz the reader of snapshots
 *
 * An input is the files of one, separated by form feeds.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = { "snapshot.ini", "trace.ini",
                                         "cpu.ini",      "etm.ini",
                                         "code.bin",     "trace.bin" };
    const uint8_t *end = data + size;

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const uint8_t *mark =
            i + 1 < G_N_ELEMENTS(names) ? memchr(data, '\f', end - data) : NULL;

        fuzz_save(names[i], data, (mark ? mark : end) - data);
        data = mark ? mark + 1 : end;
    }
    fuzz_decode(".", NULL, SL_ENGINE_NATIVE, size);
    return 0;
}
