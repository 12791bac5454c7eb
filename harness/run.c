/*
 * The commands "run" and "prepare".
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/command.h"
#include "harness/guest.h"

#include <unistd.h>

int command_run(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Options) options = options_parse(
        argc, argv, "[-- COMMAND...]",
        "Boot a guest and run COMMAND, or a shell, as root in the current "
        "directory.",
        NULL, &error);
    g_autoptr(Guest) guest =
        options ? guest_new(options, GUEST_WRITES_KEPT, &error) : NULL;
    int status = -1;

    if (guest && (!options->command[0] ||
                  guest_check_program(guest, options->command[0], &error))) {
        status = guest_run(guest, options->command, STDOUT_FILENO, &error);
    }
    if (status < 0) {
        status = report(error);
        /* Low statuses are the command's. */
        return status == STATUS_BAD_INPUT ? STATUS_OWN_FAULT : status;
    }
    return status;
}

int command_prepare(int argc, char **argv)
{
    gboolean update = false;
    const GOptionEntry own[] = {
        { "update", 0, 0, G_OPTION_ARG_NONE, &update,
          "Fetch newer packages, if Debian has any" },
        G_OPTION_ENTRY_NULL,
    };
    char *nothing[] = { "sh", "-c", ":", NULL };
    g_autoptr(GError) error = NULL;
    g_autoptr(Options) options = options_parse(
        argc, argv, "",
        "Fetch, build and boot all that these options need, so that later "
        "runs are quick\nand work offline.",
        own, &error);
    g_autoptr(Guest) guest = NULL;

    if (!options) {
        return report(error);
    }
    if (options->command[0]) {
        say("prepare takes no command, such as '%s'", options->command[0]);
        return STATUS_BAD_INPUT;
    }
    options->update = update;
    guest_spare_input();
    guest = guest_new(options, GUEST_WRITES_DISCARDED, &error);
    if (!guest || (!options->elf &&
                   guest_run(guest, nothing, STDERR_FILENO, &error) < 0)) {
        return report(error);
    }
    return STATUS_OK;
}
