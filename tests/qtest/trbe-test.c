/*
 * ETE and TRBE have only system registers, so a small guest drives them, while
 * the test watches the interrupt line and migrates or resets the machine.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "guest-code.h"
#include "migrate.h"

enum {
    /* The test writes these... */
    LIMIT = 0x40300000,
    RELEASED = LIMIT + 8,
    BASE = LIMIT + 40,
    /* ...and the guest these. */
    TURNS = LIMIT + 16,
    FIRST_STATUS = LIMIT + 24,
    LAST_POINTER = LIMIT + 32,

    BUFFER = 0x41000000,
    LARGE = 0x20000000,
    ENABLE_IN_FILL_MODE = 0x19,
};

#define SYSREG(op0, op1, crn, crm, op2)                                        \
    ((op0) << 19 | (op1) << 16 | (crn) << 12 | (crm) << 8 | (op2) << 5)
#define OSLAR_EL1 SYSREG(2, 0, 1, 0, 4)
#define TRCPRGCTLR SYSREG(2, 1, 0, 1, 0)
#define TRCCONFIGR SYSREG(2, 1, 0, 4, 0)
#define TRCVICTLR SYSREG(2, 1, 0, 0, 2)
#define TRFCR_EL1 SYSREG(3, 0, 1, 2, 1)
#define TRBLIMITR SYSREG(3, 0, 9, 11, 0)
#define TRBPTR SYSREG(3, 0, 9, 11, 1)
#define TRBBASER SYSREG(3, 0, 9, 11, 2)
#define TRBSR SYSREG(3, 0, 9, 11, 3)

#define XZR 31
#define MSR(reg, x) (0xd5000000 | (reg) | (x))
#define MRS(x, reg) (0xd5200000 | (reg) | (x))
#define MOV(x, value) (0xd2800000 | (value) << 5 | (x))
#define MOV_HIGH(x, value) (0xd2a00000 | (value) >> 16 << 5 | (x))
#define INCREMENT(x) (0x91000400 | (x) << 5 | (x))
/* These two go through x2. */
#define LDR(x, address) (0xf9400040 | ((address)-LIMIT) << 7 | (x))
#define STR(x, address) (0xf9000040 | ((address)-LIMIT) << 7 | (x))
/* Distances are in instructions. */
#define ADR(x, distance) (0x10000000 | (distance) << 5 | (x))
#define CBZ(x, distance) (0xb4000000 | ((distance)&0x7ffff) << 5 | (x))
#define CBNZ(x, distance) (0xb5000000 | (distance) << 5 | (x))
#define BL(distance) (0x94000000 | (distance))
#define BR(x) (0xd61f0000 | (x) << 5)
#define RET 0xd65f03c0
#define WFI 0xd503207f

/* clang-format off */
static const uint32_t program[] = {
    MOV_HIGH(2, LIMIT),
    MRS(0, TRBSR),       INCREMENT(0),      STR(0, FIRST_STATUS),
    LDR(0, BASE),        MSR(TRBBASER, 0),  MSR(TRBPTR, 0),
    LDR(0, LIMIT),       MSR(TRBLIMITR, 0),
    MOV(0, 3),           MSR(TRFCR_EL1, 0), MSR(OSLAR_EL1, XZR),
    MOV(0, 0x1000),      MSR(TRCCONFIGR, 0), /* the return stack */
    MOV(0, 0x201),       MSR(TRCVICTLR, 0),
    ADR(3, 4),
    MOV(0, 1),           MSR(TRCPRGCTLR, 0),
    BR(3),
    /* call: */
    BL(9),
    CBNZ(6, 3),          INCREMENT(6),      BR(3),
    MSR(TRCPRGCTLR, XZR),
    MRS(0, TRBPTR),      STR(0, LAST_POINTER),
    WFI,                 CBZ(XZR, -1),
    /* wait: */
    INCREMENT(5),        STR(5, TURNS),
    LDR(0, RELEASED),    CBZ(0, -3),
    RET,
};
/* clang-format on */

/* A-sync, Trace Info, Trace On and an address with context. */
#define START_BYTES 25

static QTestState *start_qemu(const char *args)
{
    g_autofree char *all =
        g_strconcat("-M virt,coresight=trbe -m 1G -S ", args, NULL);

    return start_with_code(program, ARRAY_SIZE(program), all);
}

static void run_guest(QTestState *q, uint64_t base, uint64_t size)
{
    qtest_memset(q, LIMIT, 0, 64);
    qtest_writeq(q, BASE, base);
    qtest_writeq(q, LIMIT, base + size + ENABLE_IN_FILL_MODE);
    qtest_qmp_assert_success(q, "{'execute': 'cont'}");
}

static uint64_t wait_for(QTestState *q, uint64_t address)
{
    uint64_t value;

    while (!(value = qtest_readq(q, address))) {
        g_usleep(1000);
    }
    return value;
}

/* How atoms are packed depends on when the VM stopped, so unpack them. */
static void append_packet(GString *text, uint8_t byte)
{
    static const char *const odd[] = {
        [0xd5] = "NNNNN", "NENEN", "ENENE", [0xdc] = "NEEE",
        "NNNN",           "NENE",  "ENEN",  [0xf5] = "NEEEE",
    };

    if (byte < 0xc0) {
        g_string_append_printf(text, "[%02x]", byte);
    } else if (byte < ARRAY_SIZE(odd) && odd[byte]) {
        g_string_append(text, odd[byte]);
    } else if ((byte & 0x1f) <= 20) {
        g_string_append_len(text, "EEEEEEEEEEEEEEEEEEEEEEE", (byte & 0x1f) + 3);
        g_string_append_c(text, byte & 0x20 ? 'N' : 'E');
    } else {
        int count = byte >= 0xf8 ? 3 : byte >= 0xf6 ? 1 : 2;

        for (int i = 0; i < count; i++) {
            g_string_append_c(text, byte >> i & 1 ? 'E' : 'N');
        }
    }
}

/* The return has no address, and the jump after it is an exact match. */
static void finish_and_check(QTestState *q)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree uint8_t *trace = NULL;
    const char *rest;
    size_t size;

    qtest_writeq(q, RELEASED, 1);
    size = wait_for(q, LAST_POINTER) - BUFFER;
    trace = g_malloc(size);
    qtest_bufread(q, BUFFER, trace, size);
    for (size_t i = START_BYTES; i < size; i++) {
        append_packet(text, trace[i]);
    }

    g_assert_true(g_str_has_prefix(text->str, "E[95][14]"));
    rest = text->str + strlen("E[95][14]");
    /* One for the call, and one for each turn but the two that were last. */
    g_assert_cmpuint(strspn(rest, "E"), ==, 1 + qtest_readq(q, TURNS) - 2);
    g_assert_cmpstr(rest + strspn(rest, "E"), ==, "NENE[90]ENEE");
}

static void test_stop_and_continue(void)
{
    QTestState *q = start_qemu("");

    run_guest(q, BUFFER, LARGE);
    wait_for(q, TURNS);
    for (int i = 0; i < 10; i++) {
        qtest_qmp_assert_success(q, "{'execute': 'stop'}");
        g_assert_cmphex(qtest_readb(q, BUFFER + 11), ==, 0x80);
        qtest_qmp_assert_success(q, "{'execute': 'cont'}");
    }
    finish_and_check(q);
    qtest_quit(q);
}

static void test_migration(void)
{
    QTestState *q = start_qemu("");

    run_guest(q, BUFFER, LARGE);
    wait_for(q, TURNS);
    qtest_qmp_assert_success(q, "{'execute': 'stop'}");
    q = migrate(q, start_qemu("-incoming defer"));
    qtest_qmp_assert_success(q, "{'execute': 'cont'}");
    finish_and_check(q);
    qtest_quit(q);
}

static void assert_silent(QTestState *q, const char *command)
{
    g_autofree char *reply = qtest_hmp(q, "%s", command);

    g_assert_cmpstr(reply, ==, "");
}

/* The machine goes back, first in mid-trace and then after the trace's end. */
static void test_snapshot(void)
{
    QTestState *q = start_qemu("-drive if=none,driver=null-co,snapshot=on");

    run_guest(q, BUFFER, LARGE);
    wait_for(q, TURNS);
    assert_silent(q, "savevm middle");
    for (int i = 0; i < 2; i++) {
        assert_silent(q, "loadvm middle");
        g_assert_cmpuint(qtest_readq(q, LAST_POINTER), ==, 0);
        finish_and_check(q);
    }
    qtest_quit(q);
}

/* The guest ends up running its own trace, and a reset gets it out again. */
static void test_over_code(void)
{
    QTestState *q = start_qemu("");
    size_t last = ARRAY_SIZE(program) - 1;

    run_guest(q, GUEST_CODE, 0x1000);
    while (qtest_readl(q, GUEST_CODE + 4 * last) == program[last]) {
        g_usleep(1000);
    }
    qtest_qmp_assert_success(q, "{'execute': 'stop'}");
    qtest_system_reset(q);
    run_guest(q, BUFFER, LARGE);
    wait_for(q, TURNS);
    finish_and_check(q);
    qtest_quit(q);
}

static void test_fill_and_reset(void)
{
    QTestState *q = start_qemu("");

    qtest_irq_intercept_out_named(q, "/machine/coresight-devices/trbe0",
                                  "sysbus-irq");
    run_guest(q, BUFFER, 0x1000);
    while (!qtest_get_irq(q, 0)) {
        g_usleep(1000);
    }
    g_assert_cmphex(qtest_readb(q, BUFFER + 0xfff), ==, 0x70);
    g_assert_cmphex(qtest_readq(q, BUFFER + 0x1000), ==, 0);

    qtest_qmp_assert_success(q, "{'execute': 'stop'}");
    qtest_system_reset(q);
    g_assert_false(qtest_get_irq(q, 0));
    run_guest(q, BUFFER, LARGE);
    g_assert_cmphex(wait_for(q, FIRST_STATUS) - 1, ==, 0);
    wait_for(q, TURNS);
    finish_and_check(q);
    qtest_quit(q);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/trbe/stop-and-continue", test_stop_and_continue);
    g_test_add_func("/trbe/migration", test_migration);
    g_test_add_func("/trbe/fill-and-reset", test_fill_and_reset);
    g_test_add_func("/trbe/snapshot", test_snapshot);
    g_test_add_func("/trbe/over-code", test_over_code);
    return g_test_run();
}
