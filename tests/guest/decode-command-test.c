/*
 * "sightline decode" as a command: its files, its signals and its terminal
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/guest/common.h"
#include "tests/unit/decoder-common.h"

#define MIB (1 << 20)

/* Format 6: 24 times round the loop. */
#define ATOMS_24_E 0xd4

#define RAW                                                                    \
    "--image=program", ("--register=" ETE_REGISTERS ",TRCCONFIGR=0"),          \
        "--framing=none"

/* A program that spins, and a trace of it with that many bytes of ATOM. */
static void save_loop(size_t size, uint8_t atom)
{
    static const uint32_t code[] = { B(0) };
    static const uint8_t start[] = { START(ELF_CODE) };
    g_autofree uint8_t *atoms = memset(g_malloc(MIB), atom, MIB);
    FILE *file = fopen("trace", "w");

    save_elf("program", code, sizeof(code),
             (const TestSymbol[]){ { "spin", 0, 1 }, { NULL } });
    g_assert_nonnull(file);
    fwrite(start, sizeof(start), 1, file);
    for (; size; size -= MIN(size, MIB)) {
        fwrite(atoms, MIN(size, MIB), 1, file);
    }
    g_assert_false(ferror(file));
    g_assert_no_errno(fclose(file));
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        { "--output=trace", "would overwrite the input trace" },
        { "--output=./program", "would overwrite the input" },
        { "--symfs=absent", "absent is not a directory" },
        { "--buffer=etb", "is for a snapshot, and this is a raw" },
        { "--vmlinux=program", "give the kernel with --image" },
        { "--output=absent/out", "cannot write absent/out" },
        { "--format=calls", "does not take --json" },
    };

    save_loop(3, ATOM_E);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome =
            sightline("decode", "trace", RAW, "--json", cases[i][0]);

        assert_status(outcome, 2);
        assert_contains(outcome->err, cases[i][1]);
    }
}

static void test_snapshot_spares_files(void)
{
    g_autoptr(Outcome) outcome = NULL;

    save_loop(3, ATOM_E);
    save("taken/trace.bin", "the user's", strlen("the user's"));
    outcome = sightline("decode", "trace", RAW, "--format=snapshot",
                        "--output=taken");
    g_assert_cmpint(outcome->status, >, 1);
    assert_contains(outcome->err, "it is not empty");
    assert_file("taken/trace.bin", "the user's");
}

static void test_output(void)
{
    g_autoptr(Outcome) file = NULL, dash = NULL;
    struct stat status;

    save_loop(3, ATOM_E);
    save("private", "old", 3);
    file = sightline("decode", "trace", RAW, "-f", "folded", "-o", "private");
    assert_status(file, 0);
    assert_file("private", "[unknown];spin 3\n");
    g_assert_no_errno(stat("private", &status));
    g_assert_cmpint(status.st_mode & 0777, ==, 0600);

    dash = sightline("decode", "trace", RAW, "-f", "folded", "-o", "-");
    g_assert_cmpstr(dash->out, ==, "[unknown];spin 3\n");
}

static unsigned count_files(const char *path)
{
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    unsigned n = 0;

    while (dir && g_dir_read_name(dir)) {
        n++;
    }
    return n;
}

/* The limit on a file's size sends a fatal signal at a known point. */
static void test_fatal_signal(void)
{
    static const char script[] = "ulimit -c 0; ulimit -f 1; exec \"$@\"";
    g_autoptr(Outcome) text = NULL, snapshot = NULL;

    signal(SIGXFSZ, SIG_DFL);
    save_loop(MIB / 16, ATOMS_24_E);
    save("text/out", "old", 3);
    text = finish(start_program(ARGS("sh", "-c", script, "sh",
                                     sightline_program(), "decode", "trace",
                                     RAW, "-f", "ranges", "-o", "text/out")),
                  NULL);
    assert_status(text, 128 + SIGXFSZ);
    assert_file("text/out", "old");
    g_assert_cmpuint(count_files("text"), ==, 1);

    snapshot =
        finish(start_program(ARGS("sh", "-c", script, "sh", sightline_program(),
                                  "decode", "trace", RAW, "-f", "snapshot",
                                  "-o", "snapshot")),
               NULL);
    assert_status(snapshot, 128 + SIGXFSZ);
    g_assert_cmpuint(count_files("snapshot"), ==, 0);
}

/* RLIMIT_DATA counts all private memory, and not a file that is only read. */
static void test_large(const void *format)
{
    static const char script[] = "ulimit -d 290000; exec \"$@\" 2>\"$0\"";
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    g_autoptr(GString) shown = g_string_new(NULL);
    g_autoptr(Outcome) outcome = NULL;
    GSubprocess *process;
    char text[256];
    ssize_t n;

    if (!g_file_test("trace", G_FILE_TEST_EXISTS)) {
        save_loop((size_t)2048 * MIB, ATOM_E);
    }
    g_assert_no_errno(unlockpt(terminal));
    process = start_program(ARGS("sh", "-c", script, ptsname(terminal),
                                 sightline_program(), "decode", "trace", RAW,
                                 "-f", format));
    /* This ends when the program closes the terminal. */
    while ((n = read(terminal, text, sizeof(text))) > 0) {
        g_string_append_len(shown, text, n);
    }
    close(terminal);
    outcome = finish(process, NULL);
    assert_status(outcome, 0);
    assert_contains(outcome->out, " 2147483648\n");
    assert_contains(shown->str, "% of 2147 MB");
    g_assert_true(g_str_has_suffix(shown->str, "\r\033[K"));
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    if (g_test_slow()) {
        g_test_add_data_func("/command/large/summary", "summary", test_large);
        g_test_add_data_func("/command/large/folded", "folded", test_large);
    } else {
        g_test_add_func("/command/refusals", test_refusals);
        g_test_add_func("/command/snapshot-spares-files",
                        test_snapshot_spares_files);
        g_test_add_func("/command/output", test_output);
        g_test_add_func("/command/fatal-signal", test_fatal_signal);
    }
    return g_test_run();
}
