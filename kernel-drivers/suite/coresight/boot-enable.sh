# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# With boot_enable, the trace units start as their driver loads.
#
# needs: tmc_etr0

grep -qs '^coresight_etm4x ' /proc/modules || skip "the driver is built in"
rmmod coresight_etm4x
put 1 "$devices/tmc_etr0/enable_sink"
modprobe coresight_etm4x boot_enable=1
[ "$(cat "$(unit 0)/enable_source")" = 1 ] || fail "CPU 0 is not traced"
read_capture tmc_etr0 capture
