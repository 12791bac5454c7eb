/*
 * A QEMU process that cannot outlive us, and its monitor.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/qemu.h"
#include "harness/command.h"
#include "harness/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <json-glib/json-glib.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

char *qemu_escape(const char *text)
{
    GString *escaped = g_string_new(text);

    g_string_replace(escaped, ",", ",,", 0);
    return g_string_free(escaped, false);
}

char *qemu_version(const char *name)
{
    g_autofree char *path = qemu_path(name);
    g_autofree char *text = NULL;

    if (!g_spawn_sync(NULL, (char *[]){ path, "--version", NULL }, NULL,
                      G_SPAWN_DEFAULT, NULL, NULL, &text, NULL, NULL, NULL)) {
        return g_strdup("QEMU has not been built");
    }
    return g_strndup(text, strcspn(text, "\n"));
}

static void set_up_child(void *parent)
{
    sigset_t none;

    /* Ctrl-C is for us to pass on. */
    setpgid(0, 0);
    /*
     * Otherwise the thread that a CPU wakes takes its place while it holds one
     * of the guest's locks, and on a busy host the other CPUs spin for long.
     */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != GPOINTER_TO_INT(parent)) {
        _exit(1);
    }
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

bool qemu_start(Qemu *qemu, char **argv, bool blocking_port, GError **errp)
{
    const int targets[] = { QEMU_MONITOR, QEMU_PORT };
    int ours[QEMU_CHANNELS], theirs[G_N_ELEMENTS(targets)];
    bool started;

    *qemu = (Qemu){ .blocking_port = -1 };
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        int pair[2];

        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair)) {
            return fail(errp, STATUS_OWN_FAULT, "cannot make a socket: %s",
                        g_strerror(errno));
        }
        ours[targets[i]] = pair[0];
        theirs[i] = pair[1];
    }
    started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)argv, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, set_up_child,
        GINT_TO_POINTER(getpid()), -1, -1, -1, theirs, targets,
        G_N_ELEMENTS(targets), &qemu->pid, &ours[QEMU_CONSOLE_IN],
        &ours[QEMU_CONSOLE_OUT], &ours[QEMU_ERRORS], errp);
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        if (started && blocking_port && targets[i] == QEMU_PORT) {
            qemu->blocking_port = theirs[i];
        } else {
            close(theirs[i]);
        }
    }
    for (int i = 0; started && i < QEMU_CHANNELS; i++) {
        channel_init(&qemu->channels[i], ours[i]);
    }
    return started;
}

/* QEMU makes it non-blocking as it starts, but we share the open file. */
static void let_port_block(Qemu *qemu)
{
    if (qemu->blocking_port >= 0) {
        g_unix_set_fd_nonblocking(qemu->blocking_port, false, NULL);
        close(qemu->blocking_port);
        qemu->blocking_port = -1;
    }
}

bool qemu_has_ended(const Qemu *qemu)
{
    for (int i = QEMU_CONSOLE_OUT; i < QEMU_CHANNELS; i++) {
        if (qemu->channels[i].fd >= 0) {
            return false;
        }
    }
    return true;
}

int qemu_finish(Qemu *qemu)
{
    int status = 0;

    if (!qemu_has_ended(qemu)) {
        kill(qemu->pid, SIGKILL);
    }
    waitpid(qemu->pid, &status, 0);
    let_port_block(qemu);
    for (int i = 0; i < QEMU_CHANNELS; i++) {
        channel_clear(&qemu->channels[i]);
    }
    g_free(qemu->answer);
    return status;
}

void qemu_command(Qemu *qemu, const char *name, const char *arguments)
{
    g_string_append_printf(qemu->channels[QEMU_MONITOR].to_send,
                           "{\"execute\": \"%s\", \"arguments\": %s}\n", name,
                           arguments ?: "{}");
    qemu->unanswered++;
}

void qemu_migrate(Qemu *qemu, const char *command, const char *path)
{
    g_autoptr(JsonNode) name = json_node_init_string(json_node_alloc(), path);
    g_autofree char *quoted = json_to_string(name, false);
    g_autofree char *arguments = g_strdup_printf(
        "{\"channels\": [{\"channel-type\": \"main\", \"addr\": "
        "{\"transport\": \"file\", \"filename\": %s, \"offset\": 0}}]}",
        quoted);

    /* With mapped-ram, pages of zeros are neither written nor read. */
    qemu_command(qemu, "migrate-set-capabilities",
                 "{\"capabilities\": ["
                 "{\"capability\": \"events\", \"state\": true},"
                 "{\"capability\": \"mapped-ram\", \"state\": true}]}");
    qemu_command(qemu, "migrate-set-parameters",
                 "{\"max-bandwidth\": 1000000000000}");
    qemu_command(qemu, command, arguments);
    qemu->migrating = true;
}

static char *answer_text(JsonObject *message)
{
    JsonNode *value = json_object_get_member(message, "return");

    if (!value) {
        return g_strdup(json_object_get_string_member(
            json_object_get_object_member(message, "error"), "desc"));
    }
    switch (json_node_get_value_type(value)) {
    case G_TYPE_STRING:
        return json_node_dup_string(value);
    case G_TYPE_BOOLEAN:
        return g_strdup(json_node_get_boolean(value) ? "on" : "off");
    default:
        return json_to_string(value, false);
    }
}

static void take_message(Qemu *qemu, JsonObject *message)
{
    const char *event =
        json_object_get_string_member_with_default(message, "event", "");

    if (json_object_has_member(message, "return") ||
        json_object_has_member(message, "error")) {
        qemu->unanswered--;
        qemu->refused = json_object_has_member(message, "error");
        qemu->migrating &= !qemu->refused;
        g_free(qemu->answer);
        qemu->answer = answer_text(message);
    } else if (g_str_equal(event, "MIGRATION")) {
        const char *status = json_object_get_string_member(
            json_object_get_object_member(message, "data"), "status");

        qemu->migrated = g_str_equal(status, "completed");
        qemu->migrating &= !qemu->migrated && !g_str_equal(status, "failed");
    }
}

void qemu_read_monitor(Qemu *qemu)
{
    char *line;

    while ((line = channel_take_line(&qemu->channels[QEMU_MONITOR]))) {
        g_autoptr(JsonNode) message = json_from_string(line, NULL);

        if (message && JSON_NODE_HOLDS_OBJECT(message)) {
            take_message(qemu, json_node_get_object(message));
        }
        g_free(line);
    }
    if (qemu->answer || qemu->channels[QEMU_MONITOR].fd < 0) {
        let_port_block(qemu);
    }
}
