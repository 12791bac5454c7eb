/*
 * From the guest's DEVICE.PROPERTY[=VALUE] to qom-get and qom-set.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/property.h"

/* @value has no character that JSON would escape. */
static char *to_json(const char *value)
{
    guint64 number;

    if (g_str_equal(value, "on") || g_str_equal(value, "off")) {
        return g_strdup(g_str_equal(value, "on") ? "true" : "false");
    }
    if (g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT64, &number, NULL)) {
        return g_strdup_printf("%" G_GUINT64_FORMAT, number);
    }
    return g_strdup_printf("\"%s\"", value);
}

const char *property_request(Qemu *qemu, const char *request)
{
    g_auto(GStrv) parts = g_strsplit_set(request, ".=", -1);
    g_autoptr(GString) arguments = g_string_new(NULL);
    g_autofree char *value = NULL;

    if (!g_regex_match_simple("^[a-z0-9_]+\\.[a-z0-9-]+(=[a-z0-9-]+)?$",
                              request, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY,
                              0)) {
        return "that is not DEVICE.PROPERTY or DEVICE.PROPERTY=VALUE";
    }
    /* Apart from this one, QEMU itself refuses what must not change. */
    if (g_str_equal(parts[1], "realized")) {
        return "that property is QEMU's own";
    }
    g_string_printf(
        arguments,
        "{\"path\": \"/machine/coresight-devices/%s\", \"property\": \"%s\"",
        parts[0], parts[1]);
    if (parts[2]) {
        value = to_json(parts[2]);
        g_string_append_printf(arguments, ", \"value\": %s", value);
    }
    g_string_append_c(arguments, '}');
    qemu_command(qemu, value ? "qom-set" : "qom-get", arguments->str);
    return NULL;
}
