# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Idle takes a trace unit's registers in mid-session, and no trace is lost. The
# unit has all the registers that the driver may have to save.
#
# needs: etm0
# options: --set power.idle-states=on --set trace-unit.power-loss=on
# options: --set trace-unit.context-comparators=8 --set trace-unit.vmid-comparators=8
# verify: --perf-arg=-a

pin 0
power_down etm0
work
