/*
 * The reports of the devices' rule checker. QEMU gives addresses; only the
 * guest knows where KASLR has put its kernel and modules.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/breaches.h"
#include "harness/channel.h"
#include "harness/command.h"

#include <string.h>

/* An address, or the symbol that QEMU has put after it. */
#define PLACE "(?|\\w+ <(.*)>|(\\w+))"
/* A report has no place if it arose while the machine was being stopped. */
#define NOWHERE "0x0"

enum {
    PC,
    LINK,
    PLACES
};

typedef struct Breach {
    char *text;
    /* An address, until the function's name is known. */
    char *places[PLACES];
} Breach;

static void breach_free(void *data)
{
    Breach *breach = data;

    g_free(breach->text);
    g_free(breach->places[PC]);
    g_free(breach->places[LINK]);
    g_free(breach);
}

Breaches *breaches_new(void)
{
    Breaches *breaches = g_new0(Breaches, 1);

    breaches->list = g_ptr_array_new_with_free_func(breach_free);
    breaches->format =
        g_regex_new("warning: (rule [^;]*)(?:; pc " PLACE ", lr " PLACE ")?$",
                    G_REGEX_RAW, 0, NULL);
    return breaches;
}

void breaches_free(Breaches *breaches)
{
    g_ptr_array_unref(breaches->list);
    g_regex_unref(breaches->format);
    g_free(breaches);
}

bool breaches_take_line(Breaches *breaches, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    Breach *breach;

    if (!g_regex_match(breaches->format, line, 0, &match)) {
        return false;
    }
    breach = g_new(Breach, 1);
    breach->text = g_match_info_fetch(match, 1);
    for (int i = 0; i < PLACES; i++) {
        breach->places[i] = g_match_info_get_match_count(match) > 2
                                ? g_match_info_fetch(match, 2 + i)
                                : g_strdup(NOWHERE);
    }
    g_ptr_array_add(breaches->list, breach);
    return true;
}

void breaches_ask(Breaches *breaches, GString *frames)
{
    g_autoptr(GString) addresses = NULL;

    if (breaches->answered < breaches->asked ||
        breaches->asked == breaches->list->len) {
        return;
    }
    addresses = g_string_new(NULL);
    while (breaches->asked < breaches->list->len) {
        const Breach *breach = breaches->list->pdata[breaches->asked++];

        g_string_append_printf(addresses, "%s%c%s%c", breach->places[PC], 0,
                               breach->places[LINK], 0);
    }
    frame_append(frames, WIRE_SYMBOLS, addresses->str, addresses->len);
}

void breaches_take_answer(Breaches *breaches, const GString *payload)
{
    size_t offset = 0;

    while (breaches->answered < breaches->asked) {
        Breach *breach = breaches->list->pdata[breaches->answered++];

        for (int i = 0; i < PLACES && offset < payload->len; i++) {
            const char *name = payload->str + offset;

            if (*name) {
                g_free(breach->places[i]);
                breach->places[i] = g_strescape(name, NULL);
            }
            offset += strlen(name) + 1;
        }
    }
}

void breaches_print(const Breaches *breaches)
{
    g_autoptr(GHashTable) printed =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (unsigned i = 0; i < breaches->list->len; i++) {
        const Breach *breach = breaches->list->pdata[i];
        const char *function = breach->places[PC];
        const char *caller = breach->places[LINK];
        /* Once a function has made a call, its link register points into it. */
        bool called =
            !g_str_equal(caller, function) && !g_str_equal(caller, NOWHERE);
        char *line =
            g_strconcat(breach->text, ", in ", function,
                        called ? ", called from " : NULL, caller, NULL);

        if (g_hash_table_add(printed, line)) {
            say("%s", line);
        }
    }
}
