/*
 * The format snapshot: a directory for trc_pkt_lister and Arm's debugger
 *
 * All sources go into one formatted buffer, since readers take one at a time.
 * A snapshot has a single address space, which gets all the code that ran.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "decoder/engine/engine.h"
#include "decoder/input/device.h"
#include "decoder/output/report.h"
#include "protocol/formatter.h"

#define MAX_SOURCES 0x6f
#define STMTCSR_TRACE_ID (0x7f << 16)
#define SLICE 4096

typedef struct Dump {
    uint64_t start, last;
    const uint8_t *code;
} Dump;

typedef struct Export {
    Report *report;
    GPtrArray *sources; /* a source's trace ID is its index, plus 1 */
    GArray *dumps;      /* in order, without overlap */
    const SlSpace *space;
    Region known; /* of SPACE, and in DUMPS already */
    bool conflict;
    Formatter formatter;
} Export;

static void fail_in(Export *export, const char *why)
{
    pass_fail(&export->report->pass,
              g_error_new(SL_ERROR, 0, "cannot write a snapshot in %s: %s",
                          export->report->options->output, why));
}

static void save(Export *export, const char *name, const void *data,
                 size_t size)
{
    g_autofree char *path =
        g_build_filename(export->report->options->output, name, NULL);
    GError *error = NULL;

    if (!g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE,
                                  0666, &error)) {
        pass_fail(&export->report->pass, error);
    }
}

static const uint8_t *code_at(const Dump *dump, uint64_t address)
{
    return dump->code + (address - dump->start);
}

/* Only where both have code. */
static bool dumps_differ(const Dump *a, const Dump *b)
{
    uint64_t start = MAX(a->start, b->start), last = MIN(a->last, b->last);

    return code_at(a, start) != code_at(b, start) &&
           memcmp(code_at(a, start), code_at(b, start), last - start + 1) != 0;
}

static void note_code(Export *export, uint64_t address)
{
    Region *region = &export->known;
    const Dump *dumps = (const Dump *)export->dumps->data;
    size_t i = array_count_below(export->dumps, offsetof(Dump, last), address);
    Dump dump;

    space_region(export->space, address, region);
    if (!region->code) {
        return;
    }
    dump = (Dump){ region->start, region->last, region->code };
    if (i < export->dumps->len && dumps[i].start <= address) {
        export->conflict = export->conflict || dumps_differ(&dump, &dumps[i]);
        region->start = MAX(region->start, dumps[i].start);
        region->last = MIN(region->last, dumps[i].last);
        return;
    }
    region->start = MAX(region->start, i ? dumps[i - 1].last + 1 : 0);
    region->last = MIN(region->last, i < export->dumps->len ? dumps[i].start - 1
                                                            : UINT64_MAX);
    dump = (Dump){ region->start, region->last, code_at(&dump, region->start) };
    g_array_insert_val(export->dumps, i, dump);
}

/* Returns the offset of the packet that the chunk's end cuts, if any. */
static uint64_t survey_chunk(Export *export, Reader *reader)
{
    uint64_t end = UINT64_MAX;
    const SlElement *elements;
    size_t n;

    while ((n = reader_next(reader, &elements))) {
        for (const SlElement *e = elements; e < elements + n; e++) {
            if (e->kind == SL_ELEMENT_THREAD) {
                export->space = e->thread->space;
                export->known = (Region){ .start = 1 };
            } else if (e->kind == SL_ELEMENT_RANGE &&
                       (e->range.start < export->known.start ||
                        e->range.start > export->known.last)) {
                note_code(export, e->range.start);
            } else if (e->kind == SL_ELEMENT_SYNC_LOST) {
                end = e->value == SL_LOSS_CUT_PACKET ? e->offset : end;
            } else if (e->kind == SL_ELEMENT_SYNC) {
                end = UINT64_MAX;
            }
        }
    }
    return end;
}

/* From an A-sync up to END, so that one chunk can follow another. */
static void copy_chunk(Export *export, const SlChunk *chunk, uint8_t id,
                       uint64_t end)
{
    g_autofree Window *window = g_new(Window, 1);
    Text *out = &export->report->out;
    uint64_t skipped;

    window_start(window, chunk);
    do {
        bool synced = window_seek_sync(window, &skipped);

        while (synced && window_offset(window, window->next) < end &&
               (window->next < window->end || window_refill(window))) {
            size_t size = MIN((size_t)MIN(window->end - window->next, SLICE),
                              end - window_offset(window, window->next));
            char *frames = text_reserve(out, FORMATTER_BOUND(SLICE));

            text_commit(out, frames + formatter_put(&export->formatter, id,
                                                    window->next, size,
                                                    (uint8_t *)frames));
            window->next += size;
        }
    } while (window_pass_barrier(window));
}

static void write_trace(Export *export)
{
    Report *report = export->report;
    size_t n;
    const SlStream *streams = sl_recording_streams(report->recording, &n);
    char *frames;
    Reader reader;

    reader_init(&reader, &report->pass, report->recording);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < streams[i].n_chunks; j++) {
            const SlChunk *chunk = &streams[i].chunks[j];
            unsigned index = export->sources->len;

            if (!g_ptr_array_find(export->sources, chunk->source, &index)) {
                g_ptr_array_add(export->sources, (void *)chunk->source);
            }
            if (index >= MAX_SOURCES) {
                fail_in(export, "it has more sources than there are trace IDs");
            }
            if (reader_start(&reader, &streams[i], chunk)) {
                copy_chunk(export, chunk, index + 1,
                           survey_chunk(export, &reader));
            }
        }
    }
    reader_clear(&reader);
    frames = text_reserve(&report->out, FORMATTER_BOUND(0));
    text_commit(&report->out,
                frames + formatter_pad(&export->formatter, (uint8_t *)frames));
    text_flush(&report->out);
}

/*
 * Returns the sections that describe them. trc_pkt_lister wants an even length
 * and a file for each, so a library that many processes ran gets many links.
 */
static char *write_code(Export *export)
{
    g_autoptr(GHashTable) saved =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GString *sections = g_string_new(NULL);

    for (size_t i = 0; i < export->dumps->len; i++) {
        const Dump *dump = &g_array_index(export->dumps, Dump, i);
        uint64_t size = (dump->last - dump->start + 1) & ~UINT64_C(1);
        g_autofree char *name = g_strdup_printf("code%zu.bin", i + 1);
        char *path =
            g_build_filename(export->report->options->output, name, NULL);
        char *key = g_strdup_printf("%p %" PRIx64, dump->code, size);
        const char *twin = g_hash_table_lookup(saved, key);

        if (!twin || link(twin, path)) {
            save(export, name, dump->code, size);
        }
        g_hash_table_insert(saved, key, path);
        g_string_append_printf(sections,
                               "\n[dump%zu]\nfile=%s\naddress=0x%" PRIX64
                               "\nlength=0x%" PRIX64 "\n",
                               i + 1, name, dump->start, size);
    }
    return g_string_free(sections, false);
}

/* Takes TEXT. Adds the file to LIST, the device list. */
static void write_device(Export *export, GString *list, const char *name,
                         char *text)
{
    g_autofree char *file = g_strconcat(name, ".ini", NULL);

    g_string_append_printf(list, "device_%s=%s\n", name, file);
    save(export, file, text, strlen(text));
    g_free(text);
}

static char *describe_core(const SlSource *source, const char *name,
                           const char *dumps)
{
    bool v4 = source_is_etm4(source);

    return g_strdup_printf(
        "[device]\nname=%s\nclass=core\ntype=%s\n\n[regs]\n%s"
        "CPSR=0x0\n%s",
        name,
        source->core ? source->core
        : v4         ? "ARM-AA64"
                     : "ARMv7-A",
        v4 ? "PC(size:64)=0x0\nSP(size:64)=0x0\nSCTLR_EL1=0x0\n"
           : "R15=0x0\nR13=0x0\n",
        dumps);
}

static void write_metadata(Export *export)
{
    g_autofree char *dumps = write_code(export);
    g_autoptr(GString) top =
        g_string_new("[snapshot]\nversion=1.0\n\n[trace]\n"
                     "metadata=trace.ini\n\n[device_list]\n");
    g_autoptr(GString) trace = g_string_new(
        "[trace_buffers]\nbuffers=buffer0\n\n[buffer0]\nname=ETB_0\n"
        "file=trace.bin\nformat=coresight\n\n[source_buffers]\n");
    g_autoptr(GString) cores = g_string_new("\n[core_trace_sources]\n");

    for (size_t i = 0; i < export->sources->len; i++) {
        SlSource source = *(SlSource *)export->sources->pdata[i];
        g_autofree char *name = g_strdup_printf("source_%zu", i);
        g_autofree char *core =
            g_strdup_printf("core%zu_cpu_%d", i, MAX(source.cpu, 0));

        source.trace_id = i + 1;
        if (source.protocol == SL_PROTOCOL_STM) {
            source.config =
                (source.config & ~STMTCSR_TRACE_ID) | source.trace_id << 16;
        } else {
            write_device(export, top, core,
                         describe_core(&source, core, dumps));
            g_string_append_printf(cores, "%s=%s\n", core, name);
        }
        write_device(export, top, name, device_describe(&source, name));
        g_string_append_printf(trace, "%s=ETB_0\n", name);
    }
    g_string_append(trace, cores->str);
    save(export, "trace.ini", trace->str, trace->len);
    save(export, "snapshot.ini", top->str, top->len);
}

void format_snapshot(Report *report)
{
    const char *directory = report->options->output;
    g_autofree char *path = g_build_filename(directory, "trace.bin", NULL);
    g_autoptr(GDir) existing = g_dir_open(directory, 0, NULL);
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_autoptr(GArray) dumps = array_new(Dump);
    Export export = { report, sources, dumps };

    if (existing && g_dir_read_name(existing)) {
        fail_in(&export, "it is not empty");
        return;
    }
    if (g_mkdir_with_parents(directory, 0777) ||
        (report->out.fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) <
            0) {
        fail_in(&export, g_strerror(errno));
        return;
    }
    report_draft(report, path);
    write_trace(&export);
    if (close(report->out.fd)) {
        fail_in(&export, g_strerror(errno));
    }
    if (export.conflict) {
        /* It would decode to something that never ran. */
        fail_in(&export,
                "different code ran at the same address, and a snapshot "
                "has one address space; record one program");
    }
    if (report->pass.error) {
        unlink(path);
    } else {
        write_metadata(&export);
    }
    report_draft(report, NULL);
}
