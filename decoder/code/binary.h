/*
 * A file that holds code: found and mapped when it is first needed
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_CODE_BINARY_H
#define DECODER_CODE_BINARY_H

#include <gelf.h>

#include "decoder/code/symbols.h"

/* Where files are looked for. */
typedef struct Search {
    GPtrArray *roots;
    GPtrArray *caches; /* in the layout of perf's ~/.debug */
    SlFindFileFunc *find_file;
    char *hostname;
    char *spare; /* SlOpenOptions.binary */
} Search;

/* An executable PT_LOAD. */
typedef struct Segment {
    uint64_t address, offset, size;
} Segment;

typedef struct Binary {
    const Search *search; /* NULL if NAME is a path on this host */
    char *name;
    char *build_id; /* what the recording expects, or NULL */

    /* Valid after binary_load(). */
    size_t loaded;
    char *path;    /* NULL if it was not found... */
    char *problem; /* ...and then this says why */
    GBytes *contents;
    Elf *elf; /* NULL for plain bytes */
    GArray *segments;
    uint64_t entry; /* of a program that needs no interpreter, or 0 */

    Symbols *symbols;
} Binary;

/* A regular file's contents. Its messages name PATH. */
GBytes *map_file(const char *path, GError **error);

char *build_id_text(const uint8_t *bytes, size_t size);

/* CACHE/.build-id/xx/yyyy/NAME */
char *build_id_path(const char *cache, const char *build_id, const char *name);

Binary *binary_new(const Search *search, const char *name,
                   const char *build_id);
void binary_free(Binary *binary);

/* Whether the file was found. */
bool binary_load(Binary *binary);

/* The whole file, which BINARY owns. */
GBytes *binary_contents(Binary *binary, GError **error);

/* The file's own build ID, or NULL. */
char *binary_own_build_id(Binary *binary);

/* The separate file with its debug information, or NULL. */
Binary *binary_find_debug(Binary *binary);

const Symbols *binary_symbols(Binary *binary);

#endif
