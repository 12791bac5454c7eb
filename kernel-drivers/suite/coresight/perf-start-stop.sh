# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Trace starts at one address and stops at another.
# Only one task may run, for the reasons in docs/boards.md.
#
# verify: --filter 'start setlocale @ /usr/lib/aarch64-linux-gnu/libc.so.6'
# verify: --filter 'stop exit @ /usr/lib/aarch64-linux-gnu/libc.so.6'

exec sort /etc/passwd
