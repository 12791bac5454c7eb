/*
 * Sightline outside its checkout: installed, as a package, and as patches.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"
#include "harness/config.h"

/* The series gives the files that our QEMU is built from. */
static void test_series(void)
{
    assert_script("\"$SOURCE/scripts/series\" 'our patches'\n"
                  "sed -n 's,^--- a/,,p' our*/*.patch |\n"
                  "    rsync --files-from=- \"$PLAIN_QEMU\" tree\n"
                  "while read -r name; do\n"
                  "    patch -d tree -p1 --fuzz=0 <\"our patches/$name\"\n"
                  "done <'our patches/series'\n"
                  "test -s tree/hw/coresight/trbe.c\n"
                  "cd tree\n"
                  "find . -type f | while read -r file; do\n"
                  "    cmp \"$file\" \"$BUILD/qemu/../src/$file\"\n"
                  "done\n");
}

static void test_thin_patches(void)
{
    assert_script("test $(cat \"$SOURCE\"/patches/*.patch |\n"
                  "    grep '^+' | grep -vc '^+++') -lt 500\n");
}

/* Do the main job with the files under ./root, and a cache that is empty. */
static void check_installation(const char *prefix)
{
    g_setenv("PREFIX", prefix, true);
    assert_script(
        "mkdir home work\n"
        "chmod a+rwx . home work\n"
        "prefix=$PWD/root$PREFIX\n"
        "grep -q 'allow..loss' $prefix/share/man/man1/sightline.1\n"
        "test \"$(bash -c '. $0/share/bash-completion/*/sightline\n"
        "    COMP_WORDS=(sightline verify --allow) COMP_CWORD=2\n"
        "    _sightline $0/bin/sightline --allow verify\n"
        "    echo ${COMPREPLY[*]}' $prefix)\" = --allow-loss\n"
        "cc \"$SOURCE/decoder/example/hot-functions.c\" -o example $(\n"
        "    PKG_CONFIG_PATH=$(dirname $(find $prefix -name sightline.pc))\\\n"
        "    pkg-config --cflags --libs sightline)\n"
        "as=\n"
        "[ $(id -u) != 0 ] ||\n"
        "    as='setpriv --reuid 65534 --regid 65534 --clear-groups'\n"
        "export HOME=$PWD/home PATH=$prefix/bin:$PATH\n"
        "unset SIGHTLINE_CACHE XDG_CACHE_HOME\n"
        "cd work\n"
        "$as sightline run --dry-run | grep -q $prefix/libexec\n"
        "$as sightline verify -- ls /\n"
        "$as sightline test probe\n"
        "cd ..\n"
        "rm -r root home work\n");
}

static void test_meson(void)
{
    assert_script("meson setup build \"$SOURCE\"\n"
                  "meson install -C build --destdir \"$PWD/root\"\n"
                  "rm -r build\n");
    check_installation("/usr/local");
}

static void test_package(void)
{
    assert_script("package=$(\"$SOURCE/scripts/package\")\n"
                  "apt-get install --simulate \"$package\"\n"
                  "dpkg-deb --extract \"$package\" root\n");
    check_installation("/usr");
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    g_assert_cmpint(argc, ==, 2);
    g_setenv("PLAIN_QEMU", argv[1], true);
    g_setenv("SOURCE", SOURCE_DIR, true);
    g_setenv("BUILD", BUILD_DIR, true);

    g_test_add_func("/install/series", test_series);
    g_test_add_func("/install/thin-patches", test_thin_patches);
    if (g_test_slow()) {
        g_test_add_func("/install/meson", test_meson);
        g_test_add_func("/install/package", test_package);
    }
    return g_test_run();
}
