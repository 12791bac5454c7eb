/*
 * Both engines on captures from silicon and from Arm's models
 *
 * SIGHTLINE_CAPTURES is a directory of snapshots. Its expected.tsv has what
 * trc_pkt_lister finds in the first buffer of each.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <json-glib/json-glib.h>

#include "tests/unit/decoder-common.h"

static char *captures;

static GStrv read_rows(void)
{
    g_autofree char *path = g_build_filename(captures, "expected.tsv", NULL);
    g_autofree char *text = NULL;

    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return g_strsplit(g_strchomp(strchr(text, '\n') + 1), "\n", -1);
}

static SlRecording *open_capture(const char *name, const char *buffer)
{
    g_autofree char *path = g_build_filename(captures, name, NULL);

    return open_recording(path, &(SlOpenOptions){ .buffer = buffer });
}

static SlRecording *open_first_buffer(const char *name)
{
    g_autoptr(SlRecording) all = open_capture(name, NULL);
    size_t n;
    const char *stream = sl_recording_streams(all, &n)[0].name;
    g_autofree char *buffer = g_strndup(stream, strcspn(stream, "/"));

    return open_capture(name, buffer);
}

static void assert_figures(SlRecording *recording, SlEngine engine, char **row)
{
    static const char *const keys[] = { "ranges", "instructions",
                                        "exceptions" };
    g_autofree char *text = report_text(
        recording, (SlReportOptions){ .json = true, .samples.engine = engine });
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    JsonObject *summary = json_node_get_object(root);

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_assert_cmpint(json_object_get_int_member(summary, keys[i]), ==,
                        g_ascii_strtoll(row[i + 1], NULL, 10));
    }
    g_assert_cmpint(json_object_get_int_member(summary, "errors"), ==, 0);
}

static void check_figures(char **row)
{
    g_autoptr(SlRecording) recording = open_first_buffer(row[0]);

    assert_figures(recording, SL_ENGINE_DEFAULT, row);
    assert_figures(recording, SL_ENGINE_OPENCSD, row);
}

static void check_agreement(char **row)
{
    g_autoptr(SlRecording) recording = open_capture(row[0], NULL);

    g_assert_cmpuint(assert_engines_agree(recording), >=,
                     g_ascii_strtoull(row[1], NULL, 10));
}

static void check_export(char **row)
{
    g_autoptr(SlRecording) recording = open_first_buffer(row[0]);
    g_autoptr(SlRecording) copy = NULL;
    SlReportOptions options = { .format = "snapshot", .output = row[0] };
    bool damaged;

    g_assert_true(sl_report(&recording, 1, &options, &damaged, NULL));
    copy = open_recording(row[0], NULL);
    assert_figures(copy, SL_ENGINE_DEFAULT, row);
}

static void for_each_capture(void (*check)(char **row))
{
    g_auto(GStrv) rows = NULL;

    if (!captures) {
        g_test_skip("SIGHTLINE_CAPTURES is not set");
        return;
    }
    rows = read_rows();
    g_assert_nonnull(rows[0]);
    for (char **line = rows; *line; line++) {
        g_auto(GStrv) row = g_strsplit(*line, "\t", -1);

        g_test_message("%s", row[0]);
        check(row);
    }
}

static void test_figures(void)
{
    for_each_capture(check_figures);
}

static void test_agreement(void)
{
    for_each_capture(check_agreement);
}

static void test_export(void)
{
    for_each_capture(check_export);
}

int main(int argc, char **argv)
{
    const char *path = g_getenv("SIGHTLINE_CAPTURES");

    captures = path ? g_canonicalize_filename(path, NULL) : NULL;
    decoder_test_init(&argc, &argv);
    add_test("/captures/figures", test_figures);
    add_test("/captures/engines-agree", test_agreement);
    add_test("/captures/snapshot-export", test_export);
    return g_test_run();
}
