/*
 * What all benchmarks need
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "bench/common.h"
#include "tests/guest/shell.h"

void parse_options(int argc, char **argv, const GOptionEntry *entries)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;

    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_parse(context, &argc, &argv, &error);
    check(!error, error ? error->message : NULL);
    check(argc == 1, "too many arguments; try --help");
}

JsonObject *decode_summary(const char *input)
{
    g_autoptr(Outcome) outcome = sightline("decode", "--json", input);
    g_autoptr(JsonNode) json = json_from_string(outcome->out, NULL);

    check(json, outcome->err);
    return json_node_dup_object(json);
}
