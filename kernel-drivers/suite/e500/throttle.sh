# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The kernel stops an event that samples too often, and starts it again.

echo 1000 >/proc/sys/kernel/perf_event_max_sample_rate
perf record --output samples -e instructions:u -c 1000 -- sh -c "$busy"
perf report --input samples --stats >stats
grep ' THROTTLE events' stats || fail "the event was never stopped"
grep ' UNTHROTTLE events' stats || fail "the event was never started again"
