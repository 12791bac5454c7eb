# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Branch broadcasting, and the strobing that a named configuration sets up.
# Its first preset traces every other window; its default, one in 10,000.
#
# cases: branch_broadcast autofdo
# verify: --event cs_etm/$1,preset=1/u --allow-loss

work
