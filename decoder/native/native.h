/*
 * The native engine, for ETMv4 and ETE
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_NATIVE_NATIVE_H
#define DECODER_NATIVE_NATIVE_H

#include "decoder/engine/engine.h"
#include "decoder/native/blocks.h"

bool native_serves(const SlSource *source);

/* BLOCKS outlasts the engine, and may be shared with its successors. */
Engine *native_engine_new(const SlSource *source, Flow *flow, Blocks *blocks);

#endif
