/*
 * Trace units as the device files of a snapshot describe them
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_INPUT_DEVICE_H
#define DECODER_INPUT_DEVICE_H

#include "decoder/input/ini.h"
#include "decoder/input/recording.h"

/* False for what no engine decodes, such as ITM. */
bool device_protocol(const char *type, SlProtocol *protocol);

SlSource *device_add_source(SlRecording *recording, const Ini *ini,
                            const char *name, SlProtocol protocol,
                            GError **error);

/* The text of SOURCE's device file, under NAME. */
char *device_describe(const SlSource *source, const char *name);

#endif
