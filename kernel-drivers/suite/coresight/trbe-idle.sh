# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Idle takes TRBE's registers in mid-session, and no trace is lost.
#
# needs: trbe0
# options: --set power.idle-states=on
# verify: --perf-arg=-a

pin 0
sightline-device trbe0.power-loss=on
power_down trbe0
work
