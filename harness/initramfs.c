/*
 * The guest's init, with the modules that it needs to reach its root
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/initramfs.h"
#include "harness/cpio.h"

#include <sys/stat.h>

static bool add_file(GString *archive, const char *name, const char *path,
                     GError **errp)
{
    g_autofree char *data = NULL;
    size_t size;

    if (!g_file_get_contents(path, &data, &size, errp)) {
        return false;
    }
    cpio_add(archive, name, S_IFREG | 0755, data, size);
    return true;
}

static bool add_modules(GString *archive, const char *kernel_dir, GError **errp)
{
    g_autofree char *list = g_build_filename(kernel_dir, "early", NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) names = NULL;

    g_file_get_contents(list, &text, NULL, NULL);
    names = g_strsplit(text ? g_strchomp(text) : "", "\n", -1);
    cpio_add(archive, "early", S_IFDIR | 0755, "", 0);
    for (int i = 0; names[i]; i++) {
        g_autofree char *name = g_strdup_printf("early/%03d-%s", i, names[i]);
        g_autofree char *file =
            g_strdup_printf("%s/modules/early/%s.ko", kernel_dir, names[i]);

        if (!add_file(archive, name, file, errp)) {
            return false;
        }
    }
    return true;
}

bool initramfs_write(const char *kernel_dir, const char *init, const char *path,
                     GError **errp)
{
    g_autoptr(GString) archive = g_string_new(NULL);

    cpio_add(archive, "dev", S_IFDIR | 0755, "", 0);
    cpio_add(archive, "dev/console", S_IFCHR | 0600, "", 0);
    if (!add_file(archive, "init", init, errp) ||
        !add_modules(archive, kernel_dir, errp)) {
        return false;
    }
    cpio_end(archive);
    return g_file_set_contents_full(path, archive->str, archive->len,
                                    G_FILE_SET_CONTENTS_NONE, 0666, errp);
}
