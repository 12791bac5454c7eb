/*
 * The commands that the manual shows work. Each block of a page that calls
 * sightline runs as a script, in order, among the files that it names.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"
#include "harness/config.h"

#define NOT_RUN (-1)

/* Blocks that do not just succeed, by some of their text. */
static const struct {
    const char *text;
    int status;
} exceptions[] = {
    { "--strict -- true", 123 },
    /* These take long or need a person. The test that is named has them. */
    { "--gdb", NOT_RUN },            /* run */
    { "--fail-known", NOT_RUN },     /* lab-kernel */
    { "scripts/coverage", NOT_RUN }, /* lab-kernel */
    { "erratum", NOT_RUN },          /* guest-lab-slow */
    { "decode etr.bin", NOT_RUN },   /* decoder-dump */
};

/* Other people's programs do nothing, and whole-suite runs the whole suite. */
static const char prelude[] =
    "for p in make clang llvm-bolt less flamegraph.pl export; do\n"
    "    eval \"$p() { cat >/dev/null; }\"\n"
    "done\n"
    "sightline() {\n"
    "    [ $1 != test ] || set -- test --list \"${@:2}\"\n"
    "    \"$SIGHTLINE\" \"$@\"\n"
    "}\n"
    "git() { [ $2 != run ] || PATH=$PWD/../bin:$PATH \"${@:3}\"; }\n"
    "./sightline() { sightline \"$@\"; }\n"
    "scripts/e500-guest() { \"$SOURCE/scripts/e500-guest\" \"$@\"; }\n"
    "scripts/kconfig/merge_config.sh() { :; }\n";

static const char fixtures[] =
    "kernel=$(\"$SOURCE/tests/guest/build-kernel\" builtin)\n"
    "mkdir bin; ln -s /bin/true bin/make; ln -s \"$SIGHTLINE\" bin\n"
    "mkdir files linux build-perf; ln -s \"$kernel\" build\n"
    "ln -s \"$kernel\" linux/build; cd files\n"
    "ln -s . linux\n"
    "cp \"$WORKLOADS/timer.elf\" firmware.elf; cp firmware.elf test.elf\n"
    "cp \"$WORKLOADS/collatz\" prog; cp prog workload\n"
    "cp \"$WORKLOADS/libcollatz.so\" .\n"
    "cp \"$(\"$SOURCE/scripts/arm-test-files\" dtbs)/juno-r2.dtb\" .\n"
    "printf '#!/bin/sh\\nsqlite3\\n' >bench.sh; echo 'select 1;' >input\n"
    "printf '#!/bin/sh\\nls -R /bin\\n' >program; chmod +x bench.sh program\n"
    "\"$SIGHTLINE\" run sh -ec 'cp /usr/bin/perf .\n"
    "    perf record -o a.data -e cs_etm//u ./prog 9; cp a.data b.data'\n"
    "mv perf ../build-perf\n";

static char **read_paragraphs(const char *page)
{
    g_autofree char *text = NULL;

    g_assert_true(g_file_get_contents(page, &text, NULL, NULL));
    return g_strsplit(text, "\n\n", -1);
}

static int expected_status(const char *block)
{
    for (size_t i = 0; i < G_N_ELEMENTS(exceptions); i++) {
        if (strstr(block, exceptions[i].text)) {
            return exceptions[i].status;
        }
    }
    return 0;
}

/* After a command with a prompt, the rest of a block is its output. */
static void run_block(void *text, void *unused)
{
    const char *block = text;
    g_autofree char *commands =
        g_str_has_prefix(block, "    $ ")
            ? g_strndup(block + 6, strcspn(block + 6, "\n"))
            : g_strdup(block);
    g_autofree char *script = g_strconcat(prelude, commands, NULL);
    g_autoptr(Outcome) o = NULL;

    if (expected_status(block) != NOT_RUN) {
        g_test_message("%s", commands);
        o = finish(start_program(ARGS("bash", "-eo", "pipefail", "-c", script)),
                   NULL);
        assert_status(o, expected_status(block));
    }
}

/* The first block of @page that has @text. */
static char *find_block(const char *page, const char *text)
{
    g_auto(GStrv) paragraphs = read_paragraphs(page);

    for (char **p = paragraphs; *p; p++) {
        if (g_str_has_prefix(*p, "    ") && strstr(*p, text)) {
            return g_strdup(*p);
        }
    }
    g_assert_not_reached();
}

static void export_block(const char *name, const char *page, const char *text)
{
    g_autofree char *block = find_block(page, text);

    g_setenv(name, block, true);
}

/* These blocks start QEMU itself, so the test has to type into it. */
static void test_qemu_alone(void)
{
    export_block("FIND", SOURCE_DIR "/docs/qemu.md", "qemu=");
    export_block("WITH_DISK", SOURCE_DIR "/docs/qemu.md", "$qemu -M");
    export_block("WITH_ROOT", SOURCE_DIR "/docs/kernels.md", "$qemu -M");
    export_block("TYPED", SOURCE_DIR "/docs/kernels.md", "# mount");
    g_setenv("SIGHTLINE_CACHE", shared_cache(), true);
    assert_script(
        "mkdir -p ../alone/linux; cd ../alone; ln -s \"$SOURCE\" sightline\n"
        "ln -s ../build build\n"
        "HOME=$PWD; cd linux; ln -s \"$SOURCE/scripts\" .\n"
        "ln -s \"$(scripts/arm-guest root stable)\" ROOT\n"
        "ln -s ../build/arch/arm64/boot/Image .; truncate -s 1M disk.img\n"
        "make() { :; }\n"
        "await() { timeout 600 sh -c \"until grep -qs '$1' $2; do sleep 1; done\"; }\n"
        "eval \"$FIND\"\n"
        "{ await 'Kernel panic' a || :; printf '\\001x'; } |\n"
        "    eval \"$WITH_DISK\" >a\n"
        "grep 'ete0.*initialized' a\n"
        "{ await 'job control' b || :; echo \"$TYPED\" | cut -c 7-; echo exit; } |\n"
        "    eval \"$WITH_ROOT\" >b\n"
        "grep 'Captured and wrote' b\n");
}

static void test_page(const void *blocks)
{
    g_ptr_array_foreach((GPtrArray *)blocks, run_block, NULL);
}

static void add_page(const char *dir, const char *name)
{
    g_autofree char *file = g_build_filename(dir, name, NULL);
    g_autofree char *path = g_strconcat("/manual/", name, NULL);
    GPtrArray *blocks = g_ptr_array_new();
    g_auto(GStrv) paragraphs = read_paragraphs(file);

    for (char **p = paragraphs; *p; p++) {
        if (g_str_has_prefix(*p, "    ") && !strstr(*p, "# repeat:") &&
            g_regex_match_simple("sightline (run|verify|decode|test|prepare)",
                                 *p, 0, 0)) {
            g_ptr_array_add(blocks, g_strdup(*p));
        }
    }
    if (blocks->len) {
        g_test_add_data_func(path, blocks, test_page);
    }
}

int main(int argc, char **argv)
{
    g_autoptr(GDir) docs = g_dir_open(SOURCE_DIR "/docs", 0, NULL);
    const char *name;

    guest_test_init(&argc, &argv);
    g_setenv("SIGHTLINE", sightline_program(), true);
    g_setenv("SOURCE", SOURCE_DIR, true);
    g_setenv("WORKLOADS", BUILD_DIR "/tests/guest/workloads", true);
    assert_script(fixtures);
    g_assert_no_errno(chdir("files"));

    add_page(SOURCE_DIR, "README.md");
    while ((name = g_dir_read_name(docs))) {
        if (g_str_has_suffix(name, ".md")) {
            add_page(SOURCE_DIR "/docs", name);
        }
    }
    g_test_add_func("/manual/qemu-alone", test_qemu_alone);
    return g_test_run();
}
