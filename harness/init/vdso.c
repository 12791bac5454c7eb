/*
 * The kernel patches its vDSO at boot, so no file has the code that runs. Give
 * it to both decoders: to the host, and to the guest's perf, whose cache of it
 * does not last from the run that records to the one that reports.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/init/init.h"

#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUILD_ID_SIZE 20

static void add_to_perf_cache(const char *vdso, size_t size)
{
    const struct {
        Elf32_Nhdr header;
        char name[4];
    } note = { { sizeof(note.name), BUILD_ID_SIZE, NT_GNU_BUILD_ID }, "GNU" };
    const unsigned char *found = memmem(vdso, size, &note, sizeof(note));
    char id[2 * BUILD_ID_SIZE + 1], path[PATH_MAX], target[64];
    const char *home = getenv("HOME");
    FILE *file;

    if (!found || !home) {
        return;
    }
    for (int i = 0; i < BUILD_ID_SIZE; i++) {
        sprintf(id + 2 * i, "%02x", found[sizeof(note) + i]);
    }
    snprintf(path, sizeof(path), "%s/.debug/[vdso]/%s/vdso", home, id);
    make_parents(path);
    file = fopen(path, "we");
    if (file) {
        fwrite(vdso, 1, size, file);
        fclose(file);
        snprintf(path, sizeof(path), "%s/.debug/.build-id/%.2s/%s", home, id,
                 id + 2);
        snprintf(target, sizeof(target), "../../[vdso]/%s", id);
        make_link(path, target);
    }
}

void publish_vdso(void)
{
    const char *maps = read_small_file("/proc/self/maps");
    const char *line = strstr(maps, "[vdso]");
    char *start, *end;

    while (line && line > maps && line[-1] != '\n') {
        line--;
    }
    if (line && sscanf(line, "%p-%p", &start, &end) == 2) {
        send_frame(WIRE_VDSO, start, end - start);
        add_to_perf_cache(start, end - start);
    }
}
