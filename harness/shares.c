/*
 * The rules for sharing the host's directories with a guest.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/shares.h"
#include "harness/command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void share_free(void *data)
{
    Share *share = data;

    g_free(share->host);
    g_free(share->guest);
    g_free(share->alias);
    g_free(share);
}

GPtrArray *shares_new(void)
{
    return g_ptr_array_new_with_free_func(share_free);
}

Share *shares_add(GPtrArray *shares, const char *host, const char *guest,
                  WireAccess access)
{
    Share *share = g_new0(Share, 1);

    share->host = g_strdup(host);
    share->guest = g_strdup(guest);
    share->access = access;
    g_ptr_array_add(shares, share);
    return share;
}

/* Whether @path is @dir, or lies in it. */
static bool is_within(const char *path, const char *dir)
{
    return g_str_equal(dir, "/") ||
           (g_str_has_prefix(path, dir) && strchr("/", path[strlen(dir)]));
}

static bool has_entries(const char *path)
{
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);

    return dir && g_dir_read_name(dir);
}

/* Whether a mount on @path would cover something that the guest needs. */
static bool is_taken(const char *path, const char *root)
{
    static const char *const system[] = { "/bin", "/etc",  "/lib",
                                          "/opt", "/sbin", "/usr" };
    g_autofree char *own = g_build_filename(root, path, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(system); i++) {
        if (is_within(path, system[i]) && has_entries(own)) {
            return true;
        }
    }
    return is_within(path, "/proc") || is_within(path, "/sys") ||
           is_within("/dev/pts", path) || is_within(GUEST_PRIVATE_DIR, path);
}

/* Add @name, or find it if it is there under any name. */
static Share *add_directory(GPtrArray *shares, const char *name,
                            const char *root, GError **errp)
{
    g_autofree char *real = realpath(name, NULL);
    g_autofree char *given = g_canonicalize_filename(name, NULL);
    g_autofree char *given_real = NULL;
    g_autofree char *guest = NULL;
    g_autoptr(GDir) dir = real ? g_dir_open(real, 0, NULL) : NULL;
    Share *share;

    if (!dir) {
        fail(errp, STATUS_BAD_INPUT, "cannot share %s: %s",
             g_str_equal(name, ".") ? "the current directory" : name,
             g_strerror(errno));
        return NULL;
    }
    for (unsigned i = 0; i < shares->len; i++) {
        share = shares->pdata[i];
        if (g_str_equal(share->host, real)) {
            return share;
        }
    }
    if (is_taken(real, root)) {
        guest = g_strconcat("/host", real[1] ? real : "", NULL);
        say("the guest has its own %s, and sees the host's as %s", real, guest);
    }
    share = shares_add(shares, real, guest ?: real, WIRE_READ_ONLY);
    given_real = realpath(given, NULL);
    if (!g_str_equal(given, real) && !g_strcmp0(given_real, real)) {
        share->alias = g_steal_pointer(&given);
    }
    return share;
}

static bool holds_home(const char *dir)
{
    g_autofree char *home = realpath(g_get_home_dir(), NULL);

    return is_within(home ?: "/", dir);
}

static int compare_shares(const void *a, const void *b)
{
    return strcmp((*(Share *const *)a)->guest, (*(Share *const *)b)->guest);
}

const Share *shares_add_users(GPtrArray *shares, char *const *specs,
                              GuestWrites writes, const char *root,
                              GError **errp)
{
    g_autoptr(GPtrArray) users = shares_new();
    Share *current = add_directory(users, ".", root, errp);
    bool current_is_named = false;

    if (!current) {
        return NULL;
    }
    for (; *specs; specs++) {
        bool writable = g_str_has_suffix(*specs, ":rw");
        bool has_suffix = writable || g_str_has_suffix(*specs, ":ro");
        g_autofree char *name =
            g_strndup(*specs, strlen(*specs) - (has_suffix ? 3 : 0));
        Share *share = add_directory(users, name, root, errp);

        if (!share) {
            return NULL;
        }
        share->access = writable ? WIRE_WRITABLE : WIRE_READ_ONLY;
        current_is_named |= share == current;
        if (users->len > 1 + MAX_USER_SHARES) {
            fail(errp, STATUS_BAD_INPUT, "--share can be given up to %d times",
                 MAX_USER_SHARES);
            return NULL;
        }
    }

    if (current_is_named) {
        /* The user has chosen. */
    } else if (writes == GUEST_WRITES_DISCARDED) {
        current->access = WIRE_DISCARDING;
    } else if (holds_home(current->host)) {
        say("the guest cannot write to %s; --share .:rw would let it",
            current->host);
    } else {
        current->access = WIRE_WRITABLE;
    }

    /* A directory sorts before those in it. */
    g_ptr_array_sort(users, compare_shares);
    g_ptr_array_extend_and_steal(shares, g_steal_pointer(&users));
    return current;
}
