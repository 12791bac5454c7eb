# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Every register that sysfs shows can be read, and a sink's settings read back.

find "$devices"/*/ -maxdepth 2 -type f \
    \( -path '*/mgmt/*' -o -path '*/trcidr/*' -o -name align -o -name flag \) >files
[ -s files ] || fail "sysfs shows no register"
xargs grep '' <files

for tmc in "$devices"/tmc_*; do
    [ -e "$tmc" ] || continue
    put 1f "$tmc/trigger_cntr"
    [ "$(cat "$tmc/trigger_cntr")" = 0x1f ] || fail "${tmc##*/} forgot its trigger count"
    refused "a trigger count that is no number" put x "$tmc/trigger_cntr"
    refused "a size that is no number" put x "$tmc/buffer_size"
    [ $(($(cat "$tmc/buffer_size"))) -gt 0 ] || fail "${tmc##*/} has no size"
done
