/*
 * sightline verify on a board with counters: prove that perf counts what ran
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/verify-counts.h"
#include "decoder/verify-counts/counts.h"
#include "harness/command.h"
#include "harness/guest.h"
#include "harness/qemu.h"
#include "harness/verify-result.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PERF_OUTPUT "perf-stat.csv"
#define REFERENCE_OUTPUT "reference-counts"

typedef struct Event {
    const char *name;
    unsigned number;
    Quantity quantity;
    /* The boards that have it, or NULL for all */
    const char *boards;
} Event;

/*
 * A name is perf's, if it has one. The first are the default, as far as the
 * counters go. To the reference, all user memory is ordinary cacheable memory.
 */
static const Event known_events[] = {
    { "instructions", 2, COUNT_INSTRUCTIONS },
    { "branches", 12, COUNT_BRANCHES },
    { "L1-dcache-loads", 27, COUNT_LOADS },
    { "L1-dcache-stores", 28, COUNT_STORES },
    { "cycles", 1, COUNT_INSTRUCTIONS },
    { "dTLB-loads", 26, COUNT_LOAD_STORE_UNIT },
    { "micro-ops", 3, COUNT_MICRO_OPS },
    { "completed-branches", 8, COUNT_BRANCHES },
    { "loads", 9, COUNT_LOADS },
    { "stores", 10, COUNT_STORES },
    { "taken-branches", 13, COUNT_TAKEN_BRANCHES },
    { "block-operations", 30, COUNT_BLOCK_OPERATIONS },
    { "calls-and-traps", 89, COUNT_CALLS_AND_TRAPS },
    { "fpu", 161, COUNT_FPU, "e500mc e5500 e6500" },
    { "taken-returns", 68, COUNT_TAKEN_RETURNS, "e6500" },
    { "cache-operations", 184, COUNT_CACHE_OPERATIONS, "e6500" },
    { "barriers", 185, COUNT_BARRIERS, "e6500" },
};

typedef struct Comparison {
    const Event *event;
    uint64_t counted, reference;
} Comparison;

static bool board_has(const Board *board, const Event *event)
{
    return !event->boards || strstr(event->boards, board->name);
}

/* @spec is a name or perf's raw form, rHEX, and may end with ":u". */
static const Event *find_event(const Board *board, const char *spec,
                               GError **errp)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autofree char *name =
        g_strndup(spec, strlen(spec) - (g_str_has_suffix(spec, ":u") ? 2 : 0));
    guint64 number = 0;

    if (name[0] == 'r') {
        g_ascii_string_to_unsigned(name + 1, 16, 0, G_MAXUINT, &number, NULL);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(known_events); i++) {
        const Event *event = &known_events[i];

        if (!board_has(board, event)) {
            continue;
        }
        if (g_str_equal(name, event->name) || number == event->number) {
            return event;
        }
        g_string_append_printf(names, "%s%s", i ? ", " : "", event->name);
    }
    fail(
        errp, STATUS_BAD_INPUT,
        "--event: the reference cannot count '%s'; in user mode on the %s it counts %s",
        spec, board->name, names->str);
    return NULL;
}

static void add_event(GArray *all, const Event *event)
{
    Comparison comparison = { event };

    g_array_append_val(all, comparison);
}

/* Instructions come first. With multiplexing, nothing would be exact. */
static bool choose_events(GArray *all, const Board *board, const char *list,
                          GError **errp)
{
    g_auto(GStrv) specs = g_strsplit(list ?: "", ",", -1);

    for (unsigned i = 0; i < (list ? 1 : board->counters); i++) {
        add_event(all, &known_events[i]);
    }
    for (char **spec = specs; *spec; spec++) {
        const Event *event = find_event(board, *spec, errp);

        if (!event) {
            return false;
        }
        if (event != &known_events[0]) {
            add_event(all, event);
        }
    }
    return all->len <= board->counters ||
           fail(
               errp, STATUS_BAD_INPUT,
               "--event: the %s has counters for %u events besides instructions",
               board->name, board->counters - 1);
}

static char **perf_command(const Options *o, const GArray *all,
                           char **perf_args)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();

    g_strv_builder_add_many(argv, "perf", "stat", "--field-separator=,",
                            "--output=" GUEST_PRIVATE_DIR "/" PERF_OUTPUT,
                            NULL);
    for (unsigned i = 0; i < all->len; i++) {
        g_autofree char *option = g_strdup_printf(
            "--event=r%x:u", g_array_index(all, Comparison, i).event->number);

        g_strv_builder_add(argv, option);
    }
    if (perf_args) {
        g_strv_builder_addv(argv, (const char **)perf_args);
    }
    g_strv_builder_add(argv, "--");
    g_strv_builder_addv(argv, (const char **)o->command);
    return g_strv_builder_end(argv);
}

/* Returns perf's exit status, or -1. */
static int run_perf(Guest *guest, char **argv, const char *program,
                    GError **errp)
{
    g_autofree char *dir_value = qemu_escape(guest_private_dir(guest));

    if (!guest_check_input(guest, program, errp) ||
        !guest_check_input(guest, "perf", errp)) {
        return -1;
    }
    guest_add_plugin(guest, "decoder/verify-counts/libreference-counts.so",
                     "out=%s/" REFERENCE_OUTPUT, dir_value);
    return guest_run(guest, argv, STDERR_FILENO, errp);
}

/* perf's lines are "COUNT,,EVENT,...". */
static bool read_count(const char *csv, Comparison *comparison, GError **errp)
{
    const Event *event = comparison->event;
    g_autofree char *pattern =
        g_strdup_printf("^([0-9]+),,r%x:u,", event->number);
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *count = NULL;

    if (!g_regex_match(regex, csv, 0, &match)) {
        return fail(errp, STATUS_CHECK_FAILED,
                    "not verified: perf gave no count of %s", event->name);
    }
    count = g_match_info_fetch(match, 1);
    comparison->counted = g_ascii_strtoull(count, NULL, 10);
    return true;
}

static bool read_results(const char *dir, GArray *all, GError **errp)
{
    g_autofree char *csv_path = g_build_filename(dir, PERF_OUTPUT, NULL);
    g_autofree char *reference_path =
        g_build_filename(dir, REFERENCE_OUTPUT, NULL);
    g_autofree char *csv = NULL;
    g_autofree Counts *reference = NULL;

    if (!g_file_get_contents(csv_path, &csv, NULL, NULL)) {
        return fail(errp, STATUS_BAD_INPUT, "perf stat did not start");
    }
    if (!g_file_get_contents(reference_path, (char **)&reference, NULL, errp)) {
        return false;
    }
    for (unsigned i = 0; i < all->len; i++) {
        Comparison *comparison = &g_array_index(all, Comparison, i);

        if (!read_count(csv, comparison, errp)) {
            return false;
        }
        comparison->reference = reference->of[comparison->event->quantity];
    }
    return true;
}

static void print_table(const GArray *all)
{
    printf("%-20s%15s%15s\n", "", "perf", "reference");
    for (unsigned i = 0; i < all->len; i++) {
        const Comparison *c = &g_array_index(all, Comparison, i);

        printf("%-20s%15" PRIu64 "%15" PRIu64 "%s\n", c->event->name,
               c->counted, c->reference,
               c->counted == c->reference ? "" : "  differs");
    }
}

/* It has the members of a trace's result too, for scripts that read both. */
static void print_json(const GArray *all, unsigned mismatches, bool verified)
{
    const Comparison *instructions = &g_array_index(all, Comparison, 0);
    VerifyResult result = { .executed = instructions->reference,
                            .decoded = instructions->counted,
                            .mismatches = mismatches };
    JsonObject *events = json_object_new();

    for (unsigned i = 0; i < all->len; i++) {
        const Comparison *c = &g_array_index(all, Comparison, i);
        JsonObject *event = json_object_new();

        json_object_set_int_member(event, "perf", c->counted);
        json_object_set_int_member(event, "reference", c->reference);
        json_object_set_object_member(events, c->event->name, event);
    }
    verify_print_json(&result, verified, events);
}

static int conclude(const GArray *all, bool json)
{
    unsigned mismatches = 0;
    const char *failure;

    for (unsigned i = 0; i < all->len; i++) {
        const Comparison *c = &g_array_index(all, Comparison, i);

        mismatches += c->counted != c->reference;
    }
    failure = mismatches ? "the counts differ from what ran"
              : !g_array_index(all, Comparison, 0).counted
                  ? "nothing was counted"
                  : NULL;
    if (json) {
        print_json(all, mismatches, !failure);
        return verify_conclude(failure, NULL);
    }
    print_table(all);
    return verify_conclude(failure, "perf counted exactly what ran");
}

int verify_counts(const Options *options, const char *events, char **perf_args,
                  bool json)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Comparison));
    g_autoptr(GError) error = NULL;
    g_autoptr(Guest) guest = NULL;
    g_auto(GStrv) argv = NULL;
    int status;

    if (!choose_events(all, options->board, events, &error)) {
        return report(error);
    }
    argv = perf_command(options, all, perf_args);
    guest = guest_new(options, GUEST_WRITES_DISCARDED, &error);
    status = guest ? run_perf(guest, argv, options->command[0], &error) : -1;
    if (status < 0) {
        return report(error);
    }
    if (options->dry_run) {
        return STATUS_OK;
    }
    if (!read_results(guest_private_dir(guest), all, &error)) {
        return report(error);
    }
    if (status) {
        say("the command exited with status %d", status);
    }
    return conclude(all, json);
}
