# shellcheck shell=sh disable=SC2154,SC2086
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Idle takes an ETE's registers in mid-session, and the trace goes on. It is not
# verified: Linux does not save TRCRSR, so it may lack an exception after idle.
#
# needs: trbe0
# options: --set power.idle-states=on

pin 0
sightline-device ete0.power-loss=on
hold across -e cs_etm//u
power_down ete0
before=$(sightline-device trbe0.bytes-written)
$busy
[ $(($(sightline-device trbe0.bytes-written) - before)) -gt 100000 ] ||
    fail "the trace ends at the power-down"
release
