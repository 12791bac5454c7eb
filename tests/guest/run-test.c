/*
 * "sightline run": what reaches the command, and what comes back.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/gdb.h"

#include <pty.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define ODD "a b,,c,\"d\" 'e'\n$f=:\\ \xc3\xa9\xff"

static void test_streams(void)
{
    enum {
        SIZE = 1 << 20
    };
    guint32 *words = g_malloc(SIZE);
    g_autoptr(GBytes) input = g_bytes_new_take(words, SIZE);
    g_autoptr(Outcome) o = NULL;

    for (size_t i = 0; i < SIZE / sizeof(*words); i++) {
        words[i] = g_test_rand_int();
    }
    o = finish(
        start_sightline(ARGS("run", "--", "sh", "-c",
                             "cat; printf 'a\\r\\nb' >/dev/stderr; exit 42")),
        input);
    assert_status(o, 42);
    g_assert_cmpmem(o->out, o->out_size, words, SIZE);
    g_assert_cmpstr(o->err, ==, "a\r\nb");
}

static void test_reader_leaves(void)
{
    g_autoptr(Outcome) o =
        finish(start_program(ARGS("sh", "-c",
                                  "\"$0\" run --timeout 300 yes | head -n 1",
                                  sightline_program())),
               NULL);

    g_assert_cmpstr(o->out, ==, "y\n");
    g_assert_null(strstr(o->err, "sightline:"));
}

static void test_odd_text(void)
{
    g_autofree char *top = g_get_current_dir();
    g_autofree char *expected =
        g_strconcat(ODD "||--|" ODD "|", top, "/" ODD "|shared", NULL);
    g_autoptr(Outcome) o = NULL;

    g_assert_no_errno(mkdir(ODD, 0777));
    g_assert_no_errno(mkdir(ODD "2", 0777));
    put_file(ODD "2/" ODD, "shared");
    g_assert_no_errno(chdir(ODD));
    o = sightline("run", "--share", ("../" ODD "2"), "--env", ("V=" ODD), "--",
                  "sh", "-c",
                  "printf '%s|' \"$@\" \"$V\" \"$PWD\"; cat ../*2/*", "sh", ODD,
                  "", "--");
    g_assert_no_errno(chdir(top));
    assert_status(o, 0);
    g_assert_cmpstr(o->out, ==, expected);
}

static void test_shares(void)
{
    static const char *const dirs[] = { "here", "ro", "ro/rw", "hidden" };
    g_autoptr(Outcome) o = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(dirs); i++) {
        g_assert_no_errno(mkdir(dirs[i], 0777));
    }
    put_file("hidden/secret", "secret");
    g_assert_no_errno(symlink("ro", "link"));
    g_assert_no_errno(symlink("../hidden", "here/out"));
    g_assert_no_errno(chdir("here"));
    o = sightline("run", "--share", "../ro/rw:rw", "--share", "../link", "--",
                  "sh", "-c",
                  ("mount -o remount,rw ../ro; cat out/secret ../hidden/secret;"
                   "for d in . ../ro ../link/rw /etc; do"
                   "    echo $d >$d/new && echo $d;"
                   "done"));
    g_assert_no_errno(chdir(".."));
    g_assert_cmpstr(o->out, ==, ".\n../link/rw\n/etc\n");
    assert_file("here/new", ".\n");
    assert_file("ro/rw/new", "../link/rw\n");
    g_assert_false(g_file_test("ro/new", G_FILE_TEST_EXISTS));

    /* The root starts afresh. */
    outcome_free(o);
    o = sightline("run", "--", "test", "-e", "/etc/new");
    assert_status(o, 1);
}

/* Linux would take the host's size, and zero what it had not yet sent. */
static void test_stat_while_writing(void)
{
    g_autoptr(Outcome) o = sightline(
        "run", "sh", "-c",
        ("until [ -e /tmp/done ]; do [ -s lines ]; done &"
         "i=0; while [ $((i += 1)) -le 2000 ]; do echo $i; done >lines;"
         "touch /tmp/done; wait; wc -l <lines"));

    assert_status(o, 0);
    g_assert_cmpstr(o->out, ==, "2000\n");
    assert_script("seq 2000 | cmp lines");
}

static void test_home(void)
{
    g_autofree char *dir = g_get_current_dir();
    g_autofree char *home = g_strconcat("HOME=", dir, NULL);
    g_autofree char *cache =
        g_strconcat("SIGHTLINE_CACHE=", shared_cache(), NULL);
    g_autoptr(Outcome) refused =
        finish(start_program(ARGS("env", home, cache, sightline_program(),
                                  "run", "touch", "refused")),
               NULL);
    g_autoptr(Outcome) allowed = finish(
        start_program(ARGS("env", home, cache, sightline_program(), "run",
                           "--share", ".:rw", "touch", "allowed")),
        NULL);

    assert_status(refused, 1);
    assert_contains(refused->err, "--share .:rw");
    g_assert_false(g_file_test("refused", G_FILE_TEST_EXISTS));
    assert_status(allowed, 0);
    g_assert_true(g_file_test("allowed", G_FILE_TEST_EXISTS));
}

static void test_slash(void)
{
    g_autofree char *dir = g_get_current_dir();
    g_autofree char *script = g_strdup_printf("pwd; cd .%s && touch x", dir);
    g_autoptr(Outcome) o =
        finish(start_program(ARGS("env", "--chdir=/", sightline_program(),
                                  "run", "sh", "-c", script)),
               NULL);

    g_assert_cmpstr(o->out, ==, "/host\n");
    assert_contains(o->err, "Read-only file system");
    g_assert_false(g_file_test("x", G_FILE_TEST_EXISTS));
}

static void test_machine_options(void)
{
    g_autofree char *console = NULL;
    g_autoptr(Outcome) o = sightline(
        "run", "--cpus", "3", "--memory", "512M", "--el", "1", "--cpu",
        "neoverse-n2", "--append", "given=1", "--console", "console", "--",
        "sh", "-c", "nproc; ls /sys/bus/coresight/devices");

    assert_status(o, 0);
    g_assert_cmpstr(o->out, ==, "3\nete0\nete1\nete2\ntrbe0\ntrbe1\ntrbe2\n");
    g_assert_true(g_file_get_contents("console", &console, NULL, NULL));
    assert_contains(console, "[0x410fd493]");
    assert_contains(console, "started at EL1");
    assert_contains(console, "/524288K available");
    assert_contains(console, "given=1");
}

static void read_until(int fd, GString *seen, const char *text)
{
    while (!strstr(seen->str, text)) {
        char data[256];
        ssize_t size = read(fd, data, sizeof(data));

        if (size <= 0) {
            assert_contains(seen->str, text);
        }
        g_string_append_len(seen, data, size);
    }
}

static void type(int fd, const char *keys)
{
    g_assert_cmpint(write(fd, keys, strlen(keys)), ==, strlen(keys));
}

static void test_terminal(void)
{
    struct winsize size = { .ws_row = 31, .ws_col = 97 };
    g_autoptr(GString) seen = g_string_new(NULL);
    struct termios after;
    int terminal, status;
    pid_t pid = forkpty(&terminal, NULL, NULL, &size);

    if (pid == 0) {
        execl(sightline_program(), "sightline", "run", "--timeout", "300",
              NULL);
        _exit(1);
    }
    read_until(terminal, seen, "# ");
    type(terminal, "stty size; sh -c 'echo $((6 * 7)); exec sleep 999'\r");
    read_until(terminal, seen, "31 97\r\n42\r\n");
    /* This stops the shell's job, and not the guest. */
    g_string_truncate(seen, 0);
    type(terminal, "\003");
    read_until(terminal, seen, "# ");
    type(terminal, "exit 7\r");

    g_assert_cmpint(waitpid(pid, &status, 0), ==, pid);
    g_assert_cmpint(status, ==, W_EXITCODE(7, 0));
    g_assert_no_errno(tcgetattr(terminal, &after));
    g_assert_true(after.c_lflag & ECHO);
    close(terminal);
}

/* Do as gdb would: ask where the CPU stands, and let it go. */
static void test_gdb(void)
{
    GSubprocess *process =
        start_sightline(ARGS("run", "--gdb", "--timeout=600", "echo", "ran"));
    FILE *gdb = gdb_attach(process);
    g_autoptr(Outcome) o = NULL;

    gdb_expect(gdb, "p20", "0000004000000000"); /* the start of RAM */
    gdb_detach(gdb);
    o = finish(process, NULL);
    assert_status(o, 0);
    g_assert_cmpstr(o->out, ==, "ran\n");
}

/* Root plays a user who may enter the cache and the checkout all the same. */
static Outcome *run_as_user(const char *const *command)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) argv = NULL;

    if (getuid() == 0) {
        g_strv_builder_add_many(
            builder, "setpriv", "--reuid=4321", "--regid=4321",
            "--clear-groups", "--securebits=+no_setuid_fixup",
            "--inh-caps=+dac_override", "--ambient-caps=+dac_override", NULL);
    }
    g_strv_builder_add_many(builder, sightline_program(), "run", "--", NULL);
    g_strv_builder_addv(builder, (const char **)command);
    argv = g_strv_builder_end(builder);
    return finish(start_program((const char *const *)argv), NULL);
}

/* Nothing names the file, and all streams are pipes, as they are in CI. */
static void test_perf_as_user(void)
{
    g_autoptr(Outcome) record = run_as_user(
        ARGS("perf", "record", "--no-bpf-event", "-e", "cs_etm//u", "date"));
    g_autoptr(Outcome) report =
        run_as_user(ARGS("perf", "report", "--stdio", "--sort", "dso"));
    g_autoptr(Outcome) decode = sightline("decode", "perf.data", "--json");
    struct stat st;

    assert_status(record, 0);
    g_assert_no_errno(stat("perf.data", &st));
    g_assert_cmpint(st.st_uid, ==, getuid() ?: 4321);
    assert_status(report, 0);
    assert_contains(report->out, "libc.so.6");
    assert_contains(report->out, "[vdso]");
    g_assert_null(strstr(report->err, "not found"));
    assert_status(decode, 0);
    g_assert_cmpstr(decode->err, ==, "");
}

static void test_version(void)
{
    g_autoptr(Outcome) release = sightline("run", "uname", "-r");
    g_autoptr(Outcome) o = sightline("--version");
    g_autofree char *kernel = g_strconcat("\nLinux ", release->out, NULL);

    assert_status(release, 0);
    assert_status(o, 0);
    assert_contains(o->out, "\nQEMU emulator version 10.0.");
    assert_contains(o->out, "\nOpenCSD 1.");
    assert_contains(o->out, kernel);
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    prepare_guest();
    g_test_add_func("/run/streams", test_streams);
    g_test_add_func("/run/reader-leaves", test_reader_leaves);
    g_test_add_func("/run/odd-text", test_odd_text);
    g_test_add_func("/run/shares", test_shares);
    g_test_add_func("/run/stat-while-writing", test_stat_while_writing);
    g_test_add_func("/run/home", test_home);
    g_test_add_func("/run/slash", test_slash);
    g_test_add_func("/run/machine-options", test_machine_options);
    g_test_add_func("/run/terminal", test_terminal);
    g_test_add_func("/run/gdb", test_gdb);
    g_test_add_func("/run/perf-as-user", test_perf_as_user);
    g_test_add_func("/run/version", test_version);
    return g_test_run();
}
