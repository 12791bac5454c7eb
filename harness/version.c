/*
 * The command "version", which --version runs too.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/board.h"
#include "harness/command.h"
#include "harness/config.h"
#include "harness/paths.h"
#include "harness/qemu.h"

#include <opencsd/c_api/opencsd_c_api.h>
#include <stdio.h>

/* What "stable" and "latest" stand for, if they have been fetched. */
static void print_kernels(void)
{
    g_autofree char *guests = cache_path("guests");
    g_autoptr(GDir) dir = g_dir_open(guests, 0, NULL);
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *name;

    while (dir && (name = g_dir_read_name(dir))) {
        g_autofree char *link = g_build_filename(guests, name, "modules", NULL);
        g_autofree char *modules = g_file_read_link(link, NULL);
        g_autofree char *release =
            modules ? g_path_get_basename(modules) : NULL;

        if (release && g_hash_table_add(seen, g_strdup(release))) {
            printf("Linux %s\n", release);
        }
    }
}

int command_version(int argc, char **argv)
{
    g_autofree char *qemu = qemu_version(board_find(NULL, NULL)->qemu);

    printf("sightline " VERSION "\n%s\nOpenCSD %s\n", qemu,
           ocsd_get_version_str());
    print_kernels();
    return STATUS_OK;
}
