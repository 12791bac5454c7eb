/*
 * OpenCSD's decode trees, each for the unframed bytes of one source
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_ENGINE_OPENCSD_TREE_H
#define DECODER_ENGINE_OPENCSD_TREE_H

#include <opencsd/c_api/opencsd_c_api.h>

#include "decoder/input/window.h"

typedef struct Tree {
    dcd_tree_handle_t handle;
    uint64_t fed; /* the offset that follows the last byte it was given */
} Tree;

/* FLAGS is OCSD_CREATE_FLG_*. MONITOR sees each packet before its decoding. */
bool tree_create(Tree *tree, const SlSource *source, int flags,
                 FnDefPktDataMon monitor, void *opaque, GError **error);
void tree_destroy(Tree *tree);

/* Give it up to SIZE bytes of WINDOW, and move the window past them. */
ocsd_datapath_resp_t tree_feed(Tree *tree, Window *window, size_t size);
ocsd_datapath_resp_t tree_operate(Tree *tree, ocsd_datapath_op_t op);

/* OpenCSD's indexes have 32 bits. */
static inline uint64_t tree_offset(const Tree *tree, ocsd_trc_index_t index)
{
    return tree->fed - (uint32_t)(tree->fed - index);
}

ocsd_trace_protocol_t tree_packet_protocol(SlProtocol protocol);

#endif
