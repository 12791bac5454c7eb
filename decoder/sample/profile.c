/*
 * Exact execution counts for each file, at the file's own addresses
 *
 * Each thread counts steps, a range with the address that came next, in a table
 * of its own. Only the distinct ones are then traced to their files.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/sample/profile.h"
#include "decoder/sample/sampler.h"

#define TABLE_BITS 16

typedef struct Step {
    const SlSpace *space;
    uint64_t start, end;
    uint64_t to; /* 0 unless a branch was taken, to somewhere known */
    uint64_t count;
    uint8_t last, flags;
} Step;

typedef struct Collector {
    Binary *only;
    GMutex lock;
    GPtrArray *profiles;
    GHashTable *by_binary; /* Profile, or NULL if it gets none */
} Collector;

typedef struct Counter {
    Collector *collector;
    const SlSpace *space;
    const SlSpace *open_space;
    SlElement open; /* a range that waits for its target, if COUNT is not 0 */
    size_t used;
    Step table[1 << TABLE_BITS];
} Counter;

static void profile_free(void *data)
{
    Profile *profile = data;

    g_array_unref(profile->spans);
    g_array_unref(profile->edges);
    g_free(profile);
}

/* Stripping changes the ELF header, which the first segment may include. */
static bool same_segment(const Binary *a, const Binary *b, size_t i)
{
    const Segment *in_a = &g_array_index(a->segments, Segment, i);
    const Segment *in_b = &g_array_index(b->segments, Segment, i);
    const uint8_t *code_a = g_bytes_get_data(a->contents, NULL);
    const uint8_t *code_b = g_bytes_get_data(b->contents, NULL);
    size_t skip = in_a->offset ? 0 : MIN(in_a->size, sizeof(Elf64_Ehdr));

    return in_a->address == in_b->address && in_a->size == in_b->size &&
           !memcmp(code_a + in_a->offset + skip, code_b + in_b->offset + skip,
                   in_a->size - skip);
}

static bool same_program(Binary *a, Binary *b)
{
    g_autofree char *id_a = binary_own_build_id(a);
    g_autofree char *id_b = binary_own_build_id(b);
    bool same = a->segments->len == b->segments->len;

    if (id_a || id_b) {
        return !g_strcmp0(id_a, id_b);
    }
    for (size_t i = 0; same && i < a->segments->len; i++) {
        same = same_segment(a, b, i);
    }
    return same;
}

static Profile *new_profile(Collector *collector, Binary *binary)
{
    Profile *profile;

    if (!binary->elf ||
        (collector->only && !same_program(binary, collector->only))) {
        return NULL;
    }
    for (size_t i = 0; i < collector->profiles->len; i++) {
        profile = collector->profiles->pdata[i];
        if (same_program(profile->binary, binary)) {
            return profile;
        }
    }
    profile = g_new(Profile, 1);
    *profile = (Profile){ collector->only ? collector->only : binary,
                          array_new(Span), array_new(Edge) };
    g_ptr_array_add(collector->profiles, profile);
    return profile;
}

/* The profile of the file at *ADDRESS, which becomes the file's own address. */
static Profile *translate(Collector *collector, const SlSpace *space,
                          uint64_t *address)
{
    void *profile;
    Region region;

    space_region(space, *address, &region);
    if (!region.code) {
        return NULL;
    }
    if (!g_hash_table_lookup_extended(collector->by_binary,
                                      region.mapping->binary, NULL, &profile)) {
        profile = new_profile(collector, region.mapping->binary);
        g_hash_table_insert(collector->by_binary, region.mapping->binary,
                            profile);
    }
    *address -= region.bias;
    return profile;
}

static void add_edge(Profile *profile, uint64_t from, uint64_t to,
                     const Step *step)
{
    Edge edge = { from, to, step->count, step->last };

    g_array_append_val(profile->edges, edge);
}

static void add_step(Collector *collector, const Step *step)
{
    Span span = { step->start, 0, step->count };
    Profile *here = translate(collector, step->space, &span.start);
    uint64_t to = step->to;
    Profile *there = to ? translate(collector, step->space, &to) : NULL;

    span.end = span.start + (step->end - step->start);
    if (here) {
        g_array_append_val(here->spans, span);
    }
    if (here && step->to) {
        add_edge(here, span.end - (step->flags & SL_RANGE_NARROW ? 2 : 4),
                 there == here ? to : OUTSIDE, step);
    }
    if (there && there != here) {
        add_edge(there, OUTSIDE, to, step);
    }
}

static int compare_edges(const void *left, const void *right)
{
    const Edge *a = left, *b = right;
    int order = compare64(a->from, b->from);

    order = order ? order : compare64(a->to, b->to);
    return order ? order : compare64(a->class, b->class);
}

static void merge_edges(GArray *array)
{
    Edge *edges = (Edge *)array->data;
    size_t n = 0;

    g_array_sort(array, compare_edges);
    for (size_t i = 0; i < array->len; i++) {
        if (n && !compare_edges(&edges[n - 1], &edges[i])) {
            edges[n - 1].count += edges[i].count;
        } else {
            edges[n++] = edges[i];
        }
    }
    g_array_set_size(array, n);
}

static int compare_spans(const void *a, const void *b)
{
    return compare64(((const Span *)a)->start, ((const Span *)b)->start);
}

/* Sweep over the places where a span's count begins and ends to apply. */
static void merge_spans(GArray *spans)
{
    g_autoptr(GArray) changes = array_new(Span);
    uint64_t count = 0;

    for (size_t i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        Span pair[] = { { span->start, 0, span->count },
                        { span->end, 0, -span->count } };

        g_array_append_vals(changes, pair, 2);
    }
    g_array_sort(changes, compare_spans);
    g_array_set_size(spans, 0);
    for (size_t i = 0; i + 1 < changes->len; i++) {
        const Span *change = &g_array_index(changes, Span, i);

        count += change->count;
        if (count && change[0].start != change[1].start) {
            Span span = { change[0].start, change[1].start, count };

            g_array_append_val(spans, span);
        }
    }
}

/* Merging each time keeps a profile no larger than its file's code. */
static void empty_table(Counter *counter)
{
    Collector *collector = counter->collector;

    g_mutex_lock(&collector->lock);
    for (size_t i = 0; i < G_N_ELEMENTS(counter->table); i++) {
        if (counter->table[i].count) {
            add_step(collector, &counter->table[i]);
            counter->table[i].count = 0;
        }
    }
    for (size_t i = 0; i < collector->profiles->len; i++) {
        Profile *profile = collector->profiles->pdata[i];

        merge_spans(profile->spans);
        merge_edges(profile->edges);
    }
    g_mutex_unlock(&collector->lock);
    counter->used = 0;
}

static inline void count_step(Counter *counter, const SlSpace *space,
                              const SlElement *range, uint64_t to)
{
    uint64_t start = range->range.start, end = range->range.end;
    size_t i = (start + (uintptr_t)space + (to << 20)) * HASH_MULTIPLIER >>
               (64 - TABLE_BITS);
    Step *step;

    for (; (step = &counter->table[i])->count;
         i = bit_field(i + 1, 0, TABLE_BITS)) {
        if (step->start == start && step->to == to && step->end == end &&
            step->space == space) {
            step->count++;
            return;
        }
    }
    *step = (Step){ space, start, end, to, 1, range->last, range->flags };
    if (++counter->used > G_N_ELEMENTS(counter->table) / 4 * 3) {
        empty_table(counter);
    }
}

static void end_step(Counter *counter, uint64_t next)
{
    if (counter->open.count) {
        count_step(counter, counter->open_space, &counter->open,
                   range_branches(&counter->open) ? next : 0);
    }
    counter->open.count = 0;
}

static void count_other(Counter *counter, const SlElement *element)
{
    switch (element->kind) {
    case SL_ELEMENT_THREAD:
        counter->space = element->thread->space;
        break;
    case SL_ELEMENT_EXCEPTION:
        end_step(counter, element->exception.return_address);
        break;
    case SL_ELEMENT_NO_CODE:
        end_step(counter, element->address);
        break;
    case SL_ELEMENT_UNKNOWN_PATH:
    case SL_ELEMENT_TRACE_ON:
    case SL_ELEMENT_SYNC_LOST:
        end_step(counter, 0);
        break;
    default:
        break;
    }
}

static void count_batch(void *state, const SlElement *elements, size_t n)
{
    Counter *counter = state;

    if (!n) {
        end_step(counter, 0);
    }
    for (size_t i = 0; i < n; i++) {
        const SlElement *e = &elements[i];

        if (e->kind != SL_ELEMENT_RANGE) {
            count_other(counter, e);
            continue;
        }
        end_step(counter, e->range.start);
        if (i + 1 < n && e[1].kind == SL_ELEMENT_RANGE) {
            count_step(counter, counter->space, e,
                       range_branches(e) ? e[1].range.start : 0);
        } else {
            counter->open = *e;
            counter->open_space = counter->space;
        }
    }
}

static void *begin_counting(void *collector)
{
    Counter *counter = g_new0(Counter, 1);

    counter->collector = collector;
    return counter;
}

static void end_counting(void *collector, void *counter)
{
    empty_table(counter);
    g_free(counter);
}

static int compare_profiles(const void *a, const void *b)
{
    return strcmp((*(Profile *const *)a)->binary->name,
                  (*(Profile *const *)b)->binary->name);
}

GPtrArray *profiles_collect(Pass *pass, SlRecording *const *recordings,
                            size_t n, Binary *only)
{
    static const Visitor visitor = { begin_counting, count_batch,
                                     end_counting };
    g_autoptr(GHashTable) by_binary = g_hash_table_new(NULL, NULL);
    Collector collector = {
        .only = only,
        .profiles = g_ptr_array_new_with_free_func(profile_free),
        .by_binary = by_binary,
    };

    g_mutex_init(&collector.lock);
    for (size_t i = 0; i < n; i++) {
        pass_visit(pass, recordings[i], &visitor, &collector);
    }
    g_mutex_clear(&collector.lock);
    g_ptr_array_sort(collector.profiles, compare_profiles);
    return collector.profiles;
}

uint64_t profile_count(const Profile *profile, uint64_t start, uint64_t end)
{
    const Span *spans = (const Span *)profile->spans->data;
    uint64_t count = 0;

    for (size_t i =
             array_count_below(profile->spans, offsetof(Span, end), start + 1);
         i < profile->spans->len && spans[i].start < MAX(end, start + 1); i++) {
        count = MAX(count, spans[i].count);
    }
    return count;
}

size_t profile_first_edge(const Profile *profile, uint64_t address)
{
    return array_count_below(profile->edges, offsetof(Edge, from), address);
}
