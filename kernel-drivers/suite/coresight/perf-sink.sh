# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The path to one sink. A small one wraps. With two CPUs, Linux now and then drops
# the trace of tasks that share a sink: see docs/boards.md.
#
# each: tmc_* etb*
# options: --cpus 1
# verify: --event cs_etm/@$1/u --allow-loss

work
