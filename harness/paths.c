/*
 * Where the program finds its parts.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/paths.h"
#include "harness/config.h"

#include <glib.h>

/* As in the scripts, an empty variable counts as unset. */
static char *under(const char *variable, const char *fallback, const char *name)
{
    const char *value = g_getenv(variable);
    g_autofree char *dir =
        g_canonicalize_filename(value && *value ? value : fallback, NULL);

    return g_build_filename(dir, name, NULL);
}

char *source_path(const char *name)
{
    return g_build_filename(SOURCE_DIR, name, NULL);
}

char *build_path(const char *name)
{
    return g_build_filename(BUILD_DIR, name, NULL);
}

char *qemu_path(const char *name)
{
    return under("SIGHTLINE_QEMU_BUILD", QEMU_BUILD_DIR, name);
}

char *cache_path(const char *name)
{
    g_autofree char *fallback =
        g_build_filename(g_get_user_cache_dir(), "sightline", NULL);

    return under("SIGHTLINE_CACHE", fallback, name);
}
