# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A CPU goes away and comes back while sysfs traces it.
#
# needs: tmc_etr0

need_hotplug
put 1 "$devices/tmc_etr0/enable_sink"
put 1 "$(unit 1)/enable_source"
put 0 "$online"
put 1 "$online"
put 0 "$(unit 1)/enable_source"
read_capture tmc_etr0 during
capture tmc_etr0 after
