# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Overflow interrupts give samples, by period and by frequency.

for rate in --count=10000 --freq=1000; do
    perf record --output samples -e instructions:u $rate -- sh -c "$busy"
    [ "$(perf script --input samples -F ip | wc -l)" -ge 10 ] || fail "$rate gave too few samples"
done
