#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Runs in the guest: record the traces that bench/decode times, each of over
# 100 million instructions, in the current directory.

set -eu

# record NAME PERF-ARG... -- COMMAND...
record()
{
    perf record --quiet --no-bpf-event -m ,128M -o "$1.data" "${@:2}" >/dev/null
}

user()
{
    record "$1" -e cs_etm//u -- "${@:2}"
}

head -c 3000000 "$(command -v python3)" >/tmp/binary
head -c 400000 /tmp/binary >/tmp/short
od -An -tx2 -w32 /tmp/binary >/tmp/text

user gzip gzip -c /tmp/binary
user xz xz -c /tmp/short
user sort sort --parallel=1 /tmp/text
# shellcheck disable=SC2016 # the programs' own variables
{
    user awk awk '{ for (i = 1; i <= 6; i++) n[$i]++ } END { print length(n) }' /tmp/text
    user perl perl -ne '$n{$1}++ while /(\d{3}[a-f])/g' /tmp/text
    user bash bash -c 'for ((i = 0; i < 9000; i++)); do s=${s: -40}$((i * i)); done'
}
user python python3 -c 'print(sum(len(str(i * i)) for i in range(150000)))'
record kernel --kcore -e cs_etm//k -- dd if=/dev/zero of=/tmp/zeros bs=64 count=60000 status=none
user two-cpus sh -c 'taskset 1 gzip -c /tmp/binary & taskset 2 gzip -c /tmp/binary; wait'
