/*
 * The frames of a job.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/job.h"
#include "harness/channel.h"
#include "harness/machine.h"
#include "harness/shares.h"

#include <sys/random.h>
#include <sys/stat.h>

GString *job_new(const char *hostname, const GPtrArray *shares,
                 char *const *env, char *const *argv)
{
    GString *job = g_string_new(NULL);

    frame_printf(job, WIRE_HOSTNAME, "%s", hostname);
    for (unsigned i = 0; i < shares->len; i++) {
        const Share *share = shares->pdata[i];

        frame_printf(job, WIRE_MOUNT, SHARE_TAG "%c%d%c%s", i, 0, share->access,
                     0, share->guest);
        if (share->alias) {
            frame_printf(job, WIRE_LINK, "%s%c%s", share->alias, 0,
                         share->guest);
        }
    }
    for (; *env; env++) {
        frame_printf(job, WIRE_ENV, "%s", *env);
    }
    for (; *argv; argv++) {
        frame_printf(job, WIRE_ARG, "%s", *argv);
    }
    return job;
}

void job_append_fresh(GString *frames)
{
    gint64 now = g_get_real_time();
    char seed[32];

    if (getentropy(seed, sizeof(seed)) == 0) {
        frame_append(frames, WIRE_SEED, seed, sizeof(seed));
    }
    frame_printf(frames, WIRE_TIME, "%" G_GINT64_FORMAT "%c%d",
                 now / G_USEC_PER_SEC, 0, (int)(now % G_USEC_PER_SEC));
}

void job_append_start(GString *frames, const char *dir, unsigned flags)
{
    mode_t mask = umask(0);

    umask(mask);
    frame_printf(frames, WIRE_START, "%s%c%u%c%u", dir, 0, mask, 0, flags);
}
