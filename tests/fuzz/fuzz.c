/*
 * What the libFuzzer targets share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <unistd.h>

#include "tests/fuzz/fuzz.h"

void fuzz_save(const char *name, const void *data, size_t size)
{
    /* Written in place, to be quick, and then GLib does not truncate. */
    unlink(name);
    g_assert_true(g_file_set_contents_full(
        name, data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

void fuzz_decode(const char *path, const SlOpenOptions *options,
                 SlEngine engine, unsigned choice)
{
    static const char *const formats[] = { "summary", "ranges", "branches",
                                           "calls",   "folded", "perfetto",
                                           "lcov" };
    g_autoptr(GError) error = NULL;
    g_autoptr(SlRecording) recording = sl_recording_open(path, options, &error);
    SlReportOptions report = {
        .format = formats[choice % G_N_ELEMENTS(formats)],
        .samples.engine = engine,
        .threads = 1,
    };
    bool damaged;

    if (!recording || !sl_report(&recording, 1, &report, &damaged, &error)) {
        g_assert_nonnull(error);
    }
}
