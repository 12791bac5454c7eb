# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The kernel too, with its interrupts and page faults.
#
# verify: --event cs_etm// --allow-loss

work
