/*
 * The OPTIONS of every command that boots a guest.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_OPTIONS_H
#define HARNESS_OPTIONS_H

#include "harness/board.h"

/*
 * Checked, and with the board's defaults filled in. Lists end with NULL and
 * may be empty; a string that was not given is NULL.
 */
typedef struct Options {
    const Board *board;
    char *topology;
    char *cpu;
    int cpus;
    char *memory;
    int el;
    gboolean acpi;
    char **settings; /* DEVICE.PROPERTY=VALUE */
    gboolean strict;
    char **qemu_args;

    char *kernel;
    char *append;
    char *perf;
    char **packages;
    char *root;
    char **env;
    char *elf;

    char **shares;
    char *console;
    double timeout; /* seconds; 0 is none */
    gboolean cold;
    gboolean deterministic;
    gboolean gdb;
    gboolean offline;
    gboolean dry_run;
    gboolean update; /* prepare's own */

    char **command; /* what follows the options */
} Options;

/*
 * Parse a command's arguments. @operands and @summary are for --help, and
 * @own, if not NULL, has the command's own options. Use G_OPTION_ARG_FILENAME
 * for text: G_OPTION_ARG_STRING refuses bytes outside the locale.
 */
Options *options_parse(int argc, char **argv, const char *operands,
                       const char *summary, const GOptionEntry *own,
                       GError **errp);
void options_free(Options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

#endif
