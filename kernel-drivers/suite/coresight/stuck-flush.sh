# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A flush never ends. The driver says so and gives up, and the sink works later.
#
# each: tmc_*

start_capture "$1"
sightline-device "$1.stuck-flush=on"
stop_capture "$1"
dmesg | grep "$1: timeout" || fail "the driver reported no timeout"
sightline-device "$1.stuck-flush=off"
capture "$1" next
