# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# An AUX buffer that fills again and again.
#
# verify: --event cs_etm//u --perf-arg=--mmap-pages=,16K --allow-loss

work
work
