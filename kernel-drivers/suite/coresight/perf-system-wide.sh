# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Every task on every CPU.
#
# verify: --event cs_etm//u --perf-arg=-a --allow-loss

work
