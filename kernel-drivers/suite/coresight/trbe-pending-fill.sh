# shellcheck shell=sh disable=SC2154,SC2086
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The event stops while a fill's interrupt is still on its way. The driver must
# find the fill by itself, and report exactly the bytes that TRBE wrote.
#
# needs: trbe0
# options: --cpu max

interrupts()
{
    awk '/arm_trbe/ { print $2 }' /proc/interrupts
}

pin 0
sightline-device trbe0.irq-delay=3600000000000
taken=$(interrupts)
[ -n "$taken" ] || fail "TRBE has no interrupt"
before=$(sightline-device trbe0.bytes-written)
record late -e cs_etm//u --per-thread -m ,16K -- $busy
written=$(($(sightline-device trbe0.bytes-written) - before))

[ "$(interrupts)" = "$taken" ] || fail "an interrupt came"
add_up late.data
[ "$filled" -gt 0 ] || fail "no fill was reported"
[ "$bytes" = $written ] || fail "TRBE wrote $written bytes, but perf got $bytes"
