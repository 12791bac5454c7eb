/*
 * Matching across gaps: loss is counted exactly, and nothing else is forgiven.
 *
 * The program is a loop with two ways round it, and interrupts that return at
 * once. Both the reference and the decoded elements are made here.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <glib/gstdio.h>

#include "decoder/verify/report.h"

#define PROGRAM "pro\n\033gram"
#define BASE 0x1000
#define NOP 0xd503201f
#define B_NE(offset) (0x54000001 | ((offset) / 4 & 0x7ffff) << 5)
#define B(offset) (0x14000000 | ((offset) / 4 & 0x3ffffff))

enum {
    HEAD,
    DETOUR,
    INTERRUPT
};

static const uint32_t program[] = { NOP, NOP, B_NE(-8), NOP, B(-16) };
static const RefBlock blocks[] = {
    [HEAD] = { BASE, { 0, 12 }, { HEAD, DETOUR }, 0, 12, .branches = true },
    [DETOUR] = { BASE + 12, { -12 }, { HEAD }, 12, 8, .branches = true },
};

/* Steps FROM up to TO are left out, with a mark of this kind in their place. */
typedef struct Hole {
    size_t from, to;
    uint8_t mark;
} Hole;

typedef struct Outcome {
    bool agreed;
    uint64_t decoded, lost;
    uint64_t left_out; /* instructions in the holes */
} Outcome;

/* What is done to one step. */
typedef struct Damage {
    size_t step;
    SlElement bits;    /* to flip in its element */
    SlElement after;   /* to follow that, unless it is a range */
    uint32_t words[6]; /* in the reference, in place of its own */
    size_t n_words;
} Damage;

static SlRecording *recording;
static Damage damage;

static void put_file(const char *name, const void *data, size_t size)
{
    g_assert_true(g_file_set_contents(name, data, size, NULL));
}

static void add_word(GArray *words, uint32_t word)
{
    g_array_append_val(words, word);
}

/* Interrupts come only before HEAD. */
static void write_reference(const GByteArray *path)
{
    const RefHeader header = { REF_MAGIC, 1, G_N_ELEMENTS(blocks), 0xf };
    const RefContext context = { 0 };
    g_autoptr(GByteArray) table = g_byte_array_new();
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(uint32_t));

    g_byte_array_append(table, (void *)&header, sizeof(header));
    g_byte_array_append(table, (void *)blocks, sizeof(blocks));
    g_byte_array_append(table, (void *)program, sizeof(program));
    put_file("blocks", table->data, table->len);

    add_word(words, REF_CONTEXT << REF_TAG_SHIFT);
    g_array_append_vals(words, &context, sizeof(context) / 4);
    for (size_t i = 0; i < path->len; i++) {
        if (damage.n_words && i == damage.step) {
            g_array_append_vals(words, damage.words, damage.n_words);
        } else if (path->data[i] == INTERRUPT) {
            const uint32_t exception[] = {
                REF_EXCEPTION << REF_TAG_SHIFT | REF_IRQ, 0, BASE, 0
            };

            g_array_append_vals(words, exception, G_N_ELEMENTS(exception));
        } else if (i == 0 || (damage.n_words && i == damage.step + 1)) {
            add_word(words, REF_BLOCK << REF_TAG_SHIFT | path->data[i]);
        } else {
            add_word(words, REF_CHOICES | 1 << 1 | (path->data[i] == DETOUR));
        }
    }
    put_file("cpu0", words->data, words->len * 4);
}

static SlElement element_of(const GByteArray *path, size_t i)
{
    const RefBlock *block = &blocks[path->data[i] == DETOUR];
    bool taken = i + 1 == path->len || path->data[i + 1] != DETOUR;

    if (path->data[i] == INTERRUPT) {
        return (SlElement){ SL_ELEMENT_EXCEPTION,
                            .exception = { BASE, TYPE_IRQ, true } };
    }
    return (SlElement){
        SL_ELEMENT_RANGE, SL_ISA_A64,
        SL_INSN_JUMP,     SL_RANGE_CONDITIONAL | (taken ? SL_RANGE_TAKEN : 0),
        block->size / 4,  .range = { block->pc, block->pc + block->size }
    };
}

/* REPORT, unless it is NULL, gets the difference in words. */
static Outcome match_as(VerifyOwner owner, const GByteArray *path,
                        const Hole *holes, size_t n_holes, GString *report)
{
    const VerifyOptions options = { .owner = owner };
    const SlElement start[] = {
        { ELEMENT_CHUNK },
        { SL_ELEMENT_THREAD, .thread = sl_recording_thread(recording, -1, 0) },
    };
    g_autoptr(Reference) reference = reference_open(".", NULL);
    g_autoptr(Scope) scope = scope_new(recording, reference, &options, NULL);
    g_autoptr(CodeCheck) code = code_check_new(reference, true, false);
    g_autoptr(GPtrArray) chunks = g_ptr_array_new();
    g_autoptr(Matcher) matcher = matcher_new(scope, 0, code, chunks, true);
    Outcome outcome = { true };
    size_t n;

    g_ptr_array_add(chunks,
                    (void *)sl_recording_streams(recording, &n)->chunks);
    matcher_add(matcher, start, G_N_ELEMENTS(start));
    for (size_t i = 0; i < path->len && outcome.agreed; i++) {
        SlElement e = element_of(path, i);

        for (size_t b = 0; i == damage.step && b < sizeof(e); b++) {
            ((uint8_t *)&e)[b] ^= ((uint8_t *)&damage.bits)[b];
        }
        if (n_holes && i >= holes->from) {
            outcome.left_out += e.count;
            if (i + 1 < holes->to) {
                continue;
            }
            e = (SlElement){ holes->mark };
            holes++;
            n_holes--;
        }
        matcher_add(matcher, &e, 1);
        matcher_add(matcher, &damage.after,
                    i == damage.step && damage.after.kind != SL_ELEMENT_RANGE);
        outcome.agreed = matcher_run(matcher);
    }
    matcher_add(matcher, &(SlElement){ ELEMENT_END }, 1);
    outcome.agreed = outcome.agreed && matcher_run(matcher);
    outcome.decoded = matcher_position(matcher)->decoded;
    outcome.lost = matcher_position(matcher)->lost;
    if (report && !outcome.agreed) {
        report_difference(report, recording, matcher);
    }
    return outcome;
}

static Outcome match(const GByteArray *path, const Hole *holes, size_t n_holes)
{
    return match_as(VERIFY_PROBE, path, holes, n_holes, NULL);
}

/* Detours and interrupts come once in RARITY turns. */
static GByteArray *make_path(GRand *rand, size_t turns, int rarity)
{
    GByteArray *path = g_byte_array_new();

    for (size_t i = 0; i < turns; i++) {
        const uint8_t steps[] = { HEAD, DETOUR };

        g_byte_array_append(path, steps,
                            g_rand_int_range(rand, 0, rarity) ? 1 : 2);
        if (g_rand_int_range(rand, 0, rarity) == 0) {
            g_byte_array_append(path, &(uint8_t){ INTERRUPT }, 1);
        }
    }
    return path;
}

static void assert_exact(Outcome outcome)
{
    g_assert_true(outcome.agreed);
    g_assert_cmpuint(outcome.lost, ==, outcome.left_out);
}

static void test_random_holes(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (int round = 0; round < 100; round++) {
        g_autoptr(GByteArray) path = make_path(rand, 5000, 2 + round);
        size_t part = path->len / 4;
        Hole holes[4];

        for (size_t i = 0; i < G_N_ELEMENTS(holes); i++) {
            holes[i].from = i * part + g_rand_int_range(rand, 0, part / 2);
            holes[i].to = holes[i].from + g_rand_int_range(rand, 3, part / 2);
            holes[i].mark = ELEMENT_LOSS;
        }
        write_reference(path);
        assert_exact(match(path, NULL, 0));
        assert_exact(match(path, holes, G_N_ELEMENTS(holes)));

        /* Trace On admits no loss, nor does a mere timestamp. */
        holes[0].mark = round % 2 ? SL_ELEMENT_TRACE_ON : SL_ELEMENT_TIMESTAMP;
        g_assert_false(match(path, holes, 1).agreed);
    }
}

static GByteArray *make_loop(size_t turns)
{
    GByteArray *path = g_byte_array_new_take(g_malloc0(turns), turns);

    G_STATIC_ASSERT(HEAD == 0);
    return path;
}

/* To try each turn as the start of the tail would take hours. */
static void test_wrapped_loop(void)
{
    g_autoptr(GByteArray) path = make_loop(3000000);
    const Hole hole = { 0, 2700000, ELEMENT_LOSS };

    write_reference(path);
    assert_exact(match(path, &hole, 1));

    path->data[2800000] = DETOUR;
    write_reference(path);
    assert_exact(match(path, &hole, 1));
}

/* Loss before a stretch is no excuse for loss after it. */
static void test_lost_end(void)
{
    g_autoptr(GByteArray) path = make_loop(1000);
    Hole holes[] = { { 0, 100, ELEMENT_LOSS }, { 900, 1000, ELEMENT_LOSS } };

    path->data[500] = DETOUR;
    write_reference(path);
    assert_exact(match(path, holes, 2));
    holes[1].mark = SL_ELEMENT_TRACE_ON;
    g_assert_false(match(path, holes, 2).agreed);
}

static void test_invented_after_loss(void)
{
    g_autoptr(GByteArray) path = make_loop(1000);
    const Hole hole = { 0, 100, ELEMENT_LOSS };

    write_reference(path);
    path->data[500] = DETOUR;
    g_assert_false(match(path, &hole, 1).agreed);
}

/* Where nothing is owed, the last trace need not be the last that ran. */
static void test_window(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    g_autoptr(GByteArray) path = make_path(rand, 5000, 3);
    const Hole hole = { 0, 2000, SL_ELEMENT_TRACE_ON };

    write_reference(path);
    g_byte_array_set_size(path, 3000);
    while (path->data[path->len - 1] != DETOUR) {
        g_byte_array_set_size(path, path->len - 1);
    }
    g_assert_true(match_as(VERIFY_PROGRAM, path, &hole, 1, NULL).agreed);
}

/* A block that has matched many times is checked as it was the first time. */
static void test_damaged_repeat(void)
{
    const SlElement damages[] = {
        { .kind = SL_ELEMENT_UNKNOWN_PATH },
        { .isa = SL_ISA_A64 ^ SL_ISA_A32 },
        { .flags = SL_RANGE_TAKEN },
        { .count = 1 },
        { .range.start = 4 },
        { .range.end = 0x20 },
        { .range = { 0x100, 0x100 } },
    };
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);
    g_autoptr(GByteArray) path = make_path(rand, 200, 4);

    write_reference(path);
    for (damage.step = 100; damage.step < 200; damage.step++) {
        for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
            damage.bits = damages[i];
            g_assert_true(path->data[damage.step] == INTERRUPT ||
                          !match(path, NULL, 0).agreed);
        }
    }
    damage = (Damage){ 0 };
    assert_exact(match(path, NULL, 0));
}

static SlRecording *open_program(const char *name, const uint32_t *code)
{
    g_autofree char *image = g_strdup_printf("%s@%#x", name, BASE);
    const SlOpenOptions options = {
        .images = (const char *const[]){ image, NULL },
        .registers =
            (const char *const[]){ "TRCIDR0=0x2801cea1", "TRCIDR1=0x4100fff0",
                                   "TRCIDR2=0xd0001088", "TRCCONFIGR=0",
                                   "TRCTRACEIDR=1", NULL },
        .framing = "none",
    };
    g_autoptr(GError) error = NULL;
    SlRecording *opened;

    put_file(name, code, sizeof(program));
    opened = sl_recording_open(name, &options, &error);
    g_assert_no_error(error);
    return opened;
}

static bool agrees_with(Damage with)
{
    static const uint8_t steps[] = { HEAD, DETOUR, HEAD,   DETOUR, HEAD, HEAD,
                                     HEAD, HEAD,   DETOUR, HEAD,   HEAD, HEAD };
    g_autoptr(GByteArray) path =
        g_byte_array_append(g_byte_array_new(), steps, sizeof(steps));
    bool agreed;

    damage = with;
    write_reference(path);
    agreed = match(path, NULL, 0).agreed;
    damage = (Damage){ 0 };
    return agreed;
}

/* The image has no code at the second address. */
static void test_moved_repeat(void)
{
    for (uint32_t offset = 0; offset <= 0x100; offset += 0x100) {
        const Damage moved = {
            6,
            .bits.range = { offset, offset },
            .words = { REF_BLOCK_AT << REF_TAG_SHIFT | HEAD, BASE + offset },
            .n_words = 3,
        };

        g_assert_cmpint(agrees_with(moved), ==, !offset);
    }
}

/* The trace tells of a new level one block late. */
static void test_repeat_at_other_level(void)
{
    for (uint8_t el = 0; el <= 1; el++) {
        Damage late = {
            8,
            .after = { SL_ELEMENT_CONTEXT, .context.el = el },
            .words = { REF_CONTEXT << REF_TAG_SHIFT },
            .n_words = 6,
        };

        memcpy(&late.words[1], &(RefContext){ .el = el }, sizeof(RefContext));
        late.words[5] = REF_BLOCK << REF_TAG_SHIFT | DETOUR;
        g_assert_cmpint(agrees_with(late), ==, !el);
    }
}

/* The second program differs in DETOUR alone. */
static void test_repeat_in_other_space(void)
{
    for (uint32_t flip = 0; flip <= 0x20; flip += 0x20) {
        const uint32_t code[] = { NOP, NOP, B_NE(-8), NOP ^ flip, B(-16) };
        g_autoptr(SlRecording) other = open_program("other", code);
        const SlThread *thread = sl_recording_thread(other, -1, 0);
        const Damage switched = {
            5,
            .after = { SL_ELEMENT_THREAD, .thread = thread },
        };

        g_assert_cmpint(agrees_with(switched), ==, !flip);
    }
}

static void test_empty(void)
{
    g_autoptr(GByteArray) path = make_loop(10);

    write_reference(path);
    g_assert_false(match(path, &(Hole){ 0, 10, ELEMENT_CHUNK }, 1).agreed);
}

static void test_odd_name(void)
{
    g_autoptr(GByteArray) path = make_loop(10);
    g_autoptr(GString) report = g_string_new(NULL);

    write_reference(path);
    path->data[5] = DETOUR;
    match_as(VERIFY_PROBE, path, NULL, 0, report);
    g_assert_nonnull(strstr(report->str, " (pro\\x0a\\x1bgram)"));
    g_assert_null(strchr(report->str, '\033'));
}

int main(int argc, char **argv)
{
    const char *const files[] = { PROGRAM, "other", "blocks", "cpu0" };
    g_autofree char *dir = g_dir_make_tmp("sightline-test-XXXXXX", NULL);
    int status;

    g_test_init(&argc, &argv, NULL);
    g_assert_no_errno(g_chdir(dir));
    recording = open_program(PROGRAM, program);

    g_test_add_func("/match/random-holes", test_random_holes);
    g_test_add_func("/match/wrapped-loop", test_wrapped_loop);
    g_test_add_func("/match/lost-end", test_lost_end);
    g_test_add_func("/match/invented-after-loss", test_invented_after_loss);
    g_test_add_func("/match/window", test_window);
    g_test_add_func("/match/damaged-repeat", test_damaged_repeat);
    g_test_add_func("/match/moved-repeat", test_moved_repeat);
    g_test_add_func("/match/repeat-at-other-level", test_repeat_at_other_level);
    g_test_add_func("/match/repeat-in-other-space", test_repeat_in_other_space);
    g_test_add_func("/match/empty", test_empty);
    g_test_add_func("/match/odd-name", test_odd_name);
    status = g_test_run();

    sl_recording_free(recording);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_remove(files[i]);
    }
    g_rmdir(dir);
    return status;
}
