/*
 * Cross trigger interfaces and their matrix.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "fabric.h"

#define CONTROL 0x000
#define APPSET 0x014
#define APPCLEAR 0x018
#define APPPULSE 0x01c
#define INEN(n) (0x020 + 4 * (n))
#define OUTEN(n) (0x0a0 + 4 * (n))
#define TRIGINSTATUS 0x130
#define TRIGOUTSTATUS 0x134
#define CHINSTATUS 0x138
#define CHOUTSTATUS 0x13c
#define GATE 0x140

#define STMHEER 0xd00
#define STMHEMCR 0xd64

/* Of CTI1 */
enum {
    ETB_FULL,
    ETB_ACQCOMP
};
enum {
    ETB_FLUSHIN,
    ETB_TRIGIN,
    ETB10_FLUSHIN,
    ETB10_TRIGIN
};
/* Of CTI0 */
#define STM_TRIGGER 7
#define STM_EVENT1 7

static void enable_all(void)
{
    writel(CPU_CTI + CONTROL, 1);
    writel(CTI0 + CONTROL, 1);
    writel(CTI1 + CONTROL, 1);
}

static void test_channels(void)
{
    writel(CTI0 + OUTEN(0), 0x2);
    writel(CTI1 + OUTEN(7), 0x6);
    writel(CTI0 + APPSET, 0xf2);
    assert_reg(CTI0 + APPSET, 0x2);
    assert_reg(CTI0 + TRIGOUTSTATUS, 0);

    enable_all();
    assert_reg(CTI0 + TRIGOUTSTATUS, 0x01);
    assert_reg(CTI0 + CHOUTSTATUS, 0x2);
    assert_reg(CTI1 + CHINSTATUS, 0x2);
    assert_reg(CTI1 + TRIGOUTSTATUS, 0x80);

    writel(CTI0 + GATE, 0xd);
    assert_reg(CTI0 + TRIGOUTSTATUS, 0x01);
    assert_reg(CTI1 + TRIGOUTSTATUS, 0);

    writel(CTI0 + APPCLEAR, 0x2);
    writel(CTI0 + APPPULSE, 0x6);
    assert_reg(CTI0 + TRIGOUTSTATUS, 0);
    assert_reg(CTI1 + TRIGOUTSTATUS, 0);
}

static void test_cpu_stops_tmc(void)
{
    g_autoptr(GByteArray) frames = NULL;
    const char *cti = "/machine/coresight-devices/cti_cpu0";

    enable_all();
    writel(CPU_CTI + INEN(5), 0x1);
    writel(CTI1 + OUTEN(ETB_FLUSHIN), 0x1);
    sink_start(ETB, CIRCULAR,
               FFCR_FORMAT | FFCR_FLUSH_ON_FLUSHIN | FFCR_STOP_ON_FLUSH);
    stm_send(10);
    qtest_set_irq_in(global_qtest, cti, "trigin", 4, 1);
    assert_reg(ETB + STS, 0);
    qtest_set_irq_in(global_qtest, cti, "trigin", 5, 1);
    assert_reg(ETB + STS, STS_READY);
    assert_reg(CTI1 + TRIGINSTATUS, 1 << ETB_ACQCOMP);
    frames = tmc_drain(ETB);
    assert_all_sent(frames);
}

static void test_stm_triggers_tmc(void)
{
    g_autoptr(GByteArray) frames = NULL;
    g_autoptr(GByteArray) marks = NULL;

    enable_all();
    writel(CTI0 + INEN(STM_TRIGGER), 0x8);
    writel(CTI1 + OUTEN(ETB_TRIGIN), 0x8);
    sink_start(ETB, CIRCULAR,
               FFCR_FORMAT | FFCR_MARK_TRIGIN | FFCR_STOP_ON_TRIGGER);
    stm_send(10);
    assert_reg(ETB + STS, 0);
    writel(STIMULUS + 0x78, 0);
    stm_send(2);
    assert_reg(ETB + STS, STS_READY | STS_TRIGGERED);
    frames = tmc_drain(ETB);
    marks = deformat(frames, 0x7d);
    g_assert_cmpmem(marks->data, marks->len, "", 1);
}

static void test_full_stops_another_sink(void)
{
    enable_all();
    writel(CTI1 + INEN(ETB_FULL), 0x1);
    writel(CTI1 + OUTEN(ETB10_TRIGIN), 0x1);
    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    stm_send(60);
    sink_start(ETB10, CIRCULAR, FFCR_FORMAT | FFCR_STOP_ON_TRIGGER);
    stm_send(20);
    assert_reg(ETB10 + FFSR, 0);
    stm_send(200);
    assert_reg(ETB10 + FFSR, 2);
    g_assert_false(readl(ETB10 + STS) & STS_FULL);
}

static void test_hardware_event(void)
{
    /* M8 0x80, D8M 0x01, NULL; after the sync, which takes 13 bytes */
    static const uint8_t event[] = { 0x81, 0xf0, 0x08, 0x01 };
    g_autoptr(GByteArray) frames = NULL;
    g_autoptr(GByteArray) bytes = NULL;

    enable_all();
    writel(CTI0 + OUTEN(STM_EVENT1), 0x1);
    writel(STM + STMHEMCR, 1);
    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    writel(CTI1 + APPPULSE, 0x1);
    writel(STM + STMHEER, 0x2);
    writel(CTI1 + APPPULSE, 0x1);
    sink_stop(ETB);
    frames = tmc_drain(ETB);
    bytes = deformat(frames, STM_ID);
    g_assert_cmpmem(bytes->data + 13, bytes->len - 13, event, sizeof(event));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fabric_add_test("/cti/channels", test_channels);
    fabric_add_test("/cti/cpu-stops-tmc", test_cpu_stops_tmc);
    fabric_add_test("/cti/stm-triggers-tmc", test_stm_triggers_tmc);
    fabric_add_test("/cti/full-stops-another-sink",
                    test_full_stops_another_sink);
    fabric_add_test("/cti/hardware-event", test_hardware_event);
    return g_test_run();
}
