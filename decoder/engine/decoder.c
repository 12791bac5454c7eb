/*
 * Decoders: find each A-sync in a chunk and run an engine from there
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/engine/engine.h"
#include "decoder/native/native.h"

/* TRCCONFIGR: loads and stores as P0, and conditional instructions. */
#define TRCCONFIGR_UNSUPPORTED 0x706

typedef enum State {
    STATE_DONE,
    STATE_SEEKING,
    STATE_DECODING,
} State;

struct SlDecoder {
    SlEngine choice;
    Engine *engine; /* new for each chunk, so that none depends on another */
    State state;
    bool handed_out; /* the caller has had the flow's elements */
    Blocks blocks;
    Flow flow;
    Window window;
};

bool sl_engine_parse(const char *name, SlEngine *engine, GError **error)
{
    if (!strcmp(name, "native")) {
        *engine = SL_ENGINE_NATIVE;
    } else if (!strcmp(name, "opencsd")) {
        *engine = SL_ENGINE_OPENCSD;
    } else {
        return fail(error, "the engine '%s' is neither native nor opencsd",
                    name);
    }
    return true;
}

/* Snapshots call cores "Cortex-M4", "ARMv8-R", "ARM-AA64" and so on. */
char source_profile(const SlSource *source)
{
    const char *dash = source->core ? strrchr(source->core, '-') : NULL;
    char profile = dash ? g_ascii_toupper(dash[1]) : 0;

    return profile == 'M' || profile == 'R' ? profile : 'A';
}

static void free_engine(Engine *engine)
{
    engine->free(engine);
}

SlDecoder *sl_decoder_new(SlRecording *recording, SlEngine engine)
{
    SlDecoder *decoder = g_new0(SlDecoder, 1);

    decoder->choice = engine;
    decoder->flow.recording = recording;
    blocks_init(&decoder->blocks);
    return decoder;
}

void sl_decoder_free(SlDecoder *decoder)
{
    g_clear_pointer(&decoder->engine, free_engine);
    blocks_clear(&decoder->blocks);
    g_free(decoder->flow.elements);
    g_free(decoder);
}

void sl_decoder_set_hook(SlDecoder *decoder, SlCodeHook *hook, void *opaque)
{
    decoder->flow.hook = hook;
    decoder->flow.hook_opaque = opaque;
}

static Engine *new_engine(SlDecoder *decoder, const SlSource *source,
                          GError **error)
{
    if (source_is_etm4(source) && source->config & TRCCONFIGR_UNSUPPORTED) {
        g_set_error(error, SL_ERROR, 0,
                    "%s traces data or conditional instructions, which no "
                    "engine decodes",
                    source->name);
        return NULL;
    }
    if (decoder->choice != SL_ENGINE_OPENCSD && native_serves(source)) {
        return native_engine_new(source, &decoder->flow, &decoder->blocks);
    }
    if (decoder->choice == SL_ENGINE_NATIVE) {
        g_set_error(error, SL_ERROR, 0,
                    "the native engine cannot decode %s, which is not ETMv4 or "
                    "ETE on an A- or R-profile core",
                    source->name);
        return NULL;
    }
    return opencsd_engine_new(source, &decoder->flow, error);
}

bool sl_decoder_start(SlDecoder *decoder, const SlChunk *chunk, GError **error)
{
    decoder->state = STATE_DONE;
    decoder->handed_out = true;
    g_clear_pointer(&decoder->engine, free_engine);
    decoder->engine = new_engine(decoder, chunk->source, error);
    if (!decoder->engine) {
        return false;
    }
    window_start(&decoder->window, chunk);
    flow_start(&decoder->flow, chunk);
    decoder->state = STATE_SEEKING;
    decoder->handed_out = false;
    return true;
}

static void seek(SlDecoder *decoder)
{
    Window *window = &decoder->window;
    uint64_t skipped;
    bool found = window_seek_sync(window, &skipped);
    uint64_t offset = window_offset(window, window->next);

    if (skipped) {
        flow_add(&decoder->flow, SL_ELEMENT_SKIPPED, offset - skipped)->value =
            skipped;
    }
    if (found) {
        flow_add(&decoder->flow, SL_ELEMENT_SYNC, offset);
        decoder->engine->reset(decoder->engine);
        decoder->state = STATE_DECODING;
    } else if (!window_pass_barrier(window)) {
        decoder->state = STATE_DONE;
    }
}

static void decode(SlDecoder *decoder)
{
    Engine *engine = decoder->engine;
    Window *window = &decoder->window;
    Flow *flow = &decoder->flow;

    engine->decode(engine, window);
    if (!flow_is_full(flow) && !window_refill(window)) {
        engine->finish(engine, window);
        decoder->state = STATE_DONE;
        if (window_pass_barrier(window)) {
            flow_lose_sync(flow, window_offset(window, window->end),
                           SL_LOSS_BARRIER);
        }
    }
    if (flow->lost) {
        flow->lost = false;
        decoder->state = STATE_SEEKING;
    }
}

size_t sl_decoder_next(SlDecoder *decoder, const SlElement **elements)
{
    Flow *flow = &decoder->flow;

    if (decoder->handed_out) {
        flow->n_elements = 0;
    }
    while (decoder->state != STATE_DONE && !flow_is_full(flow)) {
        if (decoder->state == STATE_SEEKING) {
            seek(decoder);
        } else {
            decode(decoder);
        }
    }
    decoder->handed_out = true;
    *elements = flow->elements;
    return flow->n_elements;
}

size_t sl_decoder_progress(const SlDecoder *decoder)
{
    return window_progress(&decoder->window);
}
