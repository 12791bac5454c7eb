/*
 * Check executed code against the images that the decoder reads.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef VERIFY_CODE_H
#define VERIFY_CODE_H

#include "decoder/verify/reference.h"

typedef struct CodeCheck CodeCheck;

/*
 * BARE: there is no Linux, and all code is as the kernel's would be.
 * ALLOW_CHANGES: the decoder is given the reference's bytes for changed code.
 */
CodeCheck *code_check_new(const Reference *reference, bool bare,
                          bool allow_changes);
void code_check_free(CodeCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CodeCheck, code_check_free)

/*
 * How many of the first SIZE bytes of the step AT are as the decoder had them.
 * Adds the instructions among them that had changed to *CHANGED.
 */
unsigned code_check(CodeCheck *check, const SlSpace *space, const RefCursor *at,
                    unsigned size, uint64_t *changed);

/* Whether only the reference can tell what ADDRESS held when it ran. */
bool code_has_changed(CodeCheck *check, const SlSpace *space, uint64_t address,
                      bool in_image);

#endif
