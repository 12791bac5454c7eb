# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A task and its children, on the default sink, with the CPUs idle in between.
#
# verify: --event cs_etm//u

work
sleep 0.1
work
