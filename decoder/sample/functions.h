/*
 * Functions: one object for each, whichever process runs it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_SAMPLE_FUNCTIONS_H
#define DECODER_SAMPLE_FUNCTIONS_H

#include "decoder/util.h"

typedef struct Function {
    /* Both are printable. */
    char *name; /* demangled */
    char *file; /* without its directory; NULL for what is no code */
    /*
     * Itself, if it has a symbol. Otherwise the one function that stands for
     * all of its file's nameless code, since its extent is unknown.
     */
    const struct Function *home;
    bool nameless;
    char *text; /* for the client to keep its own rendering in */
} Function;

typedef struct FunctionAt {
    const SlSpace *space;
    uint64_t address;
    Function *home;
    Function *called; /* for a call to ADDRESS; NULL until that is asked for */
    bool is_entry;    /* its symbol starts at ADDRESS */
} FunctionAt;

#define FUNCTION_CACHE_BITS 16

typedef struct Functions {
    GHashTable *by_name;
    FunctionAt cache[1 << FUNCTION_CACHE_BITS];
} Functions;

Functions *functions_new(void);
void functions_free(Functions *functions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Functions, functions_free)

/* SYMBOL as its programmer would write it. Free it with g_free(). */
char *demangle(const char *symbol);

/* One that stands for something else, such as an exception. */
Function *functions_named(Functions *functions, const char *name);

void functions_look_up(Functions *functions, FunctionAt *at);
Function *functions_called(Functions *functions, FunctionAt *at);

/* Valid until the next call. */
static inline FunctionAt *functions_at(Functions *functions,
                                       const SlSpace *space, uint64_t address)
{
    FunctionAt *at =
        &functions->cache[address_slot(space, address, FUNCTION_CACHE_BITS)];

    if (at->address != address || at->space != space) {
        *at = (FunctionAt){ space, address };
        functions_look_up(functions, at);
    }
    return at;
}

#endif
