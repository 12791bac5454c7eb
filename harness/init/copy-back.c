/*
 * A deterministic guest works on copies of the host's directories. When its
 * command has ended, timing no longer matters, and the changes go to the host.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/init/init.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

typedef void Visit(const Layers *layers, const char *name);

/* 0 if there is no such entry, or no such directory. */
static mode_t mode_of(int dir, const char *name)
{
    struct stat st;

    return fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) ? 0 : st.st_mode;
}

static int open_directory(int dir, const char *name)
{
    return openat(dir, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
}

static void visit_all(const Layers *layers, int dir, Visit *visit)
{
    DIR *entries = fdopendir(open_directory(dir, "."));
    const struct dirent *entry;

    while (entries && (entry = readdir(entries))) {
        if (strcmp(entry->d_name, ".") != 0 &&
            strcmp(entry->d_name, "..") != 0) {
            visit(layers, entry->d_name);
        }
    }
    if (entries) {
        closedir(entries);
    }
}

static void descend(const Layers *outer, const char *name)
{
    Layers inner = {
        .original = open_directory(outer->original, name),
        .changes = open_directory(outer->changes, name),
        .now = open_directory(outer->now, name),
        .host = open_directory(outer->host, name),
    };

    copy_back(&inner);
    close(inner.original);
    close(inner.changes);
    close(inner.now);
    close(inner.host);
}

/* Only what was copied in is removed, not what the host has made since. */
static void remove_if_gone(const Layers *layers, const char *name)
{
    mode_t was = mode_of(layers->original, name);
    mode_t is = mode_of(layers->now, name);
    bool relinked = S_ISLNK(is) && mode_of(layers->changes, name);

    if ((was & S_IFMT) == (is & S_IFMT) && !relinked) {
        return;
    }
    if (S_ISDIR(was)) {
        descend(layers, name);
    }
    if (unlinkat(layers->host, name, S_ISDIR(was) ? AT_REMOVEDIR : 0) &&
        errno != ENOENT) {
        note("cannot remove the host's %s", name);
    }
}

static bool copy_file(const Layers *layers, const char *name, mode_t mode)
{
    int from = openat(layers->now, name, O_RDONLY);
    int to = openat(layers->host, name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    ssize_t done;

    while ((done = sendfile(to, from, NULL, INT_MAX)) > 0) {
        continue;
    }
    close(from);
    return !done && !fchmod(to, mode) && !close(to);
}

static void copy_change(const Layers *layers, const char *name)
{
    mode_t mode = mode_of(layers->now, name);
    char target[PATH_MAX] = "";
    bool ok = true;

    if (S_ISDIR(mode)) {
        ok = !mkdirat(layers->host, name, mode | S_IRWXU) || errno == EEXIST;
        descend(layers, name);
    } else if (S_ISLNK(mode)) {
        ok = readlinkat(layers->now, name, target, sizeof(target) - 1) > 0 &&
             !symlinkat(target, layers->host, name);
    } else if (S_ISREG(mode)) {
        ok = copy_file(layers, name, mode);
    }
    if (!ok) {
        fatal("cannot copy %s to the host", name);
    }
}

void copy_back(const Layers *layers)
{
    visit_all(layers, layers->original, remove_if_gone);
    visit_all(layers, layers->changes, copy_change);
}
