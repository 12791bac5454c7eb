/*
 * Recordings: what is common to all kinds of input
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

SlRecording *recording_new(const SlOpenOptions *options)
{
    SlRecording *recording = g_new0(SlRecording, 1);

    recording->sources = g_ptr_array_new_with_free_func(g_free);
    recording->inputs =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    recording->streams = array_new(SlStream);
    recording->records = array_new(SlRecord);
    recording->warnings = g_ptr_array_new_null_terminated(1, g_free, true);
    recording->strings = g_string_chunk_new(4096);
    recording->image = image_new(options);
    return recording;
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
    g_clear_pointer(&recording->switches, g_hash_table_unref);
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
