/*
 * The parts of the guest's init.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_INIT_INIT_H
#define HARNESS_INIT_INIT_H

#include "harness/wire.h"

#include <stdbool.h>
#include <stddef.h>

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#define PRINTF(n) __attribute__((format(printf, n, (n) + 1)))

/* port.c. Both messages get errno's text added, unless it is 0. */
void note(const char *format, ...) PRINTF(1);
_Noreturn void fatal(const char *format, ...) PRINTF(1);

/* The next frame takes the place of the last. */
typedef struct Frame {
    WireType type;
    char *data; /* what has not been taken yet */
    size_t size;
} Frame;

extern int port;
/* Where frames come from, if not from the port: else -1. */
extern int job_file;

void open_port(void);
void send_frame(WireType type, const void *data, size_t size);
/* "%c" with 0 parts the strings. */
void send_strings(WireType type, const char *format, ...) PRINTF(2);
Frame receive_frame(void);
const char *take_string(Frame *frame);
long long take_number(Frame *frame);

/* Returns a static buffer, which is empty if the file cannot be read. */
char *read_small_file(const char *path);

/* modules.c */
void load_modules(void);

/* mounts.c */
void mount_early(void);
/* After that: the job and the shares are in WIRE_COPIES. */
extern bool deterministic;
void mount_share(const char *tag, WireAccess access, const char *path);
/* Make the directories above @path. The caller's next step reports failure. */
void make_parents(const char *path);
void make_link(const char *path, const char *target);
void cover_file(const char *path, const char *text);
void flush_shares(void);

/* uncache.c. Call the second again within the milliseconds that it returns. */
void uncache_add(const char *file);
int uncache(void);

/* vdso.c */
void publish_vdso(void);

/* copy-back.c. One directory of a share, open in each place; -1 where absent.
 */
typedef struct Layers {
    int original, changes, now, host;
} Layers;

void copy_back(const Layers *layers);

/* symbols.c. Answer WIRE_SYMBOLS. */
void send_symbols(Frame *frame);

/* device.c. The first is the main() of sightline-device. */
int device_command(int argc, char **argv);
void device_listen(void);
/* What to poll before device_take_request(), or -1. */
int device_listener(void);
void device_take_request(void);
void device_pass_answer(const Frame *frame);

/* command.c. Returns the exit status. */
int run_command(char **argv, const char *dir, unsigned flags);

#endif
