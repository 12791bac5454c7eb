/*
 * Raw dumps of a sink, whose trace units the options describe
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/input/device.h"
#include "decoder/input/window.h"

/* How much of a dump decides its framing. */
#define SAMPLE_MIB 4

static bool add_device_file(SlRecording *recording, const char *path,
                            GError **error)
{
    g_autoptr(Ini) ini = recording_read_ini(recording, path, error);
    const char *type = ini ? ini_get(ini, "device", "type", error) : NULL;
    const char *name = type ? ini_get(ini, "device", "name", error) : NULL;
    SlProtocol protocol;

    if (!name) {
        return false;
    }
    if (!device_protocol(type, &protocol)) {
        return fail(error,
                    "%s: the type '%s' is not ETM3, PTM1, ETM4, ETE or "
                    "STM",
                    path, type);
    }
    return device_add_source(recording, ini, name, protocol, error);
}

/* The registers that are given tell the protocol, as they tell Linux. */
static SlProtocol protocol_of(const Ini *ini)
{
    uint64_t id = 0;

    if (ini_find(ini, "regs", "STMTCSR")) {
        return SL_PROTOCOL_STM;
    }
    if (ini_get_number(ini, "regs", "ETMIDR", true, &id, NULL)) {
        return bit_field(id, 8, 4) == 3 ? SL_PROTOCOL_PTM : SL_PROTOCOL_ETMV3;
    }
    ini_get_number(ini, "regs", "TRCDEVARCH", false, &id, NULL);
    if (bit_field(id, 12, 4) == 5) {
        return SL_PROTOCOL_ETE;
    }
    ini_get_number(ini, "regs", "TRCIDR1", false, &id, NULL);
    return bit_field(id, 8, 4) == 0xf ? SL_PROTOCOL_ETE : SL_PROTOCOL_ETMV4;
}

static bool add_registers(SlRecording *recording, const char *const *registers,
                          GError **error)
{
    g_autofree char *lines = g_strjoinv("\n", (char **)registers);
    char *text = g_strconcat("[regs]\n", g_strdelimit(lines, ",", '\n'), NULL);
    g_autoptr(GBytes) data = g_bytes_new_take(text, strlen(text));
    g_autoptr(Ini) ini = ini_parse("--register", data, error);

    return ini &&
           device_add_source(recording, ini, "trace", protocol_of(ini), error);
}

static size_t count_syncs(const SlSource *source, GBytes *data,
                          SlFraming framing)
{
    SlChunk chunk = {
        .source = source,
        .data = g_bytes_get_data(data, NULL),
        .size = MIN(g_bytes_get_size(data), SAMPLE_MIB << 20),
        .framing = framing,
    };
    g_autofree Window *window = g_new(Window, 1);
    uint64_t skipped;
    size_t n = 0;

    window_start(window, &chunk);
    do {
        for (; window_seek_sync(window, &skipped); window->next++) {
            n++;
        }
    } while (window_pass_barrier(window));
    /* Any byte might be the start of STM's. */
    return source->protocol == SL_PROTOCOL_STM ? n != 0 : n;
}

/*
 * The right framing shows the most A-syncs. Frames come first, because an
 * A-sync can survive inside one, while raw bytes hardly ever pass for frames.
 */
static bool guess_framing(const SlRecording *recording, GBytes *data,
                          SlFraming *best, GError **error)
{
    static const SlFraming framings[] = { SL_FRAMING_MEMORY, SL_FRAMING_PORT,
                                          SL_FRAMING_NONE };
    size_t most = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(framings); i++) {
        size_t n = 0;

        for (size_t j = 0; j < recording->sources->len; j++) {
            n += count_syncs(recording->sources->pdata[j], data, framings[i]);
        }
        if (n > most && (framings[i] || recording->sources->len == 1)) {
            most = n;
            *best = framings[i];
        }
    }
    return most ||
           fail(error,
                "its first %d MiB have no A-sync from these trace units; "
                "check their trace IDs, or give --framing",
                SAMPLE_MIB);
}

static bool parse_framing(const char *name, SlFraming *framing, GError **error)
{
    static const char *const names[] = {
        [SL_FRAMING_NONE] = "none",
        [SL_FRAMING_MEMORY] = "memory",
        [SL_FRAMING_PORT] = "port",
        [SL_FRAMING_DSTREAM] = "dstream",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!strcmp(name, names[i])) {
            *framing = i;
            return true;
        }
    }
    return fail(error, "the framing '%s' is not none, memory, port or dstream",
                name);
}

static bool refuse(GBytes *data, GError **error)
{
    static const struct {
        const char *magic, *what;
    } foreign[] = {
        { "\177ELF", "an ELF file, not trace; --image takes those" },
        { "\x1f\x8b", "compressed with gzip; unpack it first" },
        { "\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first" },
        { "\3757zXZ", "compressed with xz; unpack it first" },
        { "PK\3\4", "a zip archive; unpack it first" },
        { "2ELIFREP", "perf.data from a big-endian machine, which is not "
                      "supported" },
    };
    size_t size;
    const char *bytes = g_bytes_get_data(data, &size);

    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++) {
        size_t length = strlen(foreign[i].magic);

        if (size >= length && !memcmp(bytes, foreign[i].magic, length)) {
            return fail(error, "this is %s", foreign[i].what);
        }
    }
    return fail(error, "this is neither perf.data nor a snapshot; a raw dump "
                       "needs --device or --register");
}

bool raw_read(SlRecording *recording, GBytes *data,
              const SlOpenOptions *options, GError **error)
{
    SlFraming framing = SL_FRAMING_NONE;

    for (size_t i = 0; options->devices && options->devices[i]; i++) {
        if (!add_device_file(recording, options->devices[i], error)) {
            return false;
        }
    }
    if (options->registers && options->registers[0] &&
        !add_registers(recording, options->registers, error)) {
        return false;
    }
    if (!recording->sources->len) {
        return refuse(data, error);
    }
    if (options->framing ? !parse_framing(options->framing, &framing, error)
                         : !guess_framing(recording, data, &framing, error)) {
        return false;
    }
    for (size_t i = 0; i < recording->sources->len; i++) {
        SlSource *source = recording->sources->pdata[i];

        if (framing != SL_FRAMING_NONE && !source->trace_id) {
            return fail(error, "formatted trace needs the trace ID of %s",
                        source->name);
        }
        source->cpu = source->protocol == SL_PROTOCOL_STM ? -1 : (int)i;
        recording_add_dump(recording, source->name, source, data, framing);
    }
    return true;
}
