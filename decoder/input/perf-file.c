/*
 * The container of perf.data: its header, its events and their sample IDs
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <linux/perf_event.h>
#include <zstd.h>

#include "decoder/input/perf-file.h"

#define MAGIC "PERFILE2"
#define PIPE_HEADER_SIZE 16
#define FILE_HEADER_SIZE 104
#define EVENT_HEADER_SIZE 8
#define SECTION_SIZE 16

/* Offsets in the file header. */
enum {
    HEADER_SIZE = 8,
    HEADER_ATTR_SIZE = 16,
    HEADER_ATTRS = 24,
    HEADER_DATA = 40,
    HEADER_FEATURES = 72,
};

#define FEATURE_BUILD_ID 2
#define FEATURE_HOSTNAME 3

/* In perf_event_attr, the word of flags follows read_format. */
#define ATTR_FLAGS 40
#define ATTR_INHERIT (1 << 1)
#define ATTR_EXCLUDE_USER (1 << 4)
#define ATTR_EXCLUDE_KERNEL (1 << 5)
#define ATTR_EXCLUDE_HV (1 << 6)
#define ATTR_ENABLE_ON_EXEC (1 << 12)
#define ATTR_SAMPLE_ID_ALL (1 << 18)

typedef struct Span {
    const uint8_t *data;
    size_t size;
} Span;

typedef struct PerfFile {
    SlRecording *recording;
    Span whole;
    PerfEventFunc *func;
    void *opaque;
    uint64_t n_events;

    size_t n_attrs;
    uint64_t first_layout; /* the sample_type bits that make a sample ID */
    GHashTable *layouts;   /* from an event's ID to the same */

    ZSTD_DStream *zstd;
    GByteArray *unpacked; /* the start of an event whose rest is to come */
} PerfFile;

bool perf_data_recognise(GBytes *data)
{
    size_t size;
    const void *bytes = g_bytes_get_data(data, &size);

    return size >= strlen(MAGIC) && !memcmp(bytes, MAGIC, strlen(MAGIC));
}

/* The section that FIELD describes, or as much as the file holds of it. */
static Span section(const PerfFile *file, const uint8_t *field, bool *whole)
{
    uint64_t offset = MIN(load64(field), file->whole.size);
    uint64_t size = MIN(load64(field + 8), file->whole.size - offset);

    *whole = size == load64(field + 8);
    return (Span){ file->whole.data + offset, size };
}

static void add_attr(PerfFile *file, const uint8_t *attr, size_t size, Span ids)
{
    uint64_t layout =
        load64(attr + offsetof(struct perf_event_attr, sample_type)) &
        (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
         PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER);
    uint64_t flags = load64(attr + ATTR_FLAGS);

    if (!(flags & ATTR_SAMPLE_ID_ALL)) {
        layout = 0;
    }
    /* perf moves the cs_etm event to the front. */
    if (!file->n_attrs++) {
        file->recording->event = (SlEvent){
            .config = load64(attr + offsetof(struct perf_event_attr, config)),
            .config2 =
                size >= PERF_ATTR_SIZE_VER1
                    ? load64(attr + offsetof(struct perf_event_attr, config2))
                    : 0,
            .exclude_user = flags & ATTR_EXCLUDE_USER,
            .exclude_kernel = flags & ATTR_EXCLUDE_KERNEL,
            .exclude_hv = flags & ATTR_EXCLUDE_HV,
            .inherit = flags & ATTR_INHERIT,
            .enable_on_exec = flags & ATTR_ENABLE_ON_EXEC,
        };
        file->first_layout = layout;
    }
    for (size_t i = 0; layout != file->first_layout && i + 8 <= ids.size;
         i += 8) {
        g_hash_table_insert(file->layouts,
                            GSIZE_TO_POINTER(load64(ids.data + i)),
                            GSIZE_TO_POINTER(layout));
    }
}

/* Events whose layouts differ end with PERF_SAMPLE_IDENTIFIER. */
static uint64_t layout_of(const PerfFile *file, const PerfEvent *event)
{
    void *layout;

    if (file->first_layout & PERF_SAMPLE_IDENTIFIER && event->size >= 8 &&
        g_hash_table_lookup_extended(
            file->layouts,
            GSIZE_TO_POINTER(load64(event->body + event->size - 8)), NULL,
            &layout)) {
        return GPOINTER_TO_SIZE(layout);
    }
    return file->first_layout;
}

static void take_sample_id(const PerfFile *file, PerfEvent *event)
{
    uint64_t layout = layout_of(file, event);
    size_t size = 8 * __builtin_popcountll(layout);
    const uint8_t *p;

    if (size > event->size) {
        return;
    }
    event->size -= size;
    p = event->body + event->size;
    if (layout & PERF_SAMPLE_TID) {
        event->pid = load32(p);
        event->tid = load32(p + 4);
        p += 8;
    }
    if (layout & PERF_SAMPLE_TIME) {
        event->time = load64(p);
        event->has_time = true;
        p += 8;
    }
    p += layout & PERF_SAMPLE_ID ? 8 : 0;
    p += layout & PERF_SAMPLE_STREAM_ID ? 8 : 0;
    if (layout & PERF_SAMPLE_CPU) {
        event->cpu = load32(p);
    }
}

/* Take one event off SPAN. False if it does not start with a whole one. */
static bool take_event(PerfFile *file, Span *span, PerfEvent *event)
{
    size_t size = span->size >= EVENT_HEADER_SIZE ? load16(span->data + 6) : 0;

    if (size < EVENT_HEADER_SIZE || size > span->size) {
        return false;
    }
    *event = (PerfEvent){
        .type = load32(span->data),
        .misc = load16(span->data + 4),
        .body = span->data + EVENT_HEADER_SIZE,
        .size = size - EVENT_HEADER_SIZE,
        .pid = -1,
        .tid = -1,
        .cpu = -1,
        .time = ++file->n_events,
    };
    if (event->type && event->type < PERF_USER_HEADER_ATTR) {
        take_sample_id(file, event);
    }
    span->data += size;
    span->size -= size;
    return true;
}

/* Take SIZE bytes off SPAN as EVENT's payload. False if they run short. */
static bool take_payload(Span *span, PerfEvent *event, uint64_t size)
{
    event->payload = span->data;
    event->payload_size = MIN(size, span->size);
    span->data += event->payload_size;
    span->size -= event->payload_size;
    return event->payload_size == size;
}

/* One zstd stream runs through all the records, and events straddle them. */
static bool walk_compressed(PerfFile *file, const PerfEvent *record,
                            GError **error)
{
    ZSTD_inBuffer in = { record->body, record->size };
    uint8_t block[16 << 10];
    ZSTD_outBuffer out;

    if (record->type == PERF_USER_COMPRESSED2 && record->size >= 8) {
        in.src = record->body + 8;
        in.size = MIN(load64(record->body), record->size - 8);
    }
    file->zstd = file->zstd ? file->zstd : ZSTD_createDStream();
    do {
        size_t status;
        PerfEvent event;
        Span span;

        out = (ZSTD_outBuffer){ block, sizeof(block) };
        status = ZSTD_decompressStream(file->zstd, &out, &in);
        if (ZSTD_isError(status) || file->unpacked->len > G_MAXUINT16) {
            return fail(error, "its compressed records are damaged");
        }
        g_byte_array_append(file->unpacked, block, out.pos);
        span = (Span){ file->unpacked->data, file->unpacked->len };
        while (take_event(file, &span, &event)) {
            if (event.type < PERF_USER_HEADER_ATTR &&
                !file->func(file->opaque, &event, error)) {
                return false;
            }
        }
        g_byte_array_remove_range(file->unpacked, 0,
                                  file->unpacked->len - span.size);
    } while (in.pos < in.size || out.pos == out.size);
    return true;
}

static void add_piped_attr(PerfFile *file, const PerfEvent *event)
{
    size_t size = event->size >= 8 ? load32(event->body + 4) : 0;

    if (size >= PERF_ATTR_SIZE_VER0 && size <= event->size) {
        add_attr(file, event->body, size,
                 (Span){ event->body + size, event->size - size });
    }
}

/* A string feature has a length, and then its padded text. */
static void set_hostname(PerfFile *file, Span string)
{
    Search *search = &file->recording->image->search;

    if (string.size > 4 && !search->hostname) {
        search->hostname = g_strndup((const char *)string.data + 4,
                                     MIN(string.size - 4, HOST_NAME_MAX));
    }
}

/* *COMPLETE is cleared if SPAN does not end with a whole event. */
static bool walk_events(PerfFile *file, Span span, bool *complete,
                        GError **error)
{
    PerfEvent event;

    while (take_event(file, &span, &event)) {
        bool ok;

        if (event.type == PERF_USER_AUXTRACE && event.size >= 8) {
            *complete &= take_payload(&span, &event, load64(event.body));
        } else if (event.type == PERF_USER_HEADER_TRACING_DATA &&
                   event.size >= 4) {
            *complete &= take_payload(&span, &event, load32(event.body));
        } else if (event.type == PERF_USER_HEADER_ATTR) {
            add_piped_attr(file, &event);
        } else if (event.type == PERF_USER_HEADER_FEATURE && event.size >= 8 &&
                   load64(event.body) == FEATURE_HOSTNAME) {
            set_hostname(file, (Span){ event.body + 8, event.size - 8 });
        }
        ok = event.type == PERF_USER_COMPRESSED ||
                     event.type == PERF_USER_COMPRESSED2
                 ? walk_compressed(file, &event, error)
                 : file->func(file->opaque, &event, error);
        if (!ok) {
            return false;
        }
    }
    if (span.size || !*complete) {
        *complete = false;
        recording_warn(file->recording,
                       "the file is truncated or damaged at byte %zu; what "
                       "comes before it was read",
                       (size_t)(span.data - file->whole.data));
    }
    return true;
}

/* A table of sections follows the data, one for each feature in the header. */
static Span feature(const PerfFile *file, Span table, unsigned id,
                    bool *complete)
{
    uint64_t present = load64(file->whole.data + HEADER_FEATURES);
    size_t at = SECTION_SIZE * __builtin_popcountll(bit_field(present, 0, id));

    if (!bit_field(present, id, 1)) {
        return (Span){ 0 };
    }
    *complete = *complete && table.size >= at + SECTION_SIZE;
    return *complete ? section(file, table.data + at, complete) : (Span){ 0 };
}

static bool walk_trailer(PerfFile *file, const uint8_t *start, GError **error)
{
    Span table = { start, file->whole.data + file->whole.size - start };
    bool complete = true;
    Span build_ids = feature(file, table, FEATURE_BUILD_ID, &complete);
    PerfEvent event;

    set_hostname(file, feature(file, table, FEATURE_HOSTNAME, &complete));
    if (!complete) {
        recording_warn(file->recording,
                       "the file is truncated after its trace, "
                       "where it says which files ran");
    }
    while (take_event(file, &build_ids, &event)) {
        event.type = PERF_USER_HEADER_BUILD_ID;
        if (!file->func(file->opaque, &event, error)) {
            return false;
        }
    }
    return true;
}

static bool walk_file(PerfFile *file, GError **error)
{
    const uint8_t *header = file->whole.data;
    uint64_t stride = load64(header + HEADER_ATTR_SIZE);
    bool complete;
    Span attrs = section(file, header + HEADER_ATTRS, &complete);
    Span data;

    if (!complete || stride < PERF_ATTR_SIZE_VER0 + SECTION_SIZE) {
        return fail(error, "the file is truncated or damaged in its header");
    }
    for (size_t i = 0; i < attrs.size / stride; i++) {
        const uint8_t *attr = attrs.data + i * stride;

        add_attr(file, attr, stride - SECTION_SIZE,
                 section(file, attr + stride - SECTION_SIZE, &complete));
    }
    data = section(file, header + HEADER_DATA, &complete);
    if (!load64(header + HEADER_DATA + 8)) {
        /* perf record fills in the size last, so it did not finish. */
        data.size = header + file->whole.size - data.data;
        complete = false;
    }
    return walk_events(file, data, &complete, error) &&
           (!complete || walk_trailer(file, data.data + data.size, error));
}

bool perf_file_walk(SlRecording *recording, GBytes *data, PerfEventFunc *func,
                    void *opaque, GError **error)
{
    g_autoptr(GHashTable) layouts = g_hash_table_new(NULL, NULL);
    g_autoptr(GByteArray) unpacked = g_byte_array_sized_new(1);
    PerfFile file = {
        .recording = recording,
        .func = func,
        .opaque = opaque,
        .layouts = layouts,
        .unpacked = unpacked,
    };
    Span *whole = &file.whole;
    bool complete = true, ok;

    whole->data = g_bytes_get_data(data, &whole->size);
    if (whole->size >= PIPE_HEADER_SIZE &&
        load64(whole->data + HEADER_SIZE) == PIPE_HEADER_SIZE) {
        Span events = { whole->data + PIPE_HEADER_SIZE,
                        whole->size - PIPE_HEADER_SIZE };

        ok = walk_events(&file, events, &complete, error);
    } else if (whole->size >= FILE_HEADER_SIZE) {
        ok = walk_file(&file, error);
    } else {
        ok = fail(error, "the file is truncated in its header");
    }
    ZSTD_freeDStream(file.zstd);
    return ok;
}
