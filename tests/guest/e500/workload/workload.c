/*
 * Work of known shape for perf to measure in an e500 guest. Its arguments:
 *
 *   loop ROUNDS           four instructions a round, two of them branches
 *   split ROUNDS          that loop in three_parts() and in one_part()
 *   walk KIB ROUNDS       load each word of an array
 *   steady|random ROUNDS  one branch a round that is easy or impossible
 *   mixed ROUNDS          threads, signals, faults and unusual instructions
 *   yield ROUNDS          keep the scheduler busy
 *   group CONFIG...       open raw events as a group, and say how it went
 *   crowded CONFIG...     the same, with counters 0 and 1 alone in use
 *
 * Numbers are decimal, or hexadecimal after 0x.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define LOOP(rounds)                                                           \
    asm volatile("mtctr %0; 1: nop; b 2f; 2: nop; bdnz 1b"                     \
                 :                                                             \
                 : "r"(rounds)                                                 \
                 : "ctr")

static __attribute__((noinline)) void three_parts(uint32_t rounds)
{
    LOOP(3 * rounds);
}

static __attribute__((noinline)) void one_part(uint32_t rounds)
{
    LOOP(rounds);
}

static void walk(uint32_t kib, uint32_t rounds)
{
    uint32_t words = kib * 1024 / 4;
    uint32_t *array = aligned_alloc(4096, 4 * words);

    /* Until they are written, all pages are the same page of zeros. */
    memset(array, 1, 4 * words);
    while (rounds--) {
        for (uint32_t i = 0; i < words; i++) {
            (void)((volatile uint32_t *)array)[i];
        }
    }
    free(array);
}

/* Branch on the top bit of a congruential generator, after masking it. */
static void branch(uint32_t mask, uint32_t rounds)
{
    asm volatile(
        "mtctr %0; li 8, 1\n"
        "1: mullw 8, 8, %1; addi 8, 8, 12345; and. 9, 8, %2; blt 2f; nop\n"
        "2: bdnz 1b"
        :
        : "r"(rounds), "r"(1103515245), "r"(mask)
        : "r8", "r9", "ctr", "cr0");
}

static void skip_instruction(int number, siginfo_t *info, void *context)
{
    ((ucontext_t *)context)->uc_mcontext.regs->nip += 4;
}

static void *mixed_thread(void *rounds)
{
    static uint32_t shared;
    uint32_t block[64] __attribute__((aligned(128))) = { 0 };
    volatile double real = 1;

    for (uint32_t i = 0; i < *(uint32_t *)rounds; i++) {
        asm volatile(
            "mr 8, %0; stmw 28, 0(8); lmw 28, 0(8); lwbrx 8, 0, %0; dcbz 0, %0\n"
            "dcbt 0, %0; dcbst 0, %0; icbi 0, %0; sync\n"
            "lwz 8, 0(0); trap; cmpw 8, 8; beq 1f; 1: bne 2f; 2:"
            :
            : "b"(block)
            : "r8", "cr0", "memory");
        __atomic_add_fetch(&shared, 1, __ATOMIC_SEQ_CST);
        real = real * 1.5 - 0.5;
        one_part(1000);
    }
    return NULL;
}

static void mixed(uint32_t rounds)
{
    struct sigaction action = { .sa_sigaction = skip_instruction,
                                .sa_flags = SA_SIGINFO };
    pthread_t threads[3];

    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGTRAP, &action, NULL);
    for (int i = 0; i < 3; i++) {
        pthread_create(&threads[i], NULL, mixed_thread, &rounds);
    }
    for (int i = 0; i < 3; i++) {
        pthread_join(threads[i], NULL);
    }
}

static int open_event(struct perf_event_attr attr, int pid, int cpu, int leader)
{
    attr.size = sizeof(attr);
    attr.type = PERF_TYPE_RAW;
    return syscall(SYS_perf_event_open, &attr, pid, cpu, leader, 0);
}

/* The driver hands out counters from the top, so give back the first two. */
static void hold_low_counters(void)
{
    struct perf_event_attr attr = { .config = 2, .pinned = 1 };
    cpu_set_t first_cpu;
    int fds[4];

    CPU_ZERO(&first_cpu);
    CPU_SET(0, &first_cpu);
    sched_setaffinity(0, sizeof(first_cpu), &first_cpu);
    for (int i = 0; i < 4; i++) {
        fds[i] = open_event(attr, -1, 0, -1);
    }
    close(fds[0]);
    close(fds[1]);
}

static void group(char **configs)
{
    struct {
        uint64_t count, time_running;
    } result;
    int leader = -1;

    for (int n = 1; *configs; configs++, n++) {
        struct perf_event_attr attr = {
            .config = strtoull(*configs, NULL, 0),
            .disabled = leader < 0,
            .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
        };
        int fd = open_event(attr, 0, -1, leader);

        if (fd < 0) {
            printf("event %d: %s\n", n, strerrorname_np(errno));
            return;
        }
        leader = leader < 0 ? fd : leader;
    }
    ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
    one_part(1000000);
    if (read(leader, &result, sizeof(result)) == sizeof(result)) {
        puts(result.time_running ? "scheduled" : "never scheduled");
    }
}

int main(int argc, char **argv)
{
    const char *name = argc > 2 ? argv[1] : "";
    uint32_t rounds = strtoul(argv[argc - 1], NULL, 0);

    if (!strcmp(name, "loop")) {
        one_part(rounds);
    } else if (!strcmp(name, "split")) {
        three_parts(rounds);
        one_part(rounds);
    } else if (!strcmp(name, "walk")) {
        walk(strtoul(argv[2], NULL, 0), rounds);
    } else if (!strcmp(name, "steady") || !strcmp(name, "random")) {
        branch(name[0] == 'r' ? ~0U : 0, rounds);
    } else if (!strcmp(name, "mixed")) {
        mixed(rounds);
    } else if (!strcmp(name, "yield")) {
        while (rounds--) {
            sched_yield();
        }
    } else if (!strcmp(name, "group")) {
        group(argv + 2);
    } else if (!strcmp(name, "crowded")) {
        hold_low_counters();
        group(argv + 2);
    } else {
        return 2;
    }
    return 0;
}
