# shellcheck shell=sh disable=SC2154,SC2086
# SPDX-License-Identifier: GPL-2.0-or-later
#
# TRBE behaves as roughly as silicon may, while buffers fill.
#
# needs: trbe0
# cases: cut-packets=on hold-back=on irq-delay=100000
# verify: --perf-arg=--mmap-pages=,64K --allow-loss

pin 0
sightline-device "trbe0.$1"
$busy
