/*
 * The code that a recording refers to, and the part that all its tasks share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef DECODER_CODE_IMAGE_H
#define DECODER_CODE_IMAGE_H

#include <sys/stat.h>

#include "decoder/code/binary.h"

/* Sets of levels, for code that only some of them see. */
#define LEVEL(security, el) (1U << ((security)*4 + (el)))
#define N_LEVELS 16
#define LEVELS_HOST 0xffffU
#define LEVEL_GUEST (1U << N_LEVELS)
#define LEVELS_ALL (LEVELS_HOST | LEVEL_GUEST)

typedef enum MappingKind {
    MAPPING_MMAP,   /* only the file's executable segments count */
    MAPPING_BYTES,  /* all of it counts */
    MAPPING_KERNEL, /* likewise, and kallsyms has its symbols */
} MappingKind;

typedef struct Mapping {
    uint64_t start, last; /* both included */
    uint64_t offset;      /* of START, in the file */
    Binary *binary;       /* NULL for memory with no file to read */
    const char *name;     /* lasts as long as the image */
    MappingKind kind;
    unsigned levels;
    unsigned memory; /* the SlSource.memory that it was dumped from, or 0 */
} Mapping;

typedef struct Image {
    Search search;
    GHashTable *binaries;
    GArray *shared;        /* Mapping; where they overlap the first counts */
    GArray *kernel_maps;   /* Mapping, to name the kernel's text and modules */
    uint64_t kernel_start; /* from here up, all processes see the same */
    bool by_level;         /* some mapping is not for all levels */
    unsigned last_memory;  /* the highest SlSource.memory */

    Binary *kallsyms_file; /* or NULL */
    Symbols *kallsyms;
} Image;

Image *image_new(const SlOpenOptions *options);
void image_free(Image *image);

/* Look in DIRECTORY's .debug and symfs too, which make a recording portable. */
void image_add_directory(Image *image, const char *directory);

/* The one Binary for a file of the traced system, or for one of this host. */
Binary *image_binary(Image *image, const char *name, const char *build_id);
Binary *image_file(Image *image, const char *path);

/* Whether FILE was given to image_file(), or was found for the trace. */
bool image_uses(const Image *image, const struct stat *file);

/* False, and nothing done, if SIZE is 0. */
bool mapping_set_extent(Mapping *mapping, uint64_t start, uint64_t size);

/* A LENGTH of 0 means the rest of the file. */
void image_add_dump(Image *image, const char *path, uint64_t address,
                    uint64_t length, uint64_t offset, unsigned levels,
                    unsigned memory);

/* Add a loaded BINARY's segments, BIAS above their own addresses. */
void image_add_segments(Image *image, Binary *binary, uint64_t bias,
                        const char *name, MappingKind kind);

/* One of SlOpenOptions.images. */
bool image_add_option(Image *image, const char *option, GError **error);

/* Empty if there is no kallsyms. */
const Symbols *image_kallsyms(Image *image);

#endif
