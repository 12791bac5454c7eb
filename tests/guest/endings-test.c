/*
 * Each way for a run to go wrong ends with one line, its own status, and no
 * QEMU left behind.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/common.h"

/* QEMU's arguments name the directory that it shares, which is this test's. */
static bool qemu_is_running(void)
{
    g_autofree char *dir = g_get_current_dir();
    g_autofree char *pattern = g_strconcat("path=", dir, NULL);
    g_autoptr(Outcome) o =
        finish(start_program(ARGS("pgrep", "--full", pattern)), NULL);

    g_assert_cmpint(o->status, <=, 1);
    return o->status == 0;
}

static void assert_ending(const Outcome *o, int status, const char *cause)
{
    const char *line = strstr(o->err, "sightline: ");

    assert_status(o, status);
    g_assert_nonnull(line);
    assert_contains(line, cause);
    g_assert_cmpstr(strchr(line, '\n'), ==, "\n");
    g_assert_false(qemu_is_running());
}

static void check_ending(int status, const char *cause, const char *const *args)
{
    g_autoptr(Outcome) o = finish(start_sightline(args), NULL);

    assert_ending(o, status, cause);
}

static void test_bad_options(void)
{
    check_ending(125, "--nonsense", ARGS("run", "--nonsense"));
    check_ending(2, "--nonsense", ARGS("prepare", "--nonsense"));
    check_ending(125, "there are trbe", ARGS("run", "--board", "x"));
    check_ending(125, "1 to 512", ARGS("run", "--cpus", "513"));
    check_ending(125, "--memory", ARGS("run", "--memory", "lots"));
    check_ending(125, "--timeout", ARGS("run", "--timeout", "nan"));
    check_ending(125, "NAME=VALUE", ARGS("run", "--env", "A"));
    check_ending(125, "cannot share x", ARGS("run", "--share", "x:rw"));
    check_ending(125, "--elf", ARGS("run", "--elf", "x", "true"));
    check_ending(125, "no device coresight-x", ARGS("run", "--set", "x.y=1"));
    check_ending(125, "cannot make this machine", ARGS("run", "--cpu", "x"));
}

static void test_missing_command(void)
{
    check_ending(127, "nonesuch: command not found", ARGS("run", "nonesuch"));
    check_ending(127, "--share", ARGS("run", sightline_program()));
}

static void test_unfit_program(void)
{
    /* Byte 18 is e_machine, and 8 is EM_MIPS. */
    g_autoptr(Outcome) o = sightline(
        "run", "sh", "-c",
        ("sed s/libpcre2-8/libpcre2-X/ /usr/bin/grep >needy;"
         "sed s/ld-linux/ld-other/ /usr/bin/true >alien; cp /usr/bin/true mips;"
         "printf '\\010' | dd of=mips bs=1 seek=18 conv=notrunc;"
         "printf '#!/bin/sh\\r\\n' >dos; chmod +x needy alien dos; touch plain"));

    assert_status(o, 0);
    check_ending(127, "library libpcre2-X.so.0", ARGS("run", "./needy"));
    check_ending(127, "/lib/ld-other-aarch64.so.1", ARGS("run", "./alien"));
    check_ending(126, "another architecture", ARGS("run", "./mips"));
    check_ending(125, "another architecture", ARGS("run", "--elf", "mips"));
    check_ending(126, "DOS line endings", ARGS("run", "./dos"));
    check_ending(126, "not executable", ARGS("run", "./plain"));
}

static void test_panic(void)
{
    g_autoptr(Outcome) o =
        sightline("run", "sh", "-c", "echo c >/proc/sysrq-trigger");

    assert_ending(o, 123, "panicked: sysrq triggered crash");
    assert_contains(o->err, "sysrq_handle_crash");
}

static void test_warning(void)
{
    const char *script = "for m; do echo \"<4>$m\" >/dev/kmsg; done; echo done";
    g_autoptr(Outcome) report =
        sightline("run", "sh", "-c", script, "sh", "WARNING: a remark",
                  "WARNING: at a.c:1", "Call trace:", " culprit+0x4");
    g_autoptr(Outcome) remark =
        sightline("run", "sh", "-c", script, "sh", "WARNING: a mere remark");

    assert_ending(report, 123, "warned: WARNING: at a.c:1");
    assert_contains(report->err, "culprit");
    g_assert_cmpstr(report->out, ==, "done\n");
    assert_status(remark, 0);
    check_ending(123, "not on its console",
                 ARGS("run", "sh", "-c", "echo 512 >/proc/sys/kernel/tainted"));
}

static void test_shutdown(void)
{
    check_ending(125, "shut down before the command had finished",
                 ARGS("run", "sh", "-c", "echo b >/proc/sysrq-trigger"));
}

static void test_timeout(void)
{
    check_ending(124, "timed out after 1.5 s",
                 ARGS("run", "--timeout", "1.5", "sleep", "9999"));
}

static void check_full_disk(const char *args, const char *cause)
{
    g_autoptr(Outcome) o =
        finish(start_program(ARGS("sh", "-c", "\"$0\" $1 >/dev/full",
                                  sightline_program(), args)),
               NULL);

    assert_ending(o, 125, cause);
}

static void test_full_disk(void)
{
    check_full_disk("run echo", "No space left");
    check_full_disk("verify --json true", "cannot write to standard output");
}

/* Returns once @script has printed something. */
static GSubprocess *start_script(const char *script)
{
    GSubprocess *process = start_sightline(ARGS("run", "sh", "-c", script));
    char byte;

    g_assert_cmpint(g_input_stream_read(g_subprocess_get_stdout_pipe(process),
                                        &byte, 1, NULL, NULL),
                    ==, 1);
    g_assert_true(qemu_is_running());
    return process;
}

static void test_interrupt(void)
{
    GSubprocess *process = start_script(
        "trap 'echo tidy >last; exit' INT; echo; sleep 9999 & wait");
    g_autoptr(Outcome) o = NULL;

    g_subprocess_send_signal(process, SIGINT);
    o = finish(process, NULL);
    assert_ending(o, 130, "interrupted");
    assert_file("last", "tidy\n");
}

/* The guest cannot answer, because all that it says waits for a reader. */
static void test_interrupt_when_stuck(void)
{
    GSubprocess *process = start_script("trap '' INT; yes");
    g_autoptr(Outcome) o = NULL;

    g_usleep(G_USEC_PER_SEC);
    g_subprocess_send_signal(process, SIGINT);
    g_subprocess_wait(process, NULL, NULL);
    o = finish(process, NULL);
    assert_ending(o, 130, "interrupted");
}

static void test_terminate(void)
{
    GSubprocess *process = start_script("echo; sleep 9999");
    g_autoptr(Outcome) o = NULL;

    g_subprocess_send_signal(process, SIGTERM);
    o = finish(process, NULL);
    assert_ending(o, 143, "stopped by SIGTERM");
}

static void test_kill(void)
{
    GSubprocess *process = start_script("echo; sleep 9999");

    g_subprocess_force_exit(process);
    outcome_free(finish(process, NULL));
    for (int i = 0; i < 600 && qemu_is_running(); i++) {
        g_usleep(G_USEC_PER_SEC / 10);
    }
    g_assert_false(qemu_is_running());
}

int main(int argc, char **argv)
{
    guest_test_init(&argc, &argv);
    prepare_guest();
    g_test_add_func("/endings/bad-options", test_bad_options);
    g_test_add_func("/endings/missing-command", test_missing_command);
    g_test_add_func("/endings/unfit-program", test_unfit_program);
    g_test_add_func("/endings/panic", test_panic);
    g_test_add_func("/endings/warning", test_warning);
    g_test_add_func("/endings/shutdown", test_shutdown);
    g_test_add_func("/endings/timeout", test_timeout);
    g_test_add_func("/endings/full-disk", test_full_disk);
    g_test_add_func("/endings/interrupt", test_interrupt);
    g_test_add_func("/endings/interrupt-when-stuck", test_interrupt_when_stuck);
    g_test_add_func("/endings/terminate", test_terminate);
    g_test_add_func("/endings/kill", test_kill);
    return g_test_run();
}
