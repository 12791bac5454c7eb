# shellcheck shell=sh disable=SC2154,SC2086
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Buffers fill on a Neoverse N2 whose TRBE has its three errata.
#
# needs: trbe0
# options: --cpu neoverse-n2 --set trbe.erratum-overwrite=on
# options: --set trbe.erratum-out-of-range=on --set trbe.erratum-tsb=on
# verify: --perf-arg=--mmap-pages=,64K --allow-loss

$busy
