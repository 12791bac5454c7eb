/*
 * The format summary: counts for the whole and for each stream
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>
#include <json-glib/json-glib.h>

#include "decoder/output/report.h"

static const struct {
    const char *key, *label;
    size_t offset;
    bool always;
} fields[] = {
    { "trace_bytes", "Trace bytes", offsetof(Counts, bytes), true },
    { "ranges", "Ranges", offsetof(Counts, ranges), true },
    { "instructions", "Instructions", offsetof(Counts, instructions), true },
    { "exceptions", "Exceptions", offsetof(Counts, exceptions), true },
    { "timestamps", "Timestamps", offsetof(Counts, timestamps) },
    { "messages", "STM messages", offsetof(Counts, messages) },
    { "unknown_path", "On unknown paths", offsetof(Counts, unknown_path) },
    { "missing_code", "Places with no code", offsetof(Counts, missing_code) },
    { "gaps", "Gaps", offsetof(Counts, gaps) },
    { "lost_bytes", "Bytes lost", offsetof(Counts, skipped_bytes) },
    { "errors", "Errors", offsetof(Counts, errors), true },
};

static const char *const protocols[] = {
    [SL_PROTOCOL_ETMV3] = "ETMv3", [SL_PROTOCOL_PTM] = "PTM",
    [SL_PROTOCOL_ETMV4] = "ETMv4", [SL_PROTOCOL_ETE] = "ETE",
    [SL_PROTOCOL_STM] = "STM",
};

typedef struct Row {
    const SlStream *stream;
    const char *protocol;
    const Counts *counts;
} Row;

static uint64_t field(const Counts *counts, size_t i)
{
    return G_STRUCT_MEMBER(uint64_t, counts, fields[i].offset);
}

/* Sources that share a sink share its bytes, which the total counts once. */
static GArray *make_rows(const Report *report, uint64_t *bytes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GArray *rows = array_new(Row);

    *bytes = 0;
    for (size_t i = 0; i < report->n_recordings; i++) {
        size_t n;
        const SlStream *streams =
            sl_recording_streams(report->recordings[i], &n);

        for (size_t j = 0; j < n; j++) {
            const SlStream *s = &streams[j];

            *(Row *)array_add(rows) =
                (Row){ s, protocols[s->chunks[0].source->protocol],
                       g_hash_table_lookup(report->pass.tally.by_stream, s) };
            for (size_t k = 0; k < s->n_chunks; k++) {
                if (g_hash_table_add(seen, (void *)s->chunks[k].data)) {
                    *bytes += s->chunks[k].size;
                }
            }
        }
    }
    return rows;
}

static void set_text(JsonObject *object, const char *key, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    json_object_set_string_member(object, key, valid);
}

static JsonObject *json_counts(const Counts *counts)
{
    JsonObject *object = json_object_new();

    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        json_object_set_int_member(object, fields[i].key, field(counts, i));
    }
    return object;
}

static void write_json(Text *out, const Counts *total, const GArray *rows,
                       char **problems)
{
    g_autoptr(JsonNode) root = json_node_new(JSON_NODE_OBJECT);
    JsonObject *object = json_counts(total);
    JsonArray *streams = json_array_new(), *lines = json_array_new();
    g_autofree char *text = NULL;

    for (size_t i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        JsonObject *stream = json_counts(row->counts);

        set_text(stream, "name", row->stream->name);
        set_text(stream, "protocol", row->protocol);
        json_object_set_int_member(stream, "chunks", row->stream->n_chunks);
        json_array_add_object_element(streams, stream);
    }
    for (char **line = problems; *line; line++) {
        g_autofree char *valid = g_utf8_make_valid(*line, -1);

        json_array_add_string_element(lines, valid);
    }
    json_object_set_array_member(object, "streams", streams);
    json_object_set_array_member(object, "problems", lines);
    json_node_take_object(root, object);
    text = json_to_string(root, true);
    text_printf(out, "%s\n", text);
}

static void write_text(Text *out, const Counts *total, const GArray *rows,
                       char **problems)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (fields[i].always || field(total, i)) {
            text_printf(out, "%-20s %14" PRIu64 "\n", fields[i].label,
                        field(total, i));
        }
    }
    text_printf(out, "\n%-20s %-8s %7s %13s %14s %10s %6s\n", "Stream",
                "Protocol", "Chunks", "Ranges", "Instructions", "Exceptions",
                "Errors");
    for (size_t i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        const Counts *counts = row->counts;

        text_printf(out,
                    "%-20s %-8s %7zu %13" PRIu64 " %14" PRIu64 " %10" PRIu64
                    " %6" PRIu64 "\n",
                    row->stream->name, row->protocol, row->stream->n_chunks,
                    counts->ranges, counts->instructions, counts->exceptions,
                    counts->errors);
    }
    for (char **line = problems; *line; line++) {
        text_printf(out, "%s%s\n", line == problems ? "\n" : "", *line);
    }
}

void format_summary(Report *report)
{
    g_autoptr(GArray) rows = NULL;
    g_auto(GStrv) problems = NULL;
    Counts total;

    for (size_t i = 0; i < report->n_recordings; i++) {
        pass_visit(&report->pass, report->recordings[i], NULL, NULL);
    }
    if (report->pass.error) {
        return;
    }
    total = report->pass.tally.total;
    total.errors = report_errors(report);
    rows = make_rows(report, &total.bytes);
    problems = report_problems(report);
    (report->options->json ? write_json : write_text)(&report->out, &total,
                                                      rows, problems);
}
