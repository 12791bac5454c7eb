/*
 * The listing of a chunk's packets, in OpenCSD's words
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/engine/opencsd-tree.h"

#define SLICE 4096

typedef struct Lister {
    Tree tree;
    ocsd_trace_protocol_t protocol;
    uint64_t from, to;
    SlPacketFunc *func;
    void *opaque;
} Lister;

static void on_packet(const void *opaque, ocsd_datapath_op_t op,
                      ocsd_trc_index_t index, const void *packet, uint32_t size,
                      const uint8_t *bytes)
{
    const Lister *lister = opaque;
    uint64_t offset = tree_offset(&lister->tree, index);
    char text[512];

    if (op == OCSD_OP_DATA && offset >= lister->from && offset < lister->to) {
        ocsd_pkt_str(lister->protocol, packet, text, sizeof(text));
        lister->func(lister->opaque, offset, bytes, size,
                     g_strchomp(g_strdelimit(text, "\n", ' ')));
    }
}

static bool wants_more(const Lister *lister)
{
    return lister->tree.fed < SLICE || lister->tree.fed - SLICE < lister->to;
}

bool sl_chunk_list_packets(const SlChunk *chunk, uint64_t from, uint64_t to,
                           SlPacketFunc *func, void *opaque, GError **error)
{
    g_autofree Window *window = g_new(Window, 1);
    Lister lister = {
        .protocol = tree_packet_protocol(chunk->source->protocol),
        .from = from,
        .to = to,
        .func = func,
        .opaque = opaque,
    };

    if (!tree_create(&lister.tree, chunk->source, OCSD_CREATE_FLG_PACKET_PROC,
                     on_packet, &lister, error)) {
        return false;
    }
    window_start(window, chunk);
    do {
        while (wants_more(&lister) &&
               (window->next < window->end || window_refill(window))) {
            if (OCSD_DATA_RESP_IS_FATAL(
                    tree_feed(&lister.tree, window, SLICE))) {
                tree_operate(&lister.tree, OCSD_OP_RESET);
            }
        }
        tree_operate(&lister.tree, OCSD_OP_EOT);
        tree_operate(&lister.tree, OCSD_OP_RESET);
    } while (wants_more(&lister) && window_pass_barrier(window));
    tree_destroy(&lister.tree);
    return true;
}
