/*
 * Opening a recording: recognise the kind of input, and call its reader
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/code/tasks.h"
#include "decoder/input/recording.h"

typedef enum InputKind {
    INPUT_PERF_DATA,
    INPUT_SNAPSHOT,
    INPUT_RAW,
} InputKind;

/* To ignore one would pass for having obeyed it. */
static bool check_options(const SlOpenOptions *options, InputKind kind,
                          GError **error)
{
    static const char *const kinds[] = { "perf.data", "a snapshot",
                                         "a raw dump" };
    const struct {
        bool given;
        const char *name;
        InputKind kind;
    } table[] = {
        { options->vmlinux, "--vmlinux", INPUT_PERF_DATA },
        { options->kallsyms, "--kallsyms", INPUT_PERF_DATA },
        { options->buffer, "--buffer", INPUT_SNAPSHOT },
        { options->devices && *options->devices, "--device", INPUT_RAW },
        { options->registers && *options->registers, "--register", INPUT_RAW },
        { options->framing, "--framing", INPUT_RAW },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        if (table[i].given && table[i].kind != kind) {
            return fail(error, "%s is for %s, and this is %s%s", table[i].name,
                        kinds[table[i].kind], kinds[kind],
                        i == 0 ? "; give the kernel with --image" : "");
        }
    }
    return true;
}

static bool read_snapshot(SlRecording *recording, const char *path,
                          const SlOpenOptions *options, GError **error)
{
    return check_options(options, INPUT_SNAPSHOT, error) &&
           snapshot_read(recording, path, options, error);
}

static bool read_file(SlRecording *recording, const char *path,
                      const char *directory, const SlOpenOptions *options,
                      GError **error)
{
    GBytes *data =
        recording_map(recording, (const char *[]){ path, NULL }, error);

    if (!data) {
        return false;
    }
    if (!g_bytes_get_size(data)) {
        return fail(error, "the file is empty");
    }
    if (perf_data_recognise(data)) {
        return check_options(options, INPUT_PERF_DATA, error) &&
               perf_data_read(recording, data, directory, options, error);
    }
    if (ini_has_section(data, "snapshot")) {
        return read_snapshot(recording, path, options, error);
    }
    return raw_read(recording, data, options, error) &&
           check_options(options, INPUT_RAW, error);
}

static bool read_input(SlRecording *recording, const char *path,
                       const SlOpenOptions *options, GError **error)
{
    static const char *const inside[] = { "snapshot.ini", "data", "perf.data" };
    g_autofree char *parent = g_path_get_dirname(path);

    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        image_add_directory(recording->image, parent);
        return read_file(recording, path, parent, options, error);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(inside); i++) {
        g_autofree char *file = ini_find_file(path, inside[i]);

        if (!g_file_test(file, G_FILE_TEST_EXISTS)) {
            continue;
        }
        if (i == 0) {
            return read_snapshot(recording, file, options, error);
        }
        if (i == 1) {
            g_autofree char *above = g_build_filename(path, "..", NULL);

            image_add_directory(recording->image, above);
        }
        return read_input(recording, file, options, error);
    }
    return fail(error, "the directory has neither a snapshot.ini nor perf's "
                       "data");
}

SlRecording *sl_recording_open(const char *path, const SlOpenOptions *options,
                               GError **error)
{
    static const SlOpenOptions defaults;
    g_autoptr(SlRecording) recording = NULL;

    options = options ? options : &defaults;
    recording = recording_new(options);
    for (size_t i = 0; options->images && options->images[i]; i++) {
        if (!image_add_option(recording->image, options->images[i], error)) {
            return NULL;
        }
    }
    if (!read_input(recording, path, options, error)) {
        if (error && !g_str_has_prefix((*error)->message, path)) {
            g_prefix_error(error, "%s: ", path);
        }
        return NULL;
    }
    recording->tasks = tasks_new(recording->image, recording->records);
    recording->switches = switches_new(recording->records);
    return g_steal_pointer(&recording);
}
