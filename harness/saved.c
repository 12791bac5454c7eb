/*
 * The cache of guests that were saved when they had booted. A failure here
 * only costs a boot, so none is reported.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/saved.h"
#include "harness/paths.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Those that were used last stay. */
#define MAX_SAVED 16

static void add_string(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)text, strlen(text) + 1);
}

static void add_contents(GChecksum *sum, const char *path)
{
    g_autofree char *data = NULL;
    size_t size;

    if (path && g_file_get_contents(path, &data, &size, NULL)) {
        g_checksum_update(sum, (guchar *)data, size);
    }
}

/* For a file that is too big to read each time. */
static void add_identity(GChecksum *sum, const char *path)
{
    g_autofree char *text = NULL;
    struct stat st = { 0 };

    stat(path, &st);
    text = g_strdup_printf("%jd %jd.%ld", (intmax_t)st.st_size,
                           (intmax_t)st.st_mtim.tv_sec, st.st_mtim.tv_nsec);
    add_string(sum, text);
}

char *saved_key(const Machine *machine, const Options *options,
                const char *init)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

    for (unsigned i = 0; i < machine->guest_args->len; i++) {
        const char *arg = machine->guest_args->pdata[i];

        add_string(sum, arg);
        if (*arg == '/') {
            add_identity(sum, arg);
        }
    }
    add_contents(sum, init);
    add_contents(sum, options->topology);
    return g_strndup(g_checksum_get_string(sum), 24);
}

static char *path_of(const char *key)
{
    g_autofree char *name = g_build_filename("guests/saved", key, NULL);

    return cache_path(name);
}

bool saved_take(const char *key, const char *path)
{
    g_autofree char *saved = path_of(key);

    utimensat(AT_FDCWD, saved, NULL, 0);
    return !link(saved, path);
}

static void remove_oldest(const char *path)
{
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    g_autofree char *oldest = NULL;
    time_t oldest_time = 0;
    unsigned count = 0;
    const char *name;

    while (dir && (name = g_dir_read_name(dir))) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        struct stat st;

        if (!stat(file, &st) && (!count++ || st.st_mtime < oldest_time)) {
            g_free(oldest);
            oldest = g_steal_pointer(&file);
            oldest_time = st.st_mtime;
        }
    }
    if (count > MAX_SAVED) {
        unlink(oldest);
    }
}

void saved_keep(const char *key, const char *path)
{
    g_autofree char *saved = path_of(key);
    g_autofree char *dir = g_path_get_dirname(saved);
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    /* After a power cut, pages that never reached the disk would read as 0. */
    if (!fsync(fd) && !g_mkdir_with_parents(dir, 0777) &&
        !rename(path, saved)) {
        remove_oldest(dir);
    }
    close(fd);
}

void saved_drop(const char *key)
{
    g_autofree char *saved = path_of(key);

    unlink(saved);
}
