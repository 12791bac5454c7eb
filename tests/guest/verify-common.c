/*
 * Run "sightline verify" from a test.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/verify-common.h"
#include "harness/config.h"

#include <json-glib/json-glib.h>

#define WORKLOADS BUILD_DIR "/tests/guest/workloads/"

static const char *kernel = "stable";

void verify_test_init(int *argc, char ***argv)
{
    g_autoptr(Outcome) copy = NULL;

    guest_test_init(argc, argv);
    if (*argc > 1) {
        kernel = (*argv)[1];
    }
    copy = finish(
        start_program(ARGS("cp", WORKLOADS "workload", WORKLOADS "workload-a32",
                           WORKLOADS "workload-t32", WORKLOADS "timer.elf",
                           WORKLOADS "hypervisor", ".")),
        NULL);
    assert_status(copy, 0);
}

const char *test_kernel(void)
{
    return kernel;
}

static VerifyResult parse_result(const char *json)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonNode) node = json_from_string(json, &error);
    JsonObject *object;

    g_assert_no_error(error);
    object = json_node_get_object(node);
    return (VerifyResult){
        .executed = json_object_get_int_member(object, "executed"),
        .decoded = json_object_get_int_member(object, "decoded"),
        .lost = json_object_get_int_member(object, "lost"),
        .mismatches = json_object_get_int_member(object, "mismatches"),
        .changed = json_object_get_int_member(object, "changed"),
        .exceptions = json_object_get_int_member(object, "exceptions"),
        .trace_bytes = json_object_get_int_member(object, "trace_bytes"),
        .fills = json_object_get_int_member(object, "fills"),
    };
}

VerifyResult run_verify(int status, const char *const *args)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(Outcome) outcome = NULL;
    g_auto(GStrv) all = NULL;
    VerifyResult result;

    g_strv_builder_add_many(builder, "verify", "--json", "--timeout=600", NULL);
    if (!g_strv_contains(args, "--elf")) {
        g_strv_builder_add_many(builder, "--kernel", kernel, NULL);
    }
    g_strv_builder_addv(builder, (const char **)args);
    all = g_strv_builder_end(builder);
    outcome = finish(start_sightline((const char *const *)all), NULL);
    assert_status(outcome, status);
    g_test_message("%s", g_strchomp(outcome->out));

    result = parse_result(outcome->out);
    g_assert_cmpuint(result.mismatches, ==, 0);
    g_assert_cmpuint(result.executed, ==, result.decoded + result.lost);
    if (status == 0) {
        g_assert_cmpuint(result.decoded, >, 0);
        g_assert_true(!result.lost || g_strv_contains(args, "--allow-loss"));
    }
    return result;
}

SlRecording *open_kept(const char *dir, const char *file)
{
    g_autofree char *code = g_build_filename(dir, "symfs", NULL);
    const SlOpenOptions options = { .symfs = ARGS(code) };
    g_autoptr(GError) error = NULL;
    SlRecording *recording = sl_recording_open(file, &options, &error);

    g_assert_no_error(error);
    return recording;
}

static void decode_chunk(SlDecoder *decoder, const SlChunk *chunk,
                         ElementFunc *func, void *opaque)
{
    const SlThread *thread = NULL;
    const SlElement *elements;
    size_t n;

    g_assert_true(sl_decoder_start(decoder, chunk, NULL));
    while ((n = sl_decoder_next(decoder, &elements))) {
        for (const SlElement *e = elements; e < elements + n; e++) {
            if (e->kind == SL_ELEMENT_THREAD) {
                thread = e->thread;
            }
            func(opaque, thread, e);
        }
    }
}

void for_each_element(const char *dir, ElementFunc *func, void *opaque)
{
    g_autofree char *file = g_build_filename(dir, "perf.data", NULL);
    g_autoptr(SlRecording) recording = open_kept(dir, file);
    g_autoptr(SlDecoder) decoder = sl_decoder_new(recording, SL_ENGINE_OPENCSD);
    size_t n;
    const SlStream *streams = sl_recording_streams(recording, &n);

    for (const SlStream *stream = streams; stream < streams + n; stream++) {
        for (size_t i = 0; i < stream->n_chunks; i++) {
            decode_chunk(decoder, &stream->chunks[i], func, opaque);
        }
    }
}
