/*
 * "sightline decode" on recordings from a guest, against the guest's perf
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <json-glib/json-glib.h>

#include "harness/config.h"
#include "tests/guest/verify-common.h"

#define WORKLOADS "/tests/guest/workloads/"

/* What "collatz 300" does. */
#define CHAINS 300
static unsigned steps, odd_steps;

static char *output_of(const char *const *argv)
{
    g_autoptr(Outcome) outcome = finish(start_program(argv), NULL);

    assert_status(outcome, 0);
    return g_steal_pointer(&outcome->out);
}

#define decode(...) output_of(ARGS(sightline_program(), "decode", __VA_ARGS__))
#define shell(script) g_free(output_of(ARGS("bash", "-ec", script)))

/* KPTI's trampoline is not in kcore. */
static void in_guest(const char *board, const char *script)
{
    g_free(output_of(ARGS(sightline_program(), "run", "--timeout=900",
                          "--cpus=1", "--board", board, "--append=kpti=off",
                          "--", "bash", "-ec", script)));
}

/* The lines of TEXT, each cut down to the groups of PATTERN. */
static GStrv select_fields(const char *text, const char *pattern,
                           const char *fields)
{
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *line =
            g_match_info_expand_references(match, fields, NULL);

        g_strv_builder_add(lines, line);
    }
    return g_strv_builder_end(lines);
}

static char *read_file(const char *path)
{
    char *text = NULL;

    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

/*
 * perf takes a module below the kernel's text for user code, and cannot read
 * it. So leave out each stretch between two system calls that visits a module.
 */
static void drop_modules(GString *ours, GString *theirs)
{
    static const char mark[] = " syscall ";
    g_auto(GStrv) our_parts = g_strsplit(ours->str, mark, -1);
    g_auto(GStrv) their_parts = g_strsplit(theirs->str, mark, -1);

    g_assert_cmpuint(g_strv_length(our_parts), ==, g_strv_length(their_parts));
    g_string_truncate(ours, 0);
    g_string_truncate(theirs, 0);
    for (size_t i = 0; our_parts[i]; i++) {
        if (!strstr(our_parts[i], ".ko")) {
            g_string_append_printf(ours, "%s%s", our_parts[i], mark);
            g_string_append_printf(theirs, "%s%s", their_parts[i], mark);
        }
    }
}

/*
 * perf 6.12 classifies exceptions for ETMv4 alone. Returns the number of
 * branches that differ in no more than that.
 */
static size_t compare_branches(const char *input, const char *perfs)
{
    static const char pattern[] =
        "^.*/(\\d+) +(\\[\\d+\\]) +[0-9.]+: +((?:tr \\w+)?) *((?:[a-z ]*[a-z])?) +"
        "([0-9a-f]+) \\S+ \\(\\S+\\) => +([0-9a-f]+)";
    static const char fields[] = "\\1 \\2 \\5 \\6 \\3:\\4";
    g_autofree char *our_text = decode(input, "--format=branches");
    g_autofree char *their_text = read_file(perfs);
    g_autoptr(GString) our_lines = g_string_new(our_text);
    g_autoptr(GString) their_lines = g_string_new(their_text);
    g_auto(GStrv) ours = NULL, theirs = NULL;
    size_t i, unclassified = 0;

    if (strstr(our_text, ".ko")) {
        drop_modules(our_lines, their_lines);
    }
    ours = select_fields(our_lines->str, pattern, fields);
    theirs = select_fields(their_lines->str, pattern, fields);
    for (i = 0; ours[i] && theirs[i]; i++) {
        const char *kind = strchr(ours[i], ':') + 1;

        if (g_str_has_suffix(theirs[i], ":") &&
            g_str_has_prefix(ours[i], theirs[i]) &&
            g_strv_contains(ARGS("syscall", "int", "hw int"), kind)) {
            unclassified++;
        } else {
            g_assert_cmpstr(ours[i], ==, theirs[i]);
        }
    }
    g_assert_cmpstr(ours[i], ==, theirs[i]);
    g_assert_cmpuint(i, >, 10000);
    return unclassified;
}

static void compare_instructions(const char *input, const char *perfs)
{
    g_autofree char *our_text = decode(input, "--format=instructions",
                                       "--period=97", "--last-branch=3");
    g_autofree char *their_text = read_file(perfs);
    g_auto(GStrv) ours = select_fields(
        our_text,
        "^.*?: +([0-9a-f]+)  .*\\)(?: (\\S+))?(?: (\\S+))?(?: (\\S+))?$",
        "\\1 \\2 \\3 \\4");
    g_auto(GStrv) theirs = select_fields(
        their_text,
        "^ *([0-9a-f]+)(?: +(\\w+/\\w+)\\S*)?(?: +(\\w+/\\w+)\\S*)?"
        "(?: +(\\w+/\\w+)\\S*)? *$",
        "\\1 \\2 \\3 \\4");

    g_assert_cmpuint(g_strv_length(ours), >, 1000);
    g_assert_cmpstrv(ours, theirs);
}

/* Each thread's slices nest, and its time never runs backwards. */
static void check_perfetto(const char *input)
{
    g_autofree char *text = decode(input, "--format=perfetto");
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    JsonArray *events =
        json_object_get_array_member(json_node_get_object(root), "traceEvents");
    size_t depth = 0, deepest = 0, syscall = 0, syscalls = 0;
    double time = 0;

    for (size_t i = 0; i < json_array_get_length(events); i++) {
        JsonObject *event = json_array_get_object_element(events, i);
        char phase = *json_object_get_string_member(event, "ph");

        if (phase == 'M') {
            continue;
        }
        g_assert_cmpfloat(json_object_get_double_member(event, "ts"), >=, time);
        time = json_object_get_double_member(event, "ts");
        if (phase == 'E') {
            g_assert_cmpuint(depth, >, 0);
            syscall = depth-- == syscall ? 0 : syscall;
            continue;
        }
        depth++;
        deepest = MAX(deepest, depth);
        if (g_str_equal(json_object_get_string_member(event, "name"),
                        "[syscall]")) {
            g_assert_cmpuint(syscall, ==, 0);
            syscall = depth;
            syscalls++;
        }
    }
    g_assert_cmpuint(depth, ==, 0);
    g_assert_cmpuint(syscalls, >, 10);
    g_assert_cmpuint(deepest, <, 100);
}

#define RECORD "perf record -q --no-bpf-event "
#define BRANCHES                                                               \
    "perf script -i trace --itrace=b --ns -F comm,pid,tid,cpu,time,flags,ip,addr,sym,dso >branches;"

static void test_ete(void)
{
    g_autofree char *piped = NULL;

    in_guest("trbe", RECORD
             "-e cs_etm//u -o trace ./collatz 30;" BRANCHES
             "perf script -i trace --itrace=i97il3 -F ip,brstack >instructions;"
             "perf inject -i trace -o injected --itrace=i1000il64 --strip;"
             "perf script -i injected -F brstack >stacks;"
             "grep -q 0x stacks;" RECORD "-z -e cs_etm//u -o - true >piped");
    g_assert_cmpuint(compare_branches("trace", "branches"), >, 10);
    compare_instructions("trace", "instructions");
    check_perfetto("trace");
    piped =
        output_of(ARGS("sh", "-c", "cat piped | \"$0\" decode - -f branches",
                       sightline_program()));
    assert_contains(piped, "/libc.so.6)");
}

/* Formatted trace, with the kernel. */
static void test_etm4(void)
{
    g_autofree char *folded = NULL;

    in_guest("etm4",
             RECORD "--kcore -e cs_etm// -o trace ./collatz 3;" BRANCHES);
    g_assert_cmpuint(compare_branches("trace", "branches"), ==, 0);
    check_perfetto("trace");
    folded = decode("trace", "--format=folded");
    assert_contains(folded, ";main;chain;collatz_next ");
    assert_contains(folded,
                    ";[syscall];el0t_64_sync;el0t_64_sync_handler;el0_svc;");
}

static void assert_line(const char *text, const char *format, unsigned count)
{
    g_autofree char *pattern = g_strdup_printf(format, count);

    if (!g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0)) {
        g_error("no '%s' in:\n%s", pattern, text);
    }
}

/* The count of the line of SOURCE that has MARK. */
static void assert_covered(const char *lcov, const char *source,
                           const char *mark, unsigned count)
{
    g_autofree char *path = g_strconcat(SOURCE_DIR WORKLOADS, source, NULL);
    g_autofree char *text = read_file(path), *pattern = NULL;
    unsigned line = 1;

    for (const char *p = strstr(text, mark); p > text; p--) {
        line += *p == '\n';
    }
    pattern = g_strdup_printf("/%s\\n(?:[^e].*\\n)*DA:%u,%%u$", source, line);
    assert_line(lcov, pattern, count);
}

/* The trace is first shown to be what the reference plugin saw. */
static void test_profiles(void)
{
    g_autofree char *lcov = NULL, *program = NULL, *library = NULL,
                    *bolt = NULL;

    verify("--out=kept", "--", "./collatz", G_STRINGIFY(CHAINS));
    lcov = decode("kept", "--format=lcov");
    assert_line(lcov, "^FNDA:%u,chain$", CHAINS);
    assert_line(lcov, "^FNDA:%u,collatz_next$", steps);
    assert_covered(lcov, "collatz-library.c", "/* odd */", odd_steps);
    assert_covered(lcov, "collatz.c", "/* never */", 0);

    program = decode("kept", "kept", "--format=autofdo", "--binary=collatz");
    assert_line(program, "^chain:\\d+:%u$", 2 * CHAINS);
    assert_line(program, "^ [0-9.]+: \\d+ chain:%u$", 2 * CHAINS);
    library = decode("kept", "--format=autofdo", "--binary=libcollatz.so");
    assert_line(library, "^collatz_next:\\d+:%u$", steps);
    assert_line(library, "^ [0-9.]+: grow:\\d+\\n  2: %u$", odd_steps);

    bolt = decode("kept", "--format=bolt", "--binary=collatz");
    assert_line(bolt, "^1 main \\w+ 1 chain/1 0 0 %u$", CHAINS);
    assert_line(bolt, "^1 chain/1 \\w+ 1 collatz_next@PLT 0 0 %u$", steps);
}

/* Clang and BOLT take the profiles, and what BOLT makes of them runs. */
static void test_optimisers(void)
{
    g_autofree char *expected = g_strdup_printf("%u\n", steps), *result = NULL;

    shell(". " SOURCE_DIR
          "/scripts/lib/debian.sh; install_packages clang bolt-19");
    shell(
        "cp " SOURCE_DIR WORKLOADS "collatz*.[ch] .;"
        "cat >cc <<<'clang --target=aarch64-linux-gnu -O2 -g -fdebug-info-for-profiling"
        " -Wl,--build-id,-q \"$@\"';"
        "sh cc -fPIC -shared collatz-library.c -o libcollatz.so;"
        "sh cc -fPIE -pie collatz.c -L. -lcollatz -Wl,-rpath,'$ORIGIN' -o collatz");
    in_guest("trbe", RECORD "-e cs_etm//u ./collatz " G_STRINGIFY(CHAINS));
    g_free(decode("perf.data", "-f", "autofdo", "--binary=collatz", "-o",
                  "collatz.prof"));
    g_free(decode("perf.data", "-f", "autofdo", "--binary=libcollatz.so", "-o",
                  "collatz-library.prof"));
    g_free(decode("perf.data", "-f", "bolt", "--binary=collatz", "-o",
                  "collatz.fdata"));
    g_free(decode("perf.data", "-f", "bolt", "--binary=libcollatz.so", "-o",
                  "libcollatz.so.fdata"));
    shell(
        "for f in collatz collatz-library; do"
        "  sh cc -c $f.c -fprofile-sample-use=$f.prof -Rpass-analysis=sample-profile 2>log;"
        "  grep -q 'Applied [1-9][0-9]* samples' log;"
        "done; mkdir bolted;"
        "for f in collatz libcollatz.so; do"
        "  llvm-bolt-19 $f -o bolted/$f -data=$f.fdata -reorder-blocks=ext-tsp >log 2>&1;"
        "  grep -q 'BOLT-INFO: [1-9][0-9]* out of .* non-empty execution profile' log;"
        "  if grep 'invalid.*profile' log >&2; then exit 1; fi;"
        "done");
    result = output_of(ARGS(sightline_program(), "run", "--", "bolted/collatz",
                            G_STRINGIFY(CHAINS)));
    g_assert_cmpstr(result, ==, expected);
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    shell("cp " BUILD_DIR WORKLOADS "{collatz,libcollatz.so} .");
    for (unsigned long first = 1; first <= CHAINS; first++) {
        for (unsigned long n = first; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) {
            steps++;
            odd_steps += n % 2;
        }
    }
    if (g_test_slow()) {
        g_test_add_func("/decode/etm4-with-kernel", test_etm4);
        g_test_add_func("/decode/optimisers", test_optimisers);
    } else {
        g_test_add_func("/decode/ete", test_ete);
        g_test_add_func("/decode/profiles", test_profiles);
    }
    return g_test_run();
}
