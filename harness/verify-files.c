/*
 * The directory that a run of "sightline verify" fills, and --out keeps.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/verify-files.h"
#include "harness/command.h"
#include "harness/guest-files.h"
#include "harness/scratch.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define KEPT_ELF "program.elf"

/* All that a run can leave. */
#define KEPT_NAMES                                                             \
    "^(" VERIFY_PERF_DATA "|" VERIFY_CODE "|" VERIFY_REFERENCE "|" KEPT_ELF    \
    "|cpu[0-9]+[.](bin|ini))$"

SlRecording *verify_files_open_perf(const char *dir, GError **errp)
{
    g_autofree char *path = g_build_filename(dir, VERIFY_PERF_DATA, NULL);
    const SlOpenOptions options = { .find_file = find_guest_file };
    SlRecording *recording = sl_recording_open(path, &options, errp);

    if (!recording) {
        g_prefix_error(errp, "perf record failed: ");
    }
    return recording;
}

static bool copy_file(const char *from, const char *to, GError **errp)
{
    g_autoptr(GFile) source = g_file_new_for_path(from);
    g_autoptr(GFile) target = g_file_new_for_path(to);
    g_autofree char *parent = g_path_get_dirname(to);

    g_mkdir_with_parents(parent, 0777);
    return g_file_copy(source, target, 0, NULL, NULL, NULL, errp);
}

bool verify_files_gather_code(const char *dir, SlRecording *recording,
                              GError **errp)
{
    size_t n;
    const SlRecord *records = sl_recording_records(recording, &n);

    for (const SlRecord *map = records; map < records + n; map++) {
        g_autofree char *name = NULL;
        g_autofree char *copy = NULL;
        SlLocation place;

        if (map->kind != SL_RECORD_MMAP || map->pid < 0) {
            continue;
        }
        sl_space_locate(
            sl_recording_thread(recording, map->tid, map->time)->space,
            map->address, &place);
        if (!place.host_file) {
            continue;
        }
        name = g_canonicalize_filename(place.file, "/");
        copy = g_build_filename(dir, VERIFY_CODE, name, NULL);
        if (!g_file_test(copy, G_FILE_TEST_EXISTS) &&
            !copy_file(place.host_file, copy, errp)) {
            return false;
        }
    }
    return true;
}

static bool is_empty(const char *path)
{
    GStatBuf status;

    return g_stat(path, &status) == 0 && status.st_size == 0;
}

bool verify_files_open_probe(const char *dir, int cpu, const char *elf,
                             SlRecording **recording, VerifyOwner *owner,
                             GError **errp)
{
    g_autofree char *path =
        g_strdup_printf("%s/" VERIFY_REFERENCE "/cpu%d", dir, cpu);
    g_autofree char *trace = g_strdup_printf("%s/cpu%d.bin", dir, cpu);
    g_autofree char *device = g_strdup_printf("%s/cpu%d.ini", dir, cpu);
    g_autoptr(GKeyFile) keys = g_key_file_new();
    g_autofree char *name = NULL;
    const char *const devices[] = { device, NULL };
    const char *const images[] = { elf, NULL };
    const SlOpenOptions options = { .devices = devices,
                                    .images = images,
                                    .framing = "none" };

    if (!g_key_file_load_from_file(keys, device, G_KEY_FILE_NONE, errp)) {
        g_prefix_error(errp, "the probe left no trace of CPU %d: ", cpu);
        return false;
    }
    name = g_key_file_get_string(keys, "device", "owner", NULL);
    *owner = g_strcmp0(name, "program") ? VERIFY_PROBE : VERIFY_PROGRAM;
    if (is_empty(trace)) {
        return *owner == VERIFY_PROGRAM || is_empty(path) ||
               fail(errp, STATUS_CHECK_FAILED,
                    "not verified: CPU %d ran, but left no trace", cpu);
    }
    *recording = sl_recording_open(trace, &options, errp);
    return *recording;
}

/* The paths in @dir that have the names which a run leaves. */
static GPtrArray *list_kept(const char *dir)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    const char *name;

    while (listing && (name = g_dir_read_name(listing))) {
        if (g_regex_match_simple(KEPT_NAMES, name,
                                 G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0)) {
            g_ptr_array_add(paths, g_build_filename(dir, name, NULL));
        }
    }
    return paths;
}

bool verify_files_check_out(const char *out, GError **errp)
{
    g_autofree char *mark =
        g_build_filename(out, VERIFY_REFERENCE, "cpu0", NULL);
    g_autoptr(GPtrArray) found = list_kept(out);

    if (g_mkdir_with_parents(out, 0777) || access(out, W_OK | X_OK)) {
        return fail(errp, STATUS_BAD_INPUT, "cannot write to %s: %s", out,
                    g_strerror(errno));
    }
    if (found->len && !g_file_test(mark, G_FILE_TEST_IS_REGULAR)) {
        return fail(errp, STATUS_BAD_INPUT,
                    "--out would replace %s, which is not from an earlier run",
                    (char *)found->pdata[0]);
    }
    return true;
}

/* Run @command on what a run has left in @dir, if there is any. */
static bool run_on_kept(const char *const *command, const char *dir,
                        GError **errp)
{
    g_autoptr(GPtrArray) paths = list_kept(dir);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GSubprocess) process = NULL;
    g_auto(GStrv) argv = NULL;

    if (!paths->len) {
        return true;
    }
    g_strv_builder_addv(builder, (const char **)command);
    for (unsigned i = 0; i < paths->len; i++) {
        g_strv_builder_add(builder, paths->pdata[i]);
    }
    argv = g_strv_builder_end(builder);
    process = g_subprocess_newv((const char *const *)argv, 0, errp);
    return process && g_subprocess_wait_check(process, NULL, errp);
}

/* The earlier run stays until all of this one is on its file system. */
bool verify_files_keep(const char *dir, const char *elf, const char *out,
                       GError **errp)
{
    g_autofree char *copy = g_build_filename(dir, KEPT_ELF, NULL);
    g_autofree char *draft = g_build_filename(out, "draft-XXXXXX", NULL);
    const char *const to_draft[] = { "mv", "-t", draft, "--", NULL };
    const char *const remove[] = { "rm", "-rf", "--", NULL };
    const char *const to_out[] = { "mv", "-t", out, "--", NULL };
    bool kept;

    if (elf && !copy_file(elf, copy, errp)) {
        return false;
    }
    if (!g_mkdtemp(draft)) {
        return fail(errp, STATUS_OWN_FAULT, "cannot write to %s: %s", out,
                    g_strerror(errno));
    }
    kept = run_on_kept(to_draft, dir, errp) && run_on_kept(remove, out, errp) &&
           run_on_kept(to_out, draft, errp);
    remove_tree(draft);
    if (!kept) {
        g_prefix_error(errp, "cannot keep the recording in %s: ", out);
    }
    return kept;
}
