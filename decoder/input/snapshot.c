/*
 * Arm's snapshot directories
 *
 * The format is "Debug and Trace Snapshot File Format", ARM-ECM-0611873.
 * snapshot.ini lists the devices: cores with their memory dumps, and trace
 * sources. Its trace metadata ties each source to a core and to buffers.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/input/device.h"

typedef struct Snapshot {
    SlRecording *recording;
    const char *directory;
    GPtrArray *devices; /* Ini */
    const Ini *trace;
} Snapshot;

static Ini *read_ini(const Snapshot *s, const char *name, GError **error)
{
    g_autofree char *path = ini_find_file(s->directory, name);

    return ini_read(path, error);
}

static const Ini *find_device(const Snapshot *s, const char *name)
{
    for (size_t i = 0; i < s->devices->len; i++) {
        if (ini_equal(ini_get(s->devices->pdata[i], "device", "name", NULL),
                      name)) {
            return s->devices->pdata[i];
        }
    }
    return NULL;
}

static unsigned parse_space(const char *name)
{
#define EL1(security) (LEVEL(security, 0) | LEVEL(security, 1))
#define EL3 (LEVEL(SL_SECURE, 3) | LEVEL(SL_NON_SECURE, 3))
    static const struct {
        const char *name;
        unsigned levels;
    } spaces[] = {
        { "EL1S", EL1(SL_SECURE) },
        { "SP", EL1(SL_SECURE) },
        { "EL1N", EL1(SL_NON_SECURE) },
        { "NP", EL1(SL_NON_SECURE) },
        { "P", EL1(SL_NON_SECURE) },
        { "EL1R", EL1(SL_REALM) },
        { "EL2S", LEVEL(SL_SECURE, 2) },
        { "EL2", LEVEL(SL_NON_SECURE, 2) },
        { "EL2N", LEVEL(SL_NON_SECURE, 2) },
        { "H", LEVEL(SL_NON_SECURE, 2) },
        { "EL2R", LEVEL(SL_REALM, 2) },
        { "EL3", EL3 },
        { "ROOT", EL1(SL_ROOT) | LEVEL(SL_ROOT, 2) | LEVEL(SL_ROOT, 3) },
        { "S", EL1(SL_SECURE) | LEVEL(SL_SECURE, 2) | EL3 },
        { "N", EL1(SL_NON_SECURE) | LEVEL(SL_NON_SECURE, 2) },
        { "R", EL1(SL_REALM) | LEVEL(SL_REALM, 2) },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(spaces); i++) {
        if (ini_equal(name, spaces[i].name)) {
            return spaces[i].levels;
        }
    }
    return LEVELS_ALL;
}

static bool add_dump(Snapshot *s, const Ini *ini, const char *section,
                     GError **error)
{
    const char *file = ini_get(ini, section, "file", error);
    uint64_t address = 0, length = 0, offset = 0;
    g_autofree char *path = NULL;

    if (!file ||
        !ini_get_number(ini, section, "address", true, &address, error) ||
        !ini_get_number(ini, section, "length", false, &length, error) ||
        !ini_get_number(ini, section, "offset", false, &offset, error)) {
        return false;
    }
    path = ini_find_file(s->directory, file);
    image_add_dump(s->recording->image, path, address, length, offset,
                   parse_space(ini_get(ini, section, "space", NULL)));
    return true;
}

static bool add_device(Snapshot *s, const char *file, GError **error)
{
    Ini *ini = read_ini(s, file, error);

    if (!ini) {
        return false;
    }
    g_ptr_array_add(s->devices, ini);
    for (size_t i = 0; i < ini->n_entries; i++) {
        const IniEntry *entry = &ini->entries[i];

        if (!entry->key && !g_ascii_strncasecmp(entry->section, "dump", 4) &&
            !add_dump(s, ini, entry->section, error)) {
            return false;
        }
    }
    return ini_get(ini, "device", "name", error);
}

/* A core's number is the one that ends its name. */
static void find_core(const Snapshot *s, SlSource *source)
{
    const IniEntry *entry = NULL;

    while ((entry = ini_next(s->trace, "core_trace_sources", entry))) {
        const Ini *core = find_device(s, entry->key);
        const char *digits = strchr(entry->key, 0);
        uint64_t cpu;

        if (!core || !ini_equal(entry->value, source->name)) {
            continue;
        }
        while (digits > entry->key && g_ascii_isdigit(digits[-1])) {
            digits--;
        }
        if (parse_number(digits, &cpu) && cpu <= G_MAXINT16) {
            source->cpu = cpu;
        }
        if (ini_get(core, "device", "type", NULL)) {
            source->core = recording_string(
                s->recording, "%s", ini_get(core, "device", "type", NULL));
        }
    }
}

static bool add_stream(Snapshot *s, const char *name, const char *buffer,
                       GBytes *data, SlFraming framing, GError **error)
{
    const Ini *device = find_device(s, name);
    SlProtocol protocol;
    SlSource *source;
    const char *type;

    if (!device) {
        recording_warn(s->recording,
                       "%s names %s, which is not in the "
                       "device list",
                       s->trace->name, name);
        return true;
    }
    name = ini_get(device, "device", "name", NULL);
    type = ini_get(device, "device", "type", error);
    if (!type) {
        return false;
    }
    if (!device_protocol(type, &protocol)) {
        return true;
    }
    source = device_add_source(s->recording, device, name, protocol, error);
    if (!source) {
        return false;
    }
    if (framing != SL_FRAMING_NONE && !source->trace_id) {
        return fail(error,
                    "%s: formatted trace needs a trace ID, and it has "
                    "none",
                    device->name);
    }
    find_core(s, source);
    recording_add_dump(s->recording,
                       recording_string(s->recording, "%s/%s", buffer, name),
                       source, data, framing);
    return true;
}

static GStrv split_list(const char *list)
{
    GStrv items = g_strsplit(list, ",", -1);

    for (char **item = items; *item; item++) {
        g_strstrip(*item);
    }
    return items;
}

static bool list_has(const char *list, const char *name)
{
    g_auto(GStrv) items = split_list(list);

    for (char **item = items; *item; item++) {
        if (ini_equal(*item, name)) {
            return true;
        }
    }
    return false;
}

static bool parse_format(const Snapshot *s, const char *section,
                         SlFraming *framing, GError **error)
{
    const char *format = ini_get(s->trace, section, "format", NULL);

    if (!format || ini_equal(format, "coresight")) {
        *framing = SL_FRAMING_MEMORY;
    } else if (ini_equal(format, "source_data")) {
        *framing = SL_FRAMING_NONE;
    } else if (ini_equal(format, "dstream_coresight")) {
        *framing = SL_FRAMING_DSTREAM;
    } else {
        return fail(error,
                    "%s: [%s] has the format '%s', not coresight, "
                    "source_data or dstream_coresight",
                    s->trace->name, section, format);
    }
    return true;
}

static bool add_buffer(Snapshot *s, const char *section, const char *only,
                       GError **error)
{
    const char *name = ini_get(s->trace, section, "name", error);
    const char *file = name ? ini_get(s->trace, section, "file", error) : NULL;
    const IniEntry *entry = NULL;
    g_autofree char *path = NULL;
    SlFraming framing;
    GBytes *data;

    if (!file || !parse_format(s, section, &framing, error)) {
        return false;
    }
    if (only && !ini_equal(only, name)) {
        return true;
    }
    path = ini_find_file(s->directory, file);
    data = binary_contents(image_file(s->recording->image, path), error);
    while (data && (entry = ini_next(s->trace, "source_buffers", entry))) {
        if (list_has(entry->value, name) &&
            !add_stream(s, entry->key, name, data, framing, error)) {
            return false;
        }
    }
    return data;
}

bool snapshot_read(SlRecording *recording, const char *ini_path,
                   const SlOpenOptions *options, GError **error)
{
    g_autoptr(GPtrArray) devices =
        g_ptr_array_new_with_free_func((GDestroyNotify)ini_free);
    g_autofree char *directory = g_path_get_dirname(ini_path);
    Snapshot s = { recording, directory, devices };
    g_autoptr(Ini) top = ini_read(ini_path, error);
    const char *text = top ? ini_get(top, "trace", "metadata", error) : NULL;
    g_autoptr(Ini) trace = text ? read_ini(&s, text, error) : NULL;
    g_auto(GStrv) buffers = NULL;
    const IniEntry *entry = NULL;

    text = trace ? ini_get(trace, "trace_buffers", "buffers", error) : NULL;
    if (!text) {
        return false;
    }
    s.trace = trace;
    while ((entry = ini_next(top, "device_list", entry))) {
        const char *file = ini_get(top, entry->section, entry->key, error)
                               ? entry->value
                               : NULL;

        if (!file || !add_device(&s, file, error)) {
            return false;
        }
    }
    buffers = split_list(text);
    for (char **buffer = buffers; *buffer; buffer++) {
        if (**buffer && !add_buffer(&s, *buffer, options->buffer, error)) {
            return false;
        }
    }
    if (recording->streams->len) {
        return true;
    }
    if (recording->warnings->len) {
        return fail(error, "%s", sl_recording_warnings(recording)[0]);
    }
    return fail(error,
                "%s: [source_buffers] ties no ETM, PTM, ETE or STM to %s%s",
                trace->name,
                options->buffer ? "a buffer called " : "the name of a buffer",
                options->buffer ? options->buffer : "");
}
