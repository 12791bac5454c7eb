/*
 * What "sightline verify" prints at its end, for trace and for counters
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/verify-result.h"
#include "harness/command.h"

#include <inttypes.h>
#include <stdio.h>

#define COUNT(name) #name, offsetof(VerifyResult, name)

static const struct {
    const char *name;
    size_t offset;
} counts[] = {
    { COUNT(executed) },    { COUNT(decoded) }, { COUNT(mismatches) },
    { COUNT(lost) },        { COUNT(changed) }, { COUNT(exceptions) },
    { COUNT(trace_bytes) }, { COUNT(fills) },
};

void verify_print_table(const VerifyResult *result)
{
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        printf("%-12s%15" PRIu64 "\n", counts[i].name,
               G_STRUCT_MEMBER(uint64_t, result, counts[i].offset));
    }
}

void verify_print_json(const VerifyResult *result, bool verified,
                       JsonObject *events)
{
    g_autoptr(JsonNode) node = json_node_new(JSON_NODE_OBJECT);
    JsonObject *object = json_object_new();
    g_autofree char *text = NULL;

    json_node_take_object(node, object);
    json_object_set_boolean_member(object, "verified", verified);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        json_object_set_int_member(
            object, counts[i].name,
            G_STRUCT_MEMBER(uint64_t, result, counts[i].offset));
    }
    if (events) {
        json_object_set_object_member(object, "events", events);
    }
    text = json_to_string(node, false);
    puts(text);
}

int verify_conclude(const char *failure, const char *success)
{
    if (!failure && success) {
        printf("verified: %s\n", success);
    }
    fflush(stdout);
    if (failure) {
        say("not verified: %s", failure);
    }
    return failure ? STATUS_CHECK_FAILED : STATUS_OK;
}
