# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Helpers for the tests in e500/.

# A command of some millions of instructions
# shellcheck disable=SC2034 # the tests use it
busy='seq 20000 | sort >/dev/null'

# count EVENTS COMMAND...
# Print each event's count, or "<not supported>" or "<not counted>".
count()
{
    events=$1
    shift
    perf stat -x, --output counts -e "$events" -- "$@" >/dev/null || return
    cat counts >&2
    grep -v '^#' counts | grep , | cut -d, -f1
}

# all_count EVENTS COMMAND...
# Each event in the list must count something.
all_count()
{
    values=$(count "$@")
    [ "$(echo "$values" | grep -c '^[1-9]')" = "$(echo "$1" | tr , '\n' | wc -l)" ] ||
        fail "$1 counted $(echo "$values" | paste -sd ' ')"
}
