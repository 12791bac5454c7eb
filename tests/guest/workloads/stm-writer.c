/*
 * Map 16 channels of /dev/stm0, and write to the first two.
 *
 *   stm-writer [TIMES]
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <err.h>
#include <fcntl.h>
#include <linux/stm.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define POLICY "default"
#define CHANNELS 16
#define CHANNEL_SIZE 256

enum {
    DATA_MARKED_TIMESTAMPED = 0x00,
    DATA = 0x18,
    FLAG = 0x68
};

int main(int argc, char **argv)
{
    size_t size = sizeof(struct stp_policy_id) + sizeof(POLICY);
    struct stp_policy_id *id = calloc(1, size);
    int fd = open("/dev/stm0", O_RDWR);
    char *ports;

    id->size = size;
    id->width = CHANNELS;
    memcpy(id->id, POLICY, sizeof(POLICY));
    if (fd < 0 || ioctl(fd, STP_POLICY_ID_SET, id)) {
        err(EXIT_FAILURE, "/dev/stm0");
    }
    ports = mmap(NULL, CHANNELS * CHANNEL_SIZE, PROT_WRITE, MAP_SHARED, fd, 0);
    if (ports == MAP_FAILED) {
        err(EXIT_FAILURE, "mmap");
    }
    for (long n = argc > 1 ? strtol(argv[1], NULL, 0) : 1; n > 0; n--) {
        *(volatile uint64_t *)(ports + DATA_MARKED_TIMESTAMPED) =
            0x0123456789abcdef;
        *(volatile uint16_t *)(ports + CHANNEL_SIZE + DATA) = 0xbeef;
        *(volatile uint8_t *)(ports + CHANNEL_SIZE + FLAG) = 0;
    }
    return EXIT_SUCCESS;
}
