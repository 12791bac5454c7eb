# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The counters follow a task and its children, and agree with what ran.
#
# verify:

work
