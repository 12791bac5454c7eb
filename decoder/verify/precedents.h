/*
 * Remember which range matched each block, so that a repeat needs no checks.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef VERIFY_PRECEDENTS_H
#define VERIFY_PRECEDENTS_H

#include "decoder/verify/scope.h"

/* One for each block of the reference. */
typedef struct Precedent Precedent;

/* Free them with g_free(). */
Precedent *precedents_new(const Reference *reference);

/* RANGE, decoded in SPACE, has matched the path from FROM to TO. */
void precedents_add(Precedent *precedents, const SlSpace *space,
                    const SlElement *range, const RefCursor *from,
                    const RefCursor *to);

/*
 * Move WALK past the elements from FIRST on that have a precedent, within its
 * context and duty. Returns their number, and adds their instructions to
 * *COUNT.
 */
size_t precedents_follow(const Precedent *precedents, const SlSpace *space,
                         const SlElement *first, const SlElement *end,
                         Walk *walk, uint64_t *count);

#endif
