# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The CoreSight tests that come with the kernel's perf. They take minutes.
# Two need VHE, a quick CPU and a thread that stays put: see docs/boards.md.
#
# cases: plain pinned
# options: --timeout 3000
# options/pinned: --cpu max,pauth=off --qemu-arg=-icount --qemu-arg=0

if grep -qrs objdump /usr/lib/perf-core/tests/shell/coresight && ! command -v objdump; then
    skip "this perf's tests need --package binutils, and a --perf with symbols"
fi
if [ "$1" = pinned ]; then
    pin 0
    choose=-E
else
    choose=-Ev
fi
# Linux can lose the trace of threads that share a sink from two CPUs.
[ -e "$devices/trbe0" ] || pin 0
perf test list coresight >tests 2>&1 || fail "perf cannot list its tests: $(tail -n 1 tests)"
numbers=$(grep $choose 'callchain|trace data recording' tests | sed -n 's/^ *\([0-9]*\): .*/\1/p')
results=$PWD/results
: >"$results"
cd /tmp || exit
for number in $numbers; do
    perf test --verbose "$number" >>"$results" 2>&1 || echo "$number: perf FAILED with status $?" >>"$results"
done
! grep -E '^ *[0-9]+: .*FAILED' "$results" || exit 1
! grep -E '^ *[0-9]+: .*: Skip' "$results" || skip "perf skipped a test, and the rest passed"
grep -E '^ *[0-9]+: .*: Ok$' "$results" || skip "this perf has no such CoreSight test"
