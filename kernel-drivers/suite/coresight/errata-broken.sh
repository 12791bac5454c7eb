# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A Cortex-A510 r0p0 corrupts its trace, so Linux must leave its TRBE alone.
#
# needs: trbe0
# options: --cpu max,midr=0x410fd460 --set trbe.erratum-corrupt=on

[ ! -e "$devices/trbe0" ] || fail "the driver uses a broken TRBE"
[ -e "$(unit 0)" ] || fail "CPU 0 has no trace unit"
