/*
 * Name the kernel's functions that hold some addresses.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/init/init.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An address further than this from any symbol is in none. */
#define MAX_FUNCTION_SIZE 0x10000

typedef struct Query {
    unsigned long long address, distance;
    char name[128];
} Query;

/* A line is "ADDRESS TYPE NAME", and then a tab and "[MODULE]" if it has one.
 */
static void take_symbol(const char *line, Query *queries, size_t count)
{
    char *rest;
    unsigned long long start = strtoull(line, &rest, 16);

    if (strlen(rest) < 4 || !strchr("tTwW", rest[1]) || rest[3] == '$') {
        return;
    }
    for (Query *q = queries; q < queries + count; q++) {
        if (q->address - start < q->distance) {
            q->distance = q->address - start;
            snprintf(q->name, sizeof(q->name), "%.*s",
                     (int)strcspn(rest + 3, "\t\n"), rest + 3);
        }
    }
}

void send_symbols(Frame *frame)
{
    /* No address takes fewer than four bytes of the frame. */
    Query *queries = calloc(frame->size / 4 + 1, sizeof(*queries));
    FILE *symbols = fopen("/proc/kallsyms", "re");
    size_t count = 0, size;
    char line[1024], *names;
    FILE *answer = open_memstream(&names, &size);

    if (!queries || !answer) {
        fatal("cannot look for symbols");
    }
    while (frame->size) {
        queries[count].address = strtoull(take_string(frame), NULL, 16);
        queries[count++].distance = MAX_FUNCTION_SIZE;
    }
    while (symbols && fgets(line, sizeof(line), symbols)) {
        take_symbol(line, queries, count);
    }
    for (size_t i = 0; i < count; i++) {
        fprintf(answer, "%s%c", queries[i].name, 0);
    }
    fclose(answer);
    send_frame(WIRE_SYMBOLS, names, size);
    if (symbols) {
        fclose(symbols);
    }
    free(names);
    free(queries);
}
