/*
 * What the decoder's unit tests share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <elf.h>
#include <inttypes.h>
#include <unistd.h>

#include "tests/unit/decoder-common.h"

void decoder_test_init(int *argc, char ***argv)
{
    g_test_init(argc, argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
}

static void run_in_own_directory(const void *func)
{
    g_assert_cmpint(g_mkdir_with_parents(g_get_home_dir(), 0700), ==, 0);
    g_assert_cmpint(chdir(g_get_home_dir()), ==, 0);
    ((GTestFunc)func)();
}

void add_test(const char *path, GTestFunc func)
{
    g_test_add_data_func(path, func, run_in_own_directory);
}

void save(const char *path, const void *data, size_t size)
{
    g_autofree char *directory = g_path_get_dirname(path);

    g_mkdir_with_parents(directory, 0700);
    unlink(path);
    g_assert_true(g_file_set_contents_full(path, data, size, 0, 0600, NULL));
}

void save_elf(const char *path, const uint32_t *code, size_t size,
              const TestSymbol *symbols)
{
    save_elf_with(path, code, size, symbols, NULL);
}

void save_elf_with(const char *path, const uint32_t *code, size_t size,
                   const TestSymbol *symbols, const TestSection *extra)
{
    g_autofree uint8_t *bytes = g_malloc0(ELF_CODE + size);
    struct {
        Elf64_Ehdr file;
        Elf64_Phdr segment;
        Elf64_Shdr sections[8];
        Elf64_Sym symbols[16];
        char names[256];
        uint8_t extra[512];
    } *elf = (void *)bytes;
    size_t n = 1, used = 1, n_sections = 4;

    for (; symbols && symbols->name; symbols++) {
        elf->symbols[n++] = (Elf64_Sym){
            used, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0,
            1,    ELF_CODE + 4 * symbols->first,       4 * symbols->count
        };
        used = g_stpcpy(elf->names + used, symbols->name) + 1 - elf->names;
    }
    for (uint8_t *at = elf->extra; extra && extra->name; extra++) {
        elf->sections[n_sections++] =
            (Elf64_Shdr){ used, SHT_PROGBITS, 0, 0, at - bytes, extra->size };
        used = g_stpcpy(elf->names + used, extra->name) + 1 - elf->names;
        at = mempcpy(at, extra->data, extra->size);
    }
    elf->file = (Elf64_Ehdr){
        .e_ident = ELFMAG "\2\1\1",
        .e_type = ET_EXEC,
        .e_machine = EM_AARCH64,
        .e_version = EV_CURRENT,
        .e_entry = ELF_CODE,
        .e_phoff = (uint8_t *)&elf->segment - bytes,
        .e_shoff = (uint8_t *)elf->sections - bytes,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = 1,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = n_sections,
        .e_shstrndx = 3,
    };
    elf->segment =
        (Elf64_Phdr){ PT_LOAD, PF_X, ELF_CODE, ELF_CODE, 0, size, size };
    elf->sections[1] = (Elf64_Shdr){ 0,        SHT_PROGBITS, SHF_EXECINSTR,
                                     ELF_CODE, ELF_CODE,     size };
    elf->sections[2] = (Elf64_Shdr){ 0,
                                     SHT_SYMTAB,
                                     0,
                                     0,
                                     (uint8_t *)elf->symbols - bytes,
                                     n * sizeof(Elf64_Sym),
                                     3 };
    elf->sections[3] = (Elf64_Shdr){
        0, SHT_STRTAB, 0, 0, (uint8_t *)elf->names - bytes, used
    };
    memcpy(bytes + ELF_CODE, code, size);
    save(path, bytes, ELF_CODE + size);
}

SlRecording *open_recording(const char *path, const SlOpenOptions *options)
{
    GError *error = NULL;
    SlRecording *recording = sl_recording_open(path, options, &error);

    g_assert_no_error(error);
    return recording;
}

char *open_failure(const char *path, const SlOpenOptions *options)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(sl_recording_open(path, options, &error));
    return g_strdup(error->message);
}

GArray *decode_chunk(SlRecording *recording, const SlChunk *chunk,
                     SlEngine engine)
{
    g_autoptr(SlDecoder) decoder = sl_decoder_new(recording, engine);
    GArray *all = g_array_new(false, false, sizeof(SlElement));
    const SlElement *elements;
    GError *error = NULL;
    size_t n;

    sl_decoder_start(decoder, chunk, &error);
    g_assert_no_error(error);
    while ((n = sl_decoder_next(decoder, &elements))) {
        g_array_append_vals(all, elements, n);
    }
    return all;
}

static size_t compare_engines(SlRecording *recording, const SlChunk *chunk)
{
    g_autoptr(GArray) ours = decode_chunk(recording, chunk, SL_ENGINE_DEFAULT);
    g_autoptr(GArray) theirs =
        decode_chunk(recording, chunk, SL_ENGINE_OPENCSD);
    size_t ranges = 0;

    for (size_t i = 0; i < MIN(ours->len, theirs->len); i++) {
        const SlElement *a = &g_array_index(ours, SlElement, i);
        const SlElement *b = &g_array_index(theirs, SlElement, i);

        if (memcmp((const uint8_t *)a, (const uint8_t *)b, sizeof(*a)) != 0) {
            g_error("element %zu: native has '%s', flags %#x, at %" PRIu64
                    "; OpenCSD has '%s', flags %#x, at %" PRIu64,
                    i, sl_element_describe(a, chunk->source->protocol),
                    a->flags, a->offset,
                    sl_element_describe(b, chunk->source->protocol), b->flags,
                    b->offset);
        }
        ranges += a->kind == SL_ELEMENT_RANGE;
    }
    g_assert_cmpuint(ours->len, ==, theirs->len);
    return ranges;
}

size_t assert_engines_agree(SlRecording *recording)
{
    size_t n, ranges = 0;
    const SlStream *streams = sl_recording_streams(recording, &n);

    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < streams[i].n_chunks; j++) {
            ranges += compare_engines(recording, &streams[i].chunks[j]);
        }
    }
    return ranges;
}

char *report_text(SlRecording *recording, SlReportOptions options)
{
    GError *error = NULL;
    char *text = NULL;
    bool damaged;

    options.output = "report";
    sl_report(&recording, 1, &options, &damaged, &error);
    g_assert_no_error(error);
    g_assert_true(g_file_get_contents("report", &text, NULL, NULL));
    return text;
}

char *describe_stream(SlRecording *recording, size_t stream)
{
    size_t n;
    const SlStream *streams = sl_recording_streams(recording, &n);
    GString *text = g_string_new(NULL);

    g_assert_cmpuint(stream, <, n);
    for (size_t i = 0; i < streams[stream].n_chunks; i++) {
        const SlChunk *chunk = &streams[stream].chunks[i];
        g_autoptr(GArray) all =
            decode_chunk(recording, chunk, SL_ENGINE_DEFAULT);

        for (size_t j = 0; j < all->len; j++) {
            const SlElement *e = &g_array_index(all, SlElement, j);
            g_autofree char *words =
                sl_element_describe(e, chunk->source->protocol);

            if (e->kind == SL_ELEMENT_RANGE) {
                g_string_append_printf(text, "%" PRIx64 "-%" PRIx64 "; ",
                                       e->range.start, e->range.end);
            } else if (e->kind != SL_ELEMENT_CONTEXT &&
                       e->kind != SL_ELEMENT_SYNC &&
                       e->kind != SL_ELEMENT_TRACE_ON &&
                       (e->kind != SL_ELEMENT_THREAD || e->thread->tid >= 0)) {
                g_string_append_printf(text, "%s; ", words);
            }
        }
    }
    return g_string_free(text, false);
}
