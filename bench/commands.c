/*
 * How long whole commands take by the clock, each against a simpler one
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "bench/common.h"
#include "bench/turns.h"
#include "bench/workloads.h"
#include "harness/suite.h"

#include <math.h>
#include <stdio.h>

/* Both sides are scripts for the host's shell, which have these to use. */
#define PRELUDE                                                                \
    "in_guest() {\n"                                                           \
    "    command=$1 script=$2; shift 2\n"                                      \
    "    eval \"set -- $OPTIONS \\\"\\$@\\\"\"\n"                              \
    "    exec \"$SIGHTLINE\" $command \"$@\" -- bash -ec \"$script\"\n"        \
    "}\n"                                                                      \
    "XZ='head -c 1000000 /usr/bin/perf | xz -T1 >/dev/null'\n"                 \
    "start() { echo \"cd /sys/bus/coresight/devices; echo 1 >$1/enable_sink\n" \
    "    for s in $2; do echo 1 >\\$s/enable_source; done; cd -\"; }\n"        \
    "STM='modprobe stm_p_basic; mkdir /tmp/c; mount -t configfs none /tmp/c\n" \
    "    mkdir -p /tmp/c/stp-policy/stm0:p_basic.p/default\n"                  \
    "    echo 0 15 >/tmp/c/stp-policy/stm0:p_basic.p/default/channels'\n"      \
    "BZIP2='bzip2 </bin/busybox >/dev/null'\n"

#define VERIFY "in_guest verify \"$WORK\" --engine=native"
#define RECORD                                                                 \
    "in_guest run 'perf record -N -B --no-bpf-event -m,16M --realtime=1"       \
    " -e cs_etm//u bash -c \"$WORK\"' --env \"WORK=$WORK\""

typedef struct Pair {
    const char *name, *baseline, *measured;
} Pair;

static const Pair features[] = {
    { "feature/sysfs", "in_guest run \"$XZ\" --board=etm4",
      "in_guest run \"$(start tmc_etr0 'etm0 etm1'); $XZ; cat /dev/tmc_etr0 >t\""
      " --board=etm4" },
    { "feature/tpiu", "in_guest run \"$XZ\" --board=etm4 --cold",
      "in_guest run \"$(start tpiu0 'etm0 etm1'); $XZ\" --board=etm4"
      " --set=tpiu.chardev=p --qemu-arg=-chardev --qemu-arg=file,id=p,path=t" },
    /* Three million stores, against three. */
    { "feature/stm",
      "in_guest run \"$STM; $(start tmc_etr0 stm0); ./stm-writer 1\""
      " --board=soc --kernel=latest",
      "in_guest run \"$STM; $(start tmc_etr0 stm0); ./stm-writer 1000000\""
      " --board=soc --kernel=latest" },
    { "feature/e500-sampling",
      "exec \"$SIGHTLINE\" run --board=e500v2 sh -c \"$BZIP2\"",
      "exec \"$SIGHTLINE\" run --board=e500v2 perf record -c 1000000"
      " sh -c \"$BZIP2\"" },
    { "feature/test", "exec \"$SIGHTLINE\" verify ls",
      "exec \"$SIGHTLINE\" test perf-default" },
    { "feature/launcher", "exec \"$SIGHTLINE\" run true",
      "exec \"$SOURCE/sightline\" run true" },
    { "feature/rebuild", "exec \"$SOURCE/sightline\" run true",
      "touch \"$SOURCE/hw/coresight/trbe.c\"\n"
      "CCACHE_RECACHE=1 exec \"$SOURCE/sightline\" run true" },
};

#define ON_EACH_CPU(cpus)                                                        \
    "in_guest verify 'for c in $(seq 0 $(($(nproc) - 1))); do taskset -c $c ls;" \
    " done' --engine=native --board=soc --cold --cpus=" cpus
/* The board "soc" has 23 components with 2 CPUs, and 229 with 64. */
#define IMPORT(cpus)                                                                \
    "exec \"$BUILD/qemu/qemu-system-aarch64\" -nodefaults -display none -smp " cpus \
    " -M virt,gic-version=3,coresight-topology=" cpus ".dtb,dumpdtb=t"
#define BUFFER(size)                                                           \
    "in_guest run \"perf record -N -B --no-bpf-event --snapshot=e -m," size    \
    " -e cs_etm//u sh -c '$XZ'\""

/* A usual size, and about ten times that. */
static const Pair growth[] = {
    { "growth/cpus", ON_EACH_CPU("2"), ON_EACH_CPU("20") },
    { "growth/topology", IMPORT("2"), IMPORT("64") },
    { "growth/buffer", BUFFER("16M"), BUFFER("256M") },
    { "growth/recording", "in_guest verify \"$XZ\" --engine=native",
      "in_guest verify \"for i in {1..10}; do $XZ; done\" --engine=native" },
};

/* Each unit of $n is about 100 million instructions. */
static const Workload lengthy = {
    .command =
        "cat /usr/bin/{perf,bash,python3} | head -c $((n * 70000)) | xz -T1",
};

typedef struct Cost {
    double quickest, slowest;
    /* The most private memory of the program itself, and of QEMU, in KiB */
    guint64 memory[2];
} Cost;

static int rounds = 3, n_rows;
static char **patterns;

static guint64 number_in(const char *path, const char *label)
{
    g_autofree char *text = NULL;
    const char *found;

    g_file_get_contents(path, &text, NULL, NULL);
    found = text ? strstr(text, label) : NULL;
    return found ? g_ascii_strtoull(found + strlen(label), NULL, 10) : 0;
}

static void note_memory(guint64 pid, Cost *cost)
{
    for (size_t i = 0; pid && i < G_N_ELEMENTS(cost->memory); i++) {
        g_autofree char *status = g_strdup_printf("/proc/%lu/status", pid);
        g_autofree char *children =
            g_strdup_printf("/proc/%lu/task/%lu/children", pid, pid);

        cost->memory[i] = MAX(cost->memory[i], number_in(status, "RssAnon:"));
        pid = number_in(children, "");
    }
}

static void add_run(const char *script, Cost *cost)
{
    g_autofree char *text =
        g_strconcat(PRELUDE "exec >log 2>&1\n", script, NULL);
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(GSubprocess) process = start_program(ARGS("sh", "-ec", text));
    const char *pid;

    while ((pid = g_subprocess_get_identifier(process))) {
        note_memory(g_ascii_strtoull(pid, NULL, 10), cost);
        g_usleep(5000);
    }
    cost->quickest = fmin(cost->quickest, g_timer_elapsed(timer, NULL));
    cost->slowest = fmax(cost->slowest, g_timer_elapsed(timer, NULL));
    if (!g_subprocess_get_successful(process)) {
        g_autofree char *log = NULL;

        g_file_get_contents("log", &log, NULL, NULL);
        check(false, log);
    }
}

/* The quickest of several runs also leaves out the one that saves a guest. */
static void measure(Pair pair)
{
    Cost baseline = { INFINITY }, measured = { INFINITY };

    if (patterns && !suite_matches(patterns, pair.name)) {
        return;
    }
    n_rows++;
    for (int i = 0; i < rounds; i++) {
        add_run(pair.baseline, &baseline);
        add_run(pair.measured, &measured);
    }
    printf("%-24s %8.2f %8.2f %6.2f %5.0f%% %9lu %6lu %6.2f %12lu\n", pair.name,
           baseline.quickest, measured.quickest,
           measured.quickest / baseline.quickest,
           100 * (measured.slowest / measured.quickest - 1),
           measured.memory[0] >> 10, measured.memory[1] >> 10,
           (double)(measured.memory[0] + measured.memory[1]) /
               (baseline.memory[0] + baseline.memory[1]),
           number_in("log", "executed"));
    fflush(stdout);
}

static void measure_start(const char *board)
{
    g_autofree char *name = g_strconcat("start/", board, NULL);

    g_setenv("BOARD", board, true);
    measure((Pair){ name, "exec \"$SIGHTLINE\" run --board=$BOARD --cold true",
                    "exec \"$SIGHTLINE\" run --board=$BOARD true" });
}

/* @measured against a plain run of the workload, which is $WORK. */
static void measure_work(const char *group, const char *label,
                         const Workload *workload, int size,
                         const char *measured)
{
    g_autofree char *name = g_strconcat(group, "/", label, NULL);
    g_autofree char *work =
        g_strdup_printf("n=%d; { %s; } >/dev/null", size, workload->command);

    g_setenv("WORK", work, true);
    measure((Pair){ name, "in_guest run \"$WORK\"", measured });
}

static void measure_workloads(const char *group, int size, const char *measured)
{
    for (const Workload *w = workloads; w < workloads + N_WORKLOADS; w++) {
        measure_work(group, w->name, w, size, measured);
    }
}

static void set_up_environment(void)
{
    g_auto(GStrv) options = prepare_workloads();
    g_autoptr(GString) quoted = g_string_new(NULL);

    for (char **option = options; *option; option++) {
        g_autofree char *word = g_shell_quote(*option);

        g_string_append_printf(quoted, " %s", word);
    }
    g_setenv("OPTIONS", quoted->str, true);
    g_setenv("SIGHTLINE", sightline_program(), true);
    g_setenv("SOURCE", SOURCE_DIR, true);
    g_setenv("BUILD", BUILD_DIR, true);
    enter_scratch_directory();
    assert_script(
        "cp \"$BUILD/tests/guest/workloads/stm-writer\" .\n"
        "for n in 2 64; do \"$BUILD/qemu/qemu-system-aarch64\" -smp $n"
        " -nodefaults -display none"
        " -M virt,gic-version=3,coresight=soc,dumpdtb=$n.dtb; done");
}

int main(int argc, char **argv)
{
    const GOptionEntry entries[] = {
        { "rounds", 0, 0, G_OPTION_ARG_INT, &rounds,
          "Run each side N times (3)", "N" },
        { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &patterns, NULL,
          "[PATTERN...]" },
        G_OPTION_ENTRY_NULL,
    };

    parse_options(argc, argv, entries);
    check(rounds > 0, "--rounds must be positive");
    set_up_environment();

    printf("%-24s baseline  seconds  ratio spread  MiB: own   QEMU"
           "  ratio     verified\n",
           "");
    for (const char *const *board = ARGS("trbe", "etm4", "etm4-sysreg", "soc",
                                         "e500v2", "e500mc", "e5500", "e6500");
         *board; board++) {
        measure_start(*board);
    }
    measure_workloads("record", 10, RECORD);
    measure_workloads("verify-small", 1, VERIFY);
    measure_workloads("verify-large", 10, VERIFY);
    measure_work("verify-length", "1", &lengthy, 1, VERIFY);
    measure_work("verify-length", "10", &lengthy, 10, VERIFY);
    measure_work("verify-length", "100", &lengthy, 100, VERIFY);
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        measure(features[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(growth); i++) {
        measure(growth[i]);
    }
    check(n_rows, "no row has such a name");
    return EXIT_SUCCESS;
}
