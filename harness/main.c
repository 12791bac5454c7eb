/*
 * The sightline program: choose a command.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/command.h"

#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

static int command_help(int argc, char **argv);

static const struct {
    const char *name;
    int (*main)(int argc, char **argv);
    const char *summary;
} commands[] = {
    { "run", command_run, "Run a command, or a shell, in a guest" },
    { "verify", command_verify, "Prove that a trace is what really ran" },
    { "decode", command_decode, "Decode perf.data, a snapshot or a raw dump" },
    { "test", command_test, "Run the driver suite on a kernel" },
    { "prepare", command_prepare, "Fill the cache, for use with --offline" },
    { "version", command_version, "Show the versions of all parts" },
    { "help", command_help, "Show this list" },
};

static void usage(FILE *out)
{
    fputs("Usage: sightline COMMAND [ARGUMENT...]\n\n", out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    }
    fputs("\n'sightline COMMAND --help' lists a command's options.\n", out);
}

static int command_help(int argc, char **argv)
{
    usage(stdout);
    return STATUS_OK;
}

/* A result that never arrived is no success. */
static int check_output(int status)
{
    if (status == STATUS_OK && (fflush(stdout) || ferror(stdout))) {
        say("cannot write to standard output");
        return STATUS_OWN_FAULT;
    }
    return status;
}

int main(int argc, char **argv)
{
    /* Or a file of ours would take the place of a closed standard stream. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0) {
            open("/dev/null", O_RDWR);
        }
    }
    setlocale(LC_CTYPE, "");
    if (argc < 2) {
        usage(stderr);
        return STATUS_BAD_INPUT;
    }
    if (g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h")) {
        return command_help(argc, argv);
    }
    if (g_str_equal(argv[1], "--version")) {
        return command_version(argc, argv);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(argv[1], commands[i].name)) {
            g_autofree char *name = g_strconcat("sightline ", argv[1], NULL);

            g_set_prgname(name);
            return check_output(commands[i].main(argc - 1, argv + 1));
        }
    }
    say("no command is called '%s'; try 'sightline --help'", argv[1]);
    return STATUS_BAD_INPUT;
}
