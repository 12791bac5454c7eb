/*
 * A directory in the cache that lasts for one run.
 *
 * Its run holds a lock on it, so one that can be locked was left behind.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/scratch.h"
#include "harness/command.h"
#include "harness/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

struct Scratch {
    char *dir;
    int lock;
    GStringChunk *paths;
};

static int remove_entry(const char *path, const struct stat *st, int type,
                        struct FTW *ftw)
{
    remove(path);
    return 0;
}

void remove_tree(const char *dir)
{
    nftw(dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* Returns the descriptor that holds the lock, or -1. */
static int lock_dir(const char *dir, int how)
{
    int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0 && flock(fd, how)) {
        close(fd);
        return -1;
    }
    return fd;
}

static void remove_abandoned(const char *runs)
{
    g_autoptr(GDir) dir = g_dir_open(runs, 0, NULL);
    const char *name;

    while (dir && (name = g_dir_read_name(dir))) {
        g_autofree char *path = g_build_filename(runs, name, NULL);
        int lock = lock_dir(path, LOCK_EX | LOCK_NB);

        if (lock >= 0) {
            remove_tree(path);
            close(lock);
        }
    }
}

Scratch *scratch_new(GError **errp)
{
    g_autofree char *runs = cache_path("runs");
    g_autofree char *dir = g_build_filename(runs, "XXXXXX", NULL);
    Scratch *scratch = NULL;
    int all;

    g_mkdir_with_parents(runs, 0777);
    /* Nobody may find our directory between its making and its locking. */
    all = lock_dir(runs, LOCK_EX);
    remove_abandoned(runs);
    if (g_mkdtemp(dir)) {
        scratch = g_new(Scratch, 1);
        scratch->lock = lock_dir(dir, LOCK_EX);
        scratch->dir = g_steal_pointer(&dir);
        scratch->paths = g_string_chunk_new(1024);
    } else {
        fail(errp, STATUS_OWN_FAULT, "cannot write to %s: %s", runs,
             g_strerror(errno));
    }
    close(all);
    return scratch;
}

void scratch_free(Scratch *scratch)
{
    remove_tree(scratch->dir);
    close(scratch->lock);
    g_string_chunk_free(scratch->paths);
    g_free(scratch->dir);
    g_free(scratch);
}

const char *scratch_path(Scratch *scratch, const char *name)
{
    g_autofree char *path = g_build_filename(scratch->dir, name, NULL);

    return g_string_chunk_insert_const(scratch->paths, path);
}

const char *scratch_dir(Scratch *scratch, const char *name)
{
    const char *path = scratch_path(scratch, name);

    mkdir(path, 0755);
    return path;
}
