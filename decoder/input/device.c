/*
 * Trace units as the device files of a snapshot describe them
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/input/device.h"

#define V3 (1 << SL_PROTOCOL_ETMV3 | 1 << SL_PROTOCOL_PTM)
#define ETE (1 << SL_PROTOCOL_ETE)
#define V4 (1 << SL_PROTOCOL_ETMV4 | ETE)
#define STM (1 << SL_PROTOCOL_STM)
#define REQUIRED UINT64_MAX

static const struct {
    const char *name;
    unsigned protocols;
    size_t field;
    uint64_t fallback;
} registers[] = {
    { "TRCCONFIGR", V4, offsetof(SlSource, config), REQUIRED },
    { "TRCIDR0", V4, offsetof(SlSource, idr0), REQUIRED },
    { "TRCIDR1", V4, offsetof(SlSource, idr1), 0x4100f403 },
    { "TRCIDR2", V4, offsetof(SlSource, idr2), REQUIRED },
    { "TRCIDR8", V4, offsetof(SlSource, idr8), 0 },
    { "TRCDEVARCH", ETE, offsetof(SlSource, devarch), 0x47705a13 },
    { "ETMCR", V3, offsetof(SlSource, config), REQUIRED },
    { "ETMIDR", V3, offsetof(SlSource, etmidr), REQUIRED },
    { "ETMCCER", V3, offsetof(SlSource, etmccer), REQUIRED },
    { "STMTCSR", STM, offsetof(SlSource, config), REQUIRED },
};

static const struct {
    const char *type;
    const char *trace_id_register; /* STM has its ID in STMTCSR */
} protocols[] = {
    [SL_PROTOCOL_ETMV3] = { "ETM3", "ETMTRACEIDR" },
    [SL_PROTOCOL_PTM] = { "PTM1", "ETMTRACEIDR" },
    [SL_PROTOCOL_ETMV4] = { "ETM4", "TRCTRACEIDR" },
    [SL_PROTOCOL_ETE] = { "ETE", "TRCTRACEIDR" },
    [SL_PROTOCOL_STM] = { "STM" },
};

bool device_protocol(const char *type, SlProtocol *protocol)
{
    g_autofree char *major = g_strndup(type, strcspn(type, "."));

    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++) {
        if (ini_equal(major, protocols[i].type) ||
            (i == SL_PROTOCOL_PTM && ini_equal(major, "PFT1"))) {
            *protocol = i;
            return true;
        }
    }
    return false;
}

SlSource *device_add_source(SlRecording *recording, const Ini *ini,
                            const char *name, SlProtocol protocol,
                            GError **error)
{
    const char *id_register = protocols[protocol].trace_id_register;
    SlSource *source = recording_add_source(recording);
    uint64_t id = 0;

    source->name = recording_name(recording, name);
    source->protocol = protocol;
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
        uint64_t value = registers[i].fallback;

        if (!(registers[i].protocols & 1 << protocol)) {
            continue;
        }
        if (!ini_get_number(ini, "regs", registers[i].name, value == REQUIRED,
                            &value, error)) {
            return NULL;
        }
        G_STRUCT_MEMBER(uint32_t, source, registers[i].field) = value;
    }
    if (!id_register) {
        id = source->config >> 16;
    } else if (!ini_get_number(ini, "regs", id_register, false, &id, error)) {
        return NULL;
    }
    source->trace_id = id & 0x7f;
    return source;
}

char *device_describe(const SlSource *source, const char *name)
{
    const char *id_register = protocols[source->protocol].trace_id_register;
    GString *text = g_string_new(NULL);

    g_string_printf(text,
                    "[device]\nname=%s\nclass=trace_source\ntype=%s\n\n"
                    "[regs]\n",
                    name, protocols[source->protocol].type);
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
        if (registers[i].protocols & 1 << source->protocol) {
            g_string_append_printf(
                text, "%s=0x%08X\n", registers[i].name,
                G_STRUCT_MEMBER(uint32_t, source, registers[i].field));
        }
    }
    if (id_register) {
        /* Readers want a valid ID even for trace that has no frames. */
        g_string_append_printf(text, "%s=0x%08X\n", id_register,
                               source->trace_id ? source->trace_id : 1);
    }
    return g_string_free(text, false);
}
