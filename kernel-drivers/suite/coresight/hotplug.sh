# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A CPU goes away and comes back while it is traced, and can then be traced again.

need_hotplug
record during -e cs_etm//u -a -- taskset 1 sh -c "echo 0 >$online; echo 1 >$online"
[ "$(cat "$online")" = 1 ] || fail "CPU 1 did not come back"
record after -e cs_etm//u --cpu 1 -- taskset 2 ls /
