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

static void answer(Qemu *qemu, bool failed, const char *text)
{
    frame_printf(qemu->channels[QEMU_PORT].to_send, WIRE_PROPERTY, "%d%c%s",
                 failed, 0, text);
}

bool property_answer(Qemu *qemu)
{
    if (!qemu->unanswered) {
        answer(qemu, qemu->refused, qemu->answer);
    }
    return !qemu->unanswered;
}

bool property_request(Qemu *qemu, const char *request)
{
    g_auto(GStrv) parts = g_strsplit_set(request, ".=", -1);
    g_autoptr(GString) arguments = g_string_new(NULL);
    g_autofree char *value = NULL;

    if (!g_regex_match_simple("^[a-z0-9_]+\\.[a-z0-9-]+(=[a-z0-9-]+)?$",
                              request, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY,
                              0)) {
        answer(qemu, true, "that is not DEVICE.PROPERTY[=VALUE]");
        return false;
    }
    /* Apart from this one, QEMU itself refuses what must not change. */
    if (g_str_equal(parts[1], "realized")) {
        answer(qemu, true, "that property is QEMU's own");
        return false;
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
    return true;
}
