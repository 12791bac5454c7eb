/*
 * Run the built sightline program from a test.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"
#include "harness/config.h"
#include "harness/paths.h"

static char *scratch, *cache;

static void remove_scratch(void)
{
    outcome_free(finish(start_program(ARGS("rm", "-rf", scratch)), NULL));
}

void enter_scratch_directory(void)
{
    g_autoptr(GError) error = NULL;

    cache = cache_path(NULL);
    scratch = g_dir_make_tmp("sightline-test-XXXXXX", &error);
    g_assert_no_error(error);
    g_assert_no_errno(chdir(scratch));
    atexit(remove_scratch);
}

void guest_test_init(int *argc, char ***argv)
{
    g_test_init(argc, argv, NULL);
    enter_scratch_directory();
}

const char *sightline_program(void)
{
    return BUILD_DIR "/harness/sightline";
}

const char *shared_cache(void)
{
    return cache;
}

GSubprocess *start_program(const char *const *argv)
{
    g_autoptr(GError) error = NULL;
    GSubprocess *process = g_subprocess_newv(
        argv,
        G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
            G_SUBPROCESS_FLAGS_STDERR_PIPE,
        &error);

    g_assert_no_error(error);
    return process;
}

GSubprocess *start_sightline(const char *const *args)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) argv = NULL;

    g_strv_builder_add(builder, sightline_program());
    g_strv_builder_addv(builder, (const char **)args);
    argv = g_strv_builder_end(builder);
    return start_program((const char *const *)argv);
}

static char *to_text(GBytes *bytes)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);

    return g_string_free(g_string_new_len(data, size), false);
}

Outcome *finish(GSubprocess *process, GBytes *input)
{
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    g_autoptr(GBytes) out = NULL;
    g_autoptr(GBytes) err = NULL;
    g_autoptr(GError) error = NULL;
    Outcome *outcome = g_new(Outcome, 1);

    g_subprocess_communicate(process, input ?: nothing, NULL, &out, &err,
                             &error);
    g_assert_no_error(error);
    outcome->status = g_subprocess_get_if_exited(process)
                          ? g_subprocess_get_exit_status(process)
                          : 128 + g_subprocess_get_term_sig(process);
    outcome->out = to_text(out);
    outcome->out_size = g_bytes_get_size(out);
    outcome->err = to_text(err);
    g_object_unref(process);
    return outcome;
}

void outcome_free(Outcome *outcome)
{
    g_free(outcome->out);
    g_free(outcome->err);
    g_free(outcome);
}

void prepare_guest(void)
{
    g_autoptr(Outcome) outcome = sightline("prepare");

    assert_status(outcome, 0);
}

void use_own_cache(void)
{
    g_setenv("SHARED", cache, true);
    assert_script(
        "mkdir -p cache/guests; cd \"$SHARED/guests\";"
        "cp --no-dereference kernel-* root-* \"$OLDPWD/cache/guests\"");
    g_setenv("SIGHTLINE_CACHE", "cache", true);
}

char *output_of(const char *const *argv)
{
    g_autoptr(Outcome) outcome = finish(start_program(argv), NULL);

    assert_status(outcome, 0);
    return g_steal_pointer(&outcome->out);
}

char *path_from(const char *const *argv)
{
    return g_strchomp(output_of(argv));
}

void assert_script(const char *script)
{
    g_autoptr(Outcome) outcome =
        finish(start_program(ARGS("sh", "-e", "-c", script)), NULL);

    assert_status(outcome, 0);
}

void put_file(const char *path, const char *text)
{
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

void assert_file(const char *path, const char *text)
{
    g_autofree char *found = NULL;

    g_file_get_contents(path, &found, NULL, NULL);
    g_assert_cmpstr(found, ==, text);
}
