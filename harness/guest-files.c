/*
 * Find a guest's files on the host.
 *
 * The record is the directory guests/records/HOSTNAME of the cache. Its file
 * "mounts" holds the kernel's directory and then pairs of guest and host path,
 * each ended by a zero byte.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/guest-files.h"
#include "harness/paths.h"

#include <string.h>
#include <sys/param.h>

struct GuestFiles {
    char *hostname;
    GString *mounts;
};

static const char *next_string(const char *s)
{
    return s + strlen(s) + 1;
}

static void append_string(GString *list, const char *s)
{
    g_string_append_len(list, s, strlen(s) + 1);
}

static char *record_path(const char *hostname, const char *name)
{
    g_autofree char *records = cache_path("guests/records");

    return g_build_filename(records, hostname, name, NULL);
}

static char *hostname_for(const GString *mounts, const char *machine)
{
    g_autofree char *digest = g_compute_hmac_for_string(
        G_CHECKSUM_SHA256, (guchar *)mounts->str, mounts->len, machine, -1);

    return g_strdup_printf("sightline-%.12s", digest);
}

GuestFiles *guest_files_new(const char *kernel_dir)
{
    GuestFiles *files = g_new0(GuestFiles, 1);

    files->mounts = g_string_new(NULL);
    append_string(files->mounts, kernel_dir);
    return files;
}

void guest_files_mount(GuestFiles *files, const char *guest_path,
                       const char *host_path)
{
    append_string(files->mounts, guest_path);
    append_string(files->mounts, host_path);
}

/* Write a file of the record, unless it holds @data already. */
static bool save(const GuestFiles *files, const char *name, const void *data,
                 size_t size, GError **errp)
{
    g_autofree char *path = record_path(files->hostname, name);
    g_autofree char *dir = g_path_get_dirname(path);
    g_autofree char *old = NULL;
    size_t old_size;

    if (g_file_get_contents(path, &old, &old_size, NULL) && old_size == size &&
        !memcmp(old, data, size)) {
        return true;
    }
    g_mkdir_with_parents(dir, 0777);
    return g_file_set_contents(path, data, size, errp);
}

const char *guest_files_save(GuestFiles *files, const char *machine,
                             GError **errp)
{
    g_free(files->hostname);
    files->hostname = hostname_for(files->mounts, machine);
    return save(files, "mounts", files->mounts->str, files->mounts->len, errp)
               ? files->hostname
               : NULL;
}

bool guest_files_save_vdso(const GuestFiles *files, const void *data,
                           size_t size, GError **errp)
{
    return save(files, "vdso", data, size, errp);
}

GuestFiles *guest_files_open(const char *hostname)
{
    g_autofree char *path = NULL;
    g_autofree char *data = NULL;
    GuestFiles *files;
    size_t size;

    if (!hostname || !g_regex_match_simple("^sightline-[0-9a-f]+$", hostname,
                                           G_REGEX_RAW, 0)) {
        return NULL;
    }
    path = record_path(hostname, "mounts");
    if (!g_file_get_contents(path, &data, &size, NULL)) {
        return NULL;
    }
    files = g_new0(GuestFiles, 1);
    files->hostname = g_strdup(hostname);
    files->mounts = g_string_new_len(data, size);
    return files;
}

void guest_files_free(GuestFiles *files)
{
    g_free(files->hostname);
    g_string_free(files->mounts, true);
    g_free(files);
}

/* What lies behind @path, which has no links in it. The last mount wins. */
static char *host_path(const GuestFiles *files, const char *path)
{
    const char *end = files->mounts->str + files->mounts->len;
    const char *point = next_string(files->mounts->str);
    const char *dir = NULL, *rest = NULL;

    while (point < end && next_string(point) < end) {
        size_t length = g_str_equal(point, "/") ? 0 : strlen(point);

        if (!strncmp(path, point, length) && strchr("/", path[length])) {
            dir = next_string(point);
            rest = path + length;
        }
        point = next_string(next_string(point));
    }
    return dir ? g_strconcat(dir, rest, NULL) : g_strdup("");
}

/* Follow the links in @path. Each is relative to the guest's root. */
static char *resolve(const GuestFiles *files, const char *path, int *links)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    g_autofree char *done = g_strdup("/");

    for (char **name = names; *name && done; name++) {
        g_autofree char *dir = g_steal_pointer(&done);
        g_autofree char *next = g_canonicalize_filename(*name, dir);
        g_autofree char *host = host_path(files, next);
        g_autofree char *target = g_file_read_link(host, NULL);

        if (!target) {
            done = g_steal_pointer(&next);
        } else if (++*links <= MAXSYMLINKS) {
            g_autofree char *whole =
                g_build_filename(*target == '/' ? "/" : dir, target, NULL);

            done = resolve(files, whole, links);
        }
    }
    return g_steal_pointer(&done);
}

static char *find_path(const GuestFiles *files, const char *path)
{
    int links = 0;
    g_autofree char *real = resolve(files, path, &links);

    return real ? host_path(files, real) : NULL;
}

/* @name is "[MODULE]", where '_' may stand for the '-' of a file name. */
static char *find_module(const char *kernel_dir, const char *name)
{
    g_autofree char *dir = g_build_filename(kernel_dir, "modules", NULL);
    g_autofree char *index = g_build_filename(dir, "modules.dep", NULL);
    g_autofree char *early = g_strdup_printf(
        "%s/early/%.*s.ko", dir, (int)strcspn(name + 1, "]"), name + 1);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = NULL;

    if (g_file_test(early, G_FILE_TEST_EXISTS)) {
        return g_steal_pointer(&early);
    }
    if (!g_file_get_contents(index, &text, NULL, NULL)) {
        return NULL;
    }
    lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *file = g_strndup(*line, strcspn(*line, ":"));
        g_autofree char *base = g_path_get_basename(file);
        g_autofree char *module =
            g_strdup_printf("[%.*s]", (int)strcspn(base, "."), base);

        if (g_str_equal(g_strdelimit(module, "-", '_'), name)) {
            return g_build_filename(dir, file, NULL);
        }
    }
    return NULL;
}

char *guest_files_find(const GuestFiles *files, const char *name)
{
    const char *kernel_dir = files->mounts->str;
    g_autofree char *path = NULL;

    if (*name == '/') {
        path = find_path(files, name);
    } else if (g_str_equal(name, "[vdso]")) {
        path = files->hostname ? record_path(files->hostname, "vdso") : NULL;
    } else if (g_str_has_prefix(name, "[kernel.kallsyms]")) {
        path = g_build_filename(kernel_dir, "vmlinux", NULL);
    } else if (*name == '[') {
        path = find_module(kernel_dir, name);
    }
    return path && g_file_test(path, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&path)
               : NULL;
}

char *find_guest_file(const char *hostname, const char *name)
{
    g_autoptr(GuestFiles) files = guest_files_open(hostname);

    return files ? guest_files_find(files, name) : NULL;
}
