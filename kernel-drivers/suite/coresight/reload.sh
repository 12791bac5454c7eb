# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# All the drivers unload and load again, and then still trace.

find_modules
before=$(find "$devices/" -mindepth 1 | wc -l)
for module in $modules; do
    rmmod "$module"
done
for module in $(echo "$modules" | tac); do
    modprobe "$module"
done
after=$(find "$devices/" -mindepth 1 | wc -l)
[ "$after" = "$before" ] || fail "$before devices have become $after"
record after -e cs_etm//u -- ls /
