# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A trace unit with next to nothing: it traces, and what it lacks is refused.
#
# options: --set trace-unit.sequencer=off --set trace-unit.counters=0
# options: --set trace-unit.address-pairs=1 --set trace-unit.branch-broadcast=off
# options: --set checker.allow=software-lock:TRCOSLAR,os-lock,absent-register:TRCBBCTLR

refused "selecting a transition of no sequencer" put 3 "$(unit 0)/seq_idx"
pin 0
record plain -e cs_etm//u --per-thread -- true

attempt ranges -e cs_etm//u --per-thread \
    --filter 'filter 0/1 @ /usr/bin/true,filter 2/1 @ /usr/bin/true' -- true
no_trace ranges "two ranges were traced with one pair of comparators"
if attempt broadcast -e cs_etm/branch_broadcast/u --per-thread -- true; then
    no_trace broadcast "branch broadcasting was accepted"
fi
