/*
 * One pass over recordings: chunks read with a tally and with progress
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/sample/pass.h"

#define PROGRESS_STEP (256 << 10)

/* A thread is not worth starting for less. */
#define BYTES_PER_THREAD (64 << 10)

void pass_init(Pass *pass, SlEngine engine)
{
    *pass = (Pass){ .engine = engine, .threads = g_get_num_processors() };
    g_mutex_init(&pass->lock);
    tally_init(&pass->tally);
}

bool pass_finish(Pass *pass, GError **error)
{
    g_mutex_clear(&pass->lock);
    tally_clear(&pass->tally);
    if (pass->error) {
        g_propagate_error(error, pass->error);
    }
    return !pass->error;
}

void pass_expect(Pass *pass, const SlRecording *recording)
{
    size_t n;
    const SlStream *streams = sl_recording_streams(recording, &n);

    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < streams[i].n_chunks; j++) {
            pass->total += streams[i].chunks[j].size;
        }
    }
}

void pass_advance(Pass *pass, uint64_t bytes)
{
    g_mutex_lock(&pass->lock);
    pass->done += bytes;
    if (pass->progress) {
        pass->progress(pass->done, pass->total);
    }
    g_mutex_unlock(&pass->lock);
}

void pass_fail(Pass *pass, GError *error)
{
    if (!g_atomic_pointer_compare_and_exchange(&pass->error, NULL, error)) {
        g_error_free(error);
    }
}

void reader_init(Reader *reader, Pass *pass, SlRecording *recording)
{
    *reader = (Reader){ pass, sl_decoder_new(recording, pass->engine) };
}

static void reader_stop(Reader *reader)
{
    if (reader->active) {
        reader->active = false;
        pass_advance(reader->pass,
                     reader->tally.chunk->size - reader->reported);
        g_mutex_lock(&reader->pass->lock);
        chunk_tally_end(&reader->tally, &reader->pass->tally);
        g_mutex_unlock(&reader->pass->lock);
    }
}

void reader_clear(Reader *reader)
{
    reader_stop(reader);
    sl_decoder_free(reader->decoder);
}

bool reader_start(Reader *reader, const SlStream *stream, const SlChunk *chunk)
{
    GError *error = NULL;

    if (g_atomic_pointer_get(&reader->pass->error)) {
        return false;
    }
    if (!sl_decoder_start(reader->decoder, chunk, &error)) {
        pass_fail(reader->pass, error);
        return false;
    }
    chunk_tally_begin(&reader->tally, stream, chunk);
    reader->active = true;
    reader->reported = 0;
    return true;
}

size_t reader_next(Reader *reader, const SlElement **elements)
{
    size_t n = reader->active && !g_atomic_pointer_get(&reader->pass->error)
                   ? sl_decoder_next(reader->decoder, elements)
                   : 0;
    size_t progress;

    if (!n) {
        reader_stop(reader);
        return 0;
    }
    chunk_tally_count(&reader->tally, *elements, n);
    progress = sl_decoder_progress(reader->decoder);
    if (progress > reader->reported + PROGRESS_STEP) {
        pass_advance(reader->pass, progress - reader->reported);
        reader->reported = progress;
    }
    return n;
}

typedef struct Job {
    const SlStream *stream;
    const SlChunk *chunk;
} Job;

typedef struct Crew {
    Pass *pass;
    SlRecording *recording;
    const Visitor *visitor;
    void *opaque;
    GArray *jobs;
    int next_job;
} Crew;

/* Returns the visitor's state. */
static void *work(void *opaque)
{
    Crew *crew = opaque;
    const Visitor *visitor = crew->visitor;
    void *state = visitor ? visitor->begin(crew->opaque) : NULL;
    const SlElement *elements = NULL;
    Reader reader;
    unsigned i;
    size_t n;

    reader_init(&reader, crew->pass, crew->recording);
    while ((i = g_atomic_int_add(&crew->next_job, 1)) < crew->jobs->len) {
        const Job *job = &g_array_index(crew->jobs, Job, i);

        if (!reader_start(&reader, job->stream, job->chunk)) {
            break;
        }
        do {
            n = reader_next(&reader, &elements);
            if (visitor) {
                visitor->visit(state, elements, n);
            }
        } while (n);
    }
    reader_clear(&reader);
    return state;
}

/* With the small jobs last, the threads finish together. */
static int largest_first(const void *a, const void *b)
{
    return compare64(((const Job *)b)->chunk->size,
                     ((const Job *)a)->chunk->size);
}

void pass_visit(Pass *pass, SlRecording *recording, const Visitor *visitor,
                void *opaque)
{
    g_autoptr(GArray) jobs = array_new(Job);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    Crew crew = { pass, recording, visitor, opaque, jobs };
    size_t n;
    const SlStream *streams = sl_recording_streams(recording, &n);
    void *state;

    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < streams[i].n_chunks; j++) {
            *(Job *)array_add(jobs) =
                (Job){ &streams[i], &streams[i].chunks[j] };
        }
    }
    g_array_sort(jobs, largest_first);
    n = MIN(MIN(pass->threads, jobs->len), 1 + pass->total / BYTES_PER_THREAD);
    for (size_t i = 1; i < n; i++) {
        g_ptr_array_add(threads, g_thread_new("decode", work, &crew));
    }
    for (size_t i = 0; i <= threads->len; i++) {
        state = i ? g_thread_join(threads->pdata[i - 1]) : work(&crew);
        if (visitor) {
            visitor->end(opaque, state);
        }
    }
}
