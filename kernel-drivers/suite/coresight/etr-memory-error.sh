# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# An ETR's write fails. Linux warns and drops the buffer, and the next is good.
#
# each: tmc_etr*

pin 0
sightline-device "$1.fault-after=1000" "$1.fault=memory-error"
attempt faulted -e "cs_etm/@$1/u" --per-thread -- true
struck "$1"
record next -e "cs_etm/@$1/u" --per-thread -- true
