/*
 * Programs to trace, for A64, A32 and T32.
 *
 *   workload threads       threads that signals interrupt and that fault
 *   workload calls TURNS   indirect calls, which make much trace
 *   workload spin TURNS    one loop, whose turns all look alike
 *   workload jit           code that is rewritten between its runs
 *   workload stages        calls the functions that filters can name
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline, used))
#define N_THREADS 6

static volatile unsigned sink;
static __thread sigjmp_buf recovery;

static FUNCTION unsigned twist(unsigned x)
{
    return x * 1103515245 + 12345;
}

static FUNCTION unsigned shift(unsigned x)
{
    return twist(x) ^ x >> 7;
}

static FUNCTION unsigned collatz(unsigned x)
{
    return x & 0x100 ? twist(3 * x + 1) + 1 : shift(x) / 2;
}

static FUNCTION void calls(long turns)
{
    static unsigned (*const volatile table[])(unsigned) = { twist, shift,
                                                            collatz };
    unsigned x = 1;

    for (long i = 0; i < turns; i++) {
        x = table[(x >> 16) % 3](x + i);
    }
    sink = x;
}

static FUNCTION void spin(long turns)
{
    for (long i = 0; i < turns; i++) {
        sink = i;
    }
}

static void on_tick(int number)
{
    sink = shift(number);
}

static void on_fault(int number)
{
    siglongjmp(recovery, number);
}

static void *work(void *forbidden)
{
    for (volatile int i = 0; i < 60; i++) {
        calls(2000);
        pthread_kill(pthread_self(), SIGUSR1);
        if (!sigsetjmp(recovery, 1)) {
            if (i % 2) {
                __builtin_trap();
            }
            sink = *(volatile unsigned *)forbidden;
        }
        if (i % 8 == 0) {
            usleep(100);
        }
    }
    return NULL;
}

static int threads(void)
{
    const struct itimerval often = { { 0, 5000 }, { 0, 5000 } };
    void *forbidden = mmap(NULL, 1, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t ids[N_THREADS];

    signal(SIGALRM, on_tick);
    signal(SIGUSR1, on_tick);
    signal(SIGSEGV, on_fault);
    signal(SIGTRAP, on_fault);
    signal(SIGILL, on_fault);
    setitimer(ITIMER_REAL, &often, NULL);
    for (int i = 0; i < N_THREADS; i++) {
        if (pthread_create(&ids[i], NULL, work, forbidden)) {
            return EXIT_FAILURE;
        }
    }
    for (int i = 0; i < N_THREADS; i++) {
        pthread_kill(ids[i], SIGUSR1);
        pthread_join(ids[i], NULL);
    }
    return EXIT_SUCCESS;
}

/* Each version returns from another place. */
static int jit(void)
{
#ifdef __aarch64__
    const uint32_t nop = 0xd503201f, ret = 0xd65f03c0;
#else
    const uint32_t nop = 0xe320f000, ret = 0xe12fff1e;
#endif
    uint32_t *code = mmap(NULL, 64, PROT_READ | PROT_WRITE | PROT_EXEC,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    for (int turn = 0; turn < 100; turn++) {
        for (int i = 0; i < 10; i++) {
            code[i] = i < turn % 10 ? nop : ret;
        }
        __builtin___clear_cache((char *)code, (char *)(code + 10));
        ((void (*)(void))code)();
        spin(100);
    }
    return EXIT_SUCCESS;
}

static FUNCTION void begin(void)
{
    sink = 1;
}

static FUNCTION void end(void)
{
    sink = 2;
}

/* The sleep lets the task be switched out between the points. */
static int stages(void)
{
    for (int i = 0; i < 10; i++) {
        calls(10000);
        begin();
        spin(1000);
        usleep(1000);
        spin(1000);
        end();
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    long turns = argc > 2 ? strtol(argv[2], NULL, 0) : 0;

    if (!strcmp(name, "threads")) {
        return threads();
    }
    if (!strcmp(name, "jit")) {
        return jit();
    }
    if (!strcmp(name, "stages")) {
        return stages();
    }
    if (!strcmp(name, "calls")) {
        calls(turns);
    } else if (!strcmp(name, "spin")) {
        spin(turns);
    } else {
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
