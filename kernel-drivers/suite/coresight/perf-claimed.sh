# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A debugger has claimed a trace unit or a sink. perf gets nothing from it until
# the debugger lets go.
#
# each: ete0 etm0 tmc_* etb*

case $1 in
ete0 | etm0) event=cs_etm//u ;;
*) event=cs_etm/@$1/u ;;
esac
pin 0
sightline-device "$1.claimed=on"
attempt claimed -e "$event" --per-thread -- true
no_trace claimed "perf used what the debugger has claimed"
sightline-device "$1.claimed=off"
record released -e "$event" --per-thread -- true
