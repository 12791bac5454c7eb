/*
 * A disk that fills, and a download or a build that is killed half way.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"
#include "harness/config.h"

/* Runs "$@" until the path $1 appears, then kills all its processes. */
#define KILL_AT                                                                \
    "kill_at() {\n"                                                            \
    "    sign=$1; shift\n"                                                     \
    "    setsid \"$@\" &\n"                                                    \
    "    until ls -d $sign 2>/dev/null; do kill -0 $!; sleep 0.1; done\n"      \
    "    pkill -KILL --session $!\n"                                           \
    "    ! wait $!\n"                                                          \
    "}\n"

/* Run @script, which must fail, with a disk of @size on @dir. */
static void assert_no_space(const char *dir, const char *size,
                            const char *script)
{
    g_autofree char *all =
        g_strdup_printf("mkdir -p %s; mount -t tmpfs -o size=%s none %s\n"
                        "%s && status=0 || status=$?\n"
                        "ls -A %s; exit $status",
                        dir, size, dir, script, dir);
    g_autoptr(Outcome) o =
        finish(start_program(ARGS("unshare", "--map-root-user", "--mount", "sh",
                                  "-ec", all)),
               NULL);

    g_test_message("%s", o->err);
    g_assert_cmpint(o->status, >, 1);
    assert_contains(o->err, "No space left");
    g_assert_cmpstr(o->out, ==, "");
}

static void test_full_output(void)
{
    assert_no_space("out", "64k",
                    "\"$SIGHTLINE\" verify --out out/kept ls >&2");
    assert_script("\"$SIGHTLINE\" run perf record -e cs_etm//u ls");
    assert_no_space("out", "64k",
                    "\"$SIGHTLINE\" decode perf.data --format=ranges -o out/f");
    assert_no_space(
        "out", "4k",
        "echo >out/filler; \"$SIGHTLINE\" test --junit out/f probe >&2"
        " || (s=$?; rm out/filler; exit $s)");
}

static void test_full_cache(void)
{
    assert_no_space("cache/runs", "128k", "\"$SIGHTLINE\" verify ls >&2");
    assert_no_space("cache/runs", "4m",
                    "\"$SIGHTLINE\" verify sh -c 'seq 30000 | sort | wc' >&2");
    assert_script("\"$SIGHTLINE\" verify ls");
}

static void test_killed_download(void)
{
    assert_script(KILL_AT "kill_at 'cache/guests/roots/*.new/.debs/*.deb' \\\n"
                          "    \"$SIGHTLINE\" prepare --package hello\n"
                          "\"$SIGHTLINE\" run --package hello hello\n"
                          "test -z \"$(ls -d cache/guests/roots/*.new)\"\n"
                          /* A root that has lost its files is made again. */
                          "rm -r cache/guests/roots/*/usr/bin\n"
                          "\"$SIGHTLINE\" run --package hello hello\n");
}

static void test_killed_build(void)
{
    assert_script(
        KILL_AT
        "git clone \"file://$SOURCE\" 'a clone'\n"
        "for part in ccache meson opencsd source; do\n"
        "    ln -s \"$SHARED/$part\" cache\n"
        "done\n"
        "kill_at 'cache/build/*/qemu/build/libcommon.a.p/hw_core*.o' \\\n"
        "    'a clone/sightline' --version\n"
        "'a clone/sightline' verify -- ls /\n");
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    prepare_guest();
    g_setenv("SIGHTLINE", sightline_program(), true);
    g_setenv("SOURCE", SOURCE_DIR, true);
    use_own_cache();

    g_test_add_func("/mishaps/full-output", test_full_output);
    g_test_add_func("/mishaps/full-cache", test_full_cache);
    g_test_add_func("/mishaps/killed-download", test_killed_download);
    g_test_add_func("/mishaps/killed-build", test_killed_build);
    return g_test_run();
}
