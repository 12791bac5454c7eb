/*
 * The formats branches and instructions: a line for each sample
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <capstone.h>

#include "decoder/output/labels.h"
#include "decoder/sample/sampler.h"

#define FLAGS_WIDTH 16
#define N_FLAGS (2 * SL_BRANCH_TRACE_END)
#define DISASSEMBLY_WIDTH 40

typedef struct Lines {
    Text *out;
    Prefix prefix;
    Labels *labels;
    char flags[N_FLAGS][FLAGS_WIDTH + 1];

    SlIsa isa; /* of the instruction that is being labelled */
    csh disassemblers[SL_ISA_OTHER];
} Lines;

/* The names that perf script uses. */
static const char *branch_name(unsigned flags)
{
    bool call = flags & SL_BRANCH_CALL;

    if (flags & SL_BRANCH_SYSCALL) {
        return call ? "syscall" : "sysret";
    }
    if (flags & SL_BRANCH_INTERRUPT) {
        return flags & SL_BRANCH_ASYNC ? "hw int" : call ? "int" : "iret";
    }
    if (flags & (SL_BRANCH_CALL | SL_BRANCH_RETURN)) {
        return call ? "call" : "return";
    }
    return flags & SL_BRANCH_CONDITIONAL ? "jcc"
           : flags == SL_BRANCH          ? "jmp"
                                         : "";
}

static void write_branch(void *opaque, const SlSample *sample)
{
    Lines *lines = opaque;
    const SlSpace *space = sample->thread->space;
    unsigned flags = sample->flags;
    char *name = lines->flags[flags];
    Text *out = lines->out;

    if (!name[0]) {
        g_snprintf(name, FLAGS_WIDTH + 1, "%s%-*s",
                   flags & SL_BRANCH_TRACE_BEGIN ? "tr strt "
                   : flags & SL_BRANCH_TRACE_END ? "tr end  "
                                                 : "",
                   FLAGS_WIDTH, branch_name(flags));
    }
    prefix_write(&lines->prefix, out, sample->thread, sample->cpu,
                 sample->time);
    text_write(out, name, FLAGS_WIDTH);
    labels_write(lines->labels, out, space, sample->ip);
    text_puts(out, " => ");
    labels_write(lines->labels, out, space, sample->target);
    text_puts(out, "\n");
}

void format_branches(Report *report)
{
    g_autoptr(Labels) labels = labels_new(label_address, NULL);
    g_autofree Lines *lines = g_new0(Lines, 1);

    lines->out = &report->out;
    lines->labels = labels;
    prefix_init(&lines->prefix, report);
    sampler_run(&report->pass, report->recording, &report->options->samples,
                write_branch, NULL, lines);
}

/* Capstone does not know every extension; the opcode is there regardless. */
static void label_instruction(void *opaque, GString *text, const SlSpace *space,
                              uint64_t address)
{
    const Lines *lines = opaque;
    size_t size;
    const uint8_t *code = sl_space_code(space, address, &size);
    g_autofree char *assembly = NULL;
    cs_insn *insn;

    g_string_append_printf(text, "%16" G_GINT64_MODIFIER "x  ", address);
    if (size < 4 || lines->isa == SL_ISA_OTHER) {
        g_string_append(text, "????????");
    } else if (lines->isa != SL_ISA_T32) {
        g_string_append_printf(text, "%08x", load32(code));
    } else if (sl_insn_size(SL_ISA_T32, load16(code)) == 4) {
        g_string_append_printf(text, "%04x%04x", load16(code),
                               load16(code + 2));
    } else {
        g_string_append_printf(text, "%04x    ", load16(code));
    }
    if (code && lines->isa != SL_ISA_OTHER &&
        cs_disasm(lines->disassemblers[lines->isa], code, MIN(size, 4), address,
                  1, &insn)) {
        assembly = g_strdup_printf("%-7s %s", insn->mnemonic, insn->op_str);
        cs_free(insn, 1);
    }
    g_string_append_printf(text, "  %-*s ", DISASSEMBLY_WIDTH,
                           assembly ? assembly : ".inst");
    append_location(text, space, address);
}

static void write_instruction(void *opaque, const SlSample *sample)
{
    Lines *lines = opaque;
    Text *out = lines->out;

    lines->isa = sample->isa;
    prefix_write(&lines->prefix, out, sample->thread, sample->cpu,
                 sample->time);
    labels_write(lines->labels, out, sample->thread->space, sample->ip);
    for (size_t i = 0; i < sample->depth; i++) {
        char *p = mempcpy(text_reserve(out, 40), " 0x", 3);

        p = mempcpy(put_hex(p, sample->stack[i].from, 0, 0), "/0x", 3);
        text_commit(out, put_hex(p, sample->stack[i].to, 0, 0));
    }
    text_puts(out, "\n");
}

void format_instructions(Report *report)
{
    g_autofree Lines *lines = g_new0(Lines, 1);
    g_autoptr(Labels) labels = labels_new(label_instruction, lines);
    csh *handles = lines->disassemblers;

    lines->out = &report->out;
    lines->labels = labels;
    prefix_init(&lines->prefix, report);
    cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &handles[SL_ISA_A64]);
    cs_open(CS_ARCH_ARM, CS_MODE_ARM | CS_MODE_V8, &handles[SL_ISA_A32]);
    cs_open(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_V8, &handles[SL_ISA_T32]);
    sampler_run(&report->pass, report->recording, &report->options->samples,
                NULL, write_instruction, lines);
    for (size_t i = 0; i < SL_ISA_OTHER; i++) {
        cs_close(&handles[i]);
    }
}
