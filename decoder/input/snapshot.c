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
    const char *only; /* SlOpenOptions.buffer */
} Snapshot;

static Ini *read_ini(const Snapshot *s, const char *name, GError **error)
{
    g_autofree char *path = ini_find_file(s->directory, name);

    return recording_read_ini(s->recording, path, error);
}

/* Returns its place in the list, from 1, or 0. */
static unsigned find_device(const Snapshot *s, const char *name)
{
    for (size_t i = 0; i < s->devices->len; i++) {
        if (ini_equal(ini_get(s->devices->pdata[i], "device", "name", NULL),
                      name)) {
            return i + 1;
        }
    }
    return 0;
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
                   parse_space(ini_get(ini, section, "space", NULL)),
                   s->devices->len);
    return true;
}

static bool add_device(Snapshot *s, const char *file, GError **error)
{
    Ini *ini = read_ini(s, file, error);

    if (!ini) {
        return false;
    }
    g_ptr_array_add(s->devices, ini);
    s->recording->image->last_memory = s->devices->len;
    for (size_t i = 0; i < ini->n_entries; i++) {
        const IniEntry *entry = &ini->entries[i];

        if (!entry->key && !g_ascii_strncasecmp(entry->section, "dump", 4) &&
            !add_dump(s, ini, entry->section, error)) {
            return false;
        }
    }
    return ini_get(ini, "device", "name", error);
}

/* REFERENCE is a name, or "@" and a location. */
static bool refers_to(const char *reference, const Ini *device)
{
    bool located = reference[0] == '@';

    return ini_equal(
        reference + located,
        ini_get(device, "device", located ? "location" : "name", NULL));
}

/* A core's number is the one that ends its name. */
static void find_core(const Snapshot *s, const Ini *device, SlSource *source)
{
    const IniEntry *entry = NULL;

    while ((entry = ini_next(s->trace, "core_trace_sources", entry))) {
        unsigned core =
            refers_to(entry->value, device) ? find_device(s, entry->key) : 0;
        const char *digits = strchr(entry->key, 0), *type;
        uint64_t cpu;

        if (!core) {
            continue;
        }
        while (digits > entry->key && g_ascii_isdigit(digits[-1])) {
            digits--;
        }
        if (parse_number(digits, &cpu) && cpu <= G_MAXINT16) {
            source->cpu = cpu;
        }
        type = ini_get(s->devices->pdata[core - 1], "device", "type", NULL);
        source->core = type ? recording_string(s->recording, "%s", type) : NULL;
        source->memory = core;
    }
}

static bool add_stream(Snapshot *s, const Ini *device, const char *buffer,
                       GBytes *data, SlFraming framing, GError **error)
{
    const char *name = ini_get(device, "device", "name", NULL);
    const char *type = ini_get(device, "device", "type", error);
    SlProtocol protocol;
    SlSource *source;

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
    find_core(s, device, source);
    recording_add_dump(s->recording,
                       recording_string(s->recording, "%s/%s", buffer, name),
                       source, data, framing);
    return true;
}

/* Without the empty items that a stray comma makes. */
static GStrv split_list(const char *list)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) items = g_strsplit(list, ",", -1);

    for (char **item = items; *item; item++) {
        if (*g_strstrip(*item)) {
            g_strv_builder_add(builder, *item);
        }
    }
    return g_strv_builder_end(builder);
}

/* A source that was replicated to several buffers is read from the first. */
static bool reads_from(const Snapshot *s, const char *list, const char *buffer)
{
    g_auto(GStrv) items = split_list(list);

    for (char **item = items; *item && (item == items || s->only); item++) {
        if (ini_equal(*item, buffer)) {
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

/* A buffer may be split over a list of files. */
static GBytes *read_buffer(Snapshot *s, const char *list, GError **error)
{
    g_auto(GStrv) paths = split_list(list);

    for (char **path = paths; *path; path++) {
        g_autofree char *name = *path;

        *path = ini_find_file(s->directory, name);
        /* A device would be copied without end. */
        if (!binary_contents(image_file(s->recording->image, *path), error)) {
            return NULL;
        }
    }
    return recording_map(s->recording, (const char **)paths, error);
}

static bool add_listed_sources(Snapshot *s, const char *buffer, GBytes *data,
                               SlFraming framing, GError **error)
{
    const IniEntry *entry = NULL;

    while ((entry = ini_next(s->trace, "source_buffers", entry))) {
        unsigned device;

        if (!reads_from(s, entry->value, buffer)) {
            continue;
        }
        device = find_device(s, entry->key);
        if (!device) {
            recording_warn(s->recording,
                           "%s names %s, which is not in the device list",
                           s->trace->name, entry->key);
        } else if (!add_stream(s, s->devices->pdata[device - 1], buffer, data,
                               framing, error)) {
            return false;
        }
    }
    return true;
}

static bool add_all_sources(Snapshot *s, const char *buffer, GBytes *data,
                            SlFraming framing, GError **error)
{
    for (size_t i = 0; i < s->devices->len; i++) {
        const Ini *device = s->devices->pdata[i];

        if (ini_get(device, "device", "type", NULL) &&
            !add_stream(s, device, buffer, data, framing, error)) {
            return false;
        }
    }
    return true;
}

/* A buffer that is ALONE need not have its sources listed. */
static bool add_buffer(Snapshot *s, const char *section, bool alone,
                       GError **error)
{
    const char *name = ini_get(s->trace, section, "name", error);
    const char *file = name ? ini_get(s->trace, section, "file", error) : NULL;
    SlFraming framing;
    GBytes *data;

    if (!file || !parse_format(s, section, &framing, error)) {
        return false;
    }
    if (s->only && !ini_equal(s->only, name)) {
        return true;
    }
    data = read_buffer(s, file, error);
    if (!data) {
        return false;
    }
    return alone && !ini_next(s->trace, "source_buffers", NULL)
               ? add_all_sources(s, name, data, framing, error)
               : add_listed_sources(s, name, data, framing, error);
}

bool snapshot_read(SlRecording *recording, const char *ini_path,
                   const SlOpenOptions *options, GError **error)
{
    g_autoptr(GPtrArray) devices =
        g_ptr_array_new_with_free_func((GDestroyNotify)ini_free);
    g_autofree char *directory = g_path_get_dirname(ini_path);
    Snapshot s = { recording, directory, devices, .only = options->buffer };
    g_autoptr(Ini) top = recording_read_ini(recording, ini_path, error);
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
        if (!add_buffer(&s, *buffer, !buffers[1], error)) {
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
