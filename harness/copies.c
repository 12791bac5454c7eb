/*
 * Copy a deterministic guest's inputs into its initramfs. Only names, contents
 * and modes go in, and in a fixed order.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/copies.h"
#include "harness/command.h"
#include "harness/cpio.h"
#include "harness/machine.h"
#include "harness/shares.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MIB (1 << 20)
#define GUEST_PAGE_SIZE 4096

typedef struct Copier {
    FILE *file;
    /* How many more bytes of the guest's memory the copies may take. */
    gint64 room;
    /* What is being copied, for messages. */
    const char *source;
} Copier;

/* While the kernel unpacks the archive, it holds everything twice. */
static gint64 room_in(const char *memory)
{
    char *unit;
    double size = g_ascii_strtod(memory, &unit) * MIB;

    size *= g_ascii_tolower(*unit) == 'g'   ? 1 << 10
            : g_ascii_tolower(*unit) == 't' ? 1 << 20
                                            : 1;
    return MIN(size / 3, G_MAXINT32);
}

static bool reserve(Copier *c, gint64 size, GError **errp)
{
    c->room -= size + GUEST_PAGE_SIZE;
    return c->room >= 0 ||
           fail(errp, STATUS_BAD_INPUT,
                "--deterministic: %s does not fit; all that the guest sees is "
                "copied into a third of its --memory, and at most 2G",
                c->source);
}

static void add(Copier *c, const char *name, unsigned mode, const char *data,
                size_t size)
{
    g_autoptr(GString) entry = g_string_new(NULL);

    cpio_add(entry, name, mode, data, size);
    fwrite(entry->str, 1, entry->len, c->file);
}

static bool cannot_copy(const char *path, GError **errp)
{
    return fail(errp, STATUS_BAD_INPUT, "--deterministic: cannot copy %s: %s",
                path, g_strerror(errno));
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int is_child(const struct dirent *entry)
{
    return !g_str_equal(entry->d_name, ".") &&
           !g_str_equal(entry->d_name, "..");
}

/* Sockets, FIFOs and devices are left out. */
static bool add_tree(Copier *c, const char *name, const char *path,
                     GError **errp)
{
    g_autofree struct dirent **children = NULL;
    g_autofree char *data = NULL;
    size_t size = 0;
    struct stat st;
    int count = 0;
    bool ok = true;

    if (lstat(path, &st)) {
        return cannot_copy(path, errp);
    }
    if (!reserve(c, S_ISREG(st.st_mode) ? st.st_size : 0, errp)) {
        return false;
    }
    if (S_ISDIR(st.st_mode)) {
        count = scandir(path, &children, is_child, by_name);
        ok = count >= 0;
    } else if (S_ISLNK(st.st_mode)) {
        data = g_file_read_link(path, NULL);
        ok = data;
        size = ok ? strlen(data) : 0;
    } else if (S_ISREG(st.st_mode)) {
        ok = g_file_get_contents(path, &data, &size, NULL);
    } else {
        return true;
    }
    if (!ok) {
        return cannot_copy(path, errp);
    }
    add(c, name, st.st_mode, data, size);

    for (int i = 0; i < count; i++) {
        const char *child = children[i]->d_name;
        g_autofree char *child_name = g_build_filename(name, child, NULL);
        g_autofree char *child_path = g_build_filename(path, child, NULL);

        ok = ok && add_tree(c, child_name, child_path, errp);
        free(children[i]);
    }
    return ok;
}

/* A terminal gives none. */
static bool add_input(Copier *c, GError **errp)
{
    g_autoptr(GString) input = g_string_new(NULL);
    struct pollfd polled = { STDIN_FILENO, POLLIN };
    bool said = false;
    char data[WIRE_CHUNK];
    ssize_t size = !isatty(STDIN_FILENO);

    c->source = "standard input";
    while (size > 0) {
        if (!poll(&polled, 1, said ? -1 : 2000)) {
            say("waiting for the end of standard input");
            said = true;
        } else if ((size = read(STDIN_FILENO, data, sizeof(data))) > 0) {
            g_string_append_len(input, data, size);
        }
        if ((gint64)input->len > c->room) {
            break;
        }
    }
    if (!reserve(c, input->len, errp)) {
        return false;
    }
    add(c, WIRE_COPIES "/" WIRE_COPIED_INPUT, S_IFREG | 0444, input->str,
        input->len);
    return true;
}

static bool add_shares(Copier *c, const GPtrArray *shares, GError **errp)
{
    for (unsigned i = 0; i < shares->len; i++) {
        const Share *share = shares->pdata[i];
        g_autofree char *name = g_strdup_printf(WIRE_COPIES "/" SHARE_TAG, i);
        /* The share itself may be a link. */
        g_autofree char *path = g_build_filename(share->host, ".", NULL);

        c->source = share->host;
        if (!add_tree(c, name, path, errp)) {
            return false;
        }
    }
    return true;
}

/* The kernel unpacks one archive after another. */
bool copies_append(const char *initramfs, const Options *options,
                   const GString *job, const GPtrArray *shares, GError **errp)
{
    Copier c = { fopen(initramfs, "abe"), room_in(options->memory) };
    g_autoptr(GString) end = g_string_new(NULL);
    bool copied = false, written = false;

    if (c.file) {
        add(&c, WIRE_COPIES, S_IFDIR | 0755, "", 0);
        add(&c, WIRE_COPIES "/" WIRE_COPIED_JOB, S_IFREG | 0444, job->str,
            job->len);
        copied = add_shares(&c, shares, errp) && add_input(&c, errp);
        cpio_end(end);
        fwrite(end->str, 1, end->len, c.file);
        written = !ferror(c.file);
        written &= !fclose(c.file);
        if (!copied) {
            return false;
        }
    }
    return written || fail(errp, STATUS_OWN_FAULT, "cannot write to %s: %s",
                           initramfs, g_strerror(errno));
}
