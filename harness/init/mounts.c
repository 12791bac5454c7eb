/*
 * Build the guest's tree of files from the host's directories.
 *
 * Init stays in /layers of the initramfs, which the command cannot reach once
 * the root has changed. Relative paths here lie in it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/init/init.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The most that 9p's virtio transport takes with 4 KiB pages. */
#define NINEP_OPTIONS "trans=virtio,version=9p2000.L,msize=512000,noxattr,"

typedef struct Mount {
    const char *type, *path, *options;
    bool optional;
} Mount;

static const Mount early_mounts[] = {
    { "proc", "/proc" },
    { "sysfs", "/sys" },
    { "devtmpfs", "/dev" },
};

static const Mount late_mounts[] = {
    { "devpts", "/dev/pts", "gid=5,mode=620" },
    { "tmpfs", "/dev/shm", "mode=1777" },
    { "tmpfs", "/run", "mode=755" },
    { "tmpfs", "/tmp", "mode=1777" },
    { "cgroup2", "/sys/fs/cgroup", .optional = true },
    { "configfs", "/sys/kernel/config", .optional = true },
    { "debugfs", "/sys/kernel/debug", .optional = true },
    { "tracefs", "/sys/kernel/tracing", .optional = true },
};

/* Each share that the guest can write to, and its top directory. */
static struct {
    char *tag;
    int fd;
} writable[32];
static size_t writable_count;

bool deterministic;

void make_parents(const char *path)
{
    char dir[PATH_MAX];

    for (const char *p = path; (p = strchr(p + 1, '/'));) {
        snprintf(dir, sizeof(dir), "%.*s", (int)(p - path), path);
        mkdir(dir, 0755);
    }
}

static void do_mount(const char *source, const Mount *m, unsigned long flags)
{
    if (mkdir(m->path, 0755) && errno == ENOENT) {
        make_parents(m->path);
        mkdir(m->path, 0755);
    }
    if (mount(source, m->path, m->type, flags, m->options) && !m->optional) {
        fatal(errno == ENODEV ? "the kernel cannot mount %s (on %s)"
                              : "cannot mount %s on %s",
              m->type, m->path);
    }
}

static void mount_all(const Mount *mounts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        do_mount(mounts[i].type, &mounts[i], 0);
    }
}

void mount_early(void)
{
    mount_all(early_mounts, ARRAY_SIZE(early_mounts));
    do_mount("tmpfs", &(Mount){ "tmpfs", "/layers" }, 0);
    if (chdir("/layers")) {
        fatal("cannot enter /layers");
    }
    deterministic = !access("/" WIRE_COPIES, F_OK);
    if (deterministic) {
        do_mount("/" WIRE_COPIES, &(Mount){ "bind", WIRE_COPIES }, MS_BIND);
    }
}

static void mount_9p(const char *tag, WireAccess access, const char *path)
{
    /*
     * A writable share is never cached beyond an open file, so the host may
     * change it too. perf needs shared mappings of files open for writing.
     */
    const char *options = access == WIRE_WRITABLE ? NINEP_OPTIONS "cache=mmap"
                                                  : NINEP_OPTIONS "cache=loose";

    do_mount(tag, &(Mount){ "9p", path, options },
             access == WIRE_WRITABLE ? 0 : MS_RDONLY);
}

static void mount_overlay(const char *tag, const char *path,
                          unsigned long flags)
{
    char upper[64], work[64], options[256];

    snprintf(upper, sizeof(upper), "%s-upper", tag);
    snprintf(work, sizeof(work), "%s-work", tag);
    snprintf(options, sizeof(options), "lowerdir=%s%s,upperdir=%s,workdir=%s",
             deterministic ? WIRE_COPIES "/" : "", tag, upper, work);
    if (!deterministic) {
        mount_9p(tag, WIRE_READ_ONLY, tag);
    }
    mkdir(upper, 0755);
    mkdir(work, 0755);
    do_mount(tag, &(Mount){ "overlay", path, options }, flags);
}

static void enter_root(const char *tag)
{
    int layers = open(".", O_RDONLY | O_CLOEXEC);

    mount_overlay(tag, "/new", 0);
    /* perf looks for the code of process 1 here. */
    close(open("/new/init", O_CREAT | O_EXCL | O_CLOEXEC, 0755));
    mount("/init", "/new/init", NULL, MS_BIND, NULL);

    if (chdir("/new") || mount(".", "/", NULL, MS_MOVE, NULL) || chroot(".") ||
        fchdir(layers)) {
        fatal("cannot change the root");
    }
    close(layers);
    mount_all(early_mounts, ARRAY_SIZE(early_mounts));
    mount_all(late_mounts, ARRAY_SIZE(late_mounts));
    make_link("/dev/fd", "/proc/self/fd");
    make_link("/dev/stdin", "fd/0");
    make_link("/dev/stdout", "fd/1");
    make_link("/dev/stderr", "fd/2");
    make_link(WIRE_DEVICE_COMMAND, "/init");
}

void mount_share(const char *tag, WireAccess access, const char *path)
{
    char modules[PATH_MAX];
    struct utsname system;

    if (!strcmp(path, WIRE_MODULES_PATH)) {
        uname(&system);
        snprintf(modules, sizeof(modules), "/lib/modules/%s", system.release);
        path = modules;
    }
    if (!strcmp(path, "/")) {
        enter_root(tag);
    } else if (access == WIRE_DISCARDING || deterministic) {
        mount_overlay(tag, path, access == WIRE_READ_ONLY ? MS_RDONLY : 0);
    } else {
        mount_9p(tag, access, path);
    }
    if (access == WIRE_WRITABLE && writable_count < ARRAY_SIZE(writable)) {
        writable[writable_count].tag = strdup(tag);
        writable[writable_count++].fd = open(path, O_RDONLY | O_CLOEXEC);
    }
}

void make_link(const char *path, const char *target)
{
    make_parents(path);
    if (symlink(target, path) && errno != EEXIST) {
        note("cannot link %s to %s", path, target);
    }
}

/* The reader waits at a FIFO until the real file is back. */
void cover_file(const char *path, const char *text)
{
    int fd;

    if (mkfifo("cover", 0644) || mount("cover", path, NULL, MS_BIND, NULL)) {
        if (errno != ENOENT) {
            note("cannot cover %s", path);
        }
        return;
    }
    if (fork() == 0) {
        fd = open("cover", O_WRONLY);
        umount2(path, MNT_DETACH);
        _exit(dprintf(fd, "%s", text) < 0);
    }
}

static int open_layer(const char *prefix, const char *tag, const char *suffix)
{
    char path[64];

    snprintf(path, sizeof(path), "%s%s%s", prefix, tag, suffix);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* Returns the host's directory. */
static int copy_share_back(const char *tag, int fd)
{
    int hung_tasks = open("/proc/sys/kernel/hung_task_timeout_secs", O_WRONLY);
    Layers layers = {
        .original = open_layer(WIRE_COPIES "/", tag, ""),
        .changes = open_layer("", tag, "-upper"),
        .now = fd,
    };

    /* The clock races whenever the guest waits for the host. */
    dprintf(hung_tasks, "0");
    close(hung_tasks);
    mount_9p(tag, WIRE_WRITABLE, tag);
    layers.host = open_layer("", tag, "");
    copy_back(&layers);
    return layers.host;
}

/* A write that was cached fails only now, if the host's disk is full. */
void flush_shares(void)
{
    for (size_t i = 0; i < writable_count; i++) {
        int fd = deterministic
                     ? copy_share_back(writable[i].tag, writable[i].fd)
                     : writable[i].fd;

        if (fd >= 0 && syncfs(fd)) {
            fatal("not all that the command wrote has reached the host");
        }
    }
    sync();
}
