# shellcheck shell=sh disable=SC2154,SC2086
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A write of TRBE's fails. The session is marked as truncated, and the next one
# gets its full buffers again.
#
# needs: trbe0
# cases: external-abort translation

pin 0
sightline-device trbe0.fault-after=1000 "trbe0.fault=$1"
attempt faulted -e cs_etm//u --per-thread -- true
struck trbe0
add_up faulted
[ "$truncations" -gt 0 ] || fail "the fault was not reported"

attempt next.data -e cs_etm//u --per-thread -m ,256K --realtime 1 -- $busy
add_up next.data
[ "$filled" -gt 0 ] || fail "the next session lost every full buffer"
