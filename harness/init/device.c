/*
 * The command sightline-device, by which the guest reads and sets properties of
 * its own emulated devices. It is this program under another name: it asks
 * process 1 through a socket, and that asks the host.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/init/init.h"

#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define MAX_MESSAGE 1024

static const struct sockaddr_un address = { AF_UNIX, "/run/sightline-device" };

static int listener = -1;
/* The one that waits for the host's answer. */
static int client = -1;

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
}

static void ask(const char *request)
{
    char answer[MAX_MESSAGE + 1];
    Frame frame = { .data = answer };
    int fd = new_socket();
    ssize_t size;

    if (connect(fd, (const struct sockaddr *)&address, sizeof(address)) ||
        write(fd, request, strlen(request) + 1) < 0 ||
        (size = read(fd, answer, MAX_MESSAGE)) <= 0) {
        err(1, "cannot reach the host");
    }
    close(fd);
    answer[size] = 0;
    frame.size = size;
    if (take_number(&frame)) {
        errx(1, "%s: %s", request, frame.data);
    }
    if (!strchr(request, '=')) {
        puts(frame.data);
    }
}

int device_command(int argc, char **argv)
{
    if (argc < 2 || argv[1][0] == '-') {
        errx(2, "give me one or more of DEVICE.PROPERTY[=VALUE]");
    }
    for (int i = 1; i < argc; i++) {
        ask(argv[i]);
    }
    return 0;
}

void device_listen(void)
{
    listener = new_socket();
    if (bind(listener, (const struct sockaddr *)&address, sizeof(address)) ||
        listen(listener, SOMAXCONN)) {
        fatal("cannot listen on %s", address.sun_path);
    }
}

int device_listener(void)
{
    return client < 0 ? listener : -1;
}

void device_take_request(void)
{
    char refusal[] = "1\0the host would answer at a time of its own; with "
                     "--deterministic, use --set";
    char request[MAX_MESSAGE + 1] = "";

    client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (read(client, request, MAX_MESSAGE) < 0 || deterministic) {
        device_pass_answer(&(Frame){ WIRE_PROPERTY, refusal, sizeof(refusal) });
    } else {
        send_strings(WIRE_PROPERTY, "%s", request);
    }
}

void device_pass_answer(const Frame *frame)
{
    send(client, frame->data, frame->size, MSG_NOSIGNAL);
    close(client);
    client = -1;
}
