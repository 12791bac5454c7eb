/*
 * Capture trace through sysfs, and list it with OpenCSD's trc_pkt_lister.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/guest/sysfs-capture.h"

static const char prelude[] =
    "out=$PWD\n"
    "cd /sys/bus/coresight/devices\n"
    "registers() {\n"
    "    printf '[device]\\nname=source\\nclass=trace_source\\n'\n"
    "    if [ $1 = stm0 ]; then\n"
    "        printf 'type=STM\\n[regs]\\n'\n"
    "        echo STMTCSR=$(cat $1/mgmt/tcsr)\n"
    "        return\n"
    "    fi\n"
    "    case $1 in ete*) echo type=ETE ;; *) echo type=ETM4 ;; esac\n"
    "    echo [regs]\n"
    "    echo TRCCONFIGR=$(cat $1/mgmt/trcconfig)\n"
    "    echo TRCTRACEIDR=$(cat $1/mgmt/trctraceid)\n"
    "    echo TRCDEVARCH=$(cat $1/mgmt/trcdevarch)\n"
    "    for n in 0 1 2 8; do echo TRCIDR$n=$(cat $1/trcidr/trcidr$n); done\n"
    "}\n"
    "start() {\n"
    "    echo 1 >$1/enable_sink\n"
    "    echo 1 >$2/enable_source\n"
    "    registers $2 >\"$out/source.ini\"\n"
    "}\n"
    "stop() {\n"
    "    echo 0 >$2/enable_source\n"
    "    echo 0 >$1/enable_sink\n"
    "    [ $1 = tpiu0 ] || cat /dev/$1 >\"$out/$1.bin\"\n"
    "}\n";

char *run_in_sysfs(const char *const *options, const char *script)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *text = g_strconcat(prelude, script, NULL);
    g_autoptr(Outcome) outcome = NULL;
    g_auto(GStrv) args = NULL;

    g_strv_builder_add_many(builder, "run", "--timeout=600", "--kernel",
                            test_kernel(), NULL);
    g_strv_builder_addv(builder, (const char **)options);
    g_strv_builder_add_many(builder, "--", "sh", "-ec", text, NULL);
    args = g_strv_builder_end(builder);
    outcome = finish(start_sightline((const char *const *)args), NULL);
    assert_status(outcome, 0);
    return g_steal_pointer(&outcome->out);
}

/* OpenCSD wants a core for a trace unit, and none for an STM. */
static const char *core_of_source(void)
{
    g_autofree char *source = NULL;

    g_assert_true(g_file_get_contents("source.ini", &source, NULL, NULL));
    return strstr(source, "type=STM") ? "" : "cpu=source\n";
}

char *list_packets(const char *file, bool from_tpiu)
{
    g_autofree char *trace = g_strdup_printf(
        "[trace_buffers]\nbuffers=buffer\n"
        "[buffer]\nname=sink\nfile=%s\nformat=%s\n"
        "[source_buffers]\nsource=sink\n"
        "[core_trace_sources]\n%s",
        file, from_tpiu ? "dstream_coresight" : "coresight", core_of_source());
    g_autoptr(Outcome) lister = NULL;

    put_file("trace.ini", trace);
    put_file("cpu.ini", "[device]\nname=cpu\nclass=core\ntype=ARM-AA64\n");
    put_file("snapshot.ini", "[snapshot]\nversion=1.0\n"
                             "[device_list]\na=cpu.ini\nb=source.ini\n"
                             "[trace]\nmetadata=trace.ini\n");
    lister =
        finish(start_program(ARGS(TRC_PKT_LISTER, "-ss_dir", ".", "-logstdout",
                                  from_tpiu ? "-tpiu" : NULL)),
               NULL);
    assert_status(lister, 0);
    g_assert_null(strstr(lister->out, "BAD_"));
    g_assert_null(strstr(lister->out, "RESERVED"));
    g_assert_null(strstr(lister->out, "OCSD_ERR"));
    return g_steal_pointer(&lister->out);
}

void assert_devices(const char *const *options, const char *names)
{
    g_autofree char *out = run_in_sysfs(
        options,
        "echo *\n"
        "cat /sys/kernel/debug/devices_deferred\n"
        "dmesg --level=warn+ |\n"
        "    grep -Ei 'coresight|amba|armhc|etm|ete[0-9]|trbe|acpi' || :\n");

    g_assert_cmpstr(g_strchomp(out), ==, names);
}
