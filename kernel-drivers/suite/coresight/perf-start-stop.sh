# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Trace starts at one address and stops at another.
# There is one CPU for the reason in perf-sink.sh.
#
# options: --cpus 1
# verify: --filter 'start setlocale @ /usr/lib/aarch64-linux-gnu/libc.so.6'
# verify: --filter 'stop exit @ /usr/lib/aarch64-linux-gnu/libc.so.6'

work
