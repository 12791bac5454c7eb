/*
 * The bugs of released kernels that the driver suite expects to meet.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/known-bugs.h"

#include <string.h>

GKeyFile *known_bugs_load(const char *path, const char *release, GError **errp)
{
    g_autofree char *version =
        g_strndup(release, strspn(release, "0123456789."));
    g_autoptr(GKeyFile) bugs = g_key_file_new();
    g_auto(GStrv) names = NULL;

    if (!g_key_file_load_from_file(bugs, path, G_KEY_FILE_NONE, errp)) {
        return NULL;
    }
    names = g_key_file_get_groups(bugs, NULL);
    for (char **name = names; *name; name++) {
        g_autofree char *before =
            g_key_file_get_string(bugs, *name, "before", errp);
        g_autofree char *since =
            g_key_file_get_string(bugs, *name, "since", NULL);

        if (!before) {
            return NULL;
        }
        if (strverscmp(version, before) >= 0 ||
            (since && strverscmp(version, since) < 0)) {
            g_key_file_remove_group(bugs, *name, NULL);
        }
    }
    return g_steal_pointer(&bugs);
}

static bool key_matches(GKeyFile *bugs, const char *name, const char *key,
                        const char *text)
{
    g_auto(GStrv) patterns =
        g_key_file_get_string_list(bugs, name, key, NULL, NULL);

    return suite_matches(patterns, text);
}

static char *explain(GKeyFile *bugs, const char *test, const char *reason)
{
    g_auto(GStrv) names = g_key_file_get_groups(bugs, NULL);

    for (char **name = names; *name; name++) {
        if (key_matches(bugs, *name, "tests", test) &&
            key_matches(bugs, *name, "symptoms", reason)) {
            return g_strdup(*name);
        }
    }
    return NULL;
}

char *known_bugs_find(GKeyFile *bugs, const char *test, char *const *reasons)
{
    char *name = NULL;

    for (; *reasons; reasons++) {
        g_free(name);
        name = explain(bugs, test, *reasons);
        if (!name) {
            break;
        }
    }
    return name;
}
