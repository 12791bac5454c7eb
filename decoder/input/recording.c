/*
 * Recordings: recognising an input, and what is common to all kinds
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <unistd.h>

#include "decoder/code/tasks.h"
#include "decoder/input/recording.h"

GQuark sl_error_quark(void)
{
    return g_quark_from_static_string("sightline");
}

const char *recording_string(SlRecording *recording, const char *format, ...)
{
    g_autofree char *text = NULL;
    va_list args;

    va_start(args, format);
    text = g_strdup_vprintf(format, args);
    va_end(args);
    return g_string_chunk_insert_const(recording->strings, text);
}

const char *recording_name(SlRecording *recording, const char *name)
{
    g_autofree char *safe = printable(name);

    return g_string_chunk_insert_const(recording->strings, safe);
}

void recording_warn(SlRecording *recording, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_ptr_array_add(recording->warnings, g_strdup_vprintf(format, args));
    va_end(args);
}

SlSource *recording_add_source(SlRecording *recording)
{
    SlSource *source = g_new0(SlSource, 1);

    source->cpu = -1;
    g_ptr_array_add(recording->sources, source);
    return source;
}

void recording_add_stream(SlRecording *recording, const char *name, int cpu,
                          int tid, GArray *chunks)
{
    SlStream stream = {
        .name = recording_name(recording, name),
        .cpu = cpu,
        .tid = tid,
        .n_chunks = chunks->len,
    };

    stream.chunks = (void *)g_array_free(chunks, false);
    g_array_append_val(recording->streams, stream);
}

void recording_add_dump(SlRecording *recording, const char *name,
                        const SlSource *source, GBytes *data, SlFraming framing)
{
    GArray *chunks = array_new(SlChunk);

    *(SlChunk *)array_add(chunks) = (SlChunk){
        .source = source,
        .data = g_bytes_get_data(data, NULL),
        .size = g_bytes_get_size(data),
        .framing = framing,
        .cpu = source->cpu,
        .pid = -1,
        .tid = -1,
        .end_time = UINT64_MAX,
    };
    recording_add_stream(recording, name, source->cpu, -1, chunks);
}

static bool append_file(GOutputStream *to, const char *path, GError **error)
{
    int in = g_str_equal(path, "-") ? dup(STDIN_FILENO)
                                    : open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(GInputStream) from = NULL;

    if (in < 0) {
        return fail(error, "%s: %s", path, g_strerror(errno));
    }
    from = g_unix_input_stream_new(in, true);
    return g_output_stream_splice(to, from, 0, NULL, error) >= 0;
}

/* Through a temporary file, so that memory does not grow with them. */
static GBytes *map_copy(const char *const *paths, GError **error)
{
    g_autoptr(GOutputStream) to = NULL;
    g_autoptr(GMappedFile) file = NULL;
    g_autofree char *name = NULL;
    int out = g_file_open_tmp("sightline-XXXXXX", &name, error);

    if (out < 0) {
        return NULL;
    }
    unlink(name);
    to = g_unix_output_stream_new(out, true);
    for (; *paths; paths++) {
        if (!append_file(to, *paths, error)) {
            return NULL;
        }
    }
    file = g_mapped_file_new_from_fd(out, false, error);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

GBytes *recording_map(SlRecording *recording, const char *const *paths,
                      GError **error)
{
    bool in_place = paths[0] && !paths[1] && !g_str_equal(paths[0], "-") &&
                    g_file_test(paths[0], G_FILE_TEST_IS_REGULAR);
    GBytes *data =
        in_place ? map_file(paths[0], error) : map_copy(paths, error);

    for (; *paths; paths++) {
        image_file(recording->image, *paths);
    }
    if (data) {
        g_ptr_array_add(recording->inputs, data);
    }
    return data;
}

Ini *recording_read_ini(SlRecording *recording, const char *path,
                        GError **error)
{
    GBytes *data = binary_contents(image_file(recording->image, path), error);

    return data ? ini_parse(path, data, error) : NULL;
}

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
    g_autoptr(SlRecording) recording = g_new0(SlRecording, 1);

    options = options ? options : &defaults;
    recording->sources = g_ptr_array_new_with_free_func(g_free);
    recording->inputs =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    recording->streams = array_new(SlStream);
    recording->records = array_new(SlRecord);
    recording->warnings = g_ptr_array_new_null_terminated(1, g_free, true);
    recording->strings = g_string_chunk_new(4096);
    recording->image = image_new(options);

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
    return g_steal_pointer(&recording);
}

void sl_recording_free(SlRecording *recording)
{
    for (size_t i = 0; i < recording->streams->len; i++) {
        g_free((void *)g_array_index(recording->streams, SlStream, i).chunks);
    }
    g_array_unref(recording->streams);
    g_array_unref(recording->records);
    g_ptr_array_unref(recording->sources);
    g_ptr_array_unref(recording->warnings);
    g_clear_pointer(&recording->tasks, tasks_free);
    g_ptr_array_unref(recording->inputs);
    image_free(recording->image);
    g_string_chunk_free(recording->strings);
    g_free(recording);
}

const SlStream *sl_recording_streams(const SlRecording *recording, size_t *n)
{
    *n = recording->streams->len;
    return (const SlStream *)recording->streams->data;
}

const SlRecord *sl_recording_records(const SlRecording *recording, size_t *n)
{
    *n = recording->records->len;
    return (const SlRecord *)recording->records->data;
}

const SlEvent *sl_recording_event(const SlRecording *recording)
{
    return &recording->event;
}

const char *const *sl_recording_warnings(const SlRecording *recording)
{
    return (const char *const *)recording->warnings->pdata;
}

const SlThread *sl_recording_thread(SlRecording *recording, int tid,
                                    uint64_t time)
{
    return &tasks_find(recording->tasks, tid, time)->thread;
}

bool sl_recording_time(const SlRecording *recording, uint64_t timestamp,
                       uint64_t *time)
{
    const Clock *clock = &recording->clock;
    uint64_t ticks =
        clock->cycles + ((timestamp - clock->cycles) & clock->mask);

    if (!clock->valid || !timestamp) {
        return false;
    }
    *time = clock->zero + (ticks >> clock->shift) * clock->mult +
            (bit_field(ticks, 0, clock->shift) * clock->mult >> clock->shift);
    return true;
}
