/*
 * Be the debugger that "sightline --gdb" waits for.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <sys/socket.h>
#include <sys/un.h>

#include "tests/guest/gdb.h"

FILE *gdb_attach(GSubprocess *sightline)
{
    g_autoptr(GDataInputStream) err =
        g_data_input_stream_new(g_subprocess_get_stderr_pipe(sightline));
    g_autofree char *line =
        g_data_input_stream_read_line(err, NULL, NULL, NULL);
    struct sockaddr_un address = { AF_UNIX };
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);

    g_filter_input_stream_set_close_base_stream(G_FILTER_INPUT_STREAM(err),
                                                false);
    assert_contains(line, "target remote ");
    sscanf(strstr(line, "target"), "target remote %107[^']", address.sun_path);
    g_assert_no_errno(
        connect(fd, (struct sockaddr *)&address, sizeof(address)));
    return fdopen(fd, "r");
}

char *gdb_ask(FILE *gdb, const char *packet)
{
    char answer[256];
    guint8 sum = 0;

    for (const char *c = packet; *c; c++) {
        sum += *c;
    }
    dprintf(fileno(gdb), "$%s#%02x", packet, sum);
    g_assert_cmpint(fscanf(gdb, "%*[^$]$%255[^#]#%*2c", answer), ==, 1);
    send(fileno(gdb), "+", 1, MSG_NOSIGNAL);
    return g_strdup(answer);
}

void gdb_expect(FILE *gdb, const char *packet, const char *answer)
{
    g_autofree char *found = gdb_ask(gdb, packet);

    if (!g_str_has_prefix(found, answer)) {
        g_error("'%s' was answered with '%s'", packet, found);
    }
}

void gdb_detach(FILE *gdb)
{
    gdb_expect(gdb, "D", "OK");
    fclose(gdb);
}
