/*
 * No guest can crash QEMU: two CPUs run seeded random programs that misuse
 * every trace register, on devices with a random design and random faults.
 * Sinks are aimed at RAM, ROM, registers and nothing. The code is in flash,
 * except for every fourth seed, where trace overwrites it as it runs.
 *
 * usage: unruly-test [FIRST-SEED COUNT [LEAST-ACCESSES]]
 *
 * Without arguments, the runs are deterministic. With them, odd seeds let the
 * CPUs run in parallel.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/bswap.h"
#include "tests/qtest/libqtest.h"

#define DEFAULT_SEEDS 8
#define STEPS 4000
/* How long a program may run that has been overwritten, and so may not end. */
#define WILD_MS 500

enum {
    VECTORS = 0x800,
    PROGRAMS = 0x1000,
    GICD = 0x08000000,
    GICR_SGI = 0x080b0000,
    COMPONENTS = 0x0b000000,
    STIMULUS = 0x0f000000,
    RAM = 0x41000000,
    UNMAPPED = 0x70000000,
    TIMER_INTID = 26,
};

#define PSCI_CPU_SUSPEND 0xc4000001
#define PSCI_CPU_OFF 0x84000002
#define PSCI_CPU_ON 0xc4000003
#define PSCI_AFFINITY_INFO 0xc4000004
#define PSCI_SYSTEM_OFF 0x84000008

#define SYSREG(op0, op1, crn, crm, op2)                                        \
    ((op0) << 19 | (op1) << 16 | (crn) << 12 | (crm) << 8 | (op2) << 5)
#define TRBE(op2) SYSREG(3, 0, 9, 11, op2)
#define OSLAR_EL1 SYSREG(2, 0, 1, 0, 4)
#define TRFCR_EL2 SYSREG(3, 4, 1, 2, 1)
#define MDCR_EL2 SYSREG(3, 4, 1, 1, 1)
#define CONTEXTIDR_EL1 SYSREG(3, 0, 13, 0, 1)
#define VBAR_EL2 SYSREG(3, 4, 12, 0, 0)
#define ELR_EL2 SYSREG(3, 4, 4, 0, 1)
#define CNTHP_CTL_EL2 SYSREG(3, 4, 14, 2, 1)

#define MSR(reg) (0xd5000000 | (reg))
#define MRS(reg) (0xd5200000 | (reg))
#define ADR(x, distance) (0x10000000 | (distance) << 5 | (x))
#define B(distance) (0x14000000 | (distance))
#define CBNZ_X2(distance) (0xb5000002 | ((distance)&0x7ffff) << 5)
#define CBZ_X0(distance) (0xb4000000 | ((distance)&0x7ffff) << 5)
#define ADD_X0_4 0x91001000
#define DECREMENT_X2 0xd1000442
#define BLR_X3 0xd63f0060
#define LDR_W0_X1 0xb9400020
#define STR_W0_X1 0xb9000020
#define ERET 0xd69f03e0
#define SMC 0xd4000003
#define ISB 0xd5033fdf
#define TSB 0xd503225f
#define YIELD 0xd503203f
#define UDF 0

typedef struct Program {
    GArray *code;
    GRand *rand;
    bool mapped;
    unsigned cpu, accesses;
    /* Where the code is: 0 or RAM. */
    uint64_t base;
} Program;

static bool parallel;
/* Of registers, by the programs that ran to their end. */
static uint64_t accesses;

static unsigned below(Program *p, unsigned limit)
{
    return g_rand_int_range(p->rand, 0, limit);
}

#define PICK(p, type, ...)                                                     \
    ((type[]){ __VA_ARGS__ })[below(p, sizeof((type[]){ __VA_ARGS__ }) /       \
                                           sizeof(type))]

static void emit(Program *p, uint32_t instruction)
{
    instruction = cpu_to_le32(instruction);
    g_array_append_val(p->code, instruction);
}

static void load(Program *p, unsigned x, uint64_t value)
{
    for (unsigned part = 0; part < 4; part++) {
        emit(p, (part ? 0xf2800000 : 0xd2800000) | part << 21 |
                    (uint16_t)(value >> 16 * part) << 5 | x);
    }
}

static void set(Program *p, uint32_t reg, uint64_t value)
{
    load(p, 0, value);
    emit(p, MSR(reg));
    p->accesses++;
}

static void store(Program *p, uint64_t address, uint32_t value)
{
    load(p, 0, value);
    load(p, 1, address);
    emit(p, STR_W0_X1);
    p->accesses++;
}

static uint64_t here(const Program *p)
{
    return p->base + p->code->len * 4;
}

static uint64_t random_page(Program *p)
{
    uint64_t odd = PICK(p, uint64_t, 0, GICD, UNMAPPED,
                        COMPONENTS + below(p, 20) * 0x1000, STIMULUS);

    return PICK(p, uint64_t, RAM, RAM, here(p) & ~0xfff, odd);
}

static uint64_t random_value(Program *p)
{
    uint64_t noise = g_rand_int(p->rand);

    noise = noise << 32 | g_rand_int(p->rand);
    switch (below(p, 8)) {
    case 0:
        return PICK(p, uint64_t, 0, 1, UINT64_MAX);
    case 1:
        return noise;
    case 2:
        return RAM + noise % 0x4000;
    case 3:
        return (here(p) + noise % 0x400) & ~3;
    case 4:
        return noise & noise >> 32;
    default:
        return noise % (1 << below(p, 18));
    }
}

static uint32_t unit_register(unsigned offset)
{
    return SYSREG(2, 1, offset >> 9, offset >> 2 & 15, offset >> 6 & 7);
}

/* On the board "etm4", either CPU can reach either unit. */
static void set_unit(Program *p, unsigned offset, uint64_t value)
{
    if (p->mapped) {
        store(p, COMPONENTS + (p->cpu ^ !below(p, 16)) * 0x1000 + offset,
              value);
    } else {
        set(p, unit_register(offset), value);
    }
}

static unsigned unit_offset(Program *p)
{
    unsigned series =
        PICK(p, unsigned, 0, 0x20, 0x30, 0x80, 0x100, 0x118, 0x140, 0x150,
             0x160, 0x200, 0x210, 0x280, 0x2a0, 0x300, 0x400, 0x410, 0x480,
             0x490, 0x600, 0x640, 0x680);

    return below(p, 8) ? series + 4 * below(p, 5) : 4 * below(p, 1024);
}

static void start_unit(Program *p)
{
    set_unit(p, 0x004, 0);
    emit(p, ISB);
    if (p->mapped) {
        set_unit(p, 0xfb0, 0xc5acce55);
        set_unit(p, 0x300, 0);
    }
    set(p, OSLAR_EL1, 0);
    set(p, TRFCR_EL2, 0xb);
    for (unsigned n = below(p, 24); n; n--) {
        set_unit(p, unit_offset(p), random_value(p));
    }
    /* Most random filters would let nothing through. */
    if (below(p, 4)) {
        set_unit(p, 0x080, 0x201);
        set_unit(p, 0x084, 0);
        set_unit(p, 0x088, 0);
    }
    set_unit(p, 0x004, 1);
}

static void start_buffer(Program *p)
{
    uint64_t base = random_page(p), size = 0x1000 << below(p, 2);

    emit(p, TSB);
    set(p, TRBE(0), 0);
    emit(p, TSB);
    set(p, MDCR_EL2, 0);
    set(p, TRBE(3), 0);
    set(p, TRBE(2), base);
    set(p, TRBE(1), base + size - (1 << below(p, 13)));
    set(p, TRBE(6), below(p, 300));
    set(p, TRBE(0), base + size + (below(p, 64) | 1));
}

static void poke_fabric(Program *p)
{
    uint64_t base = COMPONENTS + below(p, 20) * 0x1000;

    store(p, base + 0xfb0, 0xc5acce55);
    store(p,
          base + PICK(p, unsigned, 0, 0x20, 0x304, 0x118, 4 * below(p, 80),
                      4 * below(p, 1024)),
          PICK(p, uint32_t, 1, 0xff, random_page(p), random_value(p)));
    load(p, 1, base + 4 * below(p, PICK(p, unsigned, 16, 1024)));
    emit(p, LDR_W0_X1);
    p->accesses++;
    store(p, STIMULUS + 8 * below(p, 64), 1);
}

static void loop(Program *p)
{
    load(p, 2, 1 + below(p, 1 << below(p, 12)));
    emit(p, ADR(3, 2));
    emit(p, BLR_X3);
    emit(p, DECREMENT_X2);
    emit(p, CBNZ_X2(-3));
}

/* The timer has always expired, so the CPU wakes at once. */
static void suspend(Program *p)
{
    load(p, 0, PSCI_CPU_SUSPEND);
    load(p, 1, 0x10000);
    emit(p, ADR(2, 2));
    emit(p, SMC);
    set(p, VBAR_EL2, p->base + VECTORS);
}

static void step(Program *p)
{
    uint32_t reg = PICK(p, uint32_t, TRBE(below(p, 8)), TRBE(below(p, 8)),
                        TRFCR_EL2, OSLAR_EL1, MDCR_EL2, CONTEXTIDR_EL1);

    switch (below(p, 16)) {
    case 0:
        start_unit(p);
        break;
    case 1:
        start_buffer(p);
        break;
    case 2:
        set_unit(p, unit_offset(p), random_value(p));
        break;
    case 3:
        set(p, reg, random_value(p));
        break;
    case 4:
        emit(p, MRS(PICK(p, uint32_t, reg, unit_register(unit_offset(p)))));
        break;
    case 5 ... 7:
        poke_fabric(p);
        break;
    case 8 ... 9:
        emit(p, PICK(p, uint32_t, ISB, TSB, YIELD, UDF));
        break;
    case 10:
        if (!below(p, 8)) {
            suspend(p);
        }
        break;
    default:
        loop(p);
    }
}

static void add_steps(Program *p, unsigned cpu)
{
    p->cpu = cpu;
    set(p, VBAR_EL2, p->base + VECTORS);
    store(p, GICD, 0x12);
    store(p, GICR_SGI + cpu * 0x20000 + 0x80, 1 << TIMER_INTID);
    store(p, GICR_SGI + cpu * 0x20000 + 0x100, 1 << TIMER_INTID);
    set(p, CNTHP_CTL_EL2, 1);
    for (unsigned i = 0; i < STEPS; i++) {
        step(p);
    }
}

static void call_psci(Program *p, uint32_t function, uint64_t a, uint64_t b)
{
    load(p, 0, function);
    load(p, 1, a);
    load(p, 2, b);
    emit(p, SMC);
}

/* Every exception skips the instruction that caused it. */
static void generate(Program *p)
{
    unsigned wait;

    g_array_set_size(p->code, (VECTORS + 0x200) / 4);
    emit(p, MRS(ELR_EL2));
    emit(p, ADD_X0_4);
    emit(p, MSR(ELR_EL2));
    emit(p, ERET);
    g_array_set_size(p->code, PROGRAMS / 4);
    add_steps(p, 1);
    call_psci(p, PSCI_CPU_OFF, 0, 0);

    g_array_index(p->code, uint32_t, 0) = cpu_to_le32(B(p->code->len));
    call_psci(p, PSCI_CPU_ON, 1, p->base + PROGRAMS);
    add_steps(p, 0);
    wait = p->code->len;
    emit(p, YIELD);
    call_psci(p, PSCI_AFFINITY_INFO, 1, 0);
    emit(p, CBZ_X0(wait - p->code->len));
    call_psci(p, PSCI_SYSTEM_OFF, 0, 0);
}

static void add_settings(Program *p, GString *args)
{
    static const char *const settings[] = {
        "trace-unit.power-loss=on",
        "trace-unit.fault=overflow",
        "trace-unit.address-pairs=8",
        "trace-unit.selector-pairs=2",
        "trace-unit.counters=4",
        "trace-unit.sequencer=off",
        "trace-unit.software-lock=off",
        "tmc.fault=memory-error",
        "tmc.stuck-flush=on",
        "tmc.ram-size=512",
        /* The rest are for boards that have TRBE. */
        "trbe.power-loss=on",
        "trbe.align=4",
        "trbe.align=11",
        "trbe.cut-packets=on",
        "trbe.hold-back=on",
        "trbe.irq-delay=1000",
        "trbe.fault=external-abort",
        "trbe.fault=spurious-irq",
        "trbe.fault-after=5000",
        "trbe.erratum-overwrite=on",
        "trbe.erratum-out-of-range=on",
        "trbe.erratum-tsb=on",
        "trbe.erratum-lost-write=on",
        "trbe.erratum-enable=on",
        "trbe.erratum-corrupt=on",
    };

    for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
        if (!below(p, 4) &&
            !(p->mapped && g_str_has_prefix(settings[i], "trbe"))) {
            g_string_append_printf(args, " -global coresight-%s", settings[i]);
        }
    }
}

static void test_seed(const void *data)
{
    unsigned seed = GPOINTER_TO_UINT(data);
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(GArray) code = g_array_new(false, true, sizeof(uint32_t));
    Program p = { code, rand, .mapped = seed % 3 == 2,
                  .base = seed % 4 == 3 ? RAM : 0 };
    g_autoptr(GString) args = g_string_new(NULL);
    g_autofree char *dir = g_dir_make_tmp("unruly-XXXXXX", NULL);
    g_autofree char *flash = g_build_filename(dir, "flash", NULL);
    g_autofree char *log = g_build_filename(dir, "log", NULL);
    QTestState *q;

    generate(&p);
    g_assert_true(g_file_set_contents_full(flash, code->data, code->len * 4,
                                           G_FILE_SET_CONTENTS_NONE, 0666,
                                           NULL));
    add_settings(&p, args);
    g_string_append(args,
                    parallel && seed % 2 ? "" : " -icount shift=0,sleep=off");
    if (p.base) {
        g_string_append_printf(
            args, " -device loader,file=%s,addr=%#x,force-raw=on,cpu-num=0",
            flash, RAM);
    } else {
        g_string_append_printf(args, " -bios %s", flash);
    }
    q = qtest_initf(
        "-M virt,coresight=%s,virtualization=on,gic-version=3 -cpu max "
        "-smp 2 -accel tcg -nic none -S -no-shutdown "
        "-d guest_errors -D %s -global coresight-power.idle-states=on%s",
        p.mapped ? "etm4" : "soc", log, args->str);
    unlink(flash);
    unlink(log);
    rmdir(dir);

    qtest_qmp_assert_success(q, "{'execute': 'cont'}");
    if (p.base) {
        g_usleep(WILD_MS * 1000);
        qtest_qmp_assert_success(q, "{'execute': 'stop'}");
    } else {
        qtest_qmp_eventwait(q, "SHUTDOWN");
        accesses += p.accesses;
    }
    g_free(qtest_hmp(q, "info coresight"));
    qtest_system_reset(q);
    qtest_quit(q);
    g_test_message("%" PRIu64 " accesses so far", accesses);
}

static void test_total(const void *wanted)
{
    g_assert_cmpuint(accesses, >=, g_ascii_strtoull(wanted, NULL, 10));
}

int main(int argc, char **argv)
{
    unsigned first = 0, count = DEFAULT_SEEDS;

    g_test_init(&argc, &argv, NULL);
    if (argc >= 3) {
        first = g_ascii_strtoull(argv[1], NULL, 10);
        count = g_ascii_strtoull(argv[2], NULL, 10);
        parallel = true;
    }
    for (unsigned seed = first; seed < first + count; seed++) {
        g_autofree char *path = g_strdup_printf("/unruly/%u", seed);

        g_test_add_data_func(path, GUINT_TO_POINTER(seed), test_seed);
    }
    if (argc == 4) {
        g_test_add_data_func("/unruly/total", argv[3], test_total);
    }
    return g_test_run();
}
