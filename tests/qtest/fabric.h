/*
 * For qtests of the CoreSight fabric: the board "soc" with one CPU, its STM as
 * a source of known bytes, and a deformatter.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_QTEST_FABRIC_H
#define TESTS_QTEST_FABRIC_H

#include "tests/qtest/libqtest-single.h"

enum {
    STM = 0x0b000000,
    /* Port 1 is the STM. */
    FUNNEL = 0x0b002000,
    /* Port 0 is ETR600, port 1 ETR400. */
    ETR_REPLICATOR = 0x0b003000,
    ETF = 0x0b006000,
    ETR600 = 0x0b007000,
    ETR400 = 0x0b008000,
    ETB = 0x0b009000,
    ETB10 = 0x0b00a000,
    TPIU = 0x0b00b000,
    CATU = 0x0b00c000,
    CPU_CTI = 0x0b00d000,
    /* Two triggers each for ETF, ETR600, ETR400 and STM. */
    CTI0 = 0x0b00e000,
    /* The same for ETB, ETB10 and TPIU. */
    CTI1 = 0x0b00f000,
    REGS_END = 0x0b010000,

    STIMULUS = 0x0f000000,
    RAM = 0x41000000,
    UART = 0x09000000,
};

/* Of the ETF, the ETB and the ETB10. */
#define SINK_RAM_SIZE 1024

#define LAR 0xfb0
#define UNLOCK_KEY 0xc5acce55

#define STMSPER 0xe00
#define STMTCSR 0xe80
#define STM_ID 0x21

/* The TMC's registers. The ETB10 and the TPIU have some of them. */
enum {
    RSZ = 0x004,
    STS = 0x00c,
    RRD = 0x010,
    RRP = 0x014,
    RWP = 0x018,
    TRG = 0x01c,
    CTL = 0x020,
    RWD = 0x024,
    MODE = 0x028,
    FFSR = 0x300,
    FFCR = 0x304,
};

enum {
    STS_FULL = 0x01,
    STS_TRIGGERED = 0x02,
    STS_READY = 0x0c, /* with FtEmpty */
    STS_EMPTY = 0x10,
    STS_MEMERR = 0x20,
};

enum {
    CIRCULAR,
    SOFTWARE_FIFO,
    HARDWARE_FIFO
};

enum {
    FFCR_FORMAT = 0x0003,
    FFCR_FLUSH_ON_FLUSHIN = 0x0010,
    FFCR_FLUSH = 0x0040,
    FFCR_MARK_TRIGIN = 0x0100,
    FFCR_STOP_ON_FLUSH = 0x1000,
    FFCR_STOP_ON_TRIGGER = 0x2000,
};

#define assert_reg(addr, expected) g_assert_cmphex(readl(addr), ==, (expected))

/* Start QEMU, with all as after reset. Stop it with qtest_end(). */
void fabric_start(const char *args);

/* Go on in a new QEMU. */
void fabric_migrate(void);

/* Unlock everything, and let the STM's trace through to all but the ETF. */
void fabric_open(void);

/* Run @test between fabric_start(), fabric_open() and qtest_end(). */
void fabric_add_test(const char *path, void (*test)(void));

/* The same, but the machine migrates half way through each stm_send(). */
void fabric_add_migrating_test(const char *path, void (*test)(void));

/* Have the STM send about 9 bytes @count times. */
void stm_send(unsigned count);

/* Start a TMC or the ETB10. */
void sink_start(uint64_t sink, unsigned mode, uint32_t ffcr);
/* Flush and stop it, as Linux does. */
void sink_stop(uint64_t sink);

/* Read a TMC's RRD until it is empty. */
GByteArray *tmc_drain(uint64_t tmc);

/* Append @size bytes of guest memory. */
void append_memory(GByteArray *bytes, uint64_t addr, size_t size);

/* The bytes that have trace ID @id. */
GByteArray *deformat(const GByteArray *frames, uint8_t id);

/* What stm_send() has sent since fabric_open() or forget_sent(). */
const GByteArray *sent(void);
void forget_sent(void);

/* @frames hold exactly that; or, after a wrap, at least @size of its end. */
void assert_all_sent(const GByteArray *frames);
void assert_last_sent(const GByteArray *frames, size_t size);

#endif
