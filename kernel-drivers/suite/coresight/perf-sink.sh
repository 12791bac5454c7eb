# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The path from the CPUs to one sink. A small one wraps.
#
# each: tmc_* etb*
# verify: --event cs_etm/@$1/u --allow-loss

work
