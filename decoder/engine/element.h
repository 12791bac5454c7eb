/*
 * Elements in words
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_ENGINE_ELEMENT_H
#define DECODER_ENGINE_ELEMENT_H

#include "decoder/util.h"

/* As perf sorts them. */
typedef enum ExceptionClass {
    EXCEPTION_SYNC,
    EXCEPTION_ASYNC,
    EXCEPTION_CALL, /* in ETMv4: SVC, HVC or SMC */
} ExceptionClass;

typedef struct ExceptionInfo {
    const char *name;
    ExceptionClass class;
} ExceptionInfo;

const ExceptionInfo *element_exception(uint32_t type, SlProtocol protocol);
const char *element_loss_name(SlLossCause cause);

#define MAX_RANGE_TEXT 96

/* Describe a range at OUT, and return the end of the text. */
char *element_put_range(char *out, const SlElement *range);

#endif
