/*
 * Open recordings, with the files of the guests that made them
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/recording.h"
#include "harness/guest-files.h"

char *find_guest_file(const char *hostname, const char *name)
{
    g_autoptr(GuestFiles) files = guest_files_open(hostname);

    return files ? guest_files_find(files, name) : NULL;
}
