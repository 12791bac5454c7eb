/*
 * What "sightline verify" prints at its end, for trace and for counters
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_VERIFY_RESULT_H
#define HARNESS_VERIFY_RESULT_H

#include "decoder/verify/verify.h"

#include <json-glib/json-glib.h>

void verify_print_table(const VerifyResult *result);

/* This takes @events, a further member, which may be NULL. */
void verify_print_json(const VerifyResult *result, bool verified,
                       JsonObject *events);

/* Say @failure, or else @success unless it is NULL. Returns the exit status. */
int verify_conclude(const char *failure, const char *success);

#endif
