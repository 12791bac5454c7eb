# shellcheck shell=sh disable=SC2154,SC2016
# SPDX-License-Identifier: GPL-2.0-or-later
#
# perf stops reading, so TRBE's interrupt handler finds no room and closes the
# AUX handle. The event then stops, and the next session works.
#
# needs: trbe0

pin 0
record starved -e cs_etm//u --per-thread -m ,16K -- sh -c '
    kill -STOP $PPID
    i=0
    while [ $i -lt 1000 ]; do i=$((i + 1)); done
    kill -CONT $PPID'
add_up starved.data
[ "$truncations" -gt 0 ] || fail "the loss was not reported"
record next -e cs_etm//u --per-thread -- true
