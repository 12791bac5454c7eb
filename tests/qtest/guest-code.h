/*
 * Start QEMU with a few A64 instructions to run.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_QTEST_GUEST_CODE_H
#define TESTS_QTEST_GUEST_CODE_H

#include "qemu/bswap.h"
#include "tests/qtest/libqtest.h"

/* Where "virt" puts a kernel that has no header. */
#define GUEST_CODE 0x40080000

static inline QTestState *start_with_code(const uint32_t *code, size_t count,
                                          const char *args)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("code-XXXXXX", &path, NULL);
    QTestState *q;

    for (size_t i = 0; i < count; i++) {
        uint32_t word = cpu_to_le32(code[i]);

        g_assert_cmpint(write(fd, &word, sizeof(word)), ==, sizeof(word));
    }
    close(fd);
    q = qtest_initf("-accel tcg -nic none -kernel %s %s", path, args);
    unlink(path);
    return q;
}

#endif
