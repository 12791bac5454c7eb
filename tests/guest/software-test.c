/*
 * The user's own kernel, perf and root. The kernels here are Debian's in
 * disguise: own-kernel-test.c builds a real one.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"

/* The directory in the cache that --dry-run shows for @kernel. */
static char *kernel_dir(const char *kernel)
{
    g_autoptr(Outcome) o = sightline("run", "--dry-run", "--kernel", kernel);
    g_auto(GStrv) words = NULL;
    char **word;

    assert_status(o, 0);
    g_assert_true(g_shell_parse_argv(o->out, NULL, &words, NULL));
    for (word = words; !g_str_equal(*word, "-kernel"); word++) {
        g_assert_nonnull(word[1]);
    }
    return g_path_get_dirname(word[1]);
}

static void check_refused(const char *kernel, const char *cause)
{
    g_autoptr(Outcome) o = sightline("run", "--kernel", kernel, "true");

    assert_status(o, 125);
    assert_contains(o->err, cause);
}

static void test_unfit_kernel(void)
{
    assert_script(
        "mkdir -p tree/arch/arm64/boot; ln -s \"$DEBIAN/image\" tree/arch/arm64/boot/Image;"
        "sed '/CORESIGHT_TRBE/d; /CONFIG_9P_FS=/d' \"$DEBIAN/config\" >tree/.config");
    check_refused("tree", "lacks CONFIG_9P_FS CONFIG_CORESIGHT_TRBE;");
    check_refused("tree", "kernel-drivers/trbe.config");
    assert_script("cp \"$DEBIAN/config\" tree/.config");
    check_refused("tree", "without its modules");
    check_refused("tree/arch", "has no arch/arm64/boot/Image");
    check_refused("tree/.config", "not an arm64 kernel");
    check_refused("nonesuch", "does not exist");
}

/* With only the modules that init loads, since the rest take long to index. */
static void install_kernel(void)
{
    assert_script(
        "release=$(ls \"$DEBIAN/lib/modules\"); rm -rf 'a b';"
        "mkdir -p 'a b'/DEBIAN 'a b'/boot 'a b'/lib/modules/$release; cd 'a b';"
        "cp \"$DEBIAN/image\" boot/vmlinuz-$release;"
        "cp \"$DEBIAN/config\" boot/config-$release;"
        "cp -r \"$DEBIAN/modules/early\" lib/modules/$release/kernel;"
        "ln -s boot/vmlinuz-$release vmlinuz");
}

static void test_installed_kernel(void)
{
    g_autofree char *dir = NULL;

    install_kernel();
    dir = kernel_dir("a b/vmlinuz");
    g_setenv("OWN", dir, true);
    assert_script(
        "cmp \"$OWN/image\" \"$DEBIAN/image\"; cmp \"$OWN/early\" \"$DEBIAN/early\"");
}

static void test_package(void)
{
    g_autoptr(Outcome) o = NULL;

    install_kernel();
    put_file("a b/DEBIAN/control", "Package: linux-image-own\nVersion: 1\n"
                                   "Architecture: arm64\nMaintainer: none\n"
                                   "Description: none\n");
    assert_script(
        "rm 'a b'/vmlinuz; dpkg-deb -Znone --nocheck --build 'a b' 'a b.deb'");
    o = sightline("run", "--kernel", "a b.deb", "--cold", "--", "sh", "-c",
                  ("rmmod coresight_trbe && modprobe coresight_trbe &&"
                   "ls /sys/bus/coresight/devices"));
    assert_status(o, 0);
    assert_contains(o->out, "trbe1");
}

static void test_perf_and_root(void)
{
    g_autoptr(Outcome) copy = sightline(
        "run", "sh", "-c",
        ("cp /usr/bin/echo my-perf; mkdir root;"
         "cp --parents /bin/sh /lib/ld-linux* /lib/*/libc.so.6 root"));
    g_autoptr(Outcome) o = NULL;

    assert_status(copy, 0);
    put_file("root/mine", "");
    o = sightline("run", "--root", "root", "--perf", "my-perf", "--", "sh",
                  "-c", "perf /m*; : >/new");
    assert_status(o, 0);
    g_assert_cmpstr(o->out, ==, "/mine\n");
    g_assert_false(g_file_test("root/new", G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    g_autofree char *debian = NULL;

    guest_test_init(&argc, &argv);
    debian = kernel_dir("stable");
    g_setenv("DEBIAN", debian, true);
    g_test_add_func("/software/unfit-kernel", test_unfit_kernel);
    g_test_add_func("/software/installed-kernel", test_installed_kernel);
    g_test_add_func("/software/package", test_package);
    g_test_add_func("/software/perf-and-root", test_perf_and_root);
    return g_test_run();
}
