# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A group counts as one, unless it has more events than there are counters.
# Events that are not grouped take turns.

many=r02,r02,r02,r02,r02,r02,r02
values=$(count '{instructions:u,r02:u,task-clock}' true)
[ "$(echo "$values" | head -n 2 | uniq -d | grep -c '^[1-9]')" = 1 ] ||
    fail "two counters of instructions do not agree"
if values=$(count "{$many}" true); then
    echo "$values" | grep -q '<not supported>' || fail "a group of 7 was accepted"
fi
all_count $many sh -c "$busy"
