# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# An address filter on one file, which is mapped only after the event has begun.
# There is one CPU for the reason in perf-sink.sh.
#
# options: --cpus 1
# verify: --event cs_etm//u --filter 'filter * @ /usr/bin/sort'

work
