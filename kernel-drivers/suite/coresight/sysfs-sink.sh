# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A capture through sysfs, twice, so that the first must have let go of the path.
#
# each: tmc_* etb*

source=$(realpath /sys/bus/event_source/devices/cs_etm/cpu0)
for round in 1 2; do
    echo 1 >"$devices/$1/enable_sink"
    echo 1 >"$source/enable_source"
    taskset 1 ls /
    echo 0 >"$source/enable_source"
    cat "/dev/$1" >"capture$round"
    echo 0 >"$devices/$1/enable_sink"

    # The formatter makes frames of 16 bytes.
    size=$(wc -c <"capture$round")
    [ "$size" -gt 0 ] || fail "capture $round is empty"
    [ $((size % 16)) = 0 ] || fail "capture $round has $size bytes"
    [ -n "$(tr -d '\000' <"capture$round" | head -c 1 | od -An)" ] ||
        fail "capture $round is all zeros"
done
