/*
 * What the decoder's unit tests share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_UNIT_DECODER_COMMON_H
#define TESTS_UNIT_DECODER_COMMON_H

#include <string.h>

#include "decoder/sightline.h"

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

#define ETE_REGISTERS                                                          \
    "TRCDEVARCH=0x47705a13,TRCIDR0=0x2801cea1,TRCIDR2=0xd0001088"

/* Packets, for use in an array of bytes. Addresses are A64 and below 64 KiB. */
#define SYNC 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x01, 0x00
#define TRACE_ON 0x04
#define ADDRESS_BYTES(a) (a) >> 2 & 0x7f, (a) >> 9 & 0x7f, 0, 0
#define ADDRESS(a) 0x9a, ADDRESS_BYTES(a)
#define ADDRESS_AT_EL(a, el) 0x82, ADDRESS_BYTES(a), 0x30 | (el)
#define ADDRESS_IN_THREAD(a, tid) 0x82, ADDRESS_BYTES(a), 0xb0, tid, 0, 0, 0
#define START(a) SYNC, TRACE_ON, ADDRESS_AT_EL(a, 0)
#define EXCEPTION(type, a) 0x06, (type) << 1 | 1, ADDRESS(a)
#define TIMESTAMP(t) 0x02, t
#define ATOM_E 0xf7
#define ATOM_N 0xf6

/* A64, with offsets in instructions. */
#define NOP 0xd503201f
#define RET 0xd65f03c0
#define ERET 0xd69f03e0
#define SVC 0xd4000001
#define HVC 0xd4000002
#define B(offset) (0x14000000 | ((offset)&0x3ffffff))
#define BL(offset) (0x80000000 | B(offset))
#define B_NE(offset) (0x54000001 | ((offset)&0x7ffff) << 5)

#define assert_has(text, part)                                                 \
    do {                                                                       \
        if (!strstr((text), (part))) {                                         \
            g_error("%s: no '%s' in:\n%s", G_STRLOC, (part), (text));          \
        }                                                                      \
    } while (0)

/* Each test then runs in an empty directory of its own. */
void decoder_test_init(int *argc, char ***argv);
void add_test(const char *path, GTestFunc func);

void save(const char *path, const void *data, size_t size);

typedef struct TestSymbol {
    const char *name;
    unsigned first, count; /* in instructions */
} TestSymbol;

/* A static program whose CODE is at offset and address ELF_CODE. */
#define ELF_CODE 0x1000
void save_elf(const char *path, const uint32_t *code, size_t size,
              const TestSymbol *symbols);

typedef struct TestSection {
    const char *name;
    const void *data;
    size_t size;
} TestSection;

/* The same with a few small EXTRA sections, which end with a NULL name. */
void save_elf_with(const char *path, const uint32_t *code, size_t size,
                   const TestSymbol *symbols, const TestSection *extra);

SlRecording *open_recording(const char *path, const SlOpenOptions *options);

/* The message with which PATH is refused. */
char *open_failure(const char *path, const SlOpenOptions *options);

GArray *decode_chunk(SlRecording *recording, const SlChunk *chunk,
                     SlEngine engine);

/* Returns the number of ranges. */
size_t assert_engines_agree(SlRecording *recording);

/* The text of a report. */
char *report_text(SlRecording *recording, SlReportOptions options);

/* Its ranges, as "start-end" in hexadecimal, and other elements in words. */
char *describe_stream(SlRecording *recording, size_t stream);

#endif
