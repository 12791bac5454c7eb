/*
 * All streams of a recording merged in time order
 *
 * A stream is cut into stretches, each ending at a timestamp or where the CPU
 * may have paused: a Trace On, a wait, the end of a chunk. Between two
 * timestamps, time is spread evenly over the instructions. Next to a pause it
 * is counted from the nearest timestamp, at perf's ten instructions a
 * nanosecond.
 *
 * Without timestamps, whole chunks follow each other as perf recorded them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/sample/timeline.h"
#include "decoder/input/recording.h"

#define GUESSED_PACE 0.1

/* Keeps the arithmetic in range, whatever a damaged timestamp says. */
#define MAX_SPAN (UINT64_C(1) << 52)

/* How far to look for a timestamp, in elements. */
#define MAX_STRETCH 16384

#define TRCCONFIGR_TS (1 << 11)
#define ETMCR_TIMESTAMP (1 << 28)

typedef struct Lane {
    const SlStream *stream;
    size_t next_chunk;
    Reader reader;
    const SlElement *batch; /* what the stretch has not taken of it */
    size_t batch_size;

    GArray *stretch;
    Run rest;        /* of the stretch; its time is that of its start */
    uint64_t passed; /* instructions of the stretch that came before REST */
    uint64_t now;    /* the time at the stretch's end */
    bool anchored;   /* and the CPU has not paused since a timestamp */
    uint64_t key;    /* by which lanes take turns */
} Lane;

struct Timeline {
    SlRecording *recording;
    bool timed;
    Lane *lanes;
    size_t n_lanes;
    Lane **queue; /* those with more to give, the earliest first */
    size_t n_queued;
    bool started;
    Run run;
};

bool recording_is_timed(const SlRecording *recording)
{
    for (size_t i = 0; i < recording->sources->len; i++) {
        const SlSource *source = recording->sources->pdata[i];

        if (source->protocol != SL_PROTOCOL_STM &&
            source->config &
                (source->protocol < SL_PROTOCOL_ETMV4 ? ETMCR_TIMESTAMP
                                                      : TRCCONFIGR_TS)) {
            return true;
        }
    }
    return false;
}

bool recording_has_clock(const SlRecording *recording)
{
    return recording->clock.valid;
}

static bool ends_stretch(const SlElement *element)
{
    if (element->kind == SL_ELEMENT_RANGE) {
        return element->last == SL_INSN_WAIT;
    }
    return element->kind == SL_ELEMENT_TRACE_ON ||
           element->kind == SL_ELEMENT_SYNC_LOST ||
           (element->kind == SL_ELEMENT_TIMESTAMP && element->value);
}

static uint64_t instructions_in(const SlElement *element)
{
    return element->kind == SL_ELEMENT_RANGE ? element->count : 0;
}

/* Returns the number of instructions. */
static uint64_t gather_stretch(Lane *lane)
{
    uint64_t instructions = 0;
    bool ended = false;

    g_array_set_size(lane->stretch, 0);
    while (!ended && lane->batch_size && lane->stretch->len < MAX_STRETCH) {
        size_t n = 0;

        while (!ended && n < lane->batch_size) {
            instructions += instructions_in(&lane->batch[n]);
            ended = ends_stretch(&lane->batch[n++]);
        }
        g_array_append_vals(lane->stretch, lane->batch, n);
        lane->batch += n;
        lane->batch_size -= n;
        if (!lane->batch_size) {
            lane->batch_size = reader_next(&lane->reader, &lane->batch);
        }
    }
    lane->rest.elements = (SlElement *)lane->stretch->data;
    lane->rest.n = lane->stretch->len;
    return instructions;
}

static void time_stretch(const Timeline *timeline, Lane *lane,
                         uint64_t instructions)
{
    Run *run = &lane->rest;
    const SlElement *last = &run->elements[run->n - 1];
    uint64_t guess = MIN(instructions * GUESSED_PACE, UINT64_MAX - lane->now);
    uint64_t start = lane->now, end = start + guess;
    bool anchored = last->kind == SL_ELEMENT_TIMESTAMP && last->value;

    if (anchored) {
        end = last->value;
        if (sl_recording_time(timeline->recording, last->value, &end)) {
            end = MIN(end, run->chunk->end_time);
        }
        end = MAX(end, start);
        start = end - MIN(lane->anchored ? MAX_SPAN : guess, end - start);
    }
    run->time = start;
    run->pace = instructions ? (double)(end - start) / instructions : 0;
    lane->now = end;
    lane->anchored = anchored || (lane->anchored && !ends_stretch(last));
}

static bool begin_chunk(const Timeline *timeline, Lane *lane)
{
    const SlChunk *chunk = &lane->stream->chunks[lane->next_chunk];

    if (!reader_start(&lane->reader, lane->stream, chunk)) {
        return false;
    }
    lane->next_chunk++;
    lane->rest.chunk = chunk;
    lane->batch_size = reader_next(&lane->reader, &lane->batch);
    lane->anchored = false;
    if (recording_has_clock(timeline->recording)) {
        lane->now = MAX(lane->now, chunk->start_time);
    }
    return lane->batch_size;
}

/* False if the stream has ended. */
static bool refill(const Timeline *timeline, Lane *lane)
{
    Run *run = &lane->rest;
    uint64_t instructions;

    if (!lane->batch_size && (lane->next_chunk == lane->stream->n_chunks ||
                              !begin_chunk(timeline, lane))) {
        return false;
    }
    instructions = gather_stretch(lane);
    run->ends_chunk = !lane->batch_size;
    run->ends_stream =
        run->ends_chunk && lane->next_chunk == lane->stream->n_chunks;
    lane->passed = 0;
    if (timeline->timed) {
        time_stretch(timeline, lane, instructions);
    }
    lane->key = timeline->timed ? run->time : run->chunk->end_time;
    return true;
}

/* Move the queue's entry I back to its place. Ties go to the first stream. */
static void sink(Timeline *timeline, size_t i)
{
    Lane **queue = timeline->queue, *lane = queue[i];

    for (; i + 1 < timeline->n_queued &&
           (queue[i + 1]->key < lane->key ||
            (queue[i + 1]->key == lane->key && queue[i + 1] < lane));
         i++) {
        queue[i] = queue[i + 1];
    }
    queue[i] = lane;
}

Timeline *timeline_new(Pass *pass, SlRecording *recording, bool timeless)
{
    Timeline *timeline = g_new0(Timeline, 1);
    const SlStream *streams =
        sl_recording_streams(recording, &timeline->n_lanes);

    timeline->recording = recording;
    timeline->timed = !timeless && recording_is_timed(recording);
    timeline->lanes = g_new0(Lane, timeline->n_lanes);
    timeline->queue = g_new(Lane *, timeline->n_lanes);
    for (size_t i = 0; i < timeline->n_lanes; i++) {
        Lane *lane = &timeline->lanes[i];

        lane->stream = &streams[i];
        lane->rest.lane = i;
        lane->stretch = g_array_new(false, false, sizeof(SlElement));
        reader_init(&lane->reader, pass, recording);
        if (refill(timeline, lane)) {
            timeline->queue[timeline->n_queued++] = lane;
        }
    }
    for (size_t i = timeline->n_queued; i--;) {
        sink(timeline, i);
    }
    return timeline;
}

void timeline_free(Timeline *timeline)
{
    for (size_t i = 0; i < timeline->n_lanes; i++) {
        reader_clear(&timeline->lanes[i].reader);
        g_array_unref(timeline->lanes[i].stretch);
    }
    g_free(timeline->lanes);
    g_free(timeline->queue);
    g_free(timeline);
}

/* Take elements off LANE's stretch up to the time LIMIT, and at least one. */
static void take_run(Lane *lane, uint64_t limit, Run *run)
{
    Run *rest = &lane->rest;
    size_t n = lane->now <= limit ? rest->n : 0;

    *run = *rest;
    run->time = run_time(rest, lane->passed);
    while (n < rest->n && lane->key <= limit) {
        lane->passed += instructions_in(&rest->elements[n++]);
        lane->key = run_time(rest, lane->passed);
    }
    run->n = n;
    rest->elements += n;
    rest->n -= n;
    run->ends_chunk &= !rest->n;
    run->ends_stream &= !rest->n;
}

const Run *timeline_next(Timeline *timeline)
{
    Lane **queue = timeline->queue;

    if (timeline->started && timeline->n_queued) {
        if (queue[0]->rest.n || refill(timeline, queue[0])) {
            sink(timeline, 0);
        } else {
            memmove(queue, queue + 1, --timeline->n_queued * sizeof(*queue));
        }
    }
    timeline->started = true;
    if (!timeline->n_queued) {
        return NULL;
    }
    take_run(queue[0],
             timeline->timed && timeline->n_queued > 1 ? queue[1]->key
                                                       : UINT64_MAX,
             &timeline->run);
    return &timeline->run;
}
