/*
 * One guest with 4 CPUs runs mixed sessions for half an hour. Each trace must
 * count what a verified one does, and QEMU's memory must stay flat.
 *
 * usage: soak-test [MINUTES]
 *
 * The reference plugin is not loaded, for it keeps each block that it has seen.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/shell.h"
#include "tests/guest/verify-common.h"

#define WORK "for i in 1 2 3 4; do ./workload calls 30000 & done; wait"
#define MAX_GROWTH_KIB 4096

/* Linux loses trace from a shared sink unless -a holds it. */
static const char *const checked[] = {
    "-e cs_etm//u",
    "-e cs_etm/timestamp=1,retstack/u",
    "-e cs_etm/cycacc/u",
    "-e cs_etm/branch_broadcast/u",
    "-e cs_etm//u -a",
    "-e cs_etm/@tmc_etr0/u -a",
    "-e cs_etm/@tmc_etr1,retstack/u -a",
};

#define SYSFS(sink)                                                            \
    "(cd /sys/bus/coresight/devices; echo 1 >" sink "/enable_sink;"            \
    "for on in 1 0; do echo $on | tee ete?/enable_source; ls -l; done;"        \
    "echo 0 >" sink "/enable_sink; cat /dev/" sink ") >/dev/null"

/* One of these comes before each, and loses trace by its nature. */
static const char *const unchecked[] = {
    "$record -o /tmp/d -e cs_etm// --snapshot=e ./workload threads",
    "$record -o /tmp/d -e cs_etm/autofdo/ -m,64K ./workload jit",
    "$record -o /tmp/d -e cs_etm/@tmc_etf0/u ./workload stages",
    "$record -o /tmp/d -e cs_etm//u --filter 'filter spin @ ./workload'"
    " ./workload stages",
    SYSFS("tmc_etr0"),
    SYSFS("etb0"),
    "for on in 0 1; do echo $on >/sys/devices/system/cpu/cpu3/online; done",
};

static double minutes = 30;

/* The instructions in each function of the workload, whose path is chaotic. */
static char *count_instructions(const char *input)
{
    g_autoptr(Outcome) o = finish(
        start_program(ARGS(
            "bash", "-o", "pipefail", "-c",
            ("\"$0\" decode $1 --format=folded | awk -F '[; ]' '"
             "{ n[$(NF - 1)] += $NF } END { print n[\"calls\"], n[\"twist\"],"
             "    n[\"shift\"], n[\"collatz\"]; exit !n[\"calls\"] }'"),
            sightline_program(), input)),
        NULL);

    assert_status(o, 0);
    return g_steal_pointer(&o->out);
}

/* Without the guest's RAM and the translated code, which have fixed sizes. */
static guint64 qemu_memory(const Guest *guest)
{
    g_autofree char *script = g_strdup_printf(
        "pmap -x %d | awk '/anon/ && $2 < 500000 && $5 !~ /x/ { n += $3 }"
        "END { print n }'",
        guest->qemu);
    g_autoptr(Outcome) o =
        finish(start_program(ARGS("sh", "-c", script)), NULL);
    guint64 kib = g_ascii_strtoull(o->out, NULL, 10);

    g_assert_cmpuint(kib, >, 0);
    return kib;
}

#define PICK(array) array[g_test_rand_int_range(0, G_N_ELEMENTS(array))]

static void test_soak(void)
{
    g_autoptr(GTimer) timer = NULL;
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    g_autofree char *expected = NULL;
    guint64 warm = 0, last = 0;
    Guest guest;
    unsigned sessions;

    verify("--board=soc", "--cpus=4", "--out=proof", "sh", "-c", WORK);
    expected = count_instructions("proof/perf.data");
    g_strv_builder_add_many(args, "--board=soc", "--cpus=4",
                            "--env=record=perf record -q -N -B --no-bpf-event",
                            "bash", "-e", NULL);
    guest_start(&guest, NULL, args);

    timer = g_timer_new();
    for (sessions = 0; g_timer_elapsed(timer, NULL) < 60 * minutes;
         sessions++) {
        g_autofree char *command =
            g_strdup_printf("%s; $record -m,8M %s sh -c '" WORK "'",
                            PICK(unchecked), PICK(checked));
        g_autofree char *counts = NULL;

        g_test_message("%s", command);
        guest_type(&guest, command);
        guest_wait(&guest);
        counts = count_instructions("perf.data");
        g_assert_cmpstr(counts, ==, expected);
        last = qemu_memory(&guest);
        if (g_timer_elapsed(timer, NULL) < 20 * minutes) {
            warm = MAX(warm, last);
        }
    }
    g_strfreev(guest_stop(&guest));
    g_test_message("%u pairs of sessions; QEMU had %" G_GUINT64_FORMAT
                   " KiB after a third, and %" G_GUINT64_FORMAT " at the end",
                   sessions, warm, last);
    g_assert_cmpuint(last, <=, warm + MAX_GROWTH_KIB);
}

int main(int argc, char **argv)
{
    if (argc == 2 && g_ascii_isdigit(*argv[1])) {
        minutes = g_ascii_strtod(argv[--argc], NULL);
    }
    verify_test_init(&argc, &argv);
    g_test_add_func("/soak", test_soak);
    return g_test_run();
}
