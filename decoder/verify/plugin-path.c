/*
 * The reference plugin: follow each CPU from block to block
 *
 * QEMU's plugin interface shows instructions start, never retire, and does not
 * show exceptions. So a block's fate is settled on entering the next one: the
 * PC says where execution went on or, at a vector, ELR does.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>

#include "decoder/verify/plugin.h"

#define VECTOR_TABLE_SIZE 0x800

typedef struct Task {
    uint32_t exec_return; /* where its execve() returns if it fails, or 0 */
    uint16_t execs;
} Task;

static Task tasks[PID_LIMIT]; /* a task runs on one CPU at a time */
static int context_order;

uint64_t read_register(Cpu *cpu, Register name)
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

/* Writing the path */

static void put_word(Cpu *cpu, uint32_t word)
{
    cpu->words[cpu->n_words++] = word;
    if (cpu->n_words == BUFFER_WORDS) {
        fwrite(cpu->words, 4, cpu->n_words, cpu->file);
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

static void put_exception(Cpu *cpu, RefVector vector, uint32_t esr,
                          uint64_t elr)
{
    put_tag(cpu, REF_EXCEPTION, vector);
    put_word(cpu, esr);
    put_data(cpu, &elr, sizeof(elr));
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
    /* Protected KVM has a stage 2 for its host as well, with VMID 0. */
    bool in_guest = el < 2 && hcr & HCR_VM &&
                    read_register(cpu, REG_VTTBR) >> VTTBR_VMID_SHIFT;
    RefContext context = {
        .contextidr_el1 = read_register(cpu, REG_CONTEXTIDR_EL1),
        .contextidr_el2 = read_register(cpu, REG_CONTEXTIDR_EL2),
        .order = g_atomic_int_add(&context_order, 1),
        .el = el,
        .flags = (hcr & HCR_E2H ? REF_E2H : 0) | (in_guest ? REF_IN_GUEST : 0) |
                 (read_register(cpu, REG_CNTVOFF) ? REF_TIME_OFFSET : 0),
    };
    Task *task = context_task(&context);

    if (el == 0 && !in_guest && task->exec_return) {
        task->execs += task->exec_return != (uint32_t)pc;
        task->exec_return = 0;
    }
    context.execs = task->execs;
    cpu->context = context;
    cpu->all_flags |= context.flags;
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

/* Read now, since the next exception may overwrite ELR before any block runs */
void note_exception_return(unsigned cpu_index, void *opaque)
{
    Cpu *cpu = cpus[cpu_index];

    cpu->returned_to = cpu->el ? read_register(cpu, REG_ELR + cpu->el) : 0;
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
    if (block && block->returns && *cpu->reached_last) {
        return cpu->returned_to != pc;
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
    uint64_t spsr = read_register(cpu, REG_SPSR + el);
    unsigned from = pstate_el(spsr);
    bool from_t32 = spsr & PSTATE_AARCH32 && spsr & PSTATE_T;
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
        /* Trace has no way to show the low bits of a misaligned address. */
        put_exception(cpu, vector, esr, from_t32 ? elr : elr & ~3ULL);
        if (from == 0 && !(cpu->context.flags & REF_IN_GUEST)) {
            note_system_call(cpu, esr, elr);
        }
    }
    cpu->block = NULL;
    cpu->el = el;
}

/* A call that QEMU serves itself returns, unless it resets the CPU. */
static void check_for_reset(Cpu *cpu, uint64_t pc)
{
    const Block *block = cpu->block;

    if (block && block->calls_firmware && *cpu->reached_last &&
        pc != cpu->pc + block->ref.size) {
        put_exception(cpu, REF_RESET, 0, cpu->pc + block->ref.size);
        cpu->block = NULL;
    }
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
    check_for_reset(cpu, pc);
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
void enter_block(unsigned cpu_index, void *opaque)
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

bool finish_path(Cpu *cpu)
{
    if (cpu->block && !*cpu->reached_last) {
        put_tag(cpu, REF_CUT, 0);
    }
    flush_choices(cpu);
    fwrite(cpu->words, 4, cpu->n_words, cpu->file);
    return !fflush(cpu->file) && !ferror(cpu->file);
}
