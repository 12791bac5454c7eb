/*
 * The counting reference: what a command under "perf stat" does in user mode
 *
 *   -plugin libreference-counts.so,out=FILE
 *
 * It knows the architecture, Linux's system calls and QEMU's plugin interface,
 * and nothing of the performance monitor. That interface shows instructions
 * start, never complete, so a block is accounted for on entering the next one:
 * if execution goes on at the instruction that started last, or an interrupt
 * would return there, that instruction has not completed.
 *
 * Processes are told apart by the PID register. The command begins with the
 * first new address space after perf has opened its events and called execve.
 * Those that were there before are outsiders, and all others are the command's.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <qemu-plugin.h>
#include <stdio.h>
#include <string.h>

#include "decoder/verify-counts/counts.h"

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

#define MSR_PR 0x4000
#define MAX_PID 0x4000

/* From Linux's ABI */
#define NR_EXECVE 11
#define NR_EXIT_GROUP 234
#define NR_PERF_EVENT_OPEN 319

typedef enum Register {
    REG_R0,
    REG_CR,
    REG_CTR,
    REG_MSR,
    REG_SRR0,
    REG_PID,
    N_REGISTERS
} Register;

static const char *const register_names[N_REGISTERS] = {
    "r0", "cr", "ctr", "msr", "srr0", "pid",
};

typedef enum Mode {
    MODE_UNKNOWN,
    MODE_KERNEL,
    MODE_USER,
} Mode;

/* QEMU translates the same code anew for each mode. */
typedef struct Block {
    uint64_t pc;
    int mode; /* a Mode, known once the block has been entered */
    uint32_t insns[];
} Block;

typedef struct Cpu {
    /* The index of the instruction that started last, stored inline */
    uint64_t started;
    /* The block that it is in, or NULL in the kernel */
    const Block *block;
    unsigned pid;
    bool in_command;
    bool has_spe;
    Counts counts;
    struct qemu_plugin_register *registers[N_REGISTERS];
    GByteArray *value;
} Cpu;

static char *file;
static struct qemu_plugin_scoreboard *cpus;

static struct {
    GMutex lock;
    bool events_open, executing, started;
    bool outsider[MAX_PID];
    /* perf's child, whose address space ends when the command's begins */
    unsigned launcher;
} processes;

static uint64_t read_register(Cpu *cpu, Register which)
{
    uint64_t value = 0;

    g_byte_array_set_size(cpu->value, 0);
    qemu_plugin_read_register(cpu->registers[which], cpu->value);
    for (unsigned i = 0; i < cpu->value->len; i++) {
        value = value << 8 | cpu->value->data[i];
    }
    return value;
}

static void enter_process(Cpu *cpu)
{
    cpu->pid = read_register(cpu, REG_PID) % MAX_PID;
    g_mutex_lock(&processes.lock);
    if (!processes.started) {
        if (processes.executing && !processes.outsider[cpu->pid]) {
            processes.started = true;
            processes.outsider[processes.launcher] = false;
        } else {
            processes.outsider[cpu->pid] = true;
        }
    }
    cpu->in_command = !processes.outsider[cpu->pid];
    g_mutex_unlock(&processes.lock);
}

/* The PID of an address space that ends is free for the command to reuse. */
static void outsider_calls(Cpu *cpu, uint32_t number)
{
    g_mutex_lock(&processes.lock);
    if (number == NR_PERF_EVENT_OPEN) {
        processes.events_open = true;
    } else if (number == NR_EXECVE && processes.events_open) {
        processes.executing = true;
        processes.launcher = cpu->pid;
    } else if (number == NR_EXECVE || number == NR_EXIT_GROUP) {
        processes.outsider[cpu->pid] = false;
    }
    g_mutex_unlock(&processes.lock);
}

static bool was_taken(Cpu *cpu, uint32_t insn, uint64_t pc, uint64_t next)
{
    uint64_t ctr;

    if (next != pc + 4) {
        return true;
    }
    /* The target may be the next instruction. */
    ctr = read_register(cpu, REG_CTR);
    return branch_was_taken(insn, read_register(cpu, REG_CR), ctr);
}

/* The CPU has left its block of user code, and will go on at @next. */
static void account(Cpu *cpu, uint64_t next)
{
    uint64_t pc = cpu->block->pc + 4 * cpu->started;
    uint32_t last = cpu->block->insns[cpu->started];
    bool completed = next != pc || insn_is_branch(last);

    for (uint64_t i = 0; i < cpu->started + completed; i++) {
        counts_add_instruction(&cpu->counts, cpu->block->insns[i],
                               cpu->has_spe);
    }
    if (!completed) {
        cpu->counts.of[COUNT_CALLS_AND_TRAPS] += insn_is_trap(last);
    } else if (insn_is_branch(last) && was_taken(cpu, last, pc, next)) {
        cpu->counts.of[COUNT_TAKEN_BRANCHES]++;
        cpu->counts.of[COUNT_TAKEN_RETURNS] += insn_is_return(last);
    }
}

static void on_block(unsigned index, void *data)
{
    Cpu *cpu = qemu_plugin_scoreboard_find(cpus, index);
    Block *block = data;
    Mode mode = g_atomic_int_get(&block->mode);

    if (mode == MODE_UNKNOWN) {
        mode = read_register(cpu, REG_MSR) & MSR_PR ? MODE_USER : MODE_KERNEL;
        g_atomic_int_set(&block->mode, mode);
    }
    if (!cpu->block) {
        if (mode == MODE_USER) {
            enter_process(cpu);
        }
    } else if (cpu->in_command) {
        account(cpu,
                mode == MODE_USER ? block->pc : read_register(cpu, REG_SRR0));
    } else if (cpu->block->insns[cpu->started] == INSN_SC) {
        outsider_calls(cpu, read_register(cpu, REG_R0));
    }
    cpu->block = mode == MODE_USER ? block : NULL;
}

static void on_translation(qemu_plugin_id_t id, struct qemu_plugin_tb *tb)
{
    size_t count = qemu_plugin_tb_n_insns(tb);
    Block *block = g_malloc0(sizeof(Block) + count * sizeof(uint32_t));

    block->pc = qemu_plugin_tb_vaddr(tb);
    for (size_t i = 0; i < count; i++) {
        struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(tb, i);
        uint32_t word = 0;

        qemu_plugin_insn_data(insn, &word, sizeof(word));
        block->insns[i] = GUINT32_FROM_BE(word);
        qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(
            insn, QEMU_PLUGIN_INLINE_STORE_U64,
            qemu_plugin_scoreboard_u64_in_struct(cpus, Cpu, started), i);
    }
    qemu_plugin_register_vcpu_tb_exec_cb(tb, on_block, QEMU_PLUGIN_CB_R_REGS,
                                         block);
}

static void on_cpu(qemu_plugin_id_t id, unsigned index)
{
    Cpu *cpu = qemu_plugin_scoreboard_find(cpus, index);
    g_autoptr(GArray) all = qemu_plugin_get_registers();

    cpu->value = g_byte_array_new();
    for (unsigned i = 0; i < all->len; i++) {
        const qemu_plugin_reg_descriptor *r =
            &g_array_index(all, qemu_plugin_reg_descriptor, i);

        for (Register which = 0; which < N_REGISTERS; which++) {
            /* A second "ctr", among the SPRs, is not kept up to date. */
            if (!cpu->registers[which] &&
                g_str_equal(r->name, register_names[which])) {
                cpu->registers[which] = r->handle;
            }
        }
        cpu->has_spe |= g_str_equal(r->name, "ev0h");
    }
}

static void on_quit(qemu_plugin_id_t id, void *data)
{
    g_autoptr(GError) error = NULL;
    Counts total = { 0 };

    for (int i = 0; i < qemu_plugin_num_vcpus(); i++) {
        const Cpu *cpu = qemu_plugin_scoreboard_find(cpus, i);

        for (Quantity q = 0; q < N_QUANTITIES; q++) {
            total.of[q] += cpu->counts.of[q];
        }
    }
    if (!g_file_set_contents(file, (char *)&total, sizeof(total), &error)) {
        fprintf(stderr, "reference-counts: %s\n", error->message);
    }
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id,
                                           const qemu_info_t *info, int argc,
                                           char **argv)
{
    if (argc != 1 || !g_str_has_prefix(argv[0], "out=") ||
        !g_str_has_prefix(info->target_name, "ppc")) {
        fprintf(stderr,
                "reference-counts: needs out=FILE and a PowerPC guest\n");
        return -1;
    }
    file = g_strdup(argv[0] + strlen("out="));
    cpus = qemu_plugin_scoreboard_new(sizeof(Cpu));
    qemu_plugin_register_vcpu_init_cb(id, on_cpu);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_atexit_cb(id, on_quit, NULL);
    return 0;
}
