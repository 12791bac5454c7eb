# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The options that change which packets come.
#
# verify: --event cs_etm/cycacc,retstack,timestamp=1,contextid/u --allow-loss

work
