# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# An interrupt for which TRBE gives no reason does not end the session.
#
# needs: trbe0
# cases: irq stop

pin 0
sightline-device trbe0.fault-after=1000 "trbe0.fault=spurious-$1"
record through -e cs_etm//u --per-thread -- sh -c 'sleep 0.01; ls /'
struck trbe0
add_up through.data
[ "$truncations" = 0 ] || fail "the session was cut short"
[ "$bytes" -gt 10000 ] || fail "the trace ends at the interrupt"
