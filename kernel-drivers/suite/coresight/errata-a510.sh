# shellcheck shell=sh disable=SC2154,SC2086
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Buffers fill on a Cortex-A510 r0p2 whose TRBE has its two errata.
#
# needs: trbe0
# options: --cpu max,midr=0x410fd462
# options: --set trbe.erratum-lost-write=on --set trbe.erratum-enable=on
# verify: --perf-arg=--mmap-pages=,64K --allow-loss

$busy
