/*
 * Check a kernel's configuration against a board's fragments.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/kernel.h"
#include "harness/command.h"
#include "harness/paths.h"

#include <string.h>

typedef struct ConfigCheck {
    char *config; /* with a newline before the first line too */
    bool has_modules;
    GString *missing;   /* " OPTION..." */
    GString *unloaded;  /* the same, for modules that are not there */
    GString *fragments; /* " PATH..." */
} ConfigCheck;

static bool is_set(const ConfigCheck *check, const char *option, char value)
{
    g_autofree char *line = g_strdup_printf("\n%s=%c", option, value);

    return strstr(check->config, line);
}

static bool check_fragment(ConfigCheck *check, const char *name, GError **errp)
{
    g_autofree char *file = g_strdup_printf("kernel-drivers/%s.config", name);
    g_autofree char *path = source_path(file);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = NULL;

    if (!g_file_get_contents(path, &text, NULL, errp)) {
        return false;
    }
    g_string_append_printf(check->fragments, " %s", path);
    lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *option = g_strndup(*line, strcspn(*line, "="));

        if (!g_str_has_prefix(option, "CONFIG_") ||
            is_set(check, option, 'y')) {
            continue;
        }
        if (!is_set(check, option, 'm')) {
            g_string_append_printf(check->missing, " %s", option);
        } else if (!check->has_modules) {
            g_string_append_printf(check->unloaded, " %s", option);
        }
    }
    return true;
}

bool kernel_check_config(const char *kernel_dir, const Options *options,
                         GError **errp)
{
    const Board *board = options->board;
    const char *names[] = { board->arch->fragment, board->fragment,
                            options->acpi ? "acpi" : NULL };
    g_autofree char *path = g_build_filename(kernel_dir, "config", NULL);
    g_autofree char *modules = g_build_filename(kernel_dir, "modules", NULL);
    g_autofree char *text = NULL;
    g_autofree char *config = NULL;
    g_autoptr(GString) missing = g_string_new(NULL);
    g_autoptr(GString) unloaded = g_string_new(NULL);
    g_autoptr(GString) fragments = g_string_new(NULL);
    ConfigCheck check = {
        .has_modules = g_file_test(modules, G_FILE_TEST_IS_DIR),
        .missing = missing,
        .unloaded = unloaded,
        .fragments = fragments,
    };

    if (!g_file_get_contents(path, &text, NULL, NULL)) {
        say("the kernel comes with no configuration, so that goes unchecked");
        return true;
    }
    check.config = config = g_strconcat("\n", text, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (names[i] && !check_fragment(&check, names[i], errp)) {
            return false;
        }
    }
    if (missing->len) {
        return fail(errp, STATUS_BAD_INPUT,
                    "the kernel lacks%s; merge%s into its configuration",
                    missing->str, fragments->str);
    }
    if (unloaded->len) {
        return fail(
            errp, STATUS_BAD_INPUT,
            "the kernel comes without its modules, and needs those of%s;"
            " build them, or merge%s into its configuration",
            unloaded->str, fragments->str);
    }
    return true;
}
