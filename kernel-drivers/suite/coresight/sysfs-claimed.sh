# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A debugger has claimed the sink, the source or an ETF between them. A capture
# is refused until it lets go.
#
# each: tmc_* etb*

sightline-device "$1.claimed=on"
refused "a claimed sink" start_capture "$1"
# There is nothing to read, and trying must do no harm.
true <"/dev/$1" || :
sightline-device "$1.claimed=off"

start_capture "$1"
path=$(grep -ls 0x1 "$devices"/tmc_etf*/mgmt/ctl | cut -d/ -f6)
stop_capture "$1"
for device in $path $(basename "$(unit 0)"); do
    sightline-device "$device.claimed=on"
    refused "a path through the claimed $device" start_capture "$1"
    sightline-device "$device.claimed=off"
done
capture "$1" released
