/*
 * Move a machine to a new QEMU, through a file.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_QTEST_MIGRATE_H
#define TESTS_QTEST_MIGRATE_H

#include "qobject/qdict.h"
#include "tests/qtest/libqtest.h"

static inline void migrate_by(QTestState *q, const char *command,
                              const char *path)
{
    g_autofree char *uri = g_strconcat("file:", path, NULL);

    qtest_qmp_assert_success(q, "{'execute': %s, 'arguments': {'uri': %s}}",
                             command, uri);
    for (bool done = false; !done; g_usleep(1000)) {
        g_autoptr(QDict) reply =
            qtest_qmp_assert_success_ref(q, "{'execute': 'query-migrate'}");
        const char *status = qdict_get_try_str(reply, "status");

        g_assert_cmpstr(status, !=, "failed");
        done = !g_strcmp0(status, "completed");
    }
}

/* Ends @from, and returns @to, which was started with "-incoming defer". */
static inline QTestState *migrate(QTestState *from, QTestState *to)
{
    g_autofree char *path = NULL;

    close(g_file_open_tmp("state-XXXXXX", &path, NULL));
    migrate_by(from, "migrate", path);
    qtest_quit(from);
    migrate_by(to, "migrate-incoming", path);
    unlink(path);
    return to;
}

#endif
