/*
 * What the formats lcov, autofdo and bolt share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/output/profiles.h"

static bool collect_and_write(Report *report, Binary *only,
                              ProfileWriter *write, const char *needs,
                              GError **error)
{
    g_autoptr(GPtrArray) profiles = NULL;
    bool written = false;

    if (only && !binary_contents(only, error)) {
        return false;
    }
    if (only && !only->elf) {
        return fail(error, "%s is not an ELF file", only->name);
    }
    profiles = profiles_collect(&report->pass, report->recordings,
                                report->n_recordings, only);
    if (only && !profiles->len) {
        return fail(error, "the trace has no instruction from this build of %s",
                    only->name);
    }
    for (size_t i = 0; i < profiles->len; i++) {
        written |= write(&report->out, profiles->pdata[i]);
    }
    return written || (only ? fail(error, "%s has no %s", only->name, needs)
                            : fail(error, "no file that ran has %s", needs));
}

void write_profiles(Report *report, ProfileWriter *write, const char *needs)
{
    const char *path = report->options->binary;
    Binary *only = path ? binary_new(NULL, path, NULL) : NULL;
    GError *error = NULL;

    if (!collect_and_write(report, only, write, needs, &error)) {
        pass_fail(&report->pass, error);
    }
    g_clear_pointer(&only, binary_free);
}
