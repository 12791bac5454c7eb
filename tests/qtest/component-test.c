/*
 * What every CoreSight device must do: IDs, lock, claim tags, reset,
 * migration, and survival of whatever a guest writes.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "fabric.h"

#define CLAIMSET 0xfa0
#define CLAIMCLR 0xfa4
#define LSR 0xfb4
#define DEVID 0xfc8
#define DEVTYPE 0xfcc
#define PIDR0 0xfe0
#define CIDR0 0xff0

typedef struct Device {
    const char *name;
    uint64_t base;
    uint32_t pid, devtype, devid;
    bool has_lock;
    /* A register that can be written, its reset value and another. */
    uint32_t offset, reset, value;
} Device;

static const Device devices[] = {
    { "stm", STM, 0xbb963, 0x63, 0x10000, true, STMSPER, 0, 5 },
    { "funnel", FUNNEL, 0xbb908, 0x12, 0x38, true, 0, 0x300, 0x702 },
    { "replicator", ETR_REPLICATOR, 0xbb909, 0x22, 2, true, 4, 0, 0xf0 },
    { "etf", ETF, 0xbb961, 0x32, 0x480, true, MODE, 0, HARDWARE_FIFO },
    { "etb", ETB, 0xbb961, 0x21, 0x400, true, TRG, 0, 7 },
    { "etr400", ETR400, 0xbb961, 0x21, 0x440, true, RSZ, 0, 0x400 },
    { "etr600", ETR600, 0xbb9e8, 0x21, 0x1610440, false, RSZ, 0, 0x400 },
    { "etb10", ETB10, 0xbb907, 0x21, 0, true, RWP, 0, 8 },
    { "tpiu", TPIU, 0xbb912, 0x11, 0xa0, true, 0x308, 0x40, 0x10 },
    { "catu", CATU, 0xbb9ee, 0x00, 48, false, 4, 0, 1 },
    { "cti", CTI0, 0xbb906, 0x14, 0x40800, true, 0x140, 0xf, 1 },
};

static uint32_t read_id(uint64_t addr)
{
    uint32_t id = 0;

    for (unsigned i = 0; i < 4; i++) {
        id |= readl(addr + i * 4) << (i * 8);
    }
    return id;
}

static void assert_reset_state(const Device *d)
{
    assert_reg(d->base + LSR, d->has_lock ? 3 : 0);
    assert_reg(d->base + CLAIMCLR, 0);
    assert_reg(d->base + d->offset, d->reset);
}

static void test_management(const void *data)
{
    const Device *d = data;

    fabric_start("");
    g_assert_cmphex(read_id(d->base + CIDR0), ==, 0xb105900d);
    g_assert_cmphex(read_id(d->base + PIDR0), ==, d->pid);
    assert_reg(d->base + DEVTYPE, d->devtype);
    assert_reg(d->base + DEVID, d->devid);
    assert_reg(d->base + CLAIMSET, 0xf);
    assert_reset_state(d);

    if (d->has_lock) {
        writel(d->base + LAR, UNLOCK_KEY - 1);
        writel(d->base + CLAIMSET, 2);
        writel(d->base + d->offset, d->value);
        assert_reset_state(d);
        writel(d->base + LAR, UNLOCK_KEY);
        assert_reg(d->base + LSR, 1);
    }
    writel(d->base + d->offset, d->value);
    assert_reg(d->base + d->offset, d->value);
    writel(d->base + CLAIMSET, 0xf6);
    writel(d->base + CLAIMCLR, 4);
    assert_reg(d->base + CLAIMCLR, 2);

    writel(d->base + LAR, 0);
    writel(d->base + CLAIMCLR, 2);
    assert_reg(d->base + CLAIMCLR, d->has_lock ? 2 : 0);

    writel(d->base + LAR, UNLOCK_KEY);
    qtest_system_reset(global_qtest);
    assert_reset_state(d);
    qtest_end();
}

/* In the middle of a frame, through the STM, links and a sink's own RAM. */
static void test_migration(void)
{
    g_autoptr(GByteArray) frames = NULL;

    fabric_start("");
    fabric_open();
    for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
        writel(devices[i].base + devices[i].offset, devices[i].value);
        writel(devices[i].base + CLAIMSET, 2);
    }
    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    stm_send(21);
    fabric_migrate();
    for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
        assert_reg(devices[i].base + devices[i].offset, devices[i].value);
        assert_reg(devices[i].base + CLAIMCLR, 2);
    }
    stm_send(20);
    sink_stop(ETB);
    frames = tmc_drain(ETB);
    assert_all_sent(frames);
    qtest_end();
}

static uint32_t random_value(GRand *rand)
{
    switch (g_rand_int_range(rand, 0, 5)) {
    case 0:
        return g_rand_int(rand);
    case 1:
        return RAM + g_rand_int_range(rand, 0, 4) * 0x1000;
    case 2:
        return g_rand_int(rand) & 0x3773;
    default:
        return g_rand_int_range(rand, 0, 4);
    }
}

/* Random writes to the registers that exist, while trace flows. */
static void test_random_writes(void)
{
    static const uint16_t offsets[] = {
        0x000, 0x004, 0x00c, 0x010, 0x014, 0x018, 0x01c, 0x020, 0x020,
        0x020, 0x024, 0x028, 0x02c, 0x034, 0x038, 0x03c, 0x0a0, 0x0a4,
        0x0a8, 0x0b8, 0x104, 0x108, 0x110, 0x118, 0x11c, 0x140, 0x304,
        0x308, 0xd00, 0xd20, 0xd64, 0xe20, 0xe70, 0xe90,
    };
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autoptr(GByteArray) frames = NULL;
    uint32_t tables[0x1000];

    for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
        uint32_t page = RAM + g_rand_int_range(rand, 0, 4) * 0x1000;

        tables[i] = GUINT32_TO_LE(i % 3 ? page >> 8 | i % 4 : page | 1);
    }
    for (unsigned round = 0; round < (g_test_thorough() ? 5000 : 60); round++) {
        memwrite(RAM, tables, sizeof(tables));
        fabric_open();
        for (unsigned i = 0; i < 100; i++) {
            uint64_t addr =
                devices[g_rand_int_range(rand, 0, ARRAY_SIZE(devices))].base +
                offsets[g_rand_int_range(rand, 0, ARRAY_SIZE(offsets))];

            writel(addr, random_value(rand));
            if (i % 10 == 0) {
                readl(ETR400 + RRD);
                readl(addr);
                qtest_memset(global_qtest, STIMULUS, i, 0x200);
            }
        }
    }

    qtest_system_reset(global_qtest);
    fabric_open();
    sink_start(ETB, CIRCULAR, FFCR_FORMAT);
    stm_send(10);
    sink_stop(ETB);
    frames = tmc_drain(ETB);
    assert_all_sent(frames);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
        g_autofree char *path =
            g_strconcat("/component/management/", devices[i].name, NULL);

        qtest_add_data_func(path, &devices[i], test_management);
    }
    qtest_add_func("/component/migration", test_migration);
    fabric_add_test("/component/random-writes", test_random_writes);
    return g_test_run();
}
