/*
 * Random programs under random trace set-ups.
 *
 * "sightline verify" shows that all that is in a trace really ran. That nothing
 * is missing is shown here: a trace with no filter has no gap, and a filtered
 * one holds just what the filter picks from the same program's whole trace.
 * Both engines must give the same elements for every trace.
 *
 * usage: random-test RUNTIME.elf FIRST-SEED CASES INSTRUCTIONS
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "decoder/sightline.h"
#include "tests/bare/random/program.h"
#include "tests/guest/common.h"
#include "tests/unit/decoder-common.h"

/* What one entry of a program runs, on average. */
#define INSTRUCTIONS_PER_ROUND 2000

/* Of a second CPU, which only the probe can trace from reset. */
#define POWER_UPS 3

/* Packets are listed only this far into a trace, since that is slow. */
#define LISTED_BYTES 20000

/* A long run lists packets and compares the engines in one case of so many. */
#define THOROUGH_PERIOD 7

/* Every packet that the unit sends unless it is told to fail. */
static const char *const packets[] = {
    "I_ASYNC ",
    "I_TRACE_INFO ",
    "I_TRACE_ON ",
    "I_ATOM_F1 ",
    "I_ATOM_F2 ",
    "I_ATOM_F3 ",
    "I_ATOM_F4 ",
    "I_ATOM_F5 ",
    "I_ATOM_F6 ",
    "I_ADDR_MATCH ",
    "I_ADDR_S_IS0 ",
    "I_ADDR_S_IS1 ",
    "I_ADDR_L_32IS0 ",
    "I_ADDR_L_32IS1 ",
    "I_ADDR_L_64IS0 ",
    "I_ADDR_CTXT_L_64IS0 ",
    "I_ADDR_CTXT_L_64IS1 ",
    "I_CTXT ",
    "I_TIMESTAMP ",
    "I_CCNT_F1 ",
    "I_CCNT_F2 ",
    "I_CCNT_F3 ",
    "I_EVENT ",
    "I_EXCEPT ",
    "I_EXCEPT_RTN ",
    "I_PE_RESET ",
};

/* The architecture's, by their numbers. */
static const char *const exceptions[16] = {
    [0] = "PE reset",    [1] = "Debug halt",   [2] = "Call",
    [3] = "Trap",        [4] = "System Error", [6] = "Inst debug",
    [7] = "Data debug",  [10] = "Alignment",   [11] = "Inst fault",
    [12] = "Data fault", [14] = "IRQ",         [15] = "FIQ",
};

static uint64_t packet_hits[G_N_ELEMENTS(packets)];
static uint64_t exception_hits[G_N_ELEMENTS(exceptions)];
static uint64_t total_instructions;

static char *runtime;
static size_t runtime_size;
static unsigned rounds;
static bool thorough;

/* What a decoded trace holds. */
typedef struct Digest {
    const Programming *filter;
    bool started;
    int el;
    /* Of the code that the filter lets through, a halfword at a time. */
    uint64_t hash, halfwords;
    /* Blocks with none of it, that are not next to any either. */
    uint64_t strays;
    uint64_t trace_ons, last_address;
    /* Since the last cycle count; and the counts that are wrong or late. */
    uint64_t cycles, wrong_counts;
} Digest;

static bool passes(Digest *d, uint64_t address, SlIsa isa)
{
    const uint32_t *a = d->filter->addresses;
    bool started = d->started || address == a[1];

    switch (d->filter->filter) {
    case FILTER_RANGES:
        return address >= a[0] && address <= a[1] &&
               !(address >= a[2] &&
                 address < a[3] + sl_insn_size(isa, d->filter->last_excluded));
    case FILTER_POINTS:
        d->started = started && address != a[0];
        return started;
    case FILTER_LEVELS:
    case FILTER_PROHIBITED:
        return !(d->filter->hidden_levels >> d->el & 1);
    default:
        return true;
    }
}

static void add_range(Digest *d, const SlElement *e)
{
    uint64_t before = d->halfwords;

    for (uint64_t at = e->range.start; at < e->range.end; at += 2) {
        if (passes(d, at, e->isa)) {
            d->hash = d->hash * 1000003 + at;
            d->halfwords++;
        }
    }
    /* The unit may trace on into a block that begins a page. */
    d->strays += d->halfwords == before && e->range.start % 0x1000 >= 4;
    d->last_address = e->range.end;
    total_instructions += e->count;
}

/* A count follows the first P0 element that reaches the threshold. */
static void add_cycles(Digest *d, const SlElement *e)
{
    const Programming *s = d->filter;

    if (e->kind == SL_ELEMENT_RANGE) {
        d->wrong_counts += d->cycles >= s->cycle_threshold;
        d->cycles +=
            (e->range.end - e->range.start) / (e->isa == SL_ISA_T32 ? 2 : 4);
    } else if (e->kind == SL_ELEMENT_CYCLES) {
        /* The first is unknown. */
        d->wrong_counts += e->count && e->count != d->cycles;
        d->cycles = 0;
    }
}

static void count_packet(void *opaque, uint64_t offset, const uint8_t *bytes,
                         size_t size, const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(packets); i++) {
        packet_hits[i] += g_str_has_prefix(text, packets[i]);
    }
}

/* This counts its packets too. */
static SlRecording *open_trace(int cpu)
{
    g_autofree char *device = g_strdup_printf("out/cpu%d.ini", cpu);
    g_autofree char *trace = g_strdup_printf("out/cpu%d.bin", cpu);
    SlOpenOptions options = { .devices = ARGS(device),
                              .images = ARGS("out/program.elf"),
                              .framing = "none" };
    SlRecording *recording = sl_recording_open(trace, &options, NULL);
    size_t n;

    g_assert_nonnull(recording);
    sl_chunk_list_packets(sl_recording_streams(recording, &n)->chunks, 0,
                          thorough ? LISTED_BYTES : 100, count_packet, NULL,
                          NULL);
    return recording;
}

static Digest read_trace(const Programming *filter, int cpu)
{
    g_autoptr(SlRecording) recording = open_trace(cpu);
    g_autoptr(SlDecoder) decoder = sl_decoder_new(recording, SL_ENGINE_DEFAULT);
    Digest d = { .filter = filter, .started = true };
    const SlElement *e;
    size_t n;

    if (thorough) {
        assert_engines_agree(recording);
    }
    g_assert_true(sl_decoder_start(
        decoder, sl_recording_streams(recording, &n)->chunks, NULL));
    while ((n = sl_decoder_next(decoder, &e))) {
        for (; n; n--, e++) {
            if (e->kind == SL_ELEMENT_RANGE) {
                add_range(&d, e);
            } else if (e->kind == SL_ELEMENT_CONTEXT) {
                d.el = (uint8_t)e->context.el;
            } else if (e->kind == SL_ELEMENT_EXCEPTION) {
                exception_hits[e->exception.type % 16]++;
            }
            add_cycles(&d, e);
            d.trace_ons += e->kind == SL_ELEMENT_TRACE_ON;
        }
    }
    return d;
}

static Outcome *run_program(Program *p, const Programming *s,
                            const char *engine)
{
    uint32_t at = p->at;
    g_autofree char *elf = g_memdup2(runtime, runtime_size);

    programming_write(s, p);
    p->at = at;
    memcpy(memmem(elf, runtime_size, PAYLOAD_MARKER, strlen(PAYLOAD_MARKER)),
           p->image, PAYLOAD_SIZE);
    g_assert_true(g_file_set_contents_full(
        "test.elf", elf, runtime_size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return sightline("verify", "--elf", "test.elf", "--board", s->board,
                     "--cpus", s->by_probe ? "2" : "1", "--engine", engine,
                     "--timeout", "120", "--out", "out",
                     s->counted_time ? "--qemu-arg=-icount" : NULL,
                     "--qemu-arg=0,sleep=off");
}

static void verify_program(Program *p, const Programming *s)
{
    g_autoptr(Outcome) outcome = run_program(p, s, "opencsd");

    assert_status(outcome, 0);
}

static void check_filter(Program *p, const Programming *s, const Digest *whole)
{
    Digest part;

    verify_program(p, s);
    part = read_trace(s, 0);
    if (s->filter == FILTER_STROBE) {
        /* One window in three, give or take the blocks at its edges. */
        g_assert_cmpfloat_with_epsilon(
            (double)part.halfwords / whole->halfwords, 1 / 3.0, 0.1);
    } else {
        g_assert_cmpuint(part.halfwords, ==, whole->halfwords);
        g_assert_cmphex(part.hash, ==, whole->hash);
        g_assert_cmpuint(part.strays, ==, 0);
    }
}

static void test_case(const void *data)
{
    static const char *const boards[] = { "trbe", "etm4", "trbe",
                                          "etm4-sysreg" };
    unsigned seed = GPOINTER_TO_UINT(data);
    const char *board = boards[seed % G_N_ELEMENTS(boards)];
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autofree Program *p = g_new(Program, 1);
    Programming s, unfiltered;
    Digest whole;
    bool resets;

    thorough = !g_test_slow() || seed % THOROUGH_PERIOD == 0;
    program_generate(p, rand, strcmp(board, "etm4") != 0);
    s = unfiltered = programming_choose(p, rand, board);
    unfiltered.filter = FILTER_NONE;
    set_header(p, HEADER_ROUNDS, rounds);
    /* Two runs are the same only without interrupts from outside. */
    set_header(p, HEADER_TIMER_TICKS, s.filter ? 0 : s.timer_ticks);
    resets = s.by_probe && g_str_has_prefix(board, "etm4");
    set_header(p, HEADER_POWER_UPS, resets ? POWER_UPS : 0);

    verify_program(p, &unfiltered);
    whole = read_trace(&s, 0);
    g_assert_cmpuint(whole.trace_ons, ==, 1);
    g_assert_cmphex(whole.last_address, ==, FINISH + (s.by_probe ? 12 : 4));
    if (s.config & CONFIG_CCI && !s.by_probe) {
        g_assert_cmpuint(whole.wrong_counts, ==, 0);
    }
    if (resets) {
        g_assert_cmpuint(read_trace(&s, 1).trace_ons, ==, POWER_UPS);
    }
    /* An empty trace never verifies. */
    if (s.filter && whole.halfwords) {
        check_filter(p, &s, &whole);
    }
}

/*
 * ETE's PE Reset packet stands for an Exception element with no address (Arm
 * ARM, D5.3.41). OpenCSD 1.5.5 parses it, and then rejects it as unknown.
 */
static void test_ete_reset(void)
{
    const Programming s = { .board = "trbe", .by_probe = true };
    g_autofree Program *p = g_new0(Program, 1);
    g_autoptr(Outcome) native = NULL;
    g_autoptr(Outcome) opencsd = NULL;
    g_autoptr(SlRecording) recording = NULL;

    p->at = PAYLOAD + HEADER_ENTRIES;
    set_header(p, HEADER_POWER_UPS, 2);
    opencsd = run_program(p, &s, "opencsd");
    assert_status(opencsd, 1);
    g_assert_true(
        g_regex_match_simple("> +[0-9]+  I_PE_RESET", opencsd->err, 0, 0));
    native = run_program(p, &s, "native");
    assert_status(native, 0);
    recording = open_trace(1);
}

static void report_hits(const char *const *names, const uint64_t *hits,
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (names[i]) {
            g_test_message("%12" PRIu64 " %s", hits[i], names[i]);
        }
        if (names[i] && !hits[i]) {
            g_test_fail();
        }
    }
}

static void test_coverage(void)
{
    g_test_message("%" PRIu64 " instructions", total_instructions);
    report_hits(packets, packet_hits, G_N_ELEMENTS(packets));
    report_hits(exceptions, exception_hits, G_N_ELEMENTS(exceptions));
}

int main(int argc, char **argv)
{
    unsigned first, cases;

    g_test_init(&argc, &argv, NULL);
    g_assert_cmpint(argc, ==, 5);
    g_assert_true(g_file_get_contents(argv[1], &runtime, &runtime_size, NULL));
    first = g_ascii_strtoull(argv[2], NULL, 0);
    cases = g_ascii_strtoull(argv[3], NULL, 0);
    rounds = MAX(g_ascii_strtoull(argv[4], NULL, 0) / INSTRUCTIONS_PER_ROUND,
                 ENTRIES);
    enter_scratch_directory();

    for (unsigned seed = first; seed < first + cases; seed++) {
        g_autofree char *name = g_strdup_printf("/random/%u", seed);

        g_test_add_data_func(name, GUINT_TO_POINTER(seed), test_case);
    }
    g_test_add_func("/random/ete-reset", test_ete_reset);
    g_test_add_func("/random/coverage", test_coverage);
    return g_test_run();
}
