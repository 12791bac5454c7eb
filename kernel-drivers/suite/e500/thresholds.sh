# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Events with a threshold get the two counters that have one. Every miss of the
# model lasts 100 cycles.

! grep -q e6500 /proc/cpuinfo || skip "the e6500 has no thresholds"
# Data reloads that last longer than 50, and longer than 63 << 1 cycles
# shellcheck disable=SC2046 # one word for each count
set -- $(count '{r320000004c,r13f0000004c}' true)
[ "$1" -gt 0 ] || fail "no miss is above the low threshold"
[ "$2" = 0 ] || fail "$2 misses are above the high threshold"
if values=$(count '{r4c,r4c,r4c}' true); then
    echo "$values" | grep -q '<not supported>' || fail "three thresholds were accepted"
fi
