/*
 * The reference that "sightline verify --out" kept, as a judge of samples
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/decode-referee.h"
#include "decoder/verify/scope.h"

static Reference *open_reference(const char *dir)
{
    g_autofree char *path = g_build_filename(dir, "reference", NULL);
    Reference *reference = reference_open(path, NULL);

    g_assert_nonnull(reference);
    return reference;
}

/* perf's words. Linux in our guests makes no HVC or SMC while it is traced. */
static const char *exception_name(unsigned type)
{
    return type == TYPE_CALL ? "syscall" : type >= TYPE_IRQ ? "hw int" : "int";
}

static GArray *executed_branches(const char *dir)
{
    g_autoptr(Reference) reference = open_reference(dir);
    GArray *branches = g_array_new(false, false, sizeof(Branch));
    Branch branch = { 0 };
    RefCursor at;

    ref_cursor_init(&at, reference, 0);
    for (ref_cursor_next(&at); at.kind != STEP_END; ref_cursor_next(&at)) {
        if (at.kind == STEP_EXCEPTION) {
            branch.exception =
                branch.exception ?: exception_name(at.exception_type);
            continue;
        }
        branch.to = at.pc;
        if (branch.exception || branch.to != branch.from + 4) {
            g_array_append_val(branches, branch);
        }
        branch = (Branch){ at.pc + at.size - 4 };
    }
    if (branch.exception) {
        g_array_append_val(branches, branch);
    }
    return branches;
}

/* Moves *AT past the stretch of N samples, if that is what ran from there. */
static bool runs_at(const GArray *executed, size_t *at, const Branch *samples,
                    size_t n)
{
    const Branch *next = &g_array_index(executed, Branch, *at);
    const Branch *end = &g_array_index(executed, Branch, executed->len);

    for (const Branch *sample = samples; sample < samples + n; sample++) {
        /* The reference cannot tell this from going straight on. */
        if (!sample->exception && sample->to == sample->from + 4) {
            continue;
        }
        /* Trace may stop anywhere, but not hide that an exception stopped it.
         */
        if (!sample->exception && !sample->to) {
            if (next < end && next->from == sample->from && next->exception) {
                return false;
            }
            continue;
        }
        if (next == end || next->from != sample->from ||
            (sample->to && next->to != sample->to) ||
            g_strcmp0(next->exception, sample->exception)) {
            return false;
        }
        next++;
    }
    *at = next - (const Branch *)executed->data;
    return true;
}

size_t count_refuted(const char *dir, const GArray *branches)
{
    g_autoptr(GArray) executed = executed_branches(dir);
    const Branch *samples = (const Branch *)branches->data;
    size_t refuted = 0, reached = 0;

    for (size_t first = 0, end; first < branches->len; first = end + 1) {
        size_t at = reached;

        for (end = first; end < branches->len && samples[end].from;) {
            end++;
        }
        while (at <= executed->len &&
               !runs_at(executed, &at, samples + first, end - first)) {
            at++;
        }
        refuted += at > executed->len;
        reached = at > executed->len ? reached : at;
    }
    return refuted;
}

static void count_step(GHashTable *counts, const Walk *walk)
{
    for (unsigned i = 0; walk->duty == DUTY_MUST && i < walk->size; i += 4) {
        void *address = GSIZE_TO_POINTER(walk->at.pc + i);
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, address));

        g_hash_table_insert(counts, address, GSIZE_TO_POINTER(count + 1));
    }
}

GHashTable *count_executions(const char *dir)
{
    g_autoptr(SlRecording) recording = open_kept(dir, dir);
    g_autoptr(Reference) reference = open_reference(dir);
    g_autoptr(Scope) scope = scope_new(
        recording, reference, &(VerifyOptions){ .owner = VERIFY_PERF }, NULL);
    GHashTable *counts = g_hash_table_new(NULL, NULL);
    Walk walk;

    for (unsigned cpu = 0; cpu < reference->header.n_cpus; cpu++) {
        for (walk_init(&walk, scope, cpu); walk.at.kind != STEP_END;
             walk_advance(&walk, walk.size)) {
            count_step(counts, &walk);
        }
    }
    return counts;
}
