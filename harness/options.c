/*
 * Parse and check the OPTIONS of every command that boots a guest.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/options.h"
#include "harness/command.h"
#include "harness/topology.h"

#include <string.h>

/* Text is taken as a file name is: byte for byte, whatever the locale. */
#define TEXT(name, p, arg, help)                                               \
    {                                                                          \
        name, 0, 0, G_OPTION_ARG_FILENAME, p, help, arg                        \
    }
#define LIST(name, p, arg, help)                                               \
    {                                                                          \
        name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, p, help, arg                  \
    }
#define FLAG(name, p, help)                                                    \
    {                                                                          \
        name, 0, 0, G_OPTION_ARG_NONE, p, help, NULL                           \
    }

#define MAX_TIMEOUT 4000000 /* its milliseconds fit in a guint */

/* The values that are text until they have been checked. */
typedef struct Unchecked {
    char *board, *cpus, *el, *timeout;
} Unchecked;

static void unchecked_clear(Unchecked *u)
{
    g_free(u->board);
    g_free(u->cpus);
    g_free(u->el);
    g_free(u->timeout);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Unchecked, unchecked_clear)

static void add_entries(GOptionContext *context, Options *o, Unchecked *u)
{
    const GOptionEntry entries[] = {
        TEXT("board", &u->board, "NAME", "The machine (trbe)"),
        TEXT("topology", &o->topology, "FILE.dtb",
             "Copy the trace hardware of a real board"),
        TEXT("cpu", &o->cpu, "MODEL", "QEMU's CPU model"),
        TEXT("cpus", &u->cpus, "N", "Number of CPUs (2)"),
        TEXT("memory", &o->memory, "SIZE", "Memory, such as 512M (2G)"),
        TEXT("el", &u->el, "1|2|3", "Highest exception level (2)"),
        FLAG("acpi", &o->acpi, "Boot through UEFI, with ACPI"),
        LIST("set", &o->settings, "DEVICE.PROPERTY=VALUE",
             "Set a property of a device"),
        FLAG("strict", &o->strict,
             "Fail if the guest breaks a rule of the trace hardware"),
        LIST("qemu-arg", &o->qemu_args, "ARG", "Give QEMU one more argument"),

        TEXT("kernel", &o->kernel, "stable|latest|PATH",
             "Debian's, or a build tree, image or package"),
        TEXT("append", &o->append, "TEXT", "Add to the kernel's command line"),
        TEXT("perf", &o->perf, "stable|latest|PATH",
             "Debian's perf, or your own"),
        LIST("package", &o->packages, "NAME", "Add a Debian package"),
        TEXT("root", &o->root, "DIR", "Use this root file system"),
        LIST("env", &o->env, "NAME=VALUE", "Set an environment variable"),
        TEXT("elf", &o->elf, "FILE", "Boot a bare-metal program, not Linux"),

        LIST("share", &o->shares, "DIR[:rw]", "Show a directory to the guest"),
        TEXT("console", &o->console, "FILE", "Keep the kernel's messages"),
        TEXT("timeout", &u->timeout, "SECONDS", "Stop the guest after this"),
        FLAG("cold", &o->cold, "Boot, even if a saved guest could resume"),
        FLAG("deterministic", &o->deterministic, "Run the same way every time"),
        FLAG("gdb", &o->gdb,
             "Wait for a debugger before the first instruction"),
        FLAG("offline", &o->offline, "Fail rather than download"),
        FLAG("dry-run", &o->dry_run,
             "Show QEMU's command line and the topology"),
        G_OPTION_ENTRY_NULL,
    };

    g_option_context_add_main_entries(context, entries, NULL);
}

/* Leaves @value alone if the option was not given. */
static bool parse_number(const char *option, const char *text, int max,
                         int *value, GError **errp)
{
    guint64 number;

    if (!text) {
        return true;
    }
    if (!g_ascii_string_to_unsigned(text, 10, 1, max, &number, NULL)) {
        return fail(errp, STATUS_BAD_INPUT,
                    "--%s takes a number from 1 to %d, not '%s'", option, max,
                    text);
    }
    *value = number;
    return true;
}

static bool parse_timeout(const char *text, double *seconds, GError **errp)
{
    char *end;

    if (!text) {
        return true;
    }
    *seconds = g_ascii_strtod(text, &end);
    if (end == text || *end || !(*seconds >= 0 && *seconds <= MAX_TIMEOUT)) {
        return fail(errp, STATUS_BAD_INPUT,
                    "--timeout takes 0 to %d seconds, not '%s'", MAX_TIMEOUT,
                    text);
    }
    return true;
}

static bool check_form(const char *option, char *const *values,
                       const char *pattern, const char *form, GError **errp)
{
    for (; *values; values++) {
        if (!g_regex_match_simple(pattern, *values,
                                  G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0)) {
            return fail(errp, STATUS_BAD_INPUT, "--%s takes %s, not '%s'",
                        option, form, *values);
        }
    }
    return true;
}

static bool check_forms(const Options *o, GError **errp)
{
    char *memory[] = { o->memory, NULL };

    return check_form("memory", memory, "^[0-9]+(\\.[0-9]+)?[MGTmgt]?$",
                      "a size such as 512M or 4G", errp) &&
           check_form("set", o->settings,
                      "^[\\w-]+\\.[\\w-]+=", "DEVICE.PROPERTY=VALUE", errp) &&
           check_form("env", o->env, "^[^=]+=", "NAME=VALUE", errp) &&
           check_form("package", o->packages,
                      "^[a-z0-9][a-z0-9+.-]+(/[a-z-]+)?$",
                      "the name of one Debian package", errp);
}

/* An option that would have no effect is a mistake. */
static bool check_conflicts(const Options *o, const Unchecked *u, GError **errp)
{
    bool not_virt = !o->board->arch->is_virt;
    /* An e500 kernel hangs, without a word, on the core of another board. */
    const Board *of_cpu = not_virt && !o->elf ? board_find(o->cpu, NULL) : NULL;
    const struct {
        bool found;
        const char *what, *with;
    } conflicts[] = {
        { o->elf && o->kernel, "--kernel", "--elf" },
        { o->elf && o->append, "--append", "--elf" },
        { o->elf && o->perf, "--perf", "--elf" },
        { o->elf && *o->packages, "--package", "--elf" },
        { o->elf && o->root, "--root", "--elf" },
        { o->elf && *o->env, "--env", "--elf" },
        { o->elf && *o->shares, "--share", "--elf" },
        { o->elf && *o->command, "a command", "--elf" },
        { o->root && *o->packages, "--package", "--root" },
        { not_virt && u->el, "--el", "this board" },
        { not_virt && o->deterministic, "--deterministic", "this board" },
        { of_cpu && g_strcmp0(of_cpu->fragment, o->board->fragment),
          "that --cpu", "this board's kernel; name it with --board" },
        { not_virt && o->acpi, "--acpi", "this board" },
        { !o->board->has_trace && o->strict, "--strict", "this board" },
        { o->elf && o->acpi, "--acpi", "--elf" },
        { o->el == 3 && o->acpi, "--acpi", "--el 3" },
        { u->board && o->topology, "--topology", "--board" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(conflicts); i++) {
        if (conflicts[i].found) {
            return fail(errp, STATUS_BAD_INPUT, "%s cannot be used with %s",
                        conflicts[i].what, conflicts[i].with);
        }
    }
    return true;
}

static void fill_defaults(Options *o)
{
    char ***lists[] = { &o->settings, &o->qemu_args, &o->packages, &o->env,
                        &o->shares };

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        if (!*lists[i]) {
            *lists[i] = g_new0(char *, 1);
        }
    }
    o->cpu = o->cpu ?: g_strdup(o->board->cpu);
    o->memory = o->memory ?: g_strdup(o->board->memory);
    o->cpus = o->topology ? topology_count_cpus(o->topology) : 0;
    o->cpus = o->cpus ?: o->board->cpus;
    o->el = 2;
}

Options *options_parse(int argc, char **argv, const char *operands,
                       const char *summary, const GOptionEntry *own,
                       GError **errp)
{
    g_autoptr(GOptionContext) context = g_option_context_new(operands);
    g_autoptr(Options) o = g_new0(Options, 1);
    g_autoptr(GError) error = NULL;
    g_auto(Unchecked) u = { 0 };

    g_option_context_set_summary(context, summary);
    g_option_context_set_strict_posix(context, true);
    if (own) {
        g_option_context_add_main_entries(context, own, NULL);
    }
    add_entries(context, o, &u);
    if (!g_option_context_parse(context, &argc, &argv, &error)) {
        fail(errp, STATUS_BAD_INPUT, "%s; try '%s --help'", error->message,
             g_get_prgname());
        return NULL;
    }
    /* GLib leaves the "--" in if an option-like word follows it. */
    o->command = g_strdupv(argv + 1 + (argc > 1 && !strcmp(argv[1], "--")));

    o->board = o->topology ? &board_of_topology : board_find(u.board, errp);
    if (!o->board) {
        return NULL;
    }
    fill_defaults(o);
    if (!parse_number("cpus", u.cpus, o->board->max_cpus, &o->cpus, errp) ||
        !parse_number("el", u.el, 3, &o->el, errp) ||
        !parse_timeout(u.timeout, &o->timeout, errp) || !check_forms(o, errp) ||
        !check_conflicts(o, &u, errp)) {
        return NULL;
    }
    return g_steal_pointer(&o);
}

void options_free(Options *o)
{
    g_free(o->topology);
    g_free(o->cpu);
    g_free(o->memory);
    g_strfreev(o->settings);
    g_strfreev(o->qemu_args);
    g_free(o->kernel);
    g_free(o->append);
    g_free(o->perf);
    g_strfreev(o->packages);
    g_free(o->root);
    g_strfreev(o->env);
    g_free(o->elf);
    g_strfreev(o->shares);
    g_free(o->console);
    g_strfreev(o->command);
    g_free(o);
}
