# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Two sessions at once, which share the CPUs. Each command waits for the other.
#
# needs: trbe*

mkfifo /tmp/meet
record first -e cs_etm//u --per-thread -- sh -c 'echo >/tmp/meet' &
record second -e cs_etm//u --per-thread -- cat /tmp/meet
wait $!
