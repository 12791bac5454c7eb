/*
 * The CoreSight part of perf.data: trace units, and AUX data cut into chunks
 *
 * perf copies each AUX buffer to the file in pieces that mean nothing. The
 * kernel's AUX records say where a run of trace begins and ends within them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <linux/perf_event.h>

#include "decoder/input/frames.h"
#include "decoder/input/perf-aux.h"

#define AUXTRACE_CS_ETM 3
#define MAGIC_ETMV3 UINT64_C(0x3030303030303030)
#define MAGIC_ETMV4 UINT64_C(0x4040404040404040)
#define MAGIC_ETE UINT64_C(0x5050505050505050)
#define NEWEST_HEADER 2

#define TRCCONFIGR_CID (1 << 6)
#define TRCCONFIGR_VMID (1 << 7 | 1 << 15)
#define ETMCR_CONTEXT_ID (3 << 14)
#define TS_SOURCE_VIRTUAL 1

#define CHUNK_FLAGS 0xff
#define NO_SINK UINT64_MAX

/* A stretch of an AUX buffer that is in the file. */
typedef struct Piece {
    uint64_t offset;
    const uint8_t *data;
    size_t size;
} Piece;

/* An AUX record. Its chunk has no source or data yet. */
typedef struct Run {
    SlChunk chunk;
    bool raw;
} Run;

typedef struct Unit {
    SlSource *source;
    uint64_t sink;    /* trace IDs are unique only among a sink's units */
    bool announced;   /* a hardware-ID record gave its trace ID */
    uint64_t resumed; /* when the traced task last came onto its CPU */
} Unit;

struct PerfAux {
    SlRecording *recording;
    GArray *units;      /* Unit */
    GHashTable *by_cpu; /* index in UNITS, plus 1 */
    GArray *runs;       /* Run */
    GTree *pieces;      /* by CPU or thread: a GArray of Piece, in order */
    GTree *streams;     /* by CPU or thread: a GArray of SlChunk */
    bool per_thread, virtual_timestamps, has_times;
};

static GArray *array_at(GTree *tree, int key, size_t element_size)
{
    GArray *array = g_tree_lookup(tree, GINT_TO_POINTER(key));

    if (!array) {
        array = g_array_new(false, true, element_size);
        g_tree_insert(tree, GINT_TO_POINTER(key), array);
    }
    return array;
}

PerfAux *perf_aux_new(SlRecording *recording)
{
    PerfAux *aux = g_new0(PerfAux, 1);

    aux->recording = recording;
    aux->units = array_new(Unit);
    aux->by_cpu = g_hash_table_new(NULL, NULL);
    aux->runs = array_new(Run);
    aux->pieces = g_tree_new_full(tree_compare_numbers, NULL, NULL,
                                  (GDestroyNotify)g_array_unref);
    aux->streams = g_tree_new_full(tree_compare_numbers, NULL, NULL, NULL);
    aux->virtual_timestamps = true;
    return aux;
}

void perf_aux_free(PerfAux *aux)
{
    g_array_unref(aux->units);
    g_hash_table_unref(aux->by_cpu);
    g_array_unref(aux->runs);
    g_tree_unref(aux->pieces);
    g_tree_unref(aux->streams);
    g_free(aux);
}

static Unit *unit_of(const PerfAux *aux, int cpu)
{
    size_t n = GPOINTER_TO_SIZE(
        g_hash_table_lookup(aux->by_cpu, GINT_TO_POINTER(cpu)));

    return n ? &g_array_index(aux->units, Unit, n - 1) : NULL;
}

/* PARAMS has the registers in the order of tools/perf/util/cs-etm.h. */
static void add_unit(PerfAux *aux, uint64_t magic, int cpu,
                     const uint64_t *params)
{
    SlSource *source = recording_add_source(aux->recording);
    TidField *tid_field = &aux->recording->tid_field;

    source->name = recording_string(aux->recording, "cpu%d", cpu);
    source->cpu = cpu;
    source->config = params[0];
    source->trace_id = params[1] & 0x7f;
    if (magic == MAGIC_ETMV3) {
        source->etmccer = params[2];
        source->etmidr = params[3];
        source->protocol = bit_field(source->etmidr, 8, 4) == 3
                               ? SL_PROTOCOL_PTM
                               : SL_PROTOCOL_ETMV3;
        *tid_field =
            source->config & ETMCR_CONTEXT_ID ? TID_IN_CONTEXT_ID : TID_NOWHERE;
        aux->virtual_timestamps = false;
    } else {
        bool ete = magic == MAGIC_ETE;

        source->protocol = ete ? SL_PROTOCOL_ETE : SL_PROTOCOL_ETMV4;
        source->idr0 = params[2];
        source->idr1 = params[3];
        source->idr2 = params[4];
        source->idr8 = params[5];
        source->devarch = ete ? params[7] : 0;
        *tid_field = source->config & TRCCONFIGR_VMID  ? TID_IN_VMID
                     : source->config & TRCCONFIGR_CID ? TID_IN_CONTEXT_ID
                                                       : TID_NOWHERE;
        aux->virtual_timestamps &= params[ete ? 8 : 7] == TS_SOURCE_VIRTUAL;
    }
    *(Unit *)array_add(aux->units) = (Unit){ source, NO_SINK };
    g_hash_table_insert(aux->by_cpu, GINT_TO_POINTER(cpu),
                        GSIZE_TO_POINTER(aux->units->len));
}

static bool read_info(PerfAux *aux, const PerfEvent *event, GError **error)
{
    const uint8_t *p = event->body + 32, *end = event->body + event->size;
    uint64_t version;

    if (event->size < 32 || load32(event->body) != AUXTRACE_CS_ETM) {
        return fail(error, "its AUX data is not CoreSight trace, but that of "
                           "SPE, Intel PT or the like");
    }
    version = load64(event->body + 8);
    if (version > NEWEST_HEADER) {
        return fail(error,
                    "its CoreSight header has version %" G_GUINT64_FORMAT
                    ", and the newest known is %d",
                    version, NEWEST_HEADER);
    }
    for (uint32_t left = load32(event->body + 16); left; left--) {
        uint64_t params[9] = { 0 };
        uint64_t magic = end - p >= 24 ? load64(p) : 0;
        const uint8_t *first = p + (version ? 24 : 16);
        uint64_t n = magic == MAGIC_ETMV3 ? 4 : 7;

        if (magic != MAGIC_ETMV3 && magic != MAGIC_ETMV4 &&
            magic != MAGIC_ETE) {
            return fail(error, "its CoreSight header describes a trace unit of "
                               "an unknown kind");
        }
        n = version ? load64(p + 16) : n;
        if (n > (uint64_t)(end - first) / 8) {
            return fail(error, "its CoreSight header is cut short");
        }
        for (size_t i = 0; i < MIN(n, G_N_ELEMENTS(params)); i++) {
            params[i] = load64(first + 8 * i);
        }
        add_unit(aux, magic, load32(p + 8), params);
        p = first + 8 * n;
    }
    return true;
}

static bool read_hardware_id(PerfAux *aux, const PerfEvent *event,
                             GError **error)
{
    uint64_t id = load64(event->body);
    Unit *unit = unit_of(aux, event->cpu);

    if (bit_field(id, 60, 4)) {
        return fail(error,
                    "its trace IDs are in records of an unknown version");
    }
    if (unit) {
        unit->source->trace_id = id & 0x7f;
        unit->sink = bit_field(id, 56, 4) ? bit_field(id, 8, 32) : NO_SINK;
        unit->announced = true;
    }
    return true;
}

static void read_piece(PerfAux *aux, const PerfEvent *event)
{
    int tid = load32(event->body + 28), cpu = load32(event->body + 32);
    Piece piece = { load64(event->body + 8), event->payload,
                    event->payload_size };

    aux->per_thread = cpu == -1;
    g_array_append_val(
        array_at(aux->pieces, aux->per_thread ? tid : cpu, sizeof(Piece)),
        piece);
}

static void read_run(PerfAux *aux, const PerfEvent *event)
{
    uint64_t offset = load64(event->body), size = load64(event->body + 8);
    uint64_t flags = load64(event->body + 16);
    const Unit *unit = unit_of(aux, event->cpu);
    Run *run = array_add(aux->runs);

    run->raw = flags & PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW;
    run->chunk = (SlChunk){
        .size = size,
        .flags = flags & CHUNK_FLAGS,
        /* In snapshot mode the record has the offset of the end. */
        .aux_offset = flags & PERF_AUX_FLAG_OVERWRITE ? offset - size : offset,
        .cpu = event->cpu,
        .pid = event->pid,
        .tid = event->tid,
        .start_time = run->raw && unit ? MIN(unit->resumed, event->time) : 0,
        .end_time = event->time,
    };
    aux->has_times = event->has_time;
}

bool perf_aux_event(PerfAux *aux, const PerfEvent *event, GError **error)
{
    Unit *unit;

    if (event->type == PERF_USER_AUXTRACE_INFO) {
        return read_info(aux, event, error);
    }
    if (event->type == PERF_RECORD_AUX_OUTPUT_HW_ID && event->size >= 8) {
        return read_hardware_id(aux, event, error);
    }
    if (event->type == PERF_USER_AUXTRACE && event->size >= 40) {
        read_piece(aux, event);
    } else if (event->type == PERF_RECORD_AUX && event->size >= 24) {
        read_run(aux, event);
    } else if (event->type == PERF_RECORD_SWITCH &&
               !(event->misc & PERF_RECORD_MISC_SWITCH_OUT) &&
               (unit = unit_of(aux, event->cpu))) {
        unit->resumed = event->time;
    }
    return true;
}

/* Point CHUNK at as much of its data as the file holds. */
static void find_data(const GArray *pieces, SlChunk *chunk)
{
    uint64_t start = chunk->aux_offset, end = start + chunk->size;
    /* Pieces overlap by their padding, so take the last that starts in time. */
    size_t n =
        pieces ? array_count_below(pieces, offsetof(Piece, offset), end) : 0;
    const Piece *piece;

    chunk->missing = chunk->size;
    chunk->size = 0;
    if (!n) {
        return;
    }
    piece = &g_array_index(pieces, Piece, n - 1);
    start = MAX(start, piece->offset) - piece->offset;
    end = MIN(end - piece->offset, piece->size);
    if (start < end) {
        chunk->data = piece->data + start;
        chunk->size = end - start;
        chunk->missing -= chunk->size;
    }
}

static void add_chunk(PerfAux *aux, SlChunk chunk, const Unit *unit)
{
    chunk.source = unit->source;
    chunk.cpu = unit->source->cpu;
    g_array_append_val(array_at(aux->streams,
                                aux->per_thread ? chunk.tid : chunk.cpu,
                                sizeof(SlChunk)),
                       chunk);
}

/* The unit that sends as ID to the sink of OWNER. */
static const Unit *sender(const PerfAux *aux, const Unit *owner, uint8_t id)
{
    if (owner->source->trace_id == id) {
        return owner;
    }
    for (size_t i = 0; i < aux->units->len; i++) {
        const Unit *unit = &g_array_index(aux->units, Unit, i);

        if (unit->source->trace_id == id && unit->sink == owner->sink &&
            unit->announced == owner->announced) {
            return unit;
        }
    }
    return NULL;
}

static void add_run(PerfAux *aux, const Run *run)
{
    const Unit *owner = unit_of(aux, run->chunk.cpu);
    bool found[N_TRACE_IDS] = { false };
    SlChunk chunk = run->chunk;
    bool added = false;

    owner = owner ? owner : &g_array_index(aux->units, Unit, 0);
    if (!run->raw && chunk.size) {
        chunk.framing = SL_FRAMING_MEMORY;
        frames_find_ids(&chunk, found);
    }
    for (size_t id = 1; id < N_TRACE_IDS; id++) {
        const Unit *unit = found[id] ? sender(aux, owner, id) : NULL;

        if (unit) {
            add_chunk(aux, chunk, unit);
            added = true;
        }
    }
    if (!added) {
        add_chunk(aux, chunk, owner);
    }
}

/* Without AUX records, as from the first perfs, each piece is a run. */
static gboolean add_pieces(void *key, void *value, void *opaque)
{
    PerfAux *aux = opaque;
    const GArray *pieces = value;

    for (size_t i = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        SlChunk chunk = {
            .data = piece->data,
            .size = piece->size,
            .aux_offset = piece->offset,
            .cpu = aux->per_thread ? -1 : GPOINTER_TO_INT(key),
            .pid = -1,
            .tid = aux->per_thread ? GPOINTER_TO_INT(key) : -1,
            .end_time = UINT64_MAX,
        };

        add_run(aux, &(Run){ chunk });
    }
    return false;
}

static int compare_chunks(const void *a, const void *b)
{
    return compare64(((const SlChunk *)a)->end_time,
                     ((const SlChunk *)b)->end_time);
}

static gboolean add_stream(void *key, void *value, void *opaque)
{
    PerfAux *aux = opaque;
    int id = GPOINTER_TO_INT(key);
    GArray *array = value;
    SlChunk *chunks = (SlChunk *)array->data;

    /* A shared sink spreads one CPU's trace over the buffers of all. */
    g_array_sort(array, compare_chunks);
    for (size_t i = 1; i < array->len; i++) {
        if (chunks[i - 1].end_time != UINT64_MAX) {
            chunks[i].start_time =
                MAX(chunks[i].start_time, chunks[i - 1].end_time);
        }
    }
    recording_add_stream(aux->recording,
                         recording_string(aux->recording, "%s%d",
                                          aux->per_thread ? "tid" : "cpu", id),
                         aux->per_thread ? -1 : id, aux->per_thread ? id : -1,
                         array);
    return false;
}

bool perf_aux_finish(PerfAux *aux, GError **error)
{
    if (!aux->units->len) {
        const char *damage = sl_recording_warnings(aux->recording)[0];

        return damage ? fail(error, "the file is truncated before its trace")
                      : fail(error, "it holds no CoreSight trace; record with "
                                    "-e cs_etm//");
    }
    if (!g_tree_nnodes(aux->pieces) && aux->runs->len &&
        g_array_index(aux->runs, Run, 0).chunk.flags & SL_CHUNK_OVERWRITE) {
        return fail(error, "no snapshot was taken; send perf record -S a "
                           "SIGUSR2, or use -Se");
    }
    aux->recording->clock.valid &= aux->virtual_timestamps && aux->has_times;
    for (size_t i = 0; i < aux->runs->len; i++) {
        Run *run = &g_array_index(aux->runs, Run, i);
        int key = aux->per_thread ? run->chunk.tid : run->chunk.cpu;

        find_data(g_tree_lookup(aux->pieces, GINT_TO_POINTER(key)),
                  &run->chunk);
        add_run(aux, run);
    }
    if (!aux->runs->len) {
        g_tree_foreach(aux->pieces, add_pieces, aux);
    }
    g_tree_foreach(aux->streams, add_stream, aux);
    return true;
}
