/*
 * A debugger with a trace probe, for programs that know nothing of trace.
 *
 * With the property probe=DIR, the unit traces every level from reset, as with
 * self-hosted trace disabled. DIR/cpuN.bin gets its bytes, and DIR/cpuN.ini the
 * registers that a decoder needs, as a device file of Arm's snapshot format.
 *
 * If the program writes one of the unit's registers, the debugger lets go. The
 * unit is reset, and the file starts again with the program's own trace.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "hw/coresight/trace-unit.h"
#include "system/cpus.h"
#include "system/runstate.h"
#include "system/system.h"

static char *file_name(TraceUnit *tu, const char *suffix)
{
    return g_strdup_printf("%s/cpu%d.%s", tu->probe.directory,
                           tu->cpu->cpu_index, suffix);
}

/* Better no run than one whose trace is silently short. */
static G_NORETURN void write_failed(TraceUnit *tu, const char *cause)
{
    error_report("cannot write trace to '%s': %s", tu->probe.directory, cause);
    _exit(EXIT_FAILURE);
}

void trace_probe_write(TraceUnit *tu, const uint8_t *data, size_t size)
{
    if (tu->probe.stream && fwrite(data, size, 1, tu->probe.stream) != 1) {
        write_failed(tu, strerror(errno));
    }
}

void trace_probe_describe(TraceUnit *tu)
{
    static const struct {
        const char *name;
        unsigned offset;
    } needed[] = {
        { "TRCCONFIGR", A_TRCCONFIGR }, { "TRCTRACEIDR", A_TRCTRACEIDR },
        { "TRCDEVARCH", A_TRCDEVARCH }, { "TRCAUTHSTATUS", A_TRCAUTHSTATUS },
        { "TRCIDR0", A_TRCIDR0 },       { "TRCIDR1", A_TRCIDR1 },
        { "TRCIDR2", A_TRCIDR2 },       { "TRCIDR8", A_TRCIDR8 },
    };
    g_autoptr(GString) text = NULL;
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;

    if (!tu->probe.stream) {
        return;
    }
    text = g_string_new(NULL);
    g_string_printf(text,
                    "[device]\nname=ETM_%d\nclass=trace_source\ntype=%s\n"
                    "owner=%s\n\n[regs]\n",
                    tu->cpu->cpu_index, tu->design.ete ? "ETE" : "ETM4",
                    tu->probe.in_control ? "probe" : "program");
    for (size_t i = 0; i < ARRAY_SIZE(needed); i++) {
        g_string_append_printf(text, "%s(0x%03X)=0x%08" PRIX64 "\n",
                               needed[i].name, needed[i].offset / 4,
                               trace_regs_read(tu, needed[i].offset));
    }
    path = file_name(tu, "ini");
    if (!g_file_set_contents_full(path, text->str, text->len,
                                  G_FILE_SET_CONTENTS_NONE, 0666, &error)) {
        write_failed(tu, error->message);
    }
}

void trace_probe_reset(TraceUnit *tu)
{
    if (!tu->probe.in_control) {
        return;
    }
    tu->regs[R_TRCOSLAR] = 0;
    tu->regs[R_TRCSYNCPR] = 12;
    tu->regs[R_TRCTRACEIDR] = 0x10 + tu->cpu->cpu_index % 0x60;
    tu->regs[R_TRCVICTLR] = R_TRCVICTLR_SSSTATUS_MASK | TRACE_EVENT_TRUE;
    tu->regs[R_TRCPRGCTLR] = R_TRCPRGCTLR_EN_MASK;
    trace_probe_describe(tu);
}

static void start_again(CPUState *cs, run_on_cpu_data data)
{
    TraceUnit *tu = data.host_ptr;
    FILE *stream = tu->probe.stream;

    trace_engine_reset(tu);
    tu->probe.owns_stream = false;
    if (stream &&
        (fseek(stream, 0, SEEK_SET) || ftruncate(fileno(stream), 0))) {
        write_failed(tu, strerror(errno));
    }
    trace_probe_describe(tu);
}

void trace_probe_release(TraceUnit *tu)
{
    if (!tu->probe.in_control) {
        return;
    }
    tu->probe.in_control = false;
    trace_regs_reset(tu);
    /* This block may yet write the log, so let it finish. */
    async_run_on_cpu(tu->cpu, start_again, RUN_ON_CPU_HOST_PTR(tu));
}

/* Semihosting exits from a vCPU's thread, while the others still run. */
static void trace_probe_exit(Notifier *notifier, void *data)
{
    TraceUnit *tu = container_of(notifier, TraceUnit, probe.exit);

    /* Another CPU may be waiting for this one to leave its guest code. */
    if (current_cpu && current_cpu->running) {
        cpu_exec_end(current_cpu);
    }
    if (runstate_is_running()) {
        pause_all_vcpus();
    }
    /* Halting the CPU is a P0 element, which implies its last instructions. */
    if (tu->probe.in_control && tu->engine.running) {
        trace_unit_exception(tu, ETM_EXCEPTION_DEBUG_HALT,
                             trace_cpu_pc(tu->cpu));
    }
    trace_unit_flush(tu);
    if (fflush(tu->probe.stream)) {
        write_failed(tu, strerror(errno));
    }
}

bool trace_probe_open(TraceUnit *tu, Error **errp)
{
    g_autofree char *path = NULL;

    if (!tu->probe.directory) {
        return true;
    }
    path = file_name(tu, "bin");
    tu->probe.stream = fopen(path, "wbe");
    if (!tu->probe.stream) {
        error_setg_file_open(errp, errno, path);
        return false;
    }
    tu->probe.in_control = true;
    tu->probe.owns_stream = true;
    tu->probe.exit.notify = trace_probe_exit;
    qemu_add_exit_notifier(&tu->probe.exit);
    return true;
}
