# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# One buffer follows a thread from CPU to CPU.
#
# verify: --event cs_etm//u --perf-arg=--per-thread

for cpu in $(seq 0 $(($(nproc) - 1))); do
    taskset --cpu-list --pid "$cpu" $$
done
