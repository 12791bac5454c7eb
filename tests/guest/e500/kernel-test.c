/*
 * A user's own kernel on an e500 board, and Linux 6.12 before and after our fix
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"

#include <stdint.h>
#include <string.h>

#define PATCH "kernel-drivers/e500-mtpmr.patch"

static const char *script;

/* Returns the name of the vmlinux. */
static char *build_kernel(const char *series, const char *kind)
{
    g_autofree char *dir =
        path_from(ARGS(script, "series", "e500v2", series, kind));

    return g_build_filename(dir, "vmlinux", NULL);
}

static Outcome *count_instructions(const char *kernel)
{
    Outcome *outcome = sightline("run", "--board=e500v2", "--kernel", kernel,
                                 "--timeout=600", "--", "perf", "stat", "-x,",
                                 "--log-fd=1", "-e", "instructions:u", "true");

    assert_status(outcome, 0);
    return outcome;
}

static void assert_counts(const char *kernel)
{
    g_autoptr(Outcome) outcome = count_instructions(kernel);

    g_assert_cmpuint(g_ascii_strtoull(outcome->out, NULL, 10), >, 1000);
    g_assert_null(strstr(outcome->err, PATCH));
}

static void shell(const char *commands, const char *argument)
{
    g_autoptr(Outcome) outcome = finish(
        start_program(ARGS("sh", "-ec", commands, "sh", argument)), NULL);

    assert_status(outcome, 0);
}

static void test_tree(void)
{
    g_autofree char *vmlinux = build_kernel("6.1", "unmodified");

    shell("mkdir tree; cp \"$1\" tree; cp \"${1%/*}/config\" tree/.config",
          vmlinux);
    assert_counts("tree");
}

static void test_uimage(void)
{
    g_autofree char *vmlinux = build_kernel("6.1", "unmodified");
    g_autofree char *payload = NULL;
    g_autoptr(GByteArray) image = g_byte_array_new();
    /* Loaded and entered at 0: Linux, PowerPC, a kernel, gzipped */
    uint32_t header[16] = { GUINT32_TO_BE(0x27051956), [7] = GUINT32_TO_BE(
                                                           0x05070201) };
    size_t size;

    shell("powerpc-linux-gnu-objcopy -O binary \"$1\" payload; gzip -1 payload",
          vmlinux);
    g_assert_true(g_file_get_contents("payload.gz", &payload, &size, NULL));
    header[3] = GUINT32_TO_BE(size);
    g_byte_array_append(image, (guint8 *)header, sizeof(header));
    g_byte_array_append(image, (guint8 *)payload, size);
    g_assert_true(
        g_file_set_contents("uImage", (char *)image->data, image->len, NULL));
    assert_counts("uImage");
}

static void test_unsuitable(void)
{
    g_autofree char *vmlinux = build_kernel("6.1", "unmodified");
    g_autoptr(Outcome) other_core =
        sightline("run", "--board=e500mc", "--kernel", vmlinux, "--", "true");
    g_autoptr(Outcome) no_kernel =
        sightline("run", "--board=e500v2", "--kernel", script, "--", "true");

    assert_status(other_core, 125);
    assert_contains(other_core->err, "CONFIG_PPC_E500MC");
    assert_status(no_kernel, 125);
    assert_contains(no_kernel->err, "not a big-endian PowerPC vmlinux");
}

static void test_before_fix(void)
{
    g_autofree char *vmlinux = build_kernel("6.12", "unmodified");
    g_autoptr(Outcome) outcome = count_instructions(vmlinux);

    g_assert_true(g_str_has_prefix(outcome->out, "0,,instructions:u"));
    assert_contains(outcome->err, PATCH);
}

static void test_after_fix(void)
{
    g_autofree char *vmlinux = build_kernel("6.12", "patched");

    assert_counts(vmlinux);
}

static void test_latest(void)
{
    g_autoptr(Outcome) outcome = count_instructions("latest");

    g_assert_cmpuint(g_ascii_strtoull(outcome->out, NULL, 10), >, 1000);
    assert_contains(outcome->err, "built with " PATCH);
}

/* The first argument is scripts/e500-guest. */
int main(int argc, char **argv)
{
    g_autofree char *path = g_canonicalize_filename(argv[1], NULL);

    script = path;
    guest_test_init(&argc, &argv);
    g_test_add_func("/e500/own/tree", test_tree);
    g_test_add_func("/e500/own/uimage", test_uimage);
    g_test_add_func("/e500/own/unsuitable", test_unsuitable);
    g_test_add_func("/e500/mtpmr/before-fix", test_before_fix);
    g_test_add_func("/e500/mtpmr/after-fix", test_after_fix);
    g_test_add_func("/e500/mtpmr/latest", test_latest);
    return g_test_run();
}
