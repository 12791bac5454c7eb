/*
 * The reference plugin: records what an Arm guest really executes
 *
 *   -plugin libreference.so,dir=DIR[,levels=MASK][,wait=on]
 *
 * MASK has a bit for each exception level to record. With wait=on, nothing is
 * instrumented until Linux's perf is about to start its events.
 *
 * It knows the architecture and QEMU's plugin interface, and nothing of the
 * trace unit. That interface shows instructions start, never retire, and does
 * not show exceptions. So a block's fate is settled on entering the next one:
 * the PC says where execution went on or, at a vector, ELR does.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <qemu-plugin.h>
#include <stdio.h>
#include <string.h>

#include "decoder/verify/record.h"

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

#define BUFFER_WORDS 16384
#define CACHE_LINE 128
#define VECTOR_SIZE 0x80
#define VECTOR_TABLE_SIZE 0x800

#define PSTATE_SP 0x1
#define PSTATE_AARCH32 0x10
#define PSTATE_T 0x20
#define PSTATE_DAIF 0x3c0
#define HCR_TGE (1ull << 27)
#define HCR_E2H (1ull << 34)

/* From Linux's ABI. */
#define PID_LIMIT (1 << 22)
#define NR_IOCTL 29
#define NR_EXECVE 221
#define NR_PERF_EVENT_OPEN 241
#define NR_EXECVEAT 281
#define NR32_EXECVE 11
#define NR32_EXECVEAT 387
#define PERF_IOC_ENABLE 0x2400

/* Those of an exception level are at the base's index plus the level. */
typedef enum Register {
    REG_PC,
    REG_PSTATE,
    REG_X1,
    REG_X7,
    REG_X8,
    REG_HCR,
    REG_CONTEXTIDR_EL1,
    REG_CONTEXTIDR_EL2,
    REG_VBAR = REG_CONTEXTIDR_EL2,
    REG_ELR = REG_VBAR + 3,
    REG_SPSR = REG_ELR + 3,
    REG_ESR = REG_SPSR + 3,
    N_REGISTERS = REG_ESR + 4,
} Register;

static const char *const register_names[N_REGISTERS] = {
    "pc",
    "cpsr",
    "x1",
    "x7",
    "x8",
    "HCR_EL2",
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

typedef struct Block {
    /* Each is set once, after its half of REF, and read without a lock. */
    struct Block *next[2];
    bool direct;       /* its own address decides where it can go on */
    bool maybe_vector; /* it lies where a vector could */
    bool sets_context;
    uint8_t last_size;
    uint32_t last; /* the last instruction, if it is A64 */
    uint32_t index;
    RefBlock ref;
} Block;

typedef struct Cpu {
    Block *block; /* under way at PC; NULL after an exception */
    uint64_t pc;
    uint64_t *reached_last; /* set by BLOCK's last instruction as it starts */
    uint32_t choices, n_choices;

    unsigned index;
    unsigned el; /* as last seen */
    RefContext context;
    struct qemu_plugin_register *registers[N_REGISTERS];
    GByteArray *value;
    FILE *file;
    size_t n_words;
    uint32_t words[BUFFER_WORDS];
} Cpu;

typedef struct Task {
    uint32_t exec_return; /* where its execve() returns if it fails, or 0 */
    uint16_t execs;
} Task;

static qemu_plugin_id_t plugin_id;
static char *directory;
static unsigned levels = 0xf;
static Cpu **cpus;
static unsigned n_cpus;
static struct qemu_plugin_scoreboard *scoreboard;
static Task tasks[PID_LIMIT]; /* a task runs on one CPU at a time */
static int context_order;
static int write_error;

static GMutex lock; /* for these two, and to set Block.next */
static GPtrArray *blocks;
static GByteArray *code;

/* A register that the CPU lacks reads as zero. */
static uint64_t read_register(Cpu *cpu, Register name)
{
    uint64_t value = 0;

    if (cpu->registers[name]) {
        cpu->value->len = 0;
        if (qemu_plugin_read_register(cpu->registers[name], cpu->value) == 8) {
            memcpy(&value, cpu->value->data, 8);
        } else {
            memcpy(&value, cpu->value->data, 4);
        }
    }
    return GUINT64_FROM_LE(value);
}

static unsigned pstate_el(uint64_t pstate)
{
    if (pstate & PSTATE_AARCH32) {
        return (pstate & 0xf) != 0;
    }
    return pstate >> 2 & 3;
}

/* Writing the path */

static void write_out(FILE *file, const void *data, size_t size)
{
    if (size && fwrite(data, size, 1, file) != 1) {
        write_error = errno;
    }
}

static void put_word(Cpu *cpu, uint32_t word)
{
    cpu->words[cpu->n_words++] = word;
    if (cpu->n_words == BUFFER_WORDS) {
        write_out(cpu->file, cpu->words, sizeof(cpu->words));
        cpu->n_words = 0;
    }
}

static void put_data(Cpu *cpu, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i += 4) {
        uint32_t word;

        memcpy(&word, (const char *)data + i, 4);
        put_word(cpu, word);
    }
}

static void flush_choices(Cpu *cpu)
{
    if (cpu->n_choices) {
        put_word(cpu, REF_CHOICES | 1u << cpu->n_choices | cpu->choices);
        cpu->choices = cpu->n_choices = 0;
    }
}

static void put_tag(Cpu *cpu, RefTag tag, uint32_t value)
{
    flush_choices(cpu);
    put_word(cpu, tag << REF_TAG_SHIFT | value);
}

static void begin_block(Cpu *cpu, Block *block, uint64_t pc)
{
    cpu->block = block;
    cpu->pc = pc;
    *cpu->reached_last = 0;
}

static void choose(Cpu *cpu, unsigned choice, Block *block)
{
    begin_block(cpu, block, cpu->pc + cpu->block->ref.delta[choice]);
    cpu->choices |= choice << cpu->n_choices;
    if (++cpu->n_choices == REF_MAX_CHOICES) {
        flush_choices(cpu);
    }
}

static Block *successor(Block *from, unsigned choice)
{
    return __atomic_load_n(&from->next[choice], __ATOMIC_ACQUIRE);
}

/* Which of FROM's choices leads to TO, taking a free one if need be; or -1. */
static int find_choice(Block *from, Block *to, int64_t delta)
{
    for (int i = 0; i < 2; i++) {
        if (!successor(from, i)) {
            g_mutex_lock(&lock);
            if (!from->next[i]) {
                from->ref.next[i] = to->index;
                from->ref.delta[i] = delta;
                __atomic_store_n(&from->next[i], to, __ATOMIC_RELEASE);
            }
            g_mutex_unlock(&lock);
        }
        if (from->next[i] == to && from->ref.delta[i] == delta) {
            return i;
        }
    }
    return -1;
}

/* Following execution */

static Task *context_task(const RefContext *context)
{
    return &tasks[ref_context_tid(context) % PID_LIMIT];
}

/* The CPU is at PC and level EL, and its context may have changed. */
static void update_context(Cpu *cpu, unsigned el, uint64_t pc)
{
    uint64_t hcr = read_register(cpu, REG_HCR);
    RefContext context = {
        .contextidr_el1 = read_register(cpu, REG_CONTEXTIDR_EL1),
        .contextidr_el2 = read_register(cpu, REG_CONTEXTIDR_EL2),
        .order = g_atomic_int_add(&context_order, 1),
        .el = el,
        .hcr = (hcr & HCR_E2H ? REF_E2H : 0) | (hcr & HCR_TGE ? REF_TGE : 0),
    };
    Task *task = context_task(&context);

    if (el == 0 && task->exec_return) {
        task->execs += task->exec_return != (uint32_t)pc;
        task->exec_return = 0;
    }
    context.execs = task->execs;
    cpu->context = context;
    cpu->el = el;
    put_tag(cpu, REF_CONTEXT, 0);
    put_data(cpu, &context, sizeof(context));
}

static void note_system_call(Cpu *cpu, uint32_t esr, uint64_t elr)
{
    bool is_exec = false;

    if (ESR_EC(esr) == EC_SVC64) {
        uint32_t number = read_register(cpu, REG_X8);

        is_exec = number == NR_EXECVE || number == NR_EXECVEAT;
    } else if (ESR_EC(esr) == EC_SVC32) {
        uint32_t number = read_register(cpu, REG_X7);

        is_exec = number == NR32_EXECVE || number == NR32_EXECVEAT;
    }
    if (is_exec) {
        context_task(&cpu->context)->exec_return = elr;
    }
}

/*
 * Settle the block under way, given that PC comes next. FAULTED: the
 * instruction at PC caused an exception. Returns whether all of it retired.
 *
 * QEMU also leaves a block with no exception, to run an instruction again
 * (MMIO, atomics, memory copy and set). Then PC is that one or the next.
 */
static bool end_block(Cpu *cpu, uint64_t pc, bool faulted)
{
    const Block *block = cpu->block;
    uint64_t retired = pc - cpu->pc;

    if (!block) {
        return false;
    }
    if (*cpu->reached_last) {
        bool may_loop = block->ref.branches || block->ref.isa != REF_A64;

        if (retired != (uint64_t)block->ref.size - block->last_size ||
            (may_loop && !faulted)) {
            return true;
        }
    }
    put_tag(cpu, REF_CUT, retired < block->ref.size ? retired : 0);
    return false;
}

/* Whether the CPU came to PC, at level EL, by taking an exception. */
static bool took_exception(Cpu *cpu, uint64_t pc, unsigned el, Register pstate)
{
    const uint64_t entry_state = PSTATE_DAIF | PSTATE_SP;
    const Block *block = cpu->block;

    if (!el || pc % VECTOR_SIZE ||
        pc - read_register(cpu, REG_VBAR + el) >= VECTOR_TABLE_SIZE ||
        (read_register(cpu, pstate) & (entry_state | PSTATE_AARCH32)) !=
            entry_state) {
        return false;
    }
    /* A hypervisor injects an exception by returning to the vector. */
    if (cpu->el > el) {
        return read_register(cpu, REG_ELR + cpu->el) != pc;
    }
    /* A handler may run on into the next vector, or branch to it. */
    if (block && block->direct && cpu->el == el && *cpu->reached_last) {
        uint64_t last = cpu->pc + block->ref.size - 4;

        return pc != last + 4 && pc != last + a64_branch_offset(block->last);
    }
    return true;
}

/* The CPU is at the vector PC of level EL. */
static void record_exception(Cpu *cpu, uint64_t pc, unsigned el)
{
    RefVector vector = pc / VECTOR_SIZE % 4;
    uint64_t elr = read_register(cpu, REG_ELR + el);
    uint32_t esr = vector ? 0 : read_register(cpu, REG_ESR + el);
    unsigned from = pstate_el(read_register(cpu, REG_SPSR + el));
    unsigned class = ESR_EC(esr) & ~1;

    /* It may have come before the first instruction of another's handler. */
    if (from < el && took_exception(cpu, elr, from, REG_SPSR + el)) {
        record_exception(cpu, elr, from);
    }
    if (cpu->block || levels & 1 << from) {
        end_block(cpu, elr,
                  !vector && class != EC_STEP && class != EC_INSN_ABORT);
        if (cpu->el != from || !cpu->block || cpu->block->sets_context) {
            update_context(cpu, from, elr);
        }
        put_tag(cpu, REF_EXCEPTION, vector);
        put_word(cpu, esr);
        put_data(cpu, &elr, sizeof(elr));
        if (from == 0) {
            note_system_call(cpu, esr, elr);
        }
    }
    cpu->block = NULL;
    cpu->el = el;
}

static G_GNUC_NO_INLINE void enter_block_slowly(Cpu *cpu, Block *block)
{
    uint64_t pc = read_register(cpu, REG_PC);
    unsigned el = block->ref.el;
    Block *from;
    int choice = -1;
    bool retired;

    if (!cpu->reached_last) {
        /* Only now: the scoreboard moves while CPUs are being created. */
        cpu->reached_last = qemu_plugin_scoreboard_find(scoreboard, cpu->index);
    }
    if (block->maybe_vector && took_exception(cpu, pc, el, REG_PSTATE)) {
        record_exception(cpu, pc, el);
    }
    from = cpu->block;
    retired = end_block(cpu, pc, false);
    if (!(levels & 1 << el)) {
        cpu->block = NULL;
        cpu->el = el;
        return;
    }

    if (!from || from->sets_context || cpu->el != el) {
        update_context(cpu, el, pc);
    } else if (retired) {
        choice = find_choice(from, block, pc - cpu->pc);
    }
    if (choice >= 0) {
        choose(cpu, choice, block);
        return;
    }
    if (pc == block->ref.pc) {
        put_tag(cpu, REF_BLOCK, block->index);
    } else {
        put_tag(cpu, REF_BLOCK_AT, block->index);
        put_data(cpu, &pc, sizeof(pc));
    }
    begin_block(cpu, block, pc);
}

/*
 * QEMU runs one translation at every address that its page is mapped at, so
 * the PC must be read, unless a direct branch has come this way before.
 */
static void enter_block(unsigned cpu_index, void *opaque)
{
    Cpu *cpu = cpus[cpu_index];
    Block *from = cpu->block, *block = opaque;

    if (from && from->direct && *cpu->reached_last && !block->maybe_vector) {
        unsigned choice = successor(from, 0) != block;

        if (successor(from, choice) == block) {
            choose(cpu, choice, block);
            return;
        }
    }
    enter_block_slowly(cpu, block);
}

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
    /* MSR CONTEXTIDR_EL1, _EL2 or _EL12 */
    block->sets_context = (last & 0xfff8ffe0) == 0xd518d020;
    block->direct = !indirect && !block->sets_context;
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

    qemu_plugin_register_vcpu_tb_exec_cb(tb, enter_block, QEMU_PLUGIN_CB_R_REGS,
                                         block);
    qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(
        last_insn(tb), QEMU_PLUGIN_INLINE_STORE_U64,
        qemu_plugin_scoreboard_u64(scoreboard), 1);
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
        Cpu *cpu = cpus[i];

        if (!cpu) {
            return;
        }
        if (cpu->block && !*cpu->reached_last) {
            put_tag(cpu, REF_CUT, 0);
        }
        flush_choices(cpu);
        write_out(cpu->file, cpu->words, cpu->n_words * 4);
        if (fflush(cpu->file)) {
            write_error = errno;
        }
    }
    if (write_error) {
        fprintf(stderr, "cannot write to %s: %s\n", directory,
                g_strerror(write_error));
        return;
    }

    file = create_file("blocks");
    g_mutex_lock(&lock);
    header.n_blocks = blocks->len;
    write_out(file, &header, sizeof(header));
    for (unsigned i = 0; i < blocks->len; i++) {
        write_out(file, &((Block *)blocks->pdata[i])->ref, sizeof(RefBlock));
    }
    write_out(file, code->data, code->len);
    g_mutex_unlock(&lock);
    fclose(file);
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
