/*
 * Fuzz the frame and packet parsers, and the native engine behind them
 *
 * An input is a byte that chooses the trace unit, and then the trace. The same
 * bytes are the code, at address 0.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const framings[] = { "none", "none", "memory", "port" };
    g_autofree char *registers = NULL;

    if (size < 2) {
        return 0;
    }
    registers = g_strdup_printf(
        "TRCTRACEIDR=1,TRCIDR2=0xd0001088,TRCCONFIGR=%#x,TRCIDR0=%#x,TRCIDR8=%d,%s",
        data[0] & 1 ? 0x18d0 : 0x8c0, data[0] & 2 ? 0x0881cea1 : 0x6801cea1,
        data[0] & 4 ? 20 : 0,
        data[0] & 8 ? "TRCIDR1=0x4100f443" : "TRCDEVARCH=0x47735a13");
    fuzz_save("trace.bin", data + 1, size - 1);
    fuzz_decode("trace.bin",
                &(SlOpenOptions){
                    .registers = (const char *[]){ registers, NULL },
                    .images = (const char *[]){ "trace.bin@0", NULL },
                    .framing = framings[data[0] >> 4 & 3],
                },
                SL_ENGINE_NATIVE, size);
    return 0;
}
