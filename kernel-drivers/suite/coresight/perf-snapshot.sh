# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Snapshot mode keeps the end of a trace that has wrapped.
#
# verify: --event cs_etm//u --perf-arg=-Se --perf-arg=--mmap-pages=,64K --allow-loss

work
