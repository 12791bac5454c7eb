/*
 * Real programs from Debian, for the Arm benchmarks
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "bench/workloads.h"
#include "harness/config.h"
#include "tests/guest/common.h"

const Workload workloads[N_WORKLOADS] = {
    { "xz", false,
      "head -c $((n * 90000)) /usr/bin/sqlite3 /usr/bin/perf | xz -T1" },
    { "lua", false,
      "lua5.4 -e \"t = {} for i = 1, $n * 9000 do "
      "t[i] = ('%d'):format(i * 7919 % 10007):rep(3) end table.sort(t)\"" },
    { "sqlite", false,
      "sqlite3 :memory: \"create table t as with recursive c(i) as (select 1 "
      "union all select i + 1 from c where i < $n * 15000) select i, "
      "hex(i * 7919 % 10007) s from c; create index x on t(s); "
      "select count(distinct s) from t\"" },
    { "python", false,
      "python3 -S -c \"d = {}\nfor i in range($n * 30000): "
      "d[str(i % 997)] = d.get(str(i % 991), 0) + i\"" },
    { "syscalls", false,
      "dd if=/dev/zero of=/dev/null bs=1 count=$((n * 20000)) status=none" },
    { "fork-exec", false, "for ((i = 0; i < n * 8; i++)); do /bin/true; done" },
    { "armhf", false,
      "head -c $((n * 100000)) /usr/bin/perf | \"$ARMHF\"/busybox bzip2" },
    { "perl", true,
      "perl -e \"for (1 .. $n * 20000) { \\$h{\\$_ % 97} .= \\$1 "
      "if (\\$_ * 7919) =~ /(\\d)\\1/ }\"" },
    { "sort", true, "seq $((n * 40000)) | sort -r --parallel=1" },
};

char **prepare_workloads(void)
{
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_autofree char *dir =
        path_from(ARGS(SOURCE_DIR "/scripts/arm-test-files", "armhf"));
    g_autofree char *variable = g_strconcat("ARMHF=", dir, NULL);

    g_strv_builder_add_many(options, "--package=lua5.4", "--package=sqlite3",
                            "--package=xz-utils", "--share", dir, "--env",
                            variable, NULL);
    return g_strv_builder_end(options);
}
