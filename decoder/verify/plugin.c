/*
 * The reference plugin: records what an Arm guest really executes
 *
 *   -plugin libreference.so,dir=DIR[,levels=MASK][,wait=on]
 *
 * MASK has a bit for each exception level to record. With wait=on, nothing is
 * instrumented until Linux's perf is about to start its events.
 *
 * It knows the architecture and QEMU's plugin interface, and nothing of the
 * trace unit. This file instruments blocks; plugin-path.c follows them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <string.h>

#include "decoder/verify/plugin.h"

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

#define CACHE_LINE 128

static const char *const register_names[N_REGISTERS] = {
    "pc",
    "cpsr",
    "x1",
    "x7",
    "x8",
    "HCR_EL2",
    "VTTBR_EL2",
    "CNTVOFF_EL2",
    "CONTEXTIDR_EL1",
    "CONTEXTIDR_EL2",
    "VBAR",
    "VBAR_EL2",
    "VBAR_EL3",
    "ELR_EL1",
    "ELR_EL2",
    "ELR_EL3",
    "SPSR_EL1",
    "SPSR_EL2",
    "SPSR_EL3",
    "ESR_EL1",
    "ESR_EL2",
    "ESR_EL3",
};

unsigned levels = 0xf;
Cpu **cpus;
struct qemu_plugin_scoreboard *scoreboard;
GMutex lock;

static qemu_plugin_id_t plugin_id;
static char *directory;
static unsigned n_cpus;
static GPtrArray *blocks;
static GByteArray *code;

/* Translation */

static struct qemu_plugin_insn *last_insn(struct qemu_plugin_tb *tb)
{
    return qemu_plugin_tb_get_insn(tb, qemu_plugin_tb_n_insns(tb) - 1);
}

static uint32_t insn_opcode(struct qemu_plugin_insn *insn)
{
    uint32_t opcode = 0;

    qemu_plugin_insn_data(insn, &opcode, sizeof(opcode));
    return GUINT32_FROM_LE(opcode);
}

/* Branches and writes to system registers are always last in a block. */
static void classify_a64(Block *block, uint32_t last)
{
    bool indirect = (last & 0xfe000000) == 0xd6000000;

    block->last = last;
    block->ref.branches = indirect || a64_branch_offset(last) != 4;
    /* MSR CONTEXTIDR_EL1, _EL2 or _EL12, or MSR CNTVOFF_EL2 */
    block->sets_context =
        (last & 0xfff8ffe0) == 0xd518d020 || (last & 0xffffffe0) == 0xd51ce060;
    block->returns = (last & 0xfffff000) == 0xd69f0000;
    block->calls_firmware = (last & 0xffe0001e) == 0xd4000002;
    block->direct = !indirect && !block->sets_context && !block->calls_firmware;
}

/* B, BL, CBZ and CBNZ. Many other instructions can write the PC. */
static bool is_direct_aarch32(const Block *block, uint32_t last)
{
    uint16_t first = last, second = last >> 16;

    if (block->ref.isa == REF_A32) {
        return (last & 0x0e000000) == 0x0a000000 && last >> 28 != 0xf;
    }
    if (block->last_size == 2) {
        return (first >= 0xd000 && first < 0xde00) ||
               (first & 0xf800) == 0xe000 || (first & 0xf500) == 0xb100;
    }
    return (first & 0xf800) == 0xf000 &&
           ((second & 0x9000) == 0x9000 ||
            ((second & 0xd000) == 0x8000 && (first & 0x380) != 0x380));
}

static void add_block(Block *block, struct qemu_plugin_tb *tb)
{
    g_mutex_lock(&lock);
    block->index = blocks->len;
    block->ref.code = code->len;
    g_ptr_array_add(blocks, block);
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(tb); i++) {
        uint8_t bytes[4];

        block->last_size = qemu_plugin_insn_data(qemu_plugin_tb_get_insn(tb, i),
                                                 bytes, sizeof(bytes));
        block->ref.size += block->last_size;
        g_byte_array_append(code, bytes, block->last_size);
    }
    g_mutex_unlock(&lock);
}

static void translate(qemu_plugin_id_t id, struct qemu_plugin_tb *tb)
{
    static __thread GByteArray *value;
    uint64_t pc = qemu_plugin_tb_vaddr(tb);
    uint32_t pstate;
    unsigned el;
    bool maybe_vector;
    Block *block;

    /* The CPU is about to run the block, and the handle suits every CPU. */
    value = g_byte_array_set_size(value ?: g_byte_array_new(), 0);
    qemu_plugin_read_register(cpus[0]->registers[REG_PSTATE], value);
    pstate = value->data[0];
    el = pstate_el(pstate);
    maybe_vector = el && pc % VECTOR_SIZE == 0;
    if (!maybe_vector && !(levels & 1 << el)) {
        return;
    }

    block = g_new0(Block, 1);
    block->maybe_vector = maybe_vector;
    block->ref.pc = pc;
    block->ref.el = el;
    if (pstate & PSTATE_AARCH32) {
        block->ref.isa = pstate & PSTATE_T ? REF_T32 : REF_A32;
    } else {
        classify_a64(block, insn_opcode(last_insn(tb)));
    }
    add_block(block, tb);
    if (block->ref.isa != REF_A64) {
        block->direct = is_direct_aarch32(block, insn_opcode(last_insn(tb)));
    }

    qemu_plugin_register_vcpu_tb_exec_cb(tb, enter_block, QEMU_PLUGIN_CB_R_REGS,
                                         block);
    qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(
        last_insn(tb), QEMU_PLUGIN_INLINE_STORE_U64,
        qemu_plugin_scoreboard_u64(scoreboard), 1);
    if (block->returns) {
        qemu_plugin_register_vcpu_insn_exec_cb(
            last_insn(tb), note_exception_return, QEMU_PLUGIN_CB_R_REGS, NULL);
    }
}

/* Starting and finishing */

static FILE *create_file(const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    FILE *file = fopen(path, "we");

    if (!file) {
        fprintf(stderr, "cannot create %s: %s\n", path, g_strerror(errno));
        exit(EXIT_FAILURE);
    }
    return file;
}

/* The table of blocks is the sign that the record is whole. */
static void finish(qemu_plugin_id_t id, void *opaque)
{
    RefHeader header = { REF_MAGIC, n_cpus, 0, levels };
    FILE *file;

    for (unsigned i = 0; i < n_cpus; i++) {
        if (!cpus[i]) {
            return; /* QEMU gave up before it ran */
        }
        if (!finish_path(cpus[i])) {
            fprintf(stderr, "cannot write to %s: %s\n", directory,
                    g_strerror(errno));
            return;
        }
        header.flags |= cpus[i]->all_flags;
    }

    file = create_file("blocks");
    g_mutex_lock(&lock);
    header.n_blocks = blocks->len;
    fwrite(&header, sizeof(header), 1, file);
    for (unsigned i = 0; i < blocks->len; i++) {
        fwrite(&((Block *)blocks->pdata[i])->ref, sizeof(RefBlock), 1, file);
    }
    fwrite(code->data, code->len, 1, file);
    g_mutex_unlock(&lock);
    if (ferror(file) | fclose(file)) {
        g_autofree char *path = g_build_filename(directory, "blocks", NULL);

        fprintf(stderr, "cannot write %s: %s\n", path, g_strerror(errno));
        remove(path);
    }
}

static void start_recording(qemu_plugin_id_t id)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
    qemu_plugin_register_atexit_cb(id, finish, NULL);
}

/* perf opens its events, then enables them or has execve() do so. */
static void watch_system_call(unsigned cpu_index, void *opaque)
{
    static int opened;
    Cpu *cpu = cpus[cpu_index];
    uint64_t number = read_register(cpu, REG_X8);

    if (number == NR_PERF_EVENT_OPEN) {
        g_atomic_int_set(&opened, true);
    } else if (g_atomic_int_get(&opened) &&
               (number == NR_EXECVE ||
                (number == NR_IOCTL &&
                 read_register(cpu, REG_X1) == PERF_IOC_ENABLE))) {
        /* This drops all translations, before the CPU enters the kernel. */
        qemu_plugin_reset(plugin_id, start_recording);
    }
}

static void translate_while_waiting(qemu_plugin_id_t id,
                                    struct qemu_plugin_tb *tb)
{
    const uint32_t svc = 0xd4000001;

    if (insn_opcode(last_insn(tb)) == svc) {
        qemu_plugin_register_vcpu_insn_exec_cb(last_insn(tb), watch_system_call,
                                               QEMU_PLUGIN_CB_R_REGS, NULL);
    }
}

static void add_cpu(qemu_plugin_id_t id, unsigned index)
{
    g_autoptr(GArray) list = qemu_plugin_get_registers();
    g_autofree char *name = g_strdup_printf("cpu%u", index);
    Cpu *cpu = g_new0(Cpu, 1);

    for (unsigned i = 0; i < list->len; i++) {
        const qemu_plugin_reg_descriptor *found =
            &g_array_index(list, qemu_plugin_reg_descriptor, i);

        for (unsigned r = 0; r < N_REGISTERS; r++) {
            if (g_str_equal(found->name, register_names[r])) {
                cpu->registers[r] = found->handle;
            }
        }
    }
    cpu->index = index;
    cpu->value = g_byte_array_sized_new(CACHE_LINE);
    cpu->file = create_file(name);
    cpus[index] = cpu;
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id,
                                           const qemu_info_t *info, int argc,
                                           char **argv)
{
    bool wait = false;

    for (int i = 0; i < argc; i++) {
        g_auto(GStrv) option = g_strsplit(argv[i], "=", 2);

        if (g_str_equal(option[0], "dir")) {
            directory = g_strdup(option[1]);
        } else if (g_str_equal(option[0], "levels")) {
            levels = g_ascii_strtoull(option[1], NULL, 0);
        } else if (!g_str_equal(option[0], "wait") ||
                   !qemu_plugin_bool_parse(option[0], option[1], &wait)) {
            fprintf(stderr, "unknown option %s\n", argv[i]);
            return -1;
        }
    }
    if (!directory || !info->system_emulation ||
        !g_str_equal(info->target_name, "aarch64")) {
        fprintf(stderr, "this plugin needs dir= and qemu-system-aarch64\n");
        return -1;
    }

    plugin_id = id;
    n_cpus = info->system.smp_vcpus;
    cpus = g_new0(Cpu *, info->system.max_vcpus);
    scoreboard = qemu_plugin_scoreboard_new(CACHE_LINE);
    blocks = g_ptr_array_new();
    code = g_byte_array_new();
    qemu_plugin_register_vcpu_init_cb(id, add_cpu);
    if (wait) {
        qemu_plugin_register_vcpu_tb_trans_cb(id, translate_while_waiting);
    } else {
        start_recording(id);
    }
    return 0;
}
