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
