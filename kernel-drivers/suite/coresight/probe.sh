# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each CoreSight device that the firmware describes has its driver, and each CPU
# has a trace unit that perf can use.

for device in /sys/bus/amba/devices/* /sys/bus/platform/devices/*; do
    if grep -qsE 'COMPATIBLE_.*=arm,(coresight|embedded-trace|trace-buffer)|ARMHC' "$device/uevent"; then
        [ -e "$device/driver" ] || fail "${device##*/} has no driver"
    fi
done
for cpu in $(seq 0 $(($(nproc) - 1))); do
    [ -e "/sys/bus/event_source/devices/cs_etm/cpu$cpu" ] ||
        fail "CPU $cpu has no trace unit"
    [ ! -e "$devices/trbe0" ] || [ -e "$devices/trbe$cpu" ] ||
        fail "CPU $cpu has no TRBE"
done
