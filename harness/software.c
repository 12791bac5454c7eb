/*
 * Have the board's script make the kernel and the root file system.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/software.h"
#include "harness/command.h"
#include "harness/kernel.h"
#include "harness/paths.h"

#include <stdlib.h>
#include <sys/wait.h>

bool software_is_release(const char *name)
{
    return !g_strcmp0(name, "stable") || !g_strcmp0(name, "latest");
}

/* The script shows its own progress and errors, and prints a directory. */
static char *run_script(const Options *options, const char *const *args,
                        char **more, GError **errp)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *name =
        g_build_filename("scripts", options->board->arch->script, NULL);
    g_autofree char *script = source_path(name);
    g_autofree char *cache = cache_path(NULL);
    g_auto(GStrv) env =
        g_environ_setenv(g_get_environ(), "SIGHTLINE_CACHE", cache, true);
    g_auto(GStrv) argv = NULL;
    g_autofree char *dir = NULL;
    int status;

    g_strv_builder_add(builder, script);
    g_strv_builder_addv(builder, (const char **)args);
    if (more) {
        g_strv_builder_addv(builder, (const char **)more);
    }
    argv = g_strv_builder_end(builder);
    if (options->offline) {
        env = g_environ_setenv(env, "SIGHTLINE_OFFLINE", "1", true);
    }
    if (options->update) {
        env = g_environ_setenv(env, "SIGHTLINE_UPDATE", "1", true);
    }
    if (!g_spawn_sync(NULL, argv, env, G_SPAWN_DEFAULT, NULL, NULL, &dir, NULL,
                      &status, errp)) {
        return NULL;
    }
    status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (status == STATUS_BAD_INPUT || status == STATUS_OWN_FAULT) {
        fail(errp, status, "%s", "");
    } else if (status) {
        fail(errp, STATUS_OWN_FAULT, "%s failed", name);
    }
    return status ? NULL : g_strchomp(g_steal_pointer(&dir));
}

char *software_kernel(const Options *options, GError **errp)
{
    const char *args[] = { "kernel", options->board->name,
                           options->kernel ?: "stable", NULL };
    g_autofree char *dir = run_script(options, args, NULL, errp);

    return dir && kernel_check_config(dir, options, errp)
               ? g_steal_pointer(&dir)
               : NULL;
}

char *software_firmware(const Options *options, GError **errp)
{
    const char *args[] = { "firmware", NULL };

    return run_script(options, args, NULL, errp);
}

char *software_root(const Options *options, GError **errp)
{
    /* Debian's perf goes with Debian's kernel. */
    const char *args[] = { "root",
                           software_is_release(options->perf) ? options->perf
                           : software_is_release(options->kernel)
                               ? options->kernel
                               : "stable",
                           NULL };

    if (!options->root) {
        return run_script(options, args, options->packages, errp);
    }
    if (!g_file_test(options->root, G_FILE_TEST_IS_DIR)) {
        fail(errp, STATUS_BAD_INPUT, "--root: %s is not a directory",
             options->root);
        return NULL;
    }
    return realpath(options->root, NULL);
}

char *software_init(const Options *options, GError **errp)
{
    const char *args[] = { "init", NULL };
    g_autofree char *name = NULL;

    if (!options->board->arch->init) {
        return run_script(options, args, NULL, errp);
    }
    name = g_build_filename("harness", options->board->arch->init, NULL);
    return build_path(name);
}
