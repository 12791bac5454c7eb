# shellcheck shell=sh disable=SC2154,SC2086
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A sink wraps, and holds more than perf has room for: first in a normal session,
# which must be told, and then in snapshot mode.
#
# each: tmc_* etb*

pin 0
case $1 in
tmc_etr*) put 0x8000 "$devices/$1/buffer_size" ;;
esac
record wrapped -e "cs_etm/@$1/u" --per-thread -m ,16K -- $busy
add_up wrapped.data
[ "$truncations" -gt 0 ] || fail "the loss was not reported"
record snapshot -e "cs_etm/@$1/u" --per-thread -m ,128K -Se -- $busy
