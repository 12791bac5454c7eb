/*
 * Runs each *.S file of a directory as a bare-metal program, and compares the
 * trace of CPU 0 with the packets that the file's comments expect:
 *
 *   // run TAG: OPTION...   a run; the file is assembled with -DTAG
 *   //> PACKET              the next packet, as a glob
 *   //TAG> PACKET           the same, in that run only
 *   //# N[-M] PACKET        so many packets match; for long traces
 *   //! REPORT              the rule checker's next report, as a glob
 *
 * A packet reads as OpenCSD prints it, less its prose, with labels for
 * addresses. The program checks all else itself: see bare.inc.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "decoder/sightline.h"
#include "tests/guest/common.h"

typedef struct Case {
    char *path;
    char *tag;
    char *options;
    char **lines;
} Case;

typedef struct Listing {
    /* The output of nm, in order of address. */
    char **symbols;
    GPtrArray *packets;
} Listing;

static const char *compiler;

static char *run_tool(const char *const *argv)
{
    g_autoptr(Outcome) outcome = finish(start_program(argv), NULL);

    assert_status(outcome, 0);
    return g_steal_pointer(&outcome->out);
}

static gboolean name_address(const GMatchInfo *match, GString *result,
                             void *opaque)
{
    const Listing *listing = opaque;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    uint64_t address = g_ascii_strtoull(digits, NULL, 16);
    uint64_t offset = address;
    const char *name = NULL;

    for (char **line = listing->symbols; *line && **line; line++) {
        uint64_t value = g_ascii_strtoull(*line, NULL, 16);

        if (value <= address && address - value < 0x100) {
            name = strrchr(*line, ' ') + 1;
            offset = address - value;
        }
    }
    if (!name) {
        g_string_append_printf(result, "%#" PRIx64, address);
    } else if (offset) {
        g_string_append_printf(result, "%s+%" PRIu64, name, offset);
    } else {
        g_string_append(result, name);
    }
    return false;
}

static char *replace(char *text, const char *pattern, const char *with)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autofree char *old = text;

    return g_regex_replace(regex, old, -1, 0, with, 0, NULL);
}

static void add_packet(void *opaque, uint64_t offset, const uint8_t *bytes,
                       size_t size, const char *text)
{
    Listing *listing = opaque;
    g_autoptr(GRegex) address = g_regex_new("Addr=0x(\\w+)", 0, 0, NULL);
    char *line = g_regex_replace_eval(address, text, -1, 0, 0, name_address,
                                      listing, NULL);

    line = replace(line, "^I_(\\w+) : [^;]*", "\\1");
    line = replace(line, "~\\[\\w+\\]|Ctxt:|Ret Addr Follows", "");
    line = replace(line, "(?<=0x)0+(?=\\w)", "");
    g_ptr_array_add(listing->packets, g_strstrip(replace(line, "[;, ]+", " ")));
}

static GPtrArray *list_packets(void)
{
    g_autofree char *nm = replace(g_strdup(compiler), "gcc$", "nm");
    g_autofree char *table = run_tool(ARGS(nm, "--numeric-sort", "test.elf"));
    g_auto(GStrv) symbols = g_strsplit(table, "\n", -1);
    Listing listing = { symbols, g_ptr_array_new_with_free_func(g_free) };
    SlOpenOptions options = { .devices = ARGS("cpu0.ini"), .framing = "none" };
    g_autoptr(GError) error = NULL;
    g_autoptr(SlRecording) recording =
        sl_recording_open("cpu0.bin", &options, &error);
    size_t n;

    g_assert_no_error(error);
    sl_chunk_list_packets(sl_recording_streams(recording, &n)->chunks, 0,
                          UINT64_MAX, add_packet, &listing, &error);
    g_assert_no_error(error);
    return listing.packets;
}

static G_NORETURN void fail(const Case *c, size_t line, GPtrArray *packets,
                            const char *what)
{
    for (unsigned i = 0; i < MIN(packets->len, 200); i++) {
        g_printerr("# %3u %s\n", i, (char *)packets->pdata[i]);
    }
    g_error("%s:%zu: %s", c->path, line + 1, what);
}

/* What follows "//MARK " or "//TAGMARK " on a line, or NULL. */
static const char *directive(const Case *c, const char *line, char mark)
{
    const char *text = strstr(line, "//");

    if (!text) {
        return NULL;
    }
    text += 2;
    if (g_str_has_prefix(text, c->tag)) {
        text += strlen(c->tag);
    }
    return text[0] == mark && text[1] == ' ' ? text + 2 : NULL;
}

static void check_count(const Case *c, size_t line, GPtrArray *packets,
                        const char *text)
{
    char *rest;
    uint64_t min = g_ascii_strtoull(text, &rest, 10);
    uint64_t max = *rest == '-' ? g_ascii_strtoull(rest + 1, &rest, 10) : min;
    unsigned count = 0;

    for (unsigned i = 0; i < packets->len; i++) {
        count += g_pattern_match_simple(rest + 1, packets->pdata[i]);
    }
    if (count < min || count > max) {
        fail(c, line, packets, g_strdup_printf("%u packets match", count));
    }
}

static void check_packets(const Case *c)
{
    g_autoptr(GPtrArray) packets = NULL;
    unsigned next = 0;
    size_t line;

    for (line = 0; c->lines[line]; line++) {
        const char *packet = directive(c, c->lines[line], '>');
        const char *count = directive(c, c->lines[line], '#');

        if ((packet || count) && !packets) {
            packets = list_packets();
        }
        if (count) {
            check_count(c, line, packets, count);
        }
        if (packet && (next == packets->len ||
                       !g_pattern_match_simple(packet, packets->pdata[next]))) {
            fail(c, line, packets, g_strdup_printf("packet %u differs", next));
        }
        next += packet != NULL;
    }
    if (next && next != packets->len) {
        fail(c, line, packets, g_strdup_printf("packet %u is extra", next));
    }
}

static void check_reports(const Case *c, const char *errors)
{
    g_auto(GStrv) reports = g_strsplit(errors, "sightline: rule ", -1);
    char **next = *reports ? reports + 1 : reports;

    for (size_t line = 0; c->lines[line]; line++) {
        const char *report = directive(c, c->lines[line], '!');

        if (report &&
            (!*next || !g_pattern_match_simple(report, g_strchomp(*next++)))) {
            g_error("%s:%zu: the report differs:\n%s", c->path, line + 1,
                    errors);
        }
    }
    g_assert_cmpstr(*next, ==, NULL);
}

static void test_case(const void *data)
{
    const Case *c = data;
    g_autofree char *define = g_strconcat("-D", c->tag, NULL);
    g_autofree char *command =
        g_strconcat("run --elf test.elf --timeout 30 --set trace-unit.probe=. ",
                    c->options, NULL);
    g_auto(GStrv) args = g_strsplit(g_strstrip(command), " ", -1);
    g_autoptr(Outcome) outcome = NULL;

    g_free(run_tool(ARGS(compiler, define, "-march=armv8.7-a", "-nostdlib",
                         "-static", "-Wl,-Ttext=0x40200000,--build-id=none",
                         "-o", "test.elf", c->path)));
    outcome = finish(start_sightline((const char *const *)args), NULL);
    g_assert_cmpstr(outcome->out, ==, "");
    assert_status(outcome, 0);
    check_reports(c, outcome->err);
    check_packets(c);
}

static void free_case(void *data)
{
    Case *c = data;

    g_free(c->path);
    g_free(c->tag);
    g_free(c->options);
    g_strfreev(c->lines);
    g_free(c);
}

static void add_cases(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autoptr(GRegex) run =
        g_regex_new("^// run (\\w+):(.*)", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *text = NULL;

    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_assert_true(g_regex_match(run, text, 0, &match));
    do {
        Case *c = g_new(Case, 1);
        g_autofree char *test = NULL;

        *c = (Case){ g_strdup(path), g_match_info_fetch(match, 1),
                     g_strstrip(g_match_info_fetch(match, 2)),
                     g_strsplit(text, "\n", -1) };
        test = g_strdup_printf("/%s/%s", name, c->tag);
        g_test_add_data_func_full(test, c, test_case, free_case);
    } while (g_match_info_next(match, NULL));
}

int main(int argc, char **argv)
{
    g_autoptr(GDir) directory = NULL;
    const char *name;

    guest_test_init(&argc, &argv);
    g_assert_cmpint(argc, ==, 3);
    compiler = argv[1];
    directory = g_dir_open(argv[2], 0, NULL);
    while ((name = g_dir_read_name(directory))) {
        if (g_str_has_suffix(name, ".S")) {
            add_cases(argv[2], name);
        }
    }
    return g_test_run();
}
