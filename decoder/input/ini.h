/*
 * The .ini files of Arm's snapshots
 *
 * They come from Windows tools and from editors, so unlike GKeyFile this reader
 * ignores case and takes ';' comments, byte-order marks and backslashes.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_INPUT_INI_H
#define DECODER_INPUT_INI_H

#include "decoder/util.h"

/* A line "key = value", or with no key the heading of a section. */
typedef struct IniEntry {
    const char *section, *key, *value;
    unsigned line;
} IniEntry;

typedef struct Ini {
    char *name; /* for messages */
    char *text; /* holds the entries' strings */
    IniEntry *entries;
    size_t n_entries;
} Ini;

Ini *ini_parse(const char *name, GBytes *data, GError **error);
void ini_free(Ini *ini);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ini, ini_free)

bool ini_has_section(GBytes *data, const char *section);

/* The entry in SECTION that follows AFTER, or the first if that is NULL. */
const IniEntry *ini_next(const Ini *ini, const char *section,
                         const IniEntry *after);

/* KEY also matches with a note in brackets, as in "TRCIDR0(0x078)". */
const IniEntry *ini_find(const Ini *ini, const char *section, const char *key);

/* The value, or NULL. With an ERROR to set, that says what is missing. */
const char *ini_get(const Ini *ini, const char *section, const char *key,
                    GError **error);

/* A key that is absent and not REQUIRED leaves *VALUE alone. */
bool ini_get_number(const Ini *ini, const char *section, const char *key,
                    bool required, uint64_t *value, GError **error);

/* DIRECTORY/NAME as Windows would find it. */
char *ini_find_file(const char *directory, const char *name);

static inline bool ini_equal(const char *a, const char *b)
{
    return a && b && !g_ascii_strcasecmp(a, b);
}

#endif
