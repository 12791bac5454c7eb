# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each kind of buffer that an ETR offers: one that wraps, and one that is too
# large for a page of scatter-gather entries.
#
# each: tmc_etr*
# options: --timeout 120

etr=$devices/$1
refused "an unknown mode" put nonesuch "$etr/buf_mode_preferred"
refused "a size of part of a page" put 100 "$etr/buffer_size"
read -r modes <"$etr/buf_modes_available"
for mode in $modes; do
    put "$mode" "$etr/buf_mode_preferred"
    [ "$(cat "$etr/buf_mode_preferred")" = "$mode" ] || fail "the mode is not $mode"
    put 0x10000 "$etr/buffer_size"
    capture "$1" "small-$mode"
    [ "$size" = $((0x10000)) ] || fail "a wrapped $mode buffer gave $size bytes"
    case $mode in
    tmc-sg | catu)
        put 0x500000 "$etr/buffer_size"
        capture "$1" "large-$mode"
        ;;
    esac
done
