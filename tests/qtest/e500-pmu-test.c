/*
 * QTest for the e500 performance monitor: reset, migration and options
 *
 * The monitor has no memory-mapped registers, so the guest runs a loop that
 * calls whatever code the test hands it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/bswap.h"
#include "elf.h"
#include "migrate.h"

#define PMC(n) (16 + (n))
#define PMLCA(n) (144 + (n))
#define PMLCB(n) (272 + (n))
#define PMGC0 400
#define SPR_SRR1 27
#define SPR_IVPR 63
#define SPR_TBU 269
#define SPR_TBU_WRITE 285
#define SPR_IVOR4 404
#define SPR_IVOR35 531

#define PMIE 0x40000000
#define FCM0 0x08000000
#define CE 0x04000000
#define INSNS (2 << 16)
#define DECODE_STALLS (18 << 16)
#define DCACHE_RELOADS (41 << 16)
#define LONG_DCACHE_MISSES (76 << 16)
#define OVERFLOW 0x80000000
#define MSR_EE 0x8000
#define MSR_PMM 4

#define MPIC 0xfe0040000ULL
#define MPIC_IPIVPR0 (MPIC + 0x10a0)
#define MPIC_IPIDR0 (MPIC + 0x20040)
#define MPIC_CTPR (MPIC + 0x20080)

/* The guest's memory */
#define BUSY 0x100
#define RESULT 0x104
#define STOP 0x108
#define CODE 0x2000
#define HANDLER 0x13450
#define SERVER 0x100000

#define D_FORM(op, rt, ra, d)                                                  \
    ((op) << 26 | (rt) << 21 | (ra) << 16 | ((d)&0xffff))
#define SPR_FORM(xo, rt, n)                                                    \
    (31 << 26 | (rt) << 21 | ((n)&31) << 16 | (n) >> 5 << 11 | (xo) << 1)
#define ADDI(rt, ra, value) D_FORM(14U, rt, ra, value)
#define LI(rt, value) ADDI(rt, 0, value)
#define LI32(rt, value)                                                        \
    D_FORM(15U, rt, 0, (value) >> 16), D_FORM(24U, rt, rt, value)
#define CMPWI(ra, value) D_FORM(11U, 0, ra, value)
#define BEQ(insns) D_FORM(16U, 12, 2, 4 * (insns))
#define LWZ(rt, address) D_FORM(32U, rt, 0, address)
#define STW(rs, address) D_FORM(36U, rs, 0, address)
#define MFPMR(rt, pmr) SPR_FORM(334, rt, pmr)
#define MTPMR(pmr, rs) SPR_FORM(462, rs, pmr)
#define MFSPR(rt, spr) SPR_FORM(339, rt, spr)
#define MTSPR(spr, rs) SPR_FORM(467, rs, spr)
#define SET_MSR(value) LI32(5, value), SPR_FORM(146, 5, 0)
#define BA(address) (0x48000002 | (address))
#define BLA(address) (0x48000003 | (address))
#define BLR 0x4e800020
#define RFI 0x4c000064

#define WORDS(...)                                                             \
    (const uint32_t[]){ __VA_ARGS__ },                                         \
        sizeof((const uint32_t[]){ __VA_ARGS__ }) / 4

typedef struct Core {
    const char *name;
    int counters;
} Core;

static char *directory, *program, *output;

static void write_program(void)
{
    const uint32_t server[] = {
        LWZ(3, BUSY), CMPWI(3, 0),  BEQ(-2),    BLA(CODE),
        LI(3, 0),     STW(3, BUSY), BA(SERVER),
    };
    struct {
        Elf32_Ehdr file;
        Elf32_Phdr segment;
        uint32_t code[ARRAY_SIZE(server)];
    } elf = {
        .file = {
            .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32,
                         ELFDATA2MSB, EV_CURRENT },
            .e_type = cpu_to_be16(ET_EXEC),
            .e_machine = cpu_to_be16(EM_PPC),
            .e_entry = cpu_to_be32(SERVER),
            .e_phoff = cpu_to_be32(sizeof(Elf32_Ehdr)),
            .e_phentsize = cpu_to_be16(sizeof(Elf32_Phdr)),
            .e_phnum = cpu_to_be16(1),
        },
        .segment = {
            .p_type = cpu_to_be32(PT_LOAD),
            .p_offset = cpu_to_be32(offsetof(typeof(elf), code)),
            .p_vaddr = cpu_to_be32(SERVER),
            .p_paddr = cpu_to_be32(SERVER),
            .p_filesz = cpu_to_be32(sizeof(server)),
            .p_memsz = cpu_to_be32(sizeof(server)),
        },
    };

    for (size_t i = 0; i < ARRAY_SIZE(server); i++) {
        elf.code[i] = cpu_to_be32(server[i]);
    }
    g_assert_true(
        g_file_set_contents(program, (char *)&elf, sizeof(elf), NULL));
}

static QTestState *boot(const Core *core, const char *extra)
{
    return qtest_initf(
        "-M ppce500 -cpu %s -m 64M -accel tcg -nodefaults -kernel %s %s",
        core->name, program, extra);
}

static void put_code(QTestState *qts, uint32_t address, const uint32_t *code,
                     size_t count)
{
    for (size_t i = 0; i < count; i++) {
        qtest_writel(qts, address + 4 * i, code[i]);
    }
}

static void start(QTestState *qts, const uint32_t *code, size_t count)
{
    put_code(qts, CODE, code, count);
    qtest_writel(qts, BUSY, 1);
}

static uint32_t finish(QTestState *qts)
{
    while (qtest_readl(qts, BUSY)) {
        g_usleep(100);
    }
    return qtest_readl(qts, RESULT);
}

#define RUN(qts, ...) (start(qts, WORDS(__VA_ARGS__, BLR)), finish(qts))

static uint32_t read_pmr(QTestState *qts, unsigned pmr)
{
    return RUN(qts, MFPMR(4, pmr), STW(4, RESULT));
}

static void write_pmr(QTestState *qts, unsigned pmr, uint32_t value)
{
    RUN(qts, LI32(4, value), MTPMR(pmr, 4));
}

/* The handler disables the interrupt, and leaves 1 as the result. */
static void install_handler(QTestState *qts)
{
    put_code(qts, HANDLER,
             WORDS(LI(6, 0), MTPMR(PMGC0, 6), LI(6, 1), STW(6, RESULT), RFI));
    RUN(qts, LI32(4, HANDLER & ~0xffff), MTSPR(SPR_IVPR, 4),
        LI32(4, HANDLER & 0xffff), MTSPR(SPR_IVOR35, 4));
}

static bool takes_interrupt(QTestState *qts)
{
    qtest_writel(qts, RESULT, 0);
    return RUN(qts, SET_MSR(MSR_EE), SET_MSR(0));
}

/* Returns how often the data cache reloads for one load, using counter 1. */
static uint32_t reloads_of_load(QTestState *qts)
{
    write_pmr(qts, PMLCA(1), FCM0 | DCACHE_RELOADS);
    write_pmr(qts, PMC(1), 0);
    RUN(qts, SET_MSR(MSR_PMM), LWZ(4, 0x4000), SET_MSR(0));
    return read_pmr(qts, PMC(1));
}

/* Every register gets a value of its own, and the interrupt is requested. */
static void fill_registers(QTestState *qts, const Core *core)
{
    for (int n = 0; n < core->counters; n++) {
        write_pmr(qts, PMLCA(n), FCM0 | CE | (n + 1) << 16);
        write_pmr(qts, PMLCB(n), 0x120 + n);
        write_pmr(qts, PMC(n), OVERFLOW + n);
    }
    write_pmr(qts, PMGC0, PMIE);
}

static void assert_reset_state(QTestState *qts, const Core *core)
{
    install_handler(qts);
    g_assert_false(takes_interrupt(qts));
    g_assert_cmphex(read_pmr(qts, PMGC0), ==, 0);
    for (int n = 0; n < core->counters; n++) {
        g_assert_cmphex(read_pmr(qts, PMC(n)), ==, 0);
        g_assert_cmphex(read_pmr(qts, PMLCA(n)), ==, 0);
        g_assert_cmphex(read_pmr(qts, PMLCB(n)), ==, 0);
    }
    g_assert_cmpuint(reloads_of_load(qts), ==, 1);
}

static void test_reset(const void *core)
{
    QTestState *qts = boot(core, "");

    assert_reset_state(qts, core);
    fill_registers(qts, core);
    qtest_system_reset(qts);
    assert_reset_state(qts, core);
    qtest_quit(qts);
}

static void test_migrate_state(const void *data)
{
    const Core *core = data;
    QTestState *qts = boot(core, "");

    install_handler(qts);
    g_assert_cmpuint(reloads_of_load(qts), ==, 1);
    fill_registers(qts, core);

    qts = migrate(qts, boot(core, "-incoming defer"));
    g_assert_cmphex(read_pmr(qts, PMGC0), ==, PMIE);
    for (int n = 0; n < core->counters; n++) {
        g_assert_cmphex(read_pmr(qts, PMLCA(n)), ==, FCM0 | CE | (n + 1) << 16);
        g_assert_cmphex(read_pmr(qts, PMLCB(n)), ==, 0x120 + n);
        g_assert_cmphex(read_pmr(qts, PMC(n)), ==, OVERFLOW + n);
    }
    g_assert_true(takes_interrupt(qts));
    g_assert_cmpuint(reloads_of_load(qts), ==, 0);
    qtest_quit(qts);
}

/* No instruction is lost or counted twice in a loop that is under way. */
static void test_migrate_counting(const void *core)
{
    QTestState *qts = boot(core, "");
    uint32_t rounds;

    write_pmr(qts, PMLCA(0), FCM0 | INSNS);
    start(qts, WORDS(LI(4, 0), SET_MSR(MSR_PMM), ADDI(4, 4, 1), STW(4, RESULT),
                     LWZ(3, STOP), CMPWI(3, 0), BEQ(-4), SET_MSR(0), BLR));
    while (!qtest_readl(qts, RESULT)) {
        g_usleep(100);
    }

    qts = migrate(qts, boot(core, "-incoming defer"));
    qtest_writel(qts, STOP, 1);
    rounds = finish(qts);
    g_assert_cmpuint(read_pmr(qts, PMC(0)), ==, 5 * rounds + 3);
    qtest_quit(qts);
}

/* What the core itself needs, or Linux would hang or go back in time */
static void test_migrate_core(const void *core)
{
    QTestState *qts = boot(core, "");

    install_handler(qts);
    put_code(
        qts, HANDLER,
        WORDS(LI(6, 0), MTSPR(SPR_SRR1, 6), LI(6, 1), STW(6, RESULT), RFI));
    RUN(qts, LI32(4, HANDLER & 0xffff), MTSPR(SPR_IVOR4, 4), LI(4, 1000),
        MTSPR(SPR_TBU_WRITE, 4));
    qtest_writel(qts, MPIC_IPIVPR0, 1 << 16);
    qtest_writel(qts, MPIC_CTPR, 0);
    g_assert_false(takes_interrupt(qts));
    qtest_writel(qts, MPIC_IPIDR0, 1);

    qts = migrate(qts, boot(core, "-incoming defer"));
    g_assert_true(takes_interrupt(qts));
    g_assert_cmpuint(RUN(qts, MFSPR(4, SPR_TBU), STW(4, RESULT)), >=, 1000);
    qtest_quit(qts);
}

static void test_absent_event(const void *core)
{
    g_autofree char *options = g_strdup_printf("-d unimp -D %s", output);
    QTestState *qts = boot(core, options);
    g_autofree char *log = NULL;
    const char *line;

    write_pmr(qts, PMLCA(0), DECODE_STALLS);
    write_pmr(qts, PMLCA(1), DECODE_STALLS);
    g_assert_cmpuint(read_pmr(qts, PMC(0)), ==, 0);
    qtest_quit(qts);

    g_assert_true(g_file_get_contents(output, &log, NULL, NULL));
    line = strstr(log, "event 18 ");
    g_assert_nonnull(line);
    g_assert_null(strstr(line + 1, "event 18 "));
}

static void test_miss_cycles(const void *core)
{
    QTestState *qts = boot(core, "-global e500-pmu.miss-cycles=7");

    for (int n = 0; n < 2; n++) {
        write_pmr(qts, PMLCB(n), 6 + n);
        write_pmr(qts, PMLCA(n), FCM0 | LONG_DCACHE_MISSES);
    }
    RUN(qts, SET_MSR(MSR_PMM), LWZ(4, 0x4000), SET_MSR(0));
    g_assert_cmpuint(read_pmr(qts, PMC(0)), ==, 1);
    g_assert_cmpuint(read_pmr(qts, PMC(1)), ==, 0);
    qtest_quit(qts);
}

static void add_test(const Core *core, const char *name, GTestDataFunc run)
{
    g_autofree char *path = g_strdup_printf("e500-pmu/%s/%s", core->name, name);

    qtest_add_data_func(path, core, run);
}

int main(int argc, char **argv)
{
    static const Core e500v2 = { "e500v2", 4 }, e6500 = { "e6500", 6 };
    const Core *core =
        g_str_equal(qtest_get_arch(), "ppc64") ? &e6500 : &e500v2;
    int status;

    g_test_init(&argc, &argv, NULL);
    directory = g_dir_make_tmp("e500-pmu-test-XXXXXX", NULL);
    program = g_build_filename(directory, "server.elf", NULL);
    output = g_build_filename(directory, "log", NULL);
    write_program();

    add_test(core, "reset", test_reset);
    add_test(core, "migrate-state", test_migrate_state);
    add_test(core, "migrate-counting", test_migrate_counting);
    add_test(core, "migrate-core", test_migrate_core);
    add_test(core, "absent-event", test_absent_event);
    add_test(&e500v2, "miss-cycles", test_miss_cycles);
    status = g_test_run();

    unlink(program);
    unlink(output);
    rmdir(directory);
    return status;
}
