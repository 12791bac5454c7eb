# shellcheck shell=sh disable=SC2154,SC2086
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The drivers load while a CPU is offline, and find its devices when it comes.

need_hotplug
find_modules
put 0 "$online"
modules=$(echo "$modules" | grep -E 'etm4x|trbe')
rmmod $modules
modprobe -a $modules
put 1 "$online"
[ ! -e "$devices/trbe0" ] || [ -e "$devices/trbe1" ] || fail "CPU 1 has no TRBE"
record late -e cs_etm//u --cpu 1 -- taskset 2 true
