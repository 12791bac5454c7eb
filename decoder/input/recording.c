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
#include "decoder/input/ini.h"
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
        .name = name,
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

/* A pipe goes to a temporary file, so that memory does not grow with it. */
static GBytes *map_pipe(const char *path, GError **error)
{
    int in =
        !g_str_equal(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(0);
    g_autoptr(GInputStream) from = NULL;
    g_autoptr(GOutputStream) to = NULL;
    g_autoptr(GMappedFile) file = NULL;
    g_autofree char *name = NULL;
    int out;

    if (in < 0) {
        g_set_error_literal(error, SL_ERROR, 0, g_strerror(errno));
        return NULL;
    }
    from = g_unix_input_stream_new(in, true);
    out = g_file_open_tmp("sightline-XXXXXX", &name, error);
    if (out < 0) {
        return NULL;
    }
    unlink(name);
    to = g_unix_output_stream_new(out, true);
    if (g_output_stream_splice(to, from, 0, NULL, error) < 0) {
        return NULL;
    }
    file = g_mapped_file_new_from_fd(out, false, error);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

static bool read_file(SlRecording *recording, const char *path,
                      const char *directory, const SlOpenOptions *options,
                      GError **error)
{
    recording->input =
        !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_REGULAR)
            ? map_file(path, error)
            : map_pipe(path, error);
    if (!recording->input) {
        return false;
    }
    if (!g_bytes_get_size(recording->input)) {
        return fail(error, "the file is empty");
    }
    if (perf_data_recognise(recording->input)) {
        return perf_data_read(recording, directory, options, error);
    }
    if (ini_has_section(recording->input, "snapshot")) {
        return snapshot_read(recording, path, options, error);
    }
    return raw_read(recording, options, error);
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
            return snapshot_read(recording, file, options, error);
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
    g_clear_pointer(&recording->input, g_bytes_unref);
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
