/*
 * "sightline decode" on recordings from a guest, against the guest's perf
 *
 * Where the two differ, the reference plugin's record of the run decides.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>
#include <json-glib/json-glib.h>

#include "harness/config.h"
#include "tests/guest/decode-referee.h"

#define WORKLOADS "/tests/guest/workloads/"

/* What "collatz 300" does. */
#define CHAINS 300
static unsigned steps, odd_steps;

#define decode(...) output_of(ARGS(sightline_program(), "decode", __VA_ARGS__))
#define shell(script) g_free(output_of(ARGS("bash", "-ec", script)))

#define in_guest(script)                                                       \
    g_free(output_of(ARGS(sightline_program(), "run", "--timeout=900", "--",   \
                          "bash", "-ec", (script))))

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

/* "TID [CPU] FROM TO EDGE:KIND" for each line of perf's or of ours. */
static GStrv branch_fields(const char *text)
{
    return select_fields(
        text,
        "^.*/(\\d+) +(\\[\\d+\\]) +(?:[0-9.]+: +)?((?:tr \\w+)?) *((?:[a-z ]*[a-z])?) +"
        "([0-9a-f]+) \\S+ \\(\\S+\\) => +([0-9a-f]+)",
        "\\1 \\2 \\5 \\6 \\3:\\4");
}

static const char *exception_in(const char *fields)
{
    const char *kind = strchr(fields, ':') + 1;

    return g_strv_contains(ARGS("syscall", "int", "hw int"), kind) ? kind
                                                                   : NULL;
}

static size_t refuted_in(const char *dir, const char *text)
{
    g_autoptr(GArray) branches = g_array_new(false, false, sizeof(Branch));
    g_auto(GStrv) lines = branch_fields(text);

    for (char **line = lines; *line; line++) {
        Branch branch = { .exception = exception_in(*line) };
        char *rest = strchr(*line, ']') + 1;

        branch.from = g_ascii_strtoull(rest, &rest, 16);
        branch.to = g_ascii_strtoull(rest, NULL, 16);
        g_array_append_val(branches, branch);
    }
    g_assert_cmpuint(branches->len, >, 1000);
    return count_refuted(dir, branches);
}

/* All of our branches ran, and some of perf's, in the file "branches", did not.
 */
static void assert_reference_sides_with_us(const char *dir)
{
    g_autofree char *ours = decode(dir, "--format=branches");
    g_autofree char *theirs = read_file("branches");
    size_t refuted = refuted_in(dir, theirs);

    g_test_message("the reference refutes %zu stretches of perf's", refuted);
    g_assert_cmpuint(refuted_in(dir, ours), ==, 0);
    g_assert_cmpuint(refuted, >, 0);
}

/*
 * perf 6.12 classifies exceptions for ETMv4 alone. Returns the number of
 * branches that differ in no more than that.
 */
static size_t compare_branches(const char *input)
{
    g_autofree char *our_text = decode(input, "--format=branches");
    g_autofree char *their_text = read_file("branches");
    g_autoptr(GString) our_lines = g_string_new(our_text);
    g_autoptr(GString) their_lines = g_string_new(their_text);
    g_auto(GStrv) ours = NULL, theirs = NULL;
    size_t i, unclassified = 0;

    if (strstr(our_text, ".ko")) {
        drop_modules(our_lines, their_lines);
    }
    ours = branch_fields(our_lines->str);
    theirs = branch_fields(their_lines->str);
    for (i = 0; ours[i] && theirs[i]; i++) {
        if (g_str_has_suffix(theirs[i], ":") &&
            g_str_has_prefix(ours[i], theirs[i]) && exception_in(ours[i])) {
            unclassified++;
        } else {
            g_assert_cmpstr(ours[i], ==, theirs[i]);
        }
    }
    g_assert_cmpstr(ours[i], ==, theirs[i]);
    g_assert_cmpuint(i, >, 10000);
    return unclassified;
}

static void compare_instructions(const char *input)
{
    g_autofree char *our_text = decode(input, "--format=instructions",
                                       "--period=97", "--last-branch=3");
    g_autofree char *their_text = read_file("instructions");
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

static bool is_user_code(const char *file)
{
    return strstr(file, "collatz") || strstr(file, ".so");
}

/*
 * The thread's slices nest, its time never runs backwards, and each system call
 * or interrupt is over before user code goes on. Returns the interrupts.
 */
static size_t check_perfetto(const char *input)
{
    g_autofree char *text = decode(input, "--format=perfetto");
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    JsonArray *events =
        json_object_get_array_member(json_node_get_object(root), "traceEvents");
    size_t depth = 0, exception = 0, syscalls = 0, interrupts = 0;
    double time = 0;

    for (size_t i = 0; i < json_array_get_length(events); i++) {
        JsonObject *event = json_array_get_object_element(events, i);
        char phase = *json_object_get_string_member(event, "ph");
        const char *name, *file;

        if (phase == 'M') {
            continue;
        }
        g_assert_cmpfloat(json_object_get_double_member(event, "ts"), >=, time);
        time = json_object_get_double_member(event, "ts");
        if (phase == 'E') {
            g_assert_cmpuint(depth, >, 0);
            exception = depth-- == exception ? 0 : exception;
            continue;
        }
        g_assert_cmpuint(++depth, <, 100);
        name = json_object_get_string_member(event, "name");
        file = json_object_get_string_member(event, "cat");
        if (is_user_code(file) || g_str_equal(name, "[syscall]")) {
            g_assert_cmpuint(exception, ==, 0);
        }
        if (!exception && g_str_equal(file, "exception")) {
            exception = depth;
        }
        syscalls += g_str_equal(name, "[syscall]");
        interrupts += g_str_equal(name, "[IRQ]");
    }
    g_assert_cmpuint(depth, ==, 0);
    g_assert_cmpuint(syscalls, >, 10);
    return interrupts;
}

#define RECORD "perf record -q --no-bpf-event "
#define BRANCHES(dir, time)                                                    \
    "perf script -i " dir                                                      \
    "/perf.data --itrace=b --ns -F comm,pid,tid,cpu," time                     \
    "flags,ip,addr,sym,dso >branches;"

/* perf has no flags for ETE's exceptions. */
static void test_ete(void)
{
    g_autofree char *piped = NULL;

    verify("--cpus=1", "--out=ete", "--", "./collatz", "30");
    in_guest(BRANCHES(
        "ete",
        "time,") "perf script -i ete/perf.data --itrace=i97il3 -F ip,brstack >instructions;"
                 "perf inject -i ete/perf.data -o injected --itrace=i1000il64 --strip;"
                 "perf script -i injected -F brstack >stacks;"
                 "grep -q 0x stacks;" RECORD
                 "-z -e cs_etm//u -o - true >piped");
    g_assert_cmpuint(compare_branches("ete"), >, 10);
    assert_reference_sides_with_us("ete");
    compare_instructions("ete");
    check_perfetto("ete");
    piped =
        output_of(ARGS("sh", "-c", "cat piped | \"$0\" decode - -f branches",
                       sightline_program()));
    assert_contains(piped, "/libc.so.6)");
}

/*
 * Formatted trace, with the kernel. Without KASLR, modules lie below its text.
 * KPTI's trampoline is not in kcore.
 */
static void test_etm4(void)
{
    g_autofree char *folded = NULL;

    verify("--cpus=1", "--board=etm4", "--append=nokaslr", "--event=cs_etm//",
           "--perf-arg=--no-all-cpus", "--out=etm4", "--", "./collatz", "3");
    in_guest(BRANCHES("etm4", "time,"));
    g_assert_cmpuint(compare_branches("etm4"), ==, 0);
    assert_reference_sides_with_us("etm4");
    g_assert_cmpuint(check_perfetto("etm4"), >, 0);
    folded = decode("etm4", "--format=folded");
    assert_contains(folded, ";main;chain;collatz_next ");
    assert_contains(folded,
                    ";[syscall];el0t_64_sync;el0t_64_sync_handler;el0_svc;");
}

/* With no timestamps and no ASLR, perf reads env's trace against collatz's
 * code. */
static void test_exec(void)
{
    verify("--cpus=1", "--board=etm4", "--perf-arg=--per-thread", "--out=exec",
           "--", "setarch", "-R", "env", "./collatz", "3");
    in_guest(BRANCHES("exec", ""));
    assert_reference_sides_with_us("exec");
}

typedef struct Samples {
    GStrvBuilder *lines; /* those that stand for any instruction */
    uint64_t instructions;
    size_t n;
} Samples;

static void note_instruction(void *opaque, const SlSample *sample)
{
    Samples *samples = opaque;
    g_autofree char *line =
        g_strdup_printf("%" PRIu64 " %" PRIx64, sample->period, sample->ip);

    if (sample->period) {
        g_strv_builder_add(samples->lines, line);
    }
    samples->instructions += sample->period;
    samples->n++;
}

/* With no timestamps, perf repeats the sample that ends each AUX record. */
static void test_timeless(void)
{
    VerifyResult result = verify("--cpus=1", "--perf-arg=--per-thread",
                                 "--out=timeless", "--", "sleep", "0.1");
    g_autoptr(SlRecording) recording = open_kept("timeless", "timeless");
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_auto(GStrv) ours = NULL, theirs = NULL, all = NULL;
    g_autofree char *text = NULL;
    Samples samples = { lines };

    in_guest(
        "perf script -i timeless/perf.data --itrace=i97il3 -F period,ip >instructions");
    text = read_file("instructions");
    all = select_fields(text, "^.+$", "");
    theirs = select_fields(text, "^ *([1-9]\\d*) +(\\w+)$", "\\1 \\2");
    g_assert_true(sl_recording_samples(
        recording, &(SlSampleOptions){ .period = 97, .last_branch = 3 }, NULL,
        note_instruction, &samples, NULL));
    ours = g_strv_builder_end(lines);
    g_assert_cmpstrv(ours, theirs);
    g_assert_cmpuint(samples.instructions, ==, result.executed);
    g_assert_cmpuint(g_strv_length(all), >, samples.n);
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

static uint64_t address_of(SlRecording *recording, const char *symbol)
{
    size_t n;
    int tid = sl_recording_streams(recording, &n)->chunks->tid;
    const SlThread *thread = sl_recording_thread(recording, tid, UINT64_MAX);
    uint64_t address;

    g_assert_true(sl_space_find_symbol(thread->space, symbol, &address));
    return address;
}

/* The branches of BINARY's BOLT profile add up, at each block, to the
 * reference's count. */
static void compare_counts(const char *dir, const char *binary)
{
    g_autoptr(SlRecording) recording = open_kept(dir, dir);
    g_autoptr(GHashTable) executions = count_executions(dir);
    g_autoptr(GHashTable) arrivals = g_hash_table_new(NULL, NULL);
    g_autofree char *text = decode(dir, "--format=bolt", "--binary", binary);
    g_auto(GStrv) branches = select_fields(
        text, " 1 (main|chain|collatz_next)(?:/1)? (\\w+) 0 (\\d+)$",
        "\\1 \\2 \\3");
    GHashTableIter iter;
    void *address, *count;

    for (char **branch = branches; *branch; branch++) {
        g_auto(GStrv) to = g_strsplit(*branch, " ", -1);

        address = GSIZE_TO_POINTER(address_of(recording, to[0]) +
                                   g_ascii_strtoull(to[1], NULL, 16));
        count = GSIZE_TO_POINTER(
            GPOINTER_TO_SIZE(g_hash_table_lookup(arrivals, address)) +
            g_ascii_strtoull(to[2], NULL, 10));
        g_hash_table_insert(arrivals, address, count);
    }
    g_assert_cmpuint(g_hash_table_size(arrivals), >=, 3);
    g_hash_table_iter_init(&iter, arrivals);
    while (g_hash_table_iter_next(&iter, &address, &count)) {
        g_assert_cmpuint(
            GPOINTER_TO_SIZE(count), ==,
            GPOINTER_TO_SIZE(g_hash_table_lookup(executions, address)));
    }
}

/* collatz is position-independent, and has a shared library. */
static void test_profiles(void)
{
    g_autofree char *lcov = NULL, *program = NULL, *library = NULL,
                    *bolt = NULL;

    verify("--out=kept", "--", "./collatz", G_STRINGIFY(CHAINS));
    compare_counts("kept", "collatz");
    compare_counts("kept", "libcollatz.so");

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
    in_guest(RECORD "-e cs_etm//u ./collatz " G_STRINGIFY(CHAINS));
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
        g_test_add_func("/decode/exec", test_exec);
        g_test_add_func("/decode/timeless", test_timeless);
        g_test_add_func("/decode/optimisers", test_optimisers);
    } else {
        g_test_add_func("/decode/ete", test_ete);
        g_test_add_func("/decode/profiles", test_profiles);
    }
    return g_test_run();
}
