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
    g_free(test->argument);
    g_strfreev(test->verify);
    g_strfreev(test->options);
    g_free(test);
}

bool suite_matches(char *const *patterns, const char *text)
{
    for (; patterns && *patterns; patterns++) {
        if (g_pattern_match_simple(*patterns, text)) {
            return true;
        }
    }
    return false;
}

/*
 * The words of all the lines "# NAME: WORD..." and "# NAME/ARGUMENT: WORD..."
 * of @text, with @argument for "$1". Leaves @words alone if there are none.
 */
static bool directive(const char *text, const char *name, const char *argument,
                      char ***words, GError **errp)
{
    g_autofree char *pattern =
        g_strdup_printf("^# %s(?:/\\Q%s\\E)?:(.*)", name, argument ?: "");
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, errp);
    g_autoptr(GMatchInfo) match = NULL;
    /* GLib takes no empty command line, so the name is the first word. */
    g_autoptr(GString) line = g_string_new(name);
    g_auto(GStrv) all = NULL;

    if (!regex || !g_regex_match(regex, text, 0, &match)) {
        return regex != NULL;
    }
    do {
        g_autofree char *more = g_match_info_fetch(match, 1);

        g_string_append_printf(line, " %s", more);
    } while (g_match_info_next(match, NULL));
    g_string_replace(line, "$1", argument ?: "", 0);
    if (!g_shell_parse_argv(line->str, NULL, &all, errp)) {
        return false;
    }
    *words = g_strdupv(all + 1);
    return true;
}

static bool add_test(GPtrArray *tests, const char *path, const char *text,
                     const char *argument, GError **errp)
{
    g_autofree char *file = g_path_get_basename(path);
    SuiteTest *test = g_new0(SuiteTest, 1);

    *strrchr(file, '.') = 0;
    test->name = g_strjoin("/", file, argument, NULL);
    test->script = g_strdup(path);
    test->argument = g_strdup(argument);
    g_ptr_array_add(tests, test);
    return directive(text, "verify", argument, &test->verify, errp) &&
           directive(text, "options", argument, &test->options, errp);
}

static bool has_device(char *const *patterns, char *const *devices)
{
    for (; *devices; devices++) {
        if (suite_matches(patterns, *devices)) {
            return true;
        }
    }
    return false;
}

static bool add_script(GPtrArray *tests, const char *path, char *const *devices,
                       GError **errp)
{
    g_autofree char *text = NULL;
    g_auto(GStrv) needs = NULL;
    g_auto(GStrv) each = NULL;
    g_auto(GStrv) cases = NULL;

    if (!g_file_get_contents(path, &text, NULL, errp) ||
        !directive(text, "needs", NULL, &needs, errp) ||
        !directive(text, "each", NULL, &each, errp) ||
        !directive(text, "cases", NULL, &cases, errp)) {
        return false;
    }
    if (needs && !has_device(needs, devices)) {
        return true;
    }
    if (!each && !cases) {
        return add_test(tests, path, text, NULL, errp);
    }
    for (char *const *word = cases ?: devices; *word; word++) {
        if ((cases || suite_matches(each, *word)) &&
            !add_test(tests, path, text, *word, errp)) {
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
            g_prefix_error(errp, "%s: ", script);
            return NULL;
        }
    }
    g_ptr_array_sort(tests, compare_tests);
    return g_steal_pointer(&tests);
}
