# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each allocation on the way to a capture fails in its turn.
#
# each: tmc_*

debug=/sys/kernel/debug
for kind in failslab fail_page_alloc; do
    [ -d $debug/$kind ] || skip "the kernel cannot inject faults with $kind"
    put N $debug/$kind/ignore-gfp-wait
    put 0 $debug/$kind/verbose
done
put 0 $debug/fail_page_alloc/min-order

modes=none
if [ -e "$devices/$1/buf_modes_available" ]; then
    read -r modes <"$devices/$1/buf_modes_available"
    put 0x2000 "$devices/$1/buffer_size"
fi
put 1 "$devices/$1/enable_sink"
source=$(unit 0)/enable_source
failures=0
for mode in $modes; do
    [ "$mode" = none ] || put "$mode" "$devices/$1/buf_mode_preferred"
    # The count stays above 0 once it is past the last allocation.
    nth=0 left=0
    while [ "$left" = 0 ]; do
        nth=$((nth + 1))
        exec 3>"$source" 4>/proc/self/fail-nth
        exec 5</proc/self/fail-nth
        echo $nth >&4
        echo 1 >&3 || failures=$((failures + 1))
        read -r left <&5
        echo 0 >&4
        echo 0 >&3
        true <"/dev/$1" || :
    done
done
[ $failures -gt 0 ] || fail "no allocation failed"
start_capture "$1" || fail "the path can no longer be enabled"
stop_capture "$1"
capture "$1" after
