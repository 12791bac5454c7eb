/*
 * What the host and the guest's init say to each other.
 *
 * They share one virtio-serial port. Each frame is a header and a payload.
 * Apart from streams of bytes, a payload is a row of strings, each ended by a
 * zero byte, with numbers in decimal: guests differ in byte order and width.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_WIRE_H
#define HARNESS_WIRE_H

#include <stdint.h>

#define WIRE_PORT_NAME "sightline"
#define WIRE_MAX_PAYLOAD (1 << 20)
#define WIRE_CHUNK 65536 /* of a stream */

/* Init starts console lines with these, as it may have no port. */
#define WIRE_NOTE "sightline-note: "
#define WIRE_FATAL "sightline-fatal: "

typedef struct WireHeader {
    uint32_t type; /* both in network byte order */
    uint32_t size;
} WireHeader;

typedef enum WireType {
    /* From the host, after WIRE_READY: the job. */
    WIRE_SEED,       /* random bytes */
    WIRE_TIME,       /* seconds, microseconds */
    WIRE_REPEAT_LOG, /* of a boot that this host has not seen */
    WIRE_HOSTNAME,   /* name */
    WIRE_MOUNT,      /* tag, WireAccess, path; the root comes first */
    WIRE_LINK,       /* path, target */
    WIRE_COVER,      /* path, the text that its first reader gets instead */
    WIRE_UNCACHE,    /* path of a file that the command will write */
    WIRE_ENV,        /* NAME=VALUE */
    WIRE_ARG,        /* text */
    WIRE_START,      /* directory, umask, WIRE_*ON_TERMINAL */

    /* From the host, while the command runs. */
    WIRE_INPUT,  /* bytes, once the last are taken; none for the end */
    WIRE_WINDOW, /* rows, columns */
    WIRE_SIGNAL, /* number, or 0 to ask only for an answer */
    WIRE_CLOSE,  /* WIRE_OUTPUT or WIRE_ERRORS: nobody reads it any more */

    /* From the guest. */
    WIRE_READY, /* booted; nothing of the host's is in use yet */
    WIRE_VDSO,  /* bytes */
    WIRE_LOG,   /* bytes */
    WIRE_STARTED,
    WIRE_CANNOT_START, /* errno's text, whether that is ENOENT */
    WIRE_OUTPUT,       /* bytes */
    WIRE_ERRORS,       /* bytes */
    WIRE_INPUT_TAKEN,
    WIRE_ANSWER,
    WIRE_EXIT, /* status, whether the kernel is tainted by a fault */

    /* Questions, and their answers. */
    WIRE_SYMBOLS,  /* the host: kernel addresses; their functions, or "" */
    WIRE_GIVE_UP,  /* the host: stop all and write back; nothing */
    WIRE_PROPERTY, /* the guest: DEVICE.PROPERTY[=VALUE]; failure, text */
} WireType;

typedef enum WireAccess {
    WIRE_READ_ONLY,
    WIRE_WRITABLE,
    WIRE_DISCARDING, /* writes go to the guest's memory */
} WireAccess;

enum {
    WIRE_ON_TERMINAL = 1,        /* standard input and output */
    WIRE_ERRORS_ON_TERMINAL = 2, /* standard error too */
};

/* The host cannot know the kernel's release. This path stands for its own. */
#define WIRE_MODULES_PATH "/lib/modules/RELEASE"

/*
 * A deterministic guest has this directory in its initramfs, with its job, its
 * standard input, and a copy of each share under the share's tag.
 */
#define WIRE_COPIES "copies"
#define WIRE_COPIED_JOB "job"
#define WIRE_COPIED_INPUT "input"

#define WIRE_DEVICE_COMMAND "/usr/local/bin/sightline-device"

#endif
