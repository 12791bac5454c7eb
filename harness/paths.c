/*
 * Where the program finds its parts.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/paths.h"

#include <glib.h>

/* As in the scripts, an empty variable counts as unset. */
static char *under(const char *variable, const char *fallback, const char *name)
{
    const char *value = g_getenv(variable);
    g_autofree char *dir =
        g_canonicalize_filename(value && *value ? value : fallback, NULL);

    return g_build_filename(dir, name, NULL);
}

char *build_path(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(self, "../..", name, NULL);

    return g_canonicalize_filename(path, NULL);
}

/* In the build directory, these two are links. Users know their targets. */
static char *linked_path(const char *dir, const char *name)
{
    g_autofree char *link = build_path(dir);
    g_autofree char *target = g_file_read_link(link, NULL);

    return g_build_filename(target ?: link, name, NULL);
}

char *source_path(const char *name)
{
    return linked_path("source", name);
}

char *qemu_path(const char *name)
{
    g_autofree char *ours = linked_path("qemu", NULL);

    return under("SIGHTLINE_QEMU_BUILD", ours, name);
}

char *cache_path(const char *name)
{
    g_autofree char *fallback =
        g_build_filename(g_get_user_cache_dir(), "sightline", NULL);

    return under("SIGHTLINE_CACHE", fallback, name);
}
