/*
 * What the program itself says on standard error.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/command.h"

#include <stdio.h>

void say(const char *format, ...)
{
    g_autofree char *text = NULL;
    va_list args;

    va_start(args, format);
    text = g_strdup_vprintf(format, args);
    va_end(args);
    fprintf(stderr, "sightline: %s\n", text);
}

bool fail(GError **errp, int status, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_propagate_error(errp,
                      g_error_new_valist(HARNESS_ERROR, status, format, args));
    va_end(args);
    return false;
}

int report(const GError *error)
{
    if (*error->message) {
        say("%s", error->message);
    }
    return error->domain == HARNESS_ERROR ? error->code : STATUS_OWN_FAULT;
}

char *shell_line(const char *const *words)
{
    GString *line = g_string_new(NULL);

    for (; *words; words++) {
        g_autofree char *quoted = g_shell_quote(*words);
        bool plain = g_regex_match_simple("^[-a-zA-Z0-9_=+,.:/@]+\\z", *words,
                                          G_REGEX_RAW, 0);

        g_string_append_printf(line, "%s%s", line->len ? " " : "",
                               plain ? *words : quoted);
    }
    return g_string_free(line, false);
}
