/*
 * The comparison can fail: damage a good recording, one packet at a time.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/verify-common.h"

#include <string.h>

#define KEPT "kept"
#define PLACES (g_test_thorough() ? 200 : 12) /* for each kind of damage */
#define IGNORE 0x70

typedef struct Packet {
    size_t at; /* in perf.data */
    size_t size;
    size_t chunk_end;
    bool first; /* of its kind in its chunk */
} Packet;

typedef struct Mutation {
    const char *name;
    uint8_t lowest, highest; /* header of the packets that it suits */
    /* Returns false if the packet does not serve after all. */
    bool (*apply)(uint8_t *bytes, const Packet *packet);
    const char *complaint; /* or NULL, if it depends on the place */
} Mutation;

typedef struct Search {
    const Mutation *mutation;
    GArray *packets;
    size_t chunk_at, chunk_end;
    bool first;
} Search;

static char *original;
static size_t original_size;

static bool flip_atom(uint8_t *bytes, const Packet *packet)
{
    bytes[0] ^= 1;
    return true;
}

static bool move_address(uint8_t *bytes, const Packet *packet)
{
    bytes[1] ^= 1;
    return true;
}

/* The exception's address stays, as a packet of its own. */
static bool drop_exception(uint8_t *bytes, const Packet *packet)
{
    memset(bytes, IGNORE, 2);
    return true;
}

static bool change_exception_type(uint8_t *bytes, const Packet *packet)
{
    bytes[1] ^= 1 << 1;
    return true;
}

static bool cut_buffer(uint8_t *bytes, const Packet *packet)
{
    memset(bytes, IGNORE, packet->chunk_end - packet->at);
    return true;
}

/* The context follows the header and eight bytes of address. */
static bool change_level(uint8_t *bytes, const Packet *packet)
{
    bytes[9] ^= 1;
    return true;
}

/* Clear the highest group that was sent, which was above that of the last. */
static bool reverse_time(uint8_t *bytes, const Packet *packet)
{
    if (packet->first || packet->size < 3 || packet->size > 4) {
        return false;
    }
    memset(bytes + 1, 0x80, packet->size - 2);
    bytes[packet->size - 1] = 0;
    return true;
}

static const Mutation mutations[] = {
    { "flipped-atom", 0xf6, 0xff, flip_atom },
    { "wrong-address", 0x95, 0x95, move_address },
    { "dropped-exception", 0x06, 0x06, drop_exception },
    { "wrong-exception", 0x06, 0x06, change_exception_type, "is not what ran" },
    { "cut-buffer", 0xf8, 0xff, cut_buffer, "is not what ran" },
    { "wrong-context", 0x85, 0x85, change_level },
    { "time-reversed", 0x02, 0x02, reverse_time, "before the last" },
};

static VerifyResult compare(const char *contents, size_t size)
{
    const VerifyOptions options = { .engine = SL_ENGINE_OPENCSD, .cpu = -1 };
    g_autoptr(SlRecording) recording = NULL;
    g_autoptr(GError) error = NULL;
    VerifyResult result = { 0 };

    g_assert_true(g_file_set_contents("mutant.data", contents, size, NULL));
    recording = open_kept(KEPT, "mutant.data");
    verify_recording(recording, KEPT "/reference", &options, &result, &error);
    g_assert_no_error(error);
    return result;
}

static void note_packet(void *opaque, uint64_t offset, const uint8_t *bytes,
                        size_t size, const char *text)
{
    Search *search = opaque;
    Packet packet = { search->chunk_at + offset, size, search->chunk_end,
                      search->first };

    if (size && bytes[0] >= search->mutation->lowest &&
        bytes[0] <= search->mutation->highest) {
        g_array_append_val(search->packets, packet);
        search->first = false;
    }
}

static GArray *find_packets(const Mutation *mutation)
{
    g_autoptr(SlRecording) recording = open_kept(KEPT, KEPT "/perf.data");
    Search search = { mutation, g_array_new(false, false, sizeof(Packet)) };
    size_t n;
    const SlStream *streams = sl_recording_streams(recording, &n);

    for (const SlStream *stream = streams; stream < streams + n; stream++) {
        for (size_t i = 0; i < stream->n_chunks; i++) {
            const SlChunk *chunk = &stream->chunks[i];

            search.chunk_at = (char *)memmem(original, original_size,
                                             chunk->data, chunk->size) -
                              original;
            search.chunk_end = search.chunk_at + chunk->size;
            search.first = true;
            g_assert_true(sl_chunk_list_packets(chunk, 0, chunk->size,
                                                note_packet, &search, NULL));
        }
    }
    return search.packets;
}

static void record_once(void)
{
    if (!original) {
        verify("--out", KEPT, "--", "true");
        g_assert_true(g_file_get_contents(KEPT "/perf.data", &original,
                                          &original_size, NULL));
    }
}

static void test_unchanged(void)
{
    g_auto(VerifyResult) result = { 0 };

    record_once();
    result = compare(original, original_size);
    g_assert_cmpuint(result.decoded, >, 0);
    g_assert_cmpuint(result.decoded, ==, result.executed);
    g_assert_null(result.report);
}

/* Returns whether the damage could be done there. */
static bool try_mutant(const Mutation *mutation, const Packet *packet)
{
    g_autofree char *mutant = g_memdup2(original, original_size);
    g_auto(VerifyResult) result = { 0 };

    if (!mutation->apply((uint8_t *)mutant + packet->at, packet)) {
        return false;
    }
    result = compare(mutant, original_size);
    if (!result.mismatches) {
        g_error("damage to the packet %02x at %zu went unseen",
                (uint8_t)original[packet->at], packet->at);
    }
    g_assert_cmpuint(result.lost, ==, 0);
    assert_contains(result.report->str, mutation->complaint ?: "CPU ");
    assert_contains(result.report->str, "executed: ");
    assert_contains(result.report->str, "packets of cpu");
    return true;
}

/* The places are evenly spread, and include the very first and the last. */
static void test_mutation(const void *data)
{
    g_autoptr(GArray) packets = NULL;
    unsigned tried = 0;

    record_once();
    packets = find_packets(data);
    g_assert_cmpuint(packets->len, >, 0);
    for (size_t i = 0; i < PLACES; i++) {
        size_t index = (packets->len - 1) * i / (PLACES - 1);

        tried += try_mutant(data, &g_array_index(packets, Packet, index));
    }
    g_assert_cmpuint(tried, >, 0);
}

static void test_report(void)
{
    g_autoptr(GArray) packets = NULL;
    g_autofree char *mutant = NULL;
    g_auto(VerifyResult) result = { 0 };

    record_once();
    packets = find_packets(&mutations[0]);
    mutant = g_memdup2(original, original_size);
    mutant[g_array_index(packets, Packet, packets->len / 2).at] ^= 1;
    result = compare(mutant, original_size);

    g_assert_cmpuint(result.decoded, >, 0);
    g_assert_cmpuint(result.executed, ==, result.decoded + result.mismatches);
    g_test_message("%s", result.report->str);
    assert_contains(result.report->str, "last good instructions:\n");
    assert_contains(result.report->str, ".so.");
    assert_contains(result.report->str, "\n  > ");
}

int main(int argc, char **argv)
{
    verify_test_init(&argc, &argv);
    g_test_add_func("/mutation/unchanged", test_unchanged);
    for (size_t i = 0; i < G_N_ELEMENTS(mutations); i++) {
        g_autofree char *path =
            g_strconcat("/mutation/", mutations[i].name, NULL);

        g_test_add_data_func(path, &mutations[i], test_mutation);
    }
    g_test_add_func("/mutation/report", test_report);
    return g_test_run();
}
