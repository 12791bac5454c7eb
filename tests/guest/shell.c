/*
 * A guest that stays, and takes commands one at a time.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/shell.h"

#include <glib/gstdio.h>
#include <stdlib.h>

void check(bool good, const char *what)
{
    if (!good) {
        g_printerr("%s\n", what);
        exit(EXIT_FAILURE);
    }
}

void guest_type(Guest *guest, const char *command)
{
    g_output_stream_printf(g_subprocess_get_stdin_pipe(guest->process), NULL,
                           NULL, NULL, "%s; echo $?\n", command);
}

static char *read_line(Guest *guest)
{
    return g_data_input_stream_read_line(guest->output, NULL, NULL, NULL);
}

void guest_wait(Guest *guest)
{
    g_autofree char *reply = read_line(guest);
    g_autofree char *pid = NULL;

    check(!g_strcmp0(reply, "0"), "a command failed in the guest");
    if (!guest->qemu) {
        g_file_get_contents(guest->pid_file, &pid, NULL, NULL);
        guest->qemu = pid ? strtol(pid, NULL, 10) : 0;
        check(guest->qemu, "cannot find QEMU's process");
    }
}

void guest_start(Guest *guest, const char *qemu_build, GStrvBuilder *args)
{
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) rest = g_strv_builder_end(args);
    g_auto(GStrv) argv = NULL;

    *guest = (Guest){ 0 };
    g_close(g_file_open_tmp("sightline-pid-XXXXXX", &guest->pid_file, NULL),
            NULL);
    g_strv_builder_add_many(builder, sightline_program(), "run",
                            "--qemu-arg=-pidfile", "--qemu-arg",
                            guest->pid_file, NULL);
    g_strv_builder_addv(builder, (const char **)rest);
    argv = g_strv_builder_end(builder);
    if (qemu_build) {
        g_subprocess_launcher_setenv(launcher, "SIGHTLINE_QEMU_BUILD",
                                     qemu_build, true);
    }
    guest->process =
        g_subprocess_launcher_spawnv(launcher, (const char **)argv, NULL);
    check(guest->process, "cannot start sightline");
    guest->output =
        g_data_input_stream_new(g_subprocess_get_stdout_pipe(guest->process));
}

char **guest_stop(Guest *guest)
{
    GPtrArray *lines = g_ptr_array_new();
    char *line;

    g_output_stream_close(g_subprocess_get_stdin_pipe(guest->process), NULL,
                          NULL);
    do {
        line = read_line(guest);
        g_ptr_array_add(lines, line);
    } while (line);
    check(g_subprocess_wait_check(guest->process, NULL, NULL),
          "a guest failed");
    g_free(guest->pid_file);
    g_object_unref(guest->output);
    g_object_unref(guest->process);
    return (char **)g_ptr_array_free(lines, false);
}
