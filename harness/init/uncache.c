/*
 * Keep a large file that is only for the host out of the guest's memory.
 *
 * Even once it is written back, Linux would cache it for as long as it is open.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/init/init.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define PERIOD_MS 250
#define STEP (16 << 20)
/* The writer comes back to a header, and to its last page. */
#define MARGIN (1 << 20)

static char *path;

void uncache_add(const char *file)
{
    path = strdup(file);
}

int uncache(void)
{
    static int fd = -1;
    static off_t done;
    off_t size;

    if (!path) {
        return -1;
    }
    if (fd < 0) {
        fd = open(path, O_RDONLY | O_CLOEXEC);
    }
    size = lseek(fd, 0, SEEK_END);
    if (size - done >= STEP) {
        /* This writes the dirty pages, and drops them the next time. */
        posix_fadvise(fd, MARGIN, size - 2 * MARGIN, POSIX_FADV_DONTNEED);
        done = size;
    }
    return PERIOD_MS;
}
