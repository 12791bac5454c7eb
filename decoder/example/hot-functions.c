/*
 * An example of libsightline: count the instructions that each function ran
 *
 *     cc hot-functions.c $(pkg-config --cflags --libs sightline)
 *     ./a.out perf.data [SYMFS] | sort -rn | head
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <sightline.h>
#include <stdio.h>

static void count_chunk(SlDecoder *decoder, GHashTable *counts)
{
    const SlSpace *space = NULL;
    const SlElement *elements;
    size_t n;

    while ((n = sl_decoder_next(decoder, &elements))) {
        for (const SlElement *e = elements; e < elements + n; e++) {
            if (e->kind == SL_ELEMENT_THREAD) {
                space = e->thread->space;
            } else if (e->kind == SL_ELEMENT_RANGE) {
                SlLocation at;
                void *name;
                size_t count;

                sl_space_locate(space, e->range.start, &at);
                name = (void *)(at.symbol ? at.symbol : at.file);
                count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, name));
                g_hash_table_insert(counts, name,
                                    GSIZE_TO_POINTER(count + e->count));
            }
        }
    }
}

static void print_count(void *name, void *count, void *unused)
{
    printf("%zu %s\n", GPOINTER_TO_SIZE(count), (char *)name);
}

int main(int argc, char **argv)
{
    SlOpenOptions options = { .symfs =
                                  argc > 2 ? (const char **)argv + 2 : NULL };
    g_autoptr(GError) error = NULL;
    g_autoptr(SlRecording) recording =
        sl_recording_open(argc > 1 ? argv[1] : "perf.data", &options, &error);
    g_autoptr(SlDecoder) decoder =
        recording ? sl_decoder_new(recording, SL_ENGINE_DEFAULT) : NULL;
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    size_t n = 0;
    const SlStream *streams =
        recording ? sl_recording_streams(recording, &n) : NULL;

    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; !error && j < streams[i].n_chunks; j++) {
            if (sl_decoder_start(decoder, &streams[i].chunks[j], &error)) {
                count_chunk(decoder, counts);
            }
        }
    }
    if (error) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    g_hash_table_foreach(counts, print_count, NULL);
    return 0;
}
