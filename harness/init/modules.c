/*
 * Load the modules of the initramfs, which are called /early/NUMBER-NAME.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/init/init.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What follows @name at the start of @text, or NULL. '-' is '_' to modules. */
static const char *after_name(const char *text, const char *name)
{
    for (; *name; text++, name++) {
        if (*text != *name &&
            !(*text && strchr("-_", *text) && strchr("-_", *name))) {
            return NULL;
        }
    }
    return text;
}

/* Like modprobe, give a module the kernel's arguments NAME.PARAMETER. */
static const char *parameters(const char *name)
{
    static char result[4096];
    char *rest = read_small_file("/proc/cmdline");
    char *end = result;
    const char *word;

    *end = 0;
    while ((word = strsep(&rest, " \n"))) {
        word = after_name(word, name);
        if (word && *word == '.') {
            end += sprintf(end, "%s ", word + 1);
        }
    }
    return result;
}

void load_modules(void)
{
    glob_t found = { 0 };

    glob("/early/*-*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        const char *name = strchr(path, '-') + 1;
        int fd = open(path, O_RDONLY | O_CLOEXEC);

        /* A driver may find no device, or be in module_blacklist=. */
        if (syscall(SYS_finit_module, fd, parameters(name), 0) &&
            errno != ENODEV && errno != EOPNOTSUPP && errno != EPERM &&
            errno != EEXIST) {
            note("cannot load the module %s", name);
        }
        close(fd);
        unlink(path);
    }
    globfree(&found);
}
