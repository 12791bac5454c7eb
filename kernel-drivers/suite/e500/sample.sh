# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Overflow interrupts give samples.

perf record --output samples -e instructions:u -c 10000 -- sh -c 'seq 10000 | sort >/dev/null'
[ "$(perf script --input samples -F ip | wc -l)" -ge 10 ] || fail "there are too few samples"
