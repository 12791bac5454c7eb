# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A group counts as one, unless it has more events than there are counters.
# Events that are not grouped take turns.

many=r02,r02,r02,r02,r02,r02,r02
[ "$(count '{instructions:u,r02:u,task-clock}' true | head -n 2 | uniq | wc -l)" = 1 ] ||
    fail "two counters of instructions differ"
if values=$(count "{$many}" true); then
    echo "$values" | grep -q '<not supported>' || fail "a group of 7 was accepted"
fi
for value in $(count $many sh -c "$busy"); do
    [ "$value" -gt 0 ] || fail "an event never had its turn"
done
