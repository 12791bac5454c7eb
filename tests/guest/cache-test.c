/*
 * The cache: saved guests, damage, and many runs at once.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"

/* KASLR tells one boot from another. */
static char *boot_identity(const char *option)
{
    g_autoptr(Outcome) o = sightline("run", "--offline", option, "--", "head",
                                     "-n", "1", "/proc/kallsyms");

    assert_status(o, 0);
    g_assert_cmpstr(o->err, ==, "");
    return g_strdup(o->out);
}

static void test_resume(void)
{
    g_autofree char *first = boot_identity("--env=A=1");
    g_autofree char *resumed = boot_identity("--share=cache");
    g_autofree char *cold = boot_identity("--cold");

    g_assert_cmpstr(resumed, ==, first);
    g_assert_cmpstr(cold, !=, first);
}

static void test_console(void)
{
    for (int i = 0; i < 2; i++) {
        g_autoptr(Outcome) o = sightline("run", "--console=console", "sh", "-c",
                                         "echo later >/dev/kmsg");

        assert_status(o, 0);
        assert_script("grep -q '^.   *0.000000. Booting Linux' console;"
                      "tail -n 1 console | grep -q later");
    }
}

static void test_never_stale(void)
{
    g_autoptr(Outcome) o = NULL;

    g_free(boot_identity("--env=A=1"));
    o = sightline("run", "--append", "changed", "cat", "/proc/cmdline");
    assert_contains(o->out, " changed\n");
}

/* Each CPU's timer must have survived, too. */
static void test_eight_at_once(void)
{
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GSubprocess *runs[8];
    gint64 before;

    g_free(boot_identity("--env=A=1"));
    before = g_get_real_time() / G_USEC_PER_SEC;
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        runs[i] =
            start_sightline(ARGS("run", "--timeout", "600", "sh", "-c",
                                 ("date +%s; cat /proc/sys/kernel/random/uuid;"
                                  "taskset 1 sleep 0.1; taskset 2 sleep 0.1")));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autoptr(Outcome) o = finish(runs[i], NULL);
        char *uuid;

        assert_status(o, 0);
        g_assert_cmpint(g_ascii_strtoll(o->out, &uuid, 10), >=, before);
        g_assert_true(g_hash_table_add(seen, g_strdup(uuid)));
    }
}

static void test_damage(void)
{
    g_autofree char *first = boot_identity("--env=A=1");
    g_autofree char *second = NULL;

    assert_script("truncate --size=1M cache/guests/saved/*;"
                  "truncate --size=3 cache/guests/records/*/*;"
                  "mkdir -p cache/runs/killed/private");
    second = boot_identity("--env=A=1");
    g_assert_cmpstr(second, !=, first);
    assert_script("rmdir cache/runs");
}

/* Paths in the cache reach QEMU's options and the plugin's. */
static void test_odd_place(void)
{
    g_autoptr(Outcome) o = NULL;

    assert_script("mv cache 'a,b=c d'");
    g_setenv("SIGHTLINE_CACHE", "a,b=c d", true);
    o = sightline("verify", "--out=o,u=t \"\xc3\xa9'", "true");
    g_setenv("SIGHTLINE_CACHE", "cache", true);
    assert_status(o, 0);
    assert_script("mv 'a,b=c d' cache; test -s o,u=t*/perf.data");
}

static void test_offline(void)
{
    g_autoptr(Outcome) o =
        sightline("run", "--offline", "--package", "hello", "hello");

    assert_status(o, 125);
    assert_contains(o->err, "--offline forbids");
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    prepare_guest();
    use_own_cache();

    g_test_add_func("/cache/resume", test_resume);
    g_test_add_func("/cache/console", test_console);
    g_test_add_func("/cache/never-stale", test_never_stale);
    g_test_add_func("/cache/eight-at-once", test_eight_at_once);
    g_test_add_func("/cache/damage", test_damage);
    g_test_add_func("/cache/offline", test_offline);
    g_test_add_func("/cache/odd-place", test_odd_place);
    return g_test_run();
}
