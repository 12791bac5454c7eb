/*
 * The guest's init: get ready, take a job from the host, and do it.
 *
 * The host may save the machine once it is ready, and resume it for many jobs.
 * Whatever differs between runs therefore comes with the job.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/init/init.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/random.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/klog.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

/* TAINT_BAD_PAGE, TAINT_DIE and TAINT_WARN */
#define TAINTED_BY_FAULT (1 << 5 | 1 << 7 | 1 << 9)

static void start_loopback(void)
{
    struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
    int fd = socket(AF_INET, SOCK_DGRAM, 0);

    if (fd >= 0) {
        ioctl(fd, SIOCSIFFLAGS, &request);
        close(fd);
    }
}

static void seed(const Frame *frame)
{
    struct rand_pool_info *pool = malloc(sizeof(*pool) + frame->size);
    int fd = open("/dev/random", O_WRONLY | O_CLOEXEC);

    pool->entropy_count = frame->size * 8;
    pool->buf_size = frame->size;
    memcpy(pool->buf, frame->data, frame->size);
    if (ioctl(fd, RNDADDENTROPY, pool) || ioctl(fd, RNDRESEEDCRNG)) {
        note("cannot seed the kernel's random numbers");
    }
    close(fd);
    free(pool);
}

static void set_time(Frame *frame)
{
    struct timeval time;

    time.tv_sec = take_number(frame);
    time.tv_usec = take_number(frame);
    settimeofday(&time, NULL);
}

static void repeat_log(void)
{
    enum {
        SYSLOG_ACTION_READ_ALL = 3
    };
    static char log[WIRE_MAX_PAYLOAD];
    int size = klogctl(SYSLOG_ACTION_READ_ALL, log, sizeof(log) - 1);
    char *end = log, *rest = log;
    const char *line;

    log[size > 0 ? size : 0] = 0;
    while ((line = strsep(&rest, "\n")) && rest) {
        line += strspn(line, "<0123456789") + 1; /* the level: "<6>" */
        size = strlen(line);
        memmove(end, line, size);
        end += size;
        *end++ = '\n';
    }
    send_frame(WIRE_LOG, log, end - log);
}

static char **add_argument(char **argv, size_t *count, const char *text)
{
    char **longer = reallocarray(argv, *count + 2, sizeof(*argv));

    if (!longer) {
        fatal("cannot hold the command");
    }
    longer[(*count)++] = strdup(text);
    longer[*count] = NULL;
    return longer;
}

static int do_job(void)
{
    char **argv = calloc(1, sizeof(*argv));
    size_t argc = 0;

    if (deterministic) {
        job_file = open(WIRE_COPIES "/" WIRE_COPIED_JOB, O_RDONLY | O_CLOEXEC);
    }
    clearenv();
    for (;;) {
        Frame frame = receive_frame();
        const char *text;
        WireAccess access;

        switch (frame.type) {
        case WIRE_SEED:
            seed(&frame);
            break;
        case WIRE_TIME:
            set_time(&frame);
            break;
        case WIRE_REPEAT_LOG:
            repeat_log();
            break;
        case WIRE_SYMBOLS:
            send_symbols(&frame);
            break;
        case WIRE_HOSTNAME:
            if (sethostname(frame.data, frame.size - 1)) {
                fatal("cannot set the host name");
            }
            break;
        case WIRE_MOUNT:
            text = take_string(&frame);
            access = take_number(&frame);
            mount_share(text, access, take_string(&frame));
            break;
        case WIRE_LINK:
            text = take_string(&frame);
            make_link(text, take_string(&frame));
            break;
        case WIRE_COVER:
            text = take_string(&frame);
            cover_file(text, take_string(&frame));
            break;
        case WIRE_UNCACHE:
            uncache_add(frame.data);
            break;
        case WIRE_ENV:
            putenv(strdup(frame.data));
            break;
        case WIRE_ARG:
            argv = add_argument(argv, &argc, frame.data);
            break;
        case WIRE_START:
            text = strdup(take_string(&frame));
            umask(take_number(&frame));
            close(job_file);
            job_file = -1;
            publish_vdso();
            device_listen();
            return run_command(argv, text, take_number(&frame));
        default:
            errno = EPROTO;
            fatal("cannot read from the host");
        }
    }
}

int main(int argc, char **argv)
{
    int status;
    long taint;

    if (argc && !strcmp(basename(argv[0]), basename(WIRE_DEVICE_COMMAND))) {
        return device_command(argc, argv);
    }
    mount_early();
    load_modules();
    start_loopback();
    open_port();
    send_frame(WIRE_READY, NULL, 0);

    status = do_job();
    flush_shares();
    taint = strtol(read_small_file("/proc/sys/kernel/tainted"), NULL, 10);
    send_strings(WIRE_EXIT, "%d%c%d", status, 0, !!(taint & TAINTED_BY_FAULT));
    for (;;) {
        Frame frame = receive_frame();

        if (frame.type == WIRE_SYMBOLS) {
            send_symbols(&frame);
        }
    }
}
