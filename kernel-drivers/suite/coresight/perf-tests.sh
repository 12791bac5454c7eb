# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The CoreSight tests that come with the kernel's perf. They take minutes.
#
# options: --timeout 3000

if grep -qrs objdump /usr/lib/perf-core/tests/shell/coresight && ! command -v objdump; then
    skip "this perf's tests need --package binutils, and a --perf with symbols"
fi
results=$PWD/results
cd /tmp || exit
perf test --verbose coresight >"$results" 2>&1 && status=0 || status=$?
! grep -E '^ *[0-9]+: .*FAILED' "$results" || exit 1
[ "$status" = 0 ] || fail "perf test ended with status $status"
grep -E '^ *[0-9]+: .*: Ok$' "$results" || skip "this perf has no CoreSight tests"
