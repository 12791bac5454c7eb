/*
 * Read the driver suite: one script a test, with directives in its comments.
 * docs/testing.md describes them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/suite.h"
#include "harness/paths.h"

#include <string.h>

static void test_free(void *data)
{
    SuiteTest *test = data;

    g_free(test->name);
    g_free(test->script);
    g_free(test->device);
    g_strfreev(test->verify);
    g_free(test);
}

/* What follows "# NAME:" on a line of @text, or NULL. */
static char *directive(const char *text, const char *name)
{
    g_autofree char *start = g_strdup_printf("\n# %s:", name);
    const char *value = strstr(text, start);

    if (!value) {
        return NULL;
    }
    value += strlen(start);
    return g_strstrip(g_strndup(value, strcspn(value, "\n")));
}

static bool matches(const char *patterns, const char *device)
{
    g_auto(GStrv) list = g_strsplit(patterns, " ", -1);

    for (char **pattern = list; *pattern; pattern++) {
        if (g_pattern_match_simple(*pattern, device)) {
            return true;
        }
    }
    return false;
}

static bool add_test(GPtrArray *tests, const char *path, const char *text,
                     const char *device, GError **errp)
{
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *verify = directive(text, "verify");
    g_autoptr(GString) words = g_string_new("verify ");
    SuiteTest *test = g_new0(SuiteTest, 1);

    *strrchr(file, '.') = 0;
    test->name = g_strjoin("/", file, device, NULL);
    test->script = g_strdup(path);
    test->device = g_strdup(device);
    g_ptr_array_add(tests, test);
    if (!verify) {
        return true;
    }
    g_string_append(words, verify);
    g_string_replace(words, "$1", device ?: "", 0);
    return g_shell_parse_argv(words->str, NULL, &test->verify, errp);
}

static bool add_script(GPtrArray *tests, const char *path, char *const *devices,
                       GError **errp)
{
    g_autofree char *text = NULL;
    g_autofree char *each = NULL;
    g_autofree char *needs = NULL;

    if (!g_file_get_contents(path, &text, NULL, errp)) {
        return false;
    }
    each = directive(text, "each");
    needs = directive(text, "needs");
    if (!each && !needs) {
        return add_test(tests, path, text, NULL, errp);
    }
    for (; *devices; devices++) {
        if (needs && matches(needs, *devices)) {
            return add_test(tests, path, text, NULL, errp);
        }
        if (each && matches(each, *devices) &&
            !add_test(tests, path, text, *devices, errp)) {
            return false;
        }
    }
    return true;
}

static int compare_tests(const void *a, const void *b)
{
    return strcmp((*(SuiteTest *const *)a)->name,
                  (*(SuiteTest *const *)b)->name);
}

GPtrArray *suite_load(const Architecture *arch, char *const *devices,
                      GError **errp)
{
    g_autoptr(GPtrArray) tests = g_ptr_array_new_with_free_func(test_free);
    g_autofree char *top = source_path(SUITE_DIR);
    g_autofree char *path = g_build_filename(top, arch->suite, NULL);
    g_autoptr(GDir) dir = g_dir_open(path, 0, errp);
    const char *file;

    if (!dir) {
        return NULL;
    }
    while ((file = g_dir_read_name(dir))) {
        g_autofree char *script = g_build_filename(path, file, NULL);

        if (g_str_has_suffix(file, ".sh") &&
            !add_script(tests, script, devices, errp)) {
            return NULL;
        }
    }
    g_ptr_array_sort(tests, compare_tests);
    return g_steal_pointer(&tests);
}
