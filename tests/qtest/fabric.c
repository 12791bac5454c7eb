/*
 * For qtests of the CoreSight fabric.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/bswap.h"
#include "fabric.h"
#include "migrate.h"
#include "protocol/stp.h"

static GByteArray *expected;
static StpEncoder encoder;
static uint64_t messages;
static bool migrating;

void fabric_start(const char *args)
{
    global_qtest = qtest_initf("-M virt,coresight=soc -nic none "
                               "-global coresight-tmc.ram-size=%d "
                               "-global coresight-etb10.ram-size=%d %s",
                               SINK_RAM_SIZE, SINK_RAM_SIZE, args);
}

void fabric_migrate(void)
{
    QTestState *from = global_qtest;

    fabric_start("-incoming defer");
    migrate(from, global_qtest);
}

void fabric_open(void)
{
    for (uint64_t base = STM; base < REGS_END; base += 0x1000) {
        writel(base + LAR, UNLOCK_KEY);
    }
    writel(STM + STMSPER, UINT32_MAX);
    writel(STM + STMTCSR, STM_ID << 16 | 1);
    writel(FUNNEL, 1 << 1);
    sink_start(ETF, HARDWARE_FIFO, FFCR_FORMAT);

    expected = expected ?: g_byte_array_new();
    messages = 0;
    forget_sent();
}

static void run_test(const void *test)
{
    fabric_start("");
    fabric_open();
    ((void (*)(void))test)();
    qtest_end();
}

void fabric_add_test(const char *path, void (*test)(void))
{
    qtest_add_data_func(path, test, run_test);
}

static void run_migrating(const void *test)
{
    migrating = true;
    run_test(test);
    migrating = false;
}

void fabric_add_migrating_test(const char *path, void (*test)(void))
{
    qtest_add_data_func(path, test, run_migrating);
}

void stm_send(unsigned count)
{
    uint8_t bytes[STP_MAX_BYTES];

    for (unsigned i = 0; i < count; i++) {
        StpMessage message = { STP_DATA, .master = 0x40, .size = 8 };

        if (migrating && i == count / 2) {
            fabric_migrate();
        }
        if (!messages++) {
            g_byte_array_append(expected, bytes, stp_sync(&encoder, bytes));
        }
        message.value = messages * 0x9e3779b97f4a7c15;
        g_byte_array_append(expected, bytes,
                            stp_encode(&encoder, &message, bytes));
        writeq(STIMULUS + 0x18, message.value);
    }
}

const GByteArray *sent(void)
{
    return expected;
}

void forget_sent(void)
{
    g_byte_array_set_size(expected, 0);
}

void sink_start(uint64_t sink, unsigned mode, uint32_t ffcr)
{
    writel(sink + CTL, 0);
    if (sink != ETB10) {
        writel(sink + MODE, mode);
    }
    writel(sink + FFCR, ffcr);
    writel(sink + CTL, 1);
}

void sink_stop(uint64_t sink)
{
    uint32_t ffcr = readl(sink + FFCR) | FFCR_STOP_ON_FLUSH;

    writel(sink + FFCR, ffcr | FFCR_FLUSH);
    assert_reg(sink + FFCR, ffcr);
    assert_reg(sink + FFSR, 0x2);
}

GByteArray *tmc_drain(uint64_t tmc)
{
    GByteArray *bytes = g_byte_array_new();
    uint32_t word;

    while ((word = cpu_to_le32(readl(tmc + RRD))) != UINT32_MAX) {
        g_byte_array_append(bytes, (uint8_t *)&word, sizeof(word));
        g_assert_cmpuint(bytes->len, <=, 0x10000);
    }
    return bytes;
}

void append_memory(GByteArray *bytes, uint64_t addr, size_t size)
{
    g_byte_array_set_size(bytes, bytes->len + size);
    memread(addr, bytes->data + bytes->len - size, size);
}

GByteArray *deformat(const GByteArray *frames, uint8_t id)
{
    GByteArray *bytes = g_byte_array_new();
    int current = -1, next = -1;

    g_assert_cmpuint(frames->len % 16, ==, 0);
    for (size_t i = 0; i < frames->len; i++) {
        unsigned n = i % 16;
        uint8_t byte = frames->data[i];
        uint8_t flag = frames->data[i | 15] >> (n / 2) & 1;

        if (n % 2 == 0 && (byte & 1)) {
            next = byte >> 1;
            current = flag ? current : next;
        } else if (n != 15) {
            byte |= n % 2 ? 0 : flag;
            if (current == id) {
                g_byte_array_append(bytes, &byte, 1);
            }
            current = next;
        }
    }
    return bytes;
}

void assert_all_sent(const GByteArray *frames)
{
    g_autoptr(GByteArray) bytes = deformat(frames, STM_ID);

    g_assert_cmpuint(expected->len, >, 0);
    g_assert_cmpmem(bytes->data, bytes->len, expected->data, expected->len);
}

void assert_last_sent(const GByteArray *frames, size_t size)
{
    g_autoptr(GByteArray) bytes = deformat(frames, STM_ID);

    g_assert_cmpuint(bytes->len, >=, size);
    g_assert_cmpuint(bytes->len, <, expected->len);
    g_assert_cmpmem(bytes->data, bytes->len,
                    expected->data + expected->len - bytes->len, bytes->len);
}
