/*
 * Compare a recording with the reference of the same run.
 *
 * Each CPU is a job of its own: decode its chunks in order, mark where the
 * recording admits that trace is missing, and match the result.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/util.h"
#include "decoder/verify/report.h"

/* What all jobs share, and only read. */
typedef struct Comparison {
    SlRecording *recording;
    const VerifyOptions *options;
    const Reference *reference;
    const Scope *scope;
    GPtrArray *chunks; /* of all CPUs, oldest first */
    bool snapshot, shared_sink;
} Comparison;

typedef struct Job {
    const Comparison *comparison;
    unsigned cpu;
    CodeCheck *code;
    Matcher *matcher;
    uint64_t timestamp; /* the last */
    uint64_t offset;    /* of the last element */
    VerifyResult result;
    GError *error;
} Job;

/* A buffer that wrapped has lost its beginning. */
static bool loses_before(const SlChunk *chunk)
{
    return chunk->framing != SL_FRAMING_NONE &&
           chunk->flags & SL_CHUNK_TRUNCATED;
}

/* TRBE stops when it is full, and perf stops an event that was truncated. */
static bool loses_after(const SlChunk *chunk)
{
    return chunk->flags & (SL_CHUNK_COLLISION | SL_CHUNK_TRUNCATED);
}

static bool same_buffer(const SlChunk *a, const SlChunk *b)
{
    return a->data == b->data && a->size == b->size &&
           a->end_time == b->end_time;
}

static bool is_ours(const Job *job, const SlChunk *chunk)
{
    return job->comparison->options->cpu >= 0 || chunk->cpu == (int)job->cpu;
}

static void add_mark(Job *job, unsigned kind, uint64_t value)
{
    SlElement mark = { .kind = kind, .offset = job->offset, .value = value };

    matcher_add(job->matcher, &mark, 1);
}

/* Whether E goes to the matcher as it is. If not, this does what it means. */
static bool passes(Job *job, const SlChunk *chunk, const SlElement *e)
{
    if (e->kind == SL_ELEMENT_TIMESTAMP && e->value) {
        if (e->value < job->timestamp) {
            return false;
        }
        job->timestamp = e->value;
    } else if (e->kind == SL_ELEMENT_SYNC_LOST) {
        return e->value != SL_LOSS_BARRIER &&
               (e->value != SL_LOSS_CUT_PACKET ||
                !(loses_after(chunk) || job->comparison->snapshot));
    }
    return true;
}

static void add_elements(Job *job, const SlChunk *chunk, const SlElement *list,
                         size_t n)
{
    size_t from = 0;

    for (size_t i = 0; i < n; i++) {
        if (list[i].kind == SL_ELEMENT_RANGE || passes(job, chunk, &list[i])) {
            continue;
        }
        matcher_add(job->matcher, list + from, i - from);
        from = i + 1;
        job->offset = list[i].offset;
        add_mark(job,
                 list[i].kind == SL_ELEMENT_TIMESTAMP ? ELEMENT_TIME_REVERSED
                                                      : ELEMENT_LOSS,
                 list[i].value);
    }
    matcher_add(job->matcher, list + from, n - from);
    job->offset = list[n - 1].offset;
}

static bool match_chunk(Job *job, SlDecoder *decoder, unsigned number)
{
    const SlChunk *chunk = job->comparison->chunks->pdata[number];
    const SlElement *elements;
    size_t n;

    if (!chunk->size) {
        return true;
    }
    if (!sl_decoder_start(decoder, chunk, &job->error)) {
        return false;
    }
    add_mark(job, ELEMENT_CHUNK, number);
    while ((n = sl_decoder_next(decoder, &elements))) {
        add_elements(job, chunk, elements, n);
        if (!matcher_run(job->matcher)) {
            return false;
        }
    }
    return true;
}

static bool match_chunks(Job *job, SlDecoder *decoder)
{
    const Comparison *comparison = job->comparison;
    const GPtrArray *chunks = comparison->chunks;

    for (unsigned first = 0, end; first < chunks->len; first = end) {
        const SlChunk *buffer = chunks->pdata[first];
        /* What a shared sink loses may be any CPU's. */
        bool ours = buffer->framing != SL_FRAMING_NONE || is_ours(job, buffer);

        if (comparison->snapshot || (ours && loses_before(buffer))) {
            add_mark(job, ELEMENT_LOSS, 0);
        }
        for (end = first;
             end < chunks->len && same_buffer(buffer, chunks->pdata[end]);
             end++) {
            const SlChunk *chunk = chunks->pdata[end];

            if (is_ours(job, chunk) && !match_chunk(job, decoder, end)) {
                return false;
            }
        }
        if (comparison->snapshot || (ours && loses_after(buffer))) {
            add_mark(job, ELEMENT_LOSS, 0);
        }
    }
    add_mark(job, ELEMENT_END, 0);
    return matcher_run(job->matcher);
}

static bool supply_code(void *opaque, const SlThread *thread, uint64_t address,
                        uint32_t *opcode, bool found)
{
    Job *job = opaque;

    if (code_has_changed(job->code, thread->space, address, found) &&
        matcher_next_opcode(job->matcher, address, opcode)) {
        return true;
    }
    return found;
}

/* Nothing after a difference is proved, and the difference itself counts. */
static uint64_t count_unproved(Walk walk)
{
    uint64_t count = 0;

    for (; walk.at.kind != STEP_END; walk_advance(&walk, walk.size)) {
        if (walk.duty == DUTY_MUST && walk.size) {
            count += ref_insn_count(&walk.at, walk.size);
        }
    }
    return MAX(count, 1);
}

/* Returns whether trace and reference agree. */
static bool compare_cpu(Job *job, bool allow_changes)
{
    const Comparison *comparison = job->comparison;
    bool bare = comparison->options->owner != VERIFY_PERF;
    g_autoptr(SlDecoder) decoder =
        sl_decoder_new(comparison->recording, comparison->options->engine);
    g_autoptr(CodeCheck) code =
        code_check_new(comparison->reference, bare, allow_changes);
    g_autoptr(Matcher) matcher = matcher_new(comparison->scope, job->cpu, code,
                                             comparison->chunks, bare);
    const Position *reached = matcher_position(matcher);
    VerifyResult *result = &job->result;

    job->code = code;
    job->matcher = matcher;
    job->timestamp = 0;
    if (allow_changes) {
        sl_decoder_set_hook(decoder, supply_code, job);
    }
    if (!match_chunks(job, decoder)) {
        if (job->error || !allow_changes) {
            return false;
        }
        reached = &matcher_difference(matcher)->at;
        result->mismatches = count_unproved(reached->walk);
        result->report = g_string_new(NULL);
        report_difference(result->report, comparison->recording, matcher);
    }
    result->decoded = reached->decoded;
    result->lost = reached->lost;
    result->changed = reached->changed;
    result->exceptions = reached->exceptions;
    return !result->mismatches;
}

/* Changed code is rare and slows the decoder, so first try without it. */
static void run_job(void *data, void *unused)
{
    Job *job = data;

    if (!compare_cpu(job, false) && !job->error) {
        compare_cpu(job, true);
    }
}

static int compare_chunks(const void *a, const void *b)
{
    const SlChunk *x = *(const SlChunk **)a, *y = *(const SlChunk **)b;

    return compare64(x->end_time, y->end_time);
}

static void gather_chunks(Comparison *comparison, VerifyResult *result)
{
    GPtrArray *chunks = comparison->chunks;
    size_t n_streams;
    const SlStream *streams =
        sl_recording_streams(comparison->recording, &n_streams);

    for (size_t i = 0; i < n_streams; i++) {
        for (size_t j = 0; j < streams[i].n_chunks; j++) {
            g_ptr_array_add(chunks, (void *)&streams[i].chunks[j]);
        }
    }
    g_ptr_array_sort(chunks, compare_chunks);

    for (unsigned i = 0; i < chunks->len; i++) {
        const SlChunk *chunk = chunks->pdata[i];

        if (i == 0 || !same_buffer(chunk, chunks->pdata[i - 1])) {
            result->trace_bytes += chunk->size;
            result->fills += loses_before(chunk) || loses_after(chunk);
        }
        comparison->shared_sink |= chunk->framing != SL_FRAMING_NONE;
        comparison->snapshot |= !!(chunk->flags & SL_CHUNK_OVERWRITE);
    }
}

static void add_result(VerifyResult *sum, const VerifyResult *part)
{
    sum->executed += part->decoded + part->lost + part->mismatches;
    sum->decoded += part->decoded;
    sum->lost += part->lost;
    sum->mismatches += part->mismatches;
    sum->changed += part->changed;
    sum->exceptions += part->exceptions;
    if (part->report) {
        sum->report = g_string_append(sum->report ?: g_string_new(NULL),
                                      part->report->str);
    }
}

bool verify_recording(SlRecording *recording, const char *reference_dir,
                      const VerifyOptions *options, VerifyResult *result,
                      GError **error)
{
    g_autoptr(Reference) reference = reference_open(reference_dir, error);
    g_autoptr(Scope) scope =
        reference ? scope_new(recording, reference, options, error) : NULL;
    g_autoptr(GPtrArray) chunks = g_ptr_array_new();
    Comparison comparison = { recording, options, reference, scope, chunks };
    g_autofree Job *jobs = NULL;
    GThreadPool *pool;
    bool ok = true;

    if (!scope) {
        return false;
    }
    gather_chunks(&comparison, result);

    jobs = g_new0(Job, reference->header.n_cpus);
    pool =
        g_thread_pool_new(run_job, NULL, g_get_num_processors(), false, NULL);
    for (unsigned cpu = 0; cpu < reference->header.n_cpus; cpu++) {
        if (options->cpu < 0 || options->cpu == (int)cpu) {
            jobs[cpu] = (Job){ &comparison, cpu };
            g_thread_pool_push(pool, &jobs[cpu], NULL);
        }
    }
    g_thread_pool_free(pool, false, true);

    for (unsigned cpu = 0; cpu < reference->header.n_cpus; cpu++) {
        Job *job = &jobs[cpu];

        if (job->error && ok) {
            g_propagate_error(error, g_steal_pointer(&job->error));
            ok = false;
        }
        add_result(result, &job->result);
        verify_result_clear(&job->result);
        g_clear_error(&job->error);
    }
    if (result->report && comparison.shared_sink &&
        sl_recording_event(recording)->enable_on_exec) {
        g_string_append(result->report,
                        "If trace is missing: Linux can drop a shared sink's "
                        "data, unflagged, when tasks\nstart or stop on two "
                        "CPUs at once. --perf-arg=-a avoids that.\n");
    }
    return ok;
}

void verify_result_clear(VerifyResult *result)
{
    if (result->report) {
        g_string_free(result->report, true);
    }
    *result = (VerifyResult){ 0 };
}
