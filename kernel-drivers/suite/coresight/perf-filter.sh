# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# An address filter on one file, which is mapped only after the event has begun.
# Only one task may run, for the reasons in docs/boards.md.
#
# verify: --event cs_etm//u --filter 'filter * @ /usr/bin/sort'

exec sort /etc/passwd
