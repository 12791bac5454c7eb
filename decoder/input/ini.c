/*
 * The .ini files of Arm's snapshots
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/input/ini.h"

#define MAX_INI_SIZE (16 << 20)

static char *to_text(GBytes *data, GError **error)
{
    size_t size;
    const char *bytes = g_bytes_get_data(data, &size);

    if (size > MAX_INI_SIZE) {
        g_set_error(error, SL_ERROR, 0, "too large for an .ini file");
        return NULL;
    }
    if (size >= 2 &&
        (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2))) {
        return g_convert(bytes, size, "UTF-8", "UTF-16", NULL, NULL, error);
    }
    return g_strndup(size ? bytes : "", size);
}

/* Remove a comment, the spaces around the rest, and its quotes. */
static char *trim(char *text)
{
    size_t length;

    for (char *p = text; *p; p++) {
        if ((*p == ';' || *p == '#') && (p == text || g_ascii_isspace(p[-1]))) {
            *p = 0;
            break;
        }
    }
    length = strlen(g_strstrip(text));
    if (length >= 2 && text[0] == '"' && text[length - 1] == '"') {
        text[length - 1] = 0;
        text++;
    }
    return text;
}

static bool parse_line(char *line, IniEntry *entry)
{
    char *mark = strchr(line, line[0] == '[' ? ']' : '=');

    if (!mark) {
        return false;
    }
    *mark = 0;
    if (line[0] == '[') {
        entry->section = trim(line + 1);
        entry->key = entry->value = NULL;
    } else {
        entry->key = trim(line);
        entry->value = trim(mark + 1);
    }
    return true;
}

Ini *ini_parse(const char *name, GBytes *data, GError **error)
{
    g_autoptr(GArray) entries = array_new(IniEntry);
    g_autoptr(Ini) ini = g_new0(Ini, 1);
    IniEntry entry = { .section = "" };
    char *next;

    ini->name = g_path_get_basename(name);
    next = ini->text = to_text(data, error);
    if (!next) {
        g_prefix_error(error, "%s: ", ini->name);
        return NULL;
    }
    next += g_str_has_prefix(next, "\xef\xbb\xbf") ? 3 : 0;
    while (*next) {
        char *line = next;
        char *end = line + strcspn(line, "\r\n\x1a");

        next = end + (g_str_has_prefix(end, "\r\n") ? 2 : *end != 0);
        *end = 0;
        entry.line++;
        line = trim(line);
        if (!*line) {
            continue;
        }
        if (!parse_line(line, &entry)) {
            g_set_error(error, SL_ERROR, 0,
                        "%s:%u: expected [section] or key=value", ini->name,
                        entry.line);
            return NULL;
        }
        g_array_append_val(entries, entry);
    }
    ini->entries = g_array_steal(entries, &ini->n_entries);
    return g_steal_pointer(&ini);
}

void ini_free(Ini *ini)
{
    g_free(ini->name);
    g_free(ini->text);
    g_free(ini->entries);
    g_free(ini);
}

bool ini_has_section(GBytes *data, const char *section)
{
    g_autoptr(Ini) ini = ini_parse("", data, NULL);

    return ini && ini_next(ini, section, NULL);
}

const IniEntry *ini_next(const Ini *ini, const char *section,
                         const IniEntry *after)
{
    for (size_t i = after ? after - ini->entries + 1 : 0; i < ini->n_entries;
         i++) {
        const IniEntry *entry = &ini->entries[i];

        if (entry->key && ini_equal(entry->section, section)) {
            return entry;
        }
    }
    return NULL;
}

const IniEntry *ini_find(const Ini *ini, const char *section, const char *key)
{
    const IniEntry *entry = NULL;
    size_t length = strlen(key);

    while ((entry = ini_next(ini, section, entry))) {
        if (!g_ascii_strncasecmp(entry->key, key, length)) {
            const char *rest = entry->key + length;

            rest += strspn(rest, " \t");
            if (!*rest || *rest == '(') {
                break;
            }
        }
    }
    return entry;
}

const char *ini_get(const Ini *ini, const char *section, const char *key,
                    GError **error)
{
    const IniEntry *entry = ini_find(ini, section, key);

    if (!entry || !*entry->value) {
        g_set_error(error, SL_ERROR, 0, "%s: [%s] has no %s", ini->name,
                    section, key);
        return NULL;
    }
    return entry->value;
}

bool ini_get_number(const Ini *ini, const char *section, const char *key,
                    bool required, uint64_t *value, GError **error)
{
    const char *text = ini_get(ini, section, key, required ? error : NULL);

    if (!text) {
        return !required;
    }
    return parse_number(text, value) ||
           fail(error, "%s:%u: %s is '%s', not a number such as 0x1f",
                ini->name, ini_find(ini, section, key)->line, key, text);
}

static char *find_component(const char *directory, const char *name)
{
    g_autofree char *exact = g_build_filename(directory, name, NULL);
    g_autoptr(GDir) dir = NULL;
    const char *other;

    if (!g_file_test(exact, G_FILE_TEST_EXISTS)) {
        dir = g_dir_open(directory, 0, NULL);
    }
    while (dir && (other = g_dir_read_name(dir))) {
        if (ini_equal(other, name)) {
            return g_build_filename(directory, other, NULL);
        }
    }
    return g_steal_pointer(&exact);
}

char *ini_find_file(const char *directory, const char *name)
{
    g_auto(GStrv) parts = g_strsplit_set(name, "/\\", -1);
    char *path = g_strdup(name[0] == '/' ? "/" : directory);

    for (char **part = parts; *part; part++) {
        g_autofree char *parent = path;

        path = find_component(parent, *part);
    }
    return path;
}
