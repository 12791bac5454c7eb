# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A sink serves one user at a time, be that sysfs or a perf session.
#
# each: tmc_*

[ "$(nproc)" -gt 1 ] || skip "there is only one CPU"
intrude()
{
    attempt intruder -e "cs_etm/@$1/u" --cpu 1 -- true
    no_trace intruder "perf took the sink from $2"
}

pin 1
start_capture "$1"
intrude "$1" sysfs
stop_capture "$1"
read_capture "$1" capture

hold holder -e "cs_etm/@$1/u"
intrude "$1" "another session"
refused "reading perf's sink" cat "/dev/$1"
put 1 "$devices/$1/enable_sink"
refused "taking perf's sink through sysfs" put 1 "$(unit 1)/enable_source"
release
