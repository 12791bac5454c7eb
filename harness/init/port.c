/*
 * Init's two ways to the host: the port, and the console.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/init/init.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PORT_WAIT_MS 30000

int port = -1;
int job_file = -1;

static void to_console(const char *prefix, const char *format, va_list args)
{
    const char *cause = errno ? strerror(errno) : NULL;
    char text[1024];

    vsnprintf(text, sizeof(text), format, args);
    dprintf(STDERR_FILENO, "\n%s%s%s%s\n", prefix, text, cause ? ": " : "",
            cause ?: "");
}

void note(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    to_console(WIRE_NOTE, format, args);
    va_end(args);
}

void fatal(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    to_console(WIRE_FATAL, format, args);
    va_end(args);
    /* The host stops the machine. To exit would panic the kernel. */
    for (;;) {
        pause();
    }
}

char *read_small_file(const char *path)
{
    static char text[4096];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = 0;

    if (fd >= 0) {
        size = read(fd, text, sizeof(text) - 1);
        close(fd);
    }
    text[size > 0 ? size : 0] = 0;
    return text;
}

static int find_port(void)
{
    glob_t found = { 0 };
    int fd = -1;

    glob("/sys/class/virtio-ports/*/name", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && fd < 0; i++) {
        char *name = found.gl_pathv[i];
        char device[64];

        if (!strcmp(read_small_file(name), WIRE_PORT_NAME "\n")) {
            snprintf(device, sizeof(device), "/dev/%s",
                     basename(dirname(name)));
            fd = open(device, O_RDWR | O_CLOEXEC);
        }
    }
    globfree(&found);
    return fd;
}

/* The driver learns of ports, and then of their names, in its own time. */
void open_port(void)
{
    for (int ms = 0; (port = find_port()) < 0; ms += 10) {
        if (ms > PORT_WAIT_MS) {
            errno = 0;
            fatal("the kernel finds no virtio console on PCI");
        }
        usleep(10000);
    }
}

static void send_bytes(const void *data, size_t size)
{
    while (size) {
        ssize_t done = write(port, data, size);

        if (done < 0) {
            fatal("cannot write to the host");
        }
        data = (const char *)data + done;
        size -= done;
    }
}

static void receive_bytes(void *data, size_t size)
{
    while (size) {
        ssize_t done = read(job_file >= 0 ? job_file : port, data, size);

        if (done < 0) {
            fatal("cannot read from the host");
        }
        if (done == 0) {
            usleep(1000); /* the driver does not know of the host yet */
        }
        data = (char *)data + done;
        size -= done;
    }
}

void send_frame(WireType type, const void *data, size_t size)
{
    WireHeader header = { htonl(type), htonl(size) };

    send_bytes(&header, sizeof(header));
    send_bytes(data, size);
}

void send_strings(WireType type, const char *format, ...)
{
    va_list args;
    char *text;
    int size;

    va_start(args, format);
    size = vasprintf(&text, format, args);
    va_end(args);
    if (size < 0) {
        fatal("cannot write to the host");
    }
    send_frame(type, text, size + 1);
    free(text);
}

Frame receive_frame(void)
{
    static char payload[WIRE_MAX_PAYLOAD];
    WireHeader header;

    receive_bytes(&header, sizeof(header));
    if (ntohl(header.size) > sizeof(payload)) {
        errno = EMSGSIZE;
        fatal("cannot read from the host");
    }
    receive_bytes(payload, ntohl(header.size));
    return (Frame){ ntohl(header.type), payload, ntohl(header.size) };
}

const char *take_string(Frame *frame)
{
    const char *text = frame->data;
    size_t size = strlen(text) + 1;

    frame->data += size;
    frame->size -= size;
    return text;
}

long long take_number(Frame *frame)
{
    return strtoll(take_string(frame), NULL, 10);
}
