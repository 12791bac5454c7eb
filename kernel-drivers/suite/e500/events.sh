# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Generic, cache and raw events count, and those that the core lacks are refused.

all_count instructions:u,instructions:k,L1-dcache-loads,r0d true
for event in bus-cycles LLC-loads dTLB-stores r1000 instructions:I; do
    if values=$(count $event true); then
        [ "$values" = "<not supported>" ] || fail "$event was accepted"
    fi
done
